#include "base/text.h"
#include "commands/commands.h"
#include "flag_listing.h"
#include "generate.h"

static const char opening[] =
    ".TH WORDPIECE 1 \"\" \"wordpiece " WP_VERSION_STRING "\" \"User Commands\"\n"
    ".SH NAME\n"
    "wordpiece \\- turn text into BERT's WordPiece ids, SQuAD windows and TFRecord files\n"
    ".SH SYNOPSIS\n"
    "\\fBwordpiece\\fP \\fIcommand\\fP [\\fIflag\\fP...] [\\fIfile\\fP...]\n.br\n"
    "\\fBwordpiece\\fP [\\fIcommand\\fP] \\fB\\-\\-help\\fP\n.br\n"
    "\\fBwordpiece \\-\\-version\\fP\n.br\n"
    "\\fBwordpiece \\-\\-generate\\fP=man|bash|zsh|fish\n"
    ".SH DESCRIPTION\n";

static const char *const description[] = {
    "wordpiece gives the same ids as BERT's tokenization.py or as the Hugging Face tokenizers "
    "library, and writes the records that BERT's trainers read. Data goes to standard output and "
    "messages to standard error.",
    "A path may be a file, a folder, a quoted glob, a gs:// address, or - for standard input. "
    "Input "
    "may be gzipped. An output file appears only when it is complete.",
    "Write a flag as --name=value or --name value, and a boolean as --name, --noname or "
    "--name=false. Dashes and underscores in a name are alike, and -- ends the flags.",
    "The exit status is 0 on success, 1 for bad data or failed I/O, and 2 for bad usage. On "
    "SIGINT, "
    "SIGTERM or SIGHUP the command removes its unfinished files and ends by that signal.",
};

static const struct {
    const char *names;
    const char *meaning;
} environment[] = {
    {"TMPDIR", "Where temporary data goes. The default is /tmp."},
    {"HF_HUB_CACHE, HF_HOME", "Where the Hugging Face cache is."},
    {"CLOUDSDK_AUTH_ACCESS_TOKEN, GOOGLE_OAUTH_ACCESS_TOKEN",
     "The token for gs:// paths. Without one, gcloud is asked for it."},
    {"STORAGE_EMULATOR_HOST", "Replaces the endpoint of Cloud Storage."},
    {"WORDPIECE_RETRY_SECONDS", "For how long a failing request to Cloud Storage is retried."},
    {"WORDPIECE_PORTABLE",
     "If it is 1, portable code runs in place of the vector and CRC kernels, and of ISA-L."},
    {"WORDPIECE_TIER", "The best vector kernels to use: portable or avx2."},
};

// Text that roff neither obeys nor typesets into what a shell would not take.
static void put_text(FILE *stream, const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n')) {
            (void)fputs("\\&.", stream);
        } else if (*at == '\\') {
            (void)fputs("\\e", stream);
        } else if (*at == '-') {
            (void)fputs("\\-", stream);
        } else if (*at == '\'') {
            (void)fputs("\\(aq", stream);
        } else {
            (void)fputc(*at, stream);
        }
    }
}

static void put_between(FILE *stream, const char *before, const char *text, const char *after)
{
    (void)fputs(before, stream);
    put_text(stream, text);
    (void)fputs(after, stream);
}

static void print_flag(FILE *stream, const wp_listed_flag *listed)
{
    const wp_flag *flag = listed->flag;
    if (listed->heading != NULL) {
        put_between(stream, ".SS ", listed->heading, "\n");
    }
    put_between(stream, ".TP\n\\fB\\-\\-", flag->name, "\\fP");
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        put_between(stream, ", \\fB\\-\\-", *alias, "\\fP");
    }
    if (!wp_flag_is_boolean(flag)) {
        put_between(stream, "=\\fI", wp_flag_value_name(flag), "\\fP");
    }
    if (listed->initial != NULL) {
        put_between(stream, " (default: ", listed->initial, ")");
    }
    put_between(stream, "\n", flag->help, "\n");
}

void wp_generate_manual_page(FILE *stream)
{
    (void)fputs(opening, stream);
    for (size_t i = 0; i < WP_COUNT_OF(description); i++) {
        put_between(stream, i > 0 ? ".PP\n" : "", description[i], "\n");
    }
    (void)fputs(".SH COMMANDS\n", stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        put_between(stream, ".TP\n.B ", (*command)->name, "\n");
        put_between(stream, "", (*command)->summary, ".\n");
    }
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        const char *operands = (*command)->operands;
        put_between(stream, ".SH \"wordpiece ", (*command)->name, " [FLAG...]");
        put_between(stream, operands != NULL ? " " : "", operands != NULL ? operands : "", "\"\n");
        put_between(stream, "", (*command)->description, "\n");
        put_between(stream, ".PP\n.EX\n", (*command)->example, "\n.EE\n");
        wp_list_flags(stream, *command, print_flag);
    }
    (void)fputs(".SH ENVIRONMENT\n", stream);
    for (size_t i = 0; i < WP_COUNT_OF(environment); i++) {
        put_between(stream, ".TP\n\\fB", environment[i].names, "\\fP\n");
        put_between(stream, "", environment[i].meaning, "\n");
    }
}
