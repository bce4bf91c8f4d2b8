// The flags of every command that reads tables.
#ifndef WP_JOB_TABLE_FLAGS_H
#define WP_JOB_TABLE_FLAGS_H

#include "input/table.h"
#include "job/job.h"

#include <wordpiece/tokenizer.h>

// --encoding, --input_format, --header, --separator and so on. Their struct is wp_table_choice.
extern const wp_flag wp_table_flags[];

typedef struct wp_table_choice {
    const char *encoding;
    wp_input_format format;
    wp_switch header;
    const char *separator;
    wp_quoting quoting;
    const char *quote_char;
    const char *escape_char;
    wp_bad_rows bad_rows;
} wp_table_choice;

// Checks the flags, and replaces the options. The caller may then add a recognizer.
bool wp_table_choose(const wp_table_choice *choice, wp_table_options *options, wp_error *error);

#endif
