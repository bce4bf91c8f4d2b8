#include "help.h"

#include "base/text.h"
#include "commands/commands.h"
#include "flag_listing.h"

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

static void print_flag(FILE *stream, const wp_listed_flag *listed)
{
    const wp_flag *flag = listed->flag;
    if (listed->heading != NULL) {
        (void)fprintf(stream, "\n%s:\n", listed->heading);
    }
    (void)fprintf(stream, "%*s--%s", FLAG_INDENT, "", flag->name);
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        (void)fprintf(stream, ", --%s", *alias);
    }
    if (!wp_flag_is_boolean(flag)) {
        (void)fprintf(stream, "=%s", wp_flag_value_name(flag));
    }
    if (listed->initial != NULL) {
        (void)fprintf(stream, "  (default: %s)", listed->initial);
    }
    (void)fputc('\n', stream);
    paragraph help = {stream, HELP_INDENT, 0};
    add_words(&help, flag->help);
    end_line(&help);
}

static void print_unused_flags(FILE *stream, const wp_command *command)
{
    (void)fputs("\nAccepted and unused:\n", stream);
    paragraph names = {.stream = stream, .indent = FLAG_INDENT};
    for (wp_flag_cursor at = {0}; wp_command_next_flag(command, &at);) {
        if (wp_flag_is_unused(at.flag)) {
            add_word(&names, "--", wp_text_of(at.flag->name));
        }
    }
    end_line(&names);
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
    wp_list_flags(stream, command, print_flag);
    print_unused_flags(stream, command);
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
        "or --name=false. `wordpiece COMMAND --help` lists a command's flags,\n"
        "`wordpiece --version` prints the version, and `wordpiece --generate=man`, bash,\n"
        "zsh or fish prints the manual page or a shell's completions.\n",
        stream);
}
