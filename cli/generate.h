// What --generate prints, all of it from the tables of commands and flags.
#ifndef WP_CLI_GENERATE_H
#define WP_CLI_GENERATE_H

#include <stdio.h>

void wp_generate_manual_page(FILE *stream);
void wp_generate_bash_completion(FILE *stream);
void wp_generate_zsh_completion(FILE *stream);
void wp_generate_fish_completion(FILE *stream);

#endif
