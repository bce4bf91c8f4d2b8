#include "arguments.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

static bool ends_flags(const char *argument)
{
    return strcmp(argument, "--") == 0;
}

bool wp_arguments_ask_for_help(char **arguments)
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

bool wp_arguments_apply(const wp_command *command, char **arguments, wp_job *job, wp_error *error)
{
    bool ok = true;
    bool flags_ended = false;
    for (char **at = arguments; ok && *at != NULL; at++) {
        if (flags_ended || (*at)[0] != '-' || (*at)[1] == '\0') {
            ok = wp_job_add_operand(job, *at, error);
        } else if (ends_flags(*at)) {
            flags_ended = true;
        } else {
            ok = apply_flag(command, &at, job, error);
        }
    }
    return ok;
}
