// A command's flags in the order in which help, the manual page and completions list them.
#ifndef WP_CLI_FLAG_LISTING_H
#define WP_CLI_FLAG_LISTING_H

#include "job/job.h"

#include <stdio.h>

typedef struct wp_listed_flag {
    const wp_flag *flag;
    const char *heading; // Set for the first flag under each heading.
    const char *initial; // The command's default, or NULL.
} wp_listed_flag;

typedef void wp_flag_printer(FILE *stream, const wp_listed_flag *listed);

// The flags that most runs need, and then the others by group. Unused flags are left out.
void wp_list_flags(FILE *stream, const wp_command *command, wp_flag_printer *print);

#endif
