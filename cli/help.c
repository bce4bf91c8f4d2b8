#include "help.h"

#include "base/text.h"
#include "commands/commands.h"

enum {
    PAGE_WIDTH = 80,
    FLAG_INDENT = 2,
    HELP_INDENT = 6,
};

// Text that wraps between words.
typedef struct paragraph {
    FILE *stream;
    int indent;
    size_t column; // 0 before the first word of a line.
} paragraph;

static void end_line(paragraph *self)
{
    (void)fputc('\n', self->stream);
    self->column = 0;
}

static void add_word(paragraph *self, const char *prefix, wp_text word)
{
    size_t width = strlen(prefix) + word.length;
    if (self->column > 0 && self->column + 1 + width > PAGE_WIDTH) {
        end_line(self);
    }
    int gap = self->column == 0 ? self->indent : 1;
    (void)fprintf(self->stream, "%*s%s%.*s", gap, "", prefix, (int)word.length, word.data);
    self->column += (size_t)gap + width;
}

static void add_words(paragraph *self, const char *text)
{
    while (text != NULL && *text != '\0') {
        wp_text word = {text, strcspn(text, " \n")};
        add_word(self, "", word);
        text += word.length + strspn(text + word.length, " \n");
    }
}

static void print_flag(FILE *stream, const wp_command *command, const wp_flag *flag)
{
    (void)fprintf(stream, "%*s--%s", FLAG_INDENT, "", flag->name);
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        (void)fprintf(stream, ", --%s", *alias);
    }
    if (!wp_flag_is_boolean(flag)) {
        (void)fprintf(stream, "=%s", wp_flag_value_name(flag));
    }
    const char *initial = wp_command_default(command, flag);
    if (initial != NULL) {
        (void)fprintf(stream, "  (default: %s)", initial);
    }
    (void)fputc('\n', stream);
    paragraph help = {stream, HELP_INDENT, 0};
    add_words(&help, flag->help);
    end_line(&help);
}

static void print_flags(FILE *stream, const wp_command *command, const wp_flag *flags)
{
    for (const wp_flag *flag = flags; flag->name != NULL; flag++) {
        if (!wp_flag_is_unused(flag)) {
            print_flag(stream, command, flag);
        }
    }
    paragraph unused = {stream, FLAG_INDENT, 0};
    for (const wp_flag *flag = flags; flag->name != NULL; flag++) {
        if (wp_flag_is_unused(flag)) {
            add_words(&unused, unused.column == 0 ? "Accepted and unused:" : "");
            add_word(&unused, "--", wp_text_of(flag->name));
        }
    }
    if (unused.column > 0) {
        end_line(&unused);
    }
}

static void print_example(FILE *stream, const char *lines)
{
    (void)fputs("\nExample:\n", stream);
    for (wp_text rest = wp_text_of(lines); rest.length > 0;) {
        wp_text line = wp_take_line(&rest);
        (void)fprintf(stream, "%*s%.*s\n", FLAG_INDENT, "", (int)line.length, line.data);
    }
}

void wp_help_command(FILE *stream, const wp_command *command)
{
    (void)fprintf(stream, "Usage: wordpiece %s [FLAG...]", command->name);
    if (command->operands != NULL) {
        (void)fprintf(stream, " %s", command->operands);
    }
    (void)fputs("\n\n", stream);
    paragraph description = {stream, 0, 0};
    add_words(&description, command->description);
    end_line(&description);
    print_example(stream, command->example);

    // A group without a title continues the one before.
    for (size_t i = 0; i < WP_MAX_FLAG_GROUPS && command->groups[i].flags != NULL; i++) {
        if (command->groups[i].title != NULL) {
            (void)fprintf(stream, "\n%s:\n", command->groups[i].title);
        }
        print_flags(stream, command, command->groups[i].flags);
    }
    (void)fputs("\nRunning:\n", stream);
    print_flag(stream, command,
               &(wp_flag){"flagfile", WP_FLAG_PATHS,
                          .help = "Read more arguments from this file, one on each line."});
    print_flags(stream, command, wp_run_flags);
}

void wp_help_overview(FILE *stream)
{
    (void)fputs("Usage: wordpiece COMMAND [FLAG...] [FILE...]\n\n"
                "Turns text into BERT's WordPiece ids, SQuAD windows and TFRecord files.\n\n"
                "Commands:\n",
                stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        (void)fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    }
    print_example(stream, "echo 'Hello, world!' | wordpiece encode");
    (void)fputs(
        "\nWrite a flag as --name=value or --name value, and a boolean as --name, --noname\n"
        "or --name=false. `wordpiece COMMAND --help` lists a command's flags, and\n"
        "`wordpiece --version` prints the version.\n",
        stream);
}
