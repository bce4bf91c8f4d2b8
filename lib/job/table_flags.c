#include "job/table_flags.h"

#include <string.h>

const wp_flag wp_table_flags[] = {
    {"encoding", WP_FLAG_TEXT, offsetof(wp_table_choice, encoding), .value = "NAME",
     .help = "The input's text encoding, as iconv names it. The default is UTF-8."},
    {"input_format", WP_FLAG_CHOICE, offsetof(wp_table_choice, format), .initial = "auto",
     .choices = "auto|lines|table|squad|csv|json|conll",
     .help = "What the input is. With auto, its start and its name decide."},
    {"header", WP_FLAG_SWITCH, offsetof(wp_table_choice, header),
     .help = "The table has a row of column names, as is assumed by default."},
    {"separator", WP_FLAG_TEXT, offsetof(wp_table_choice, separator), .value = "CHAR",
     .help = "One character, tab or none. The default is to detect it."},
    {"quoting", WP_FLAG_CHOICE, offsetof(wp_table_choice, quoting), .initial = "auto",
     .choices = "auto|csv|none",
     .help =
         "Whether quotes enclose fields. With auto they do, but between tabs or in one column only "
         "if every quote in the file conforms."},
    {"quote_char", WP_FLAG_TEXT, offsetof(wp_table_choice, quote_char), .value = "CHAR",
     .help = "The character that encloses fields, if it is not the double quote."},
    {"escape_char", WP_FLAG_TEXT, offsetof(wp_table_choice, escape_char), .value = "CHAR",
     .help = "The character that makes a quote plain text, such as the backslash of Spark and R."},
    {"bad_rows", WP_FLAG_CHOICE, offsetof(wp_table_choice, bad_rows), .initial = "error",
     .choices = "error|skip",
     .help = "What to do with a row that has too many or too few fields, or an unknown label."},
    {0},
};

static bool is_one_character(const char *given)
{
    return strlen(given) == 1 && (uint8_t)given[0] < 0x80 && strchr("\r\n", given[0]) == NULL;
}

static bool choose_mark(const char *flag, const char *given, char *mark, wp_error *error)
{
    if (given == NULL) {
        return true;
    }
    *mark = given[0];
    return (is_one_character(given) && strchr(" \t,;|", given[0]) == NULL) ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--%s takes one ASCII character other than a space, a separator or a line "
                   "break, not \"%s\"",
                   flag, given);
}

static bool choose_separator(const char *given, wp_table_options *options, wp_error *error)
{
    if (given == NULL) {
        return true;
    }
    if (strcmp(given, "tab") == 0 || strcmp(given, "\\t") == 0) {
        options->separator = '\t';
    } else if (strcmp(given, "none") == 0) {
        options->separator = WP_NO_SEPARATOR;
    } else if (is_one_character(given) && given[0] != options->quote &&
               given[0] != options->escape) {
        options->separator = given[0];
    } else {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--separator takes tab, none, or one ASCII character other than a quote, "
                       "an escape or a line break, not \"%s\"",
                       given);
    }
    return true;
}

bool wp_table_choose(const wp_table_choice *choice, wp_table_options *options, wp_error *error)
{
    // Whoever names a quote or an escape knows that the file is quoted.
    bool names_mark = choice->quote_char != NULL || choice->escape_char != NULL;
    *options = (wp_table_options){
        .input = {.encoding = choice->encoding, .format = choice->format},
        .quoting =
            names_mark && choice->quoting == WP_QUOTING_AUTO ? WP_QUOTING_CSV : choice->quoting,
        .quote = '"',
        .has_header = choice->header != WP_OFF,
        .is_header_certain = choice->header != WP_DEFAULT,
        .bad_rows = choice->bad_rows,
    };
    return choose_mark("quote_char", choice->quote_char, &options->quote, error) &&
           choose_mark("escape_char", choice->escape_char, &options->escape, error) &&
           choose_separator(choice->separator, options, error);
}
