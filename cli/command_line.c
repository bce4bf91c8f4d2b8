// The command line: a command, then --name=value, --name value, --name, --noname and operands.
#include "command_line.h"

#include "base/text.h"
#include "commands/commands.h"
#include "generate.h"
#include "help.h"
#include "input/text_file.h"
#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    MAX_FLAG_FILES = 100, // So that one which names itself comes to an end.
};

static bool ends_flags(const char *argument)
{
    return strcmp(argument, "--") == 0;
}

static bool asks_for_help(char **arguments)
{
    for (; *arguments != NULL && !ends_flags(*arguments); arguments++) {
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0) {
            return true;
        }
    }
    return false;
}

// The boolean flag that "nox", "no_x" or "no-x" turns off, or NULL.
static const wp_flag *negated_flag(const wp_command *command, const char *name)
{
    if (strncmp(name, "no", 2) != 0) {
        return NULL;
    }
    name += name[2] == '_' || name[2] == '-' ? 3 : 2;
    const wp_flag *flag = wp_command_flag(command, wp_text_of(name));
    return flag != NULL && wp_flag_is_boolean(flag) ? flag : NULL;
}

static bool is_value_for(const wp_flag *flag, const char *next)
{
    if (next == NULL) {
        return false;
    }
    if (wp_flag_is_boolean(flag)) {
        return strcasecmp(next, "true") == 0 || strcasecmp(next, "false") == 0;
    }
    return strncmp(next, "--", 2) != 0;
}

static bool apply_assignment(const char *name, const char *equals, wp_job *job, wp_error *error)
{
    char *copy = strndup(name, (size_t)(equals - name));
    bool ok = copy != NULL ? wp_job_set(job, copy, equals + 1, error) : wp_fail_memory(error);
    free(copy);
    return ok;
}

// Moves `*at` on if the next argument is the flag's value. One dash will do, as in run_squad.py.
static bool apply_flag(const wp_command *command, char ***at, wp_job *job, wp_error *error)
{
    const char *name = **at + ((**at)[1] == '-' ? 2 : 1);
    const char *equals = strchr(name, '=');
    if (equals != NULL) {
        return apply_assignment(name, equals, job, error);
    }
    const wp_flag *flag = wp_command_flag(command, wp_text_of(name));
    if (flag == NULL) {
        flag = negated_flag(command, name);
        return wp_job_set(job, flag != NULL ? flag->name : name, "false", error);
    }
    if (is_value_for(flag, (*at)[1])) {
        return wp_job_set(job, name, *++*at, error);
    }
    if (!wp_flag_is_boolean(flag)) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--%s needs a value", flag->name);
    }
    return wp_job_set(job, name, "true", error);
}

// As Abseil reads it: each line is one argument, unless it is blank or a comment.
static bool read_flag_file(wp_job *job, const char *path, wp_strings *arguments, wp_error *error)
{
    wp_text_file *file = NULL;
    wp_buffer text = {0};
    bool ok = wp_text_file_open(wp_job_storage(job), path, NULL, &file, error) &&
              wp_source_read_rest(wp_text_file_source(file), &text, error);
    for (wp_text rest = wp_buffer_text(&text); ok && rest.length > 0;) {
        wp_text line = wp_text_strip(wp_take_line(&rest));
        ok = line.length == 0 || line.data[0] == '#' ||
             wp_text_starts_with(line, wp_text_of("//")) || wp_strings_add(arguments, line, error);
    }
    wp_text_file_close(file);
    wp_buffer_free(&text);
    return ok || wp_fail_at(error, "--flagfile");
}

// Puts the arguments on a stack, so that the first is on top.
static bool push_arguments(wp_strings *stack, char **arguments, size_t count, wp_error *error)
{
    bool ok = true;
    while (ok && count > 0) {
        ok = wp_strings_add(stack, wp_text_of(arguments[--count]), error);
    }
    return ok;
}

static char *pop_argument(wp_strings *stack)
{
    return stack->count > 0 ? stack->items[--stack->count] : NULL;
}

// What follows the name if the argument is --flagfile: nothing, or "=" and a path. Otherwise NULL.
static const char *after_flagfile(const char *argument)
{
    static const char name[] = "-flagfile";
    argument += strncmp(argument, "--", 2) == 0;
    const char *rest = strncmp(argument, name, strlen(name)) == 0 ? argument + strlen(name) : NULL;
    return rest != NULL && (*rest == '\0' || *rest == '=') ? rest : NULL;
}

static bool push_flag_file(wp_job *job, const char *rest, wp_strings *stack, wp_error *error)
{
    char *next = *rest == '\0' ? pop_argument(stack) : NULL;
    const char *path = *rest == '\0' ? next : rest + 1;
    wp_strings lines = {0};
    bool ok = (path != NULL || wp_fail(error, WP_ERROR_ARGUMENT, "--flagfile needs a value")) &&
              (*path == '\0' || read_flag_file(job, path, &lines, error)) &&
              push_arguments(stack, lines.items, lines.count, error);
    wp_strings_free(&lines);
    free(next);
    return ok;
}

// Copies the arguments, with the lines of its file in place of each --flagfile.
static bool expand_flag_files(wp_job *job, char **arguments, size_t count, wp_strings *expanded,
                              wp_error *error)
{
    wp_strings stack = {0};
    size_t files = 0;
    bool flags_ended = false;
    bool ok = push_arguments(&stack, arguments, count, error);
    while (ok && stack.count > 0) {
        char *argument = pop_argument(&stack);
        flags_ended |= ends_flags(argument);
        const char *rest = flags_ended ? NULL : after_flagfile(argument);
        if (rest == NULL) {
            ok = wp_strings_add(expanded, wp_text_of(argument), error);
        } else if (++files > MAX_FLAG_FILES) {
            ok = wp_fail(error, WP_ERROR_ARGUMENT,
                         "%.200s: there are over %d flag files; does one name itself?", argument,
                         MAX_FLAG_FILES);
        } else {
            ok = push_flag_file(job, rest, &stack, error);
        }
        free(argument);
    }
    wp_strings_free(&stack);
    return ok;
}

// `given` are those after the command's name.
static bool apply_arguments(const wp_command *command, char **given, size_t count, wp_job *job,
                            wp_error *error)
{
    wp_strings arguments = {0};
    bool ok = expand_flag_files(job, given, count, &arguments, error) &&
              WP_RESERVE(arguments.items, arguments.capacity, arguments.count + 1, error);
    if (ok) {
        arguments.items[arguments.count] = NULL;
    }
    bool flags_ended = false;
    for (char **at = arguments.items; ok && *at != NULL; at++) {
        if (flags_ended || (*at)[0] != '-' || (*at)[1] == '\0') {
            ok = wp_job_add_operand(job, *at, error);
        } else if (ends_flags(*at)) {
            flags_ended = true;
        } else {
            ok = apply_flag(command, &at, job, error);
        }
    }
    wp_strings_free(&arguments);
    return ok;
}

// `command` is NULL if none was chosen.
static int report(const wp_command *command, const wp_error *error)
{
    (void)fprintf(stderr, "wordpiece: %s\n", error->message);
    if (error->status != WP_ERROR_ARGUMENT) {
        return EXIT_FAILURE;
    }
    (void)fprintf(stderr, "See `wordpiece %s%s--help`.\n", command != NULL ? command->name : "",
                  command != NULL ? " " : "");
    return EXIT_USAGE;
}

static int finish_printing(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return EXIT_SUCCESS;
    }
    wp_error error;
    wp_error_set(&error, WP_ERROR_IO, errno, "cannot write to standard output");
    return report(NULL, &error);
}

static int refuse_unknown_command(const char *name)
{
    wp_suggestion suggestion = {.typed = wp_text_of(name)};
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        wp_suggestion_consider(&suggestion, (*command)->name);
    }
    wp_error error;
    if (name[0] == '-') {
        wp_error_set(&error, WP_ERROR_ARGUMENT, 0, "name a command before %.80s", name);
    } else if (suggestion.best != NULL) {
        wp_error_set(&error, WP_ERROR_ARGUMENT, 0, "there is no command \"%s\"; did you mean %s?",
                     name, suggestion.best);
    } else {
        wp_error_set(&error, WP_ERROR_ARGUMENT, 0, "there is no command \"%.80s\"", name);
    }
    return report(NULL, &error);
}

static int generate(const char *kind)
{
    static const wp_flag flag = {"generate", WP_FLAG_CHOICE, .choices = "man|bash|zsh|fish"};
    static void (*const printers[])(FILE *) = {
        wp_generate_manual_page,
        wp_generate_bash_completion,
        wp_generate_zsh_completion,
        wp_generate_fish_completion,
    };
    int choice = 0;
    wp_error error;
    if (!wp_flag_store(&flag, kind != NULL ? kind : "", &choice, &error)) {
        return report(NULL, &error);
    }
    printers[choice](stdout);
    return finish_printing();
}

// An output file would take the number of a closed stream, and get the messages. The stand-in is
// opened the wrong way round, so that using it still fails.
static void occupy_closed_streams(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        if (fcntl(number, F_GETFD) < 0) {
            (void)open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

static int run(const wp_command *command, char **arguments, size_t count,
               const wp_arrow_host *arrow)
{
    occupy_closed_streams();
    wp_terminal terminal;
    wp_host host = wp_terminal_start(&terminal);
    host.arrow = arrow;
    wp_job *job = NULL;
    wp_error error;
    bool ok = wp_job_new(command, &host, &job, &error) &&
              apply_arguments(command, arguments, count, job, &error) && wp_job_run(job, &error);
    wp_job_free(job);
    wp_terminal_finish(&terminal);
    return ok ? EXIT_SUCCESS : report(command, &error);
}

int wp_command_line_run(int argc, char **argv, const wp_arrow_host *arrow)
{
    if (argc < 2) {
        wp_help_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("wordpiece %s (Unicode %s)\n", wp_version(), wp_unicode_version());
        return finish_printing();
    }
    if (strcmp(argv[1], "--generate") == 0) {
        return generate(argv[2]);
    }
    if (wp_text_starts_with(wp_text_of(argv[1]), wp_text_of("--generate="))) {
        return generate(strchr(argv[1], '=') + 1);
    }
    bool help_first = strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 ||
                      strcmp(argv[1], "-h") == 0;
    const char *name = argv[help_first ? 2 : 1];
    if (name == NULL) {
        wp_help_overview(stdout);
        return finish_printing();
    }
    const wp_command *command = wp_command_find(name);
    if (command == NULL) {
        return refuse_unknown_command(name);
    }
    if (help_first || asks_for_help(argv + 2)) {
        wp_help_command(stdout, command);
        return finish_printing();
    }
    return run(command, argv + 2, (size_t)argc - 2, arrow);
}
