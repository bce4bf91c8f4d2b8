// Completions for three shells: commands, their flags, a flag's choices, and otherwise files.
#include "commands/commands.h"
#include "flag_listing.h"
#include "generate.h"

#include <string.h>

static void put_choices(FILE *stream, const wp_flag *flag)
{
    for (const char *at = flag->choices; *at != '\0'; at++) {
        (void)fputc(*at == '|' ? ' ' : *at, stream);
    }
}

// The first sentence, for use between double quotes, with a backslash before each special byte.
static void put_summary(FILE *stream, const char *help, const char *special)
{
    for (const char *at = help; *at != '\0'; at++) {
        if (*at == '.' && (at[1] == ' ' || at[1] == '\0')) {
            break;
        }
        (void)fprintf(stream, "%s%c", strchr(special, *at) != NULL ? "\\" : "", *at);
    }
}

// ---- bash. It splits --name=value into three words.

static void print_bash_flag(FILE *stream, const wp_listed_flag *listed)
{
    const wp_flag *flag = listed->flag;
    (void)fprintf(stream, "        flags+=' --%s", flag->name);
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        (void)fprintf(stream, " --%s", *alias);
    }
    (void)fputs("'\n", stream);
    if (flag->type == WP_FLAG_CHOICE) {
        (void)fprintf(stream, "        [[ $flag != --%s ]] || choices='", flag->name);
        put_choices(stream, flag);
        (void)fputs("'\n", stream);
    }
}

void wp_generate_bash_completion(FILE *stream)
{
    (void)fputs("_wordpiece() {\n"
                "    local word=${COMP_WORDS[COMP_CWORD]#=} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
                "    local flags=--help choices=\n"
                "    [[ $flag != = ]] || flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
                "    case ${COMP_WORDS[1]} in\n",
                stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        (void)fprintf(stream, "    %s)\n", (*command)->name);
        wp_list_flags(stream, *command, print_bash_flag);
        (void)fputs("        ;;\n", stream);
    }
    (void)fputs("    esac\n    ((COMP_CWORD > 1)) || choices='", stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        (void)fprintf(stream, " %s", (*command)->name);
    }
    (void)fputs("'\n"
                "    [[ $word != -* ]] || choices=$flags\n"
                "    COMPREPLY=($(compgen -W \"$choices\" -- \"$word\"))\n"
                "}\n"
                "complete -o default -F _wordpiece wordpiece\n",
                stream);
}

// ---- zsh

static void print_zsh_name(FILE *stream, const wp_flag *flag, const char *name)
{
    (void)fprintf(stream, " \\\n        \"%s--%s%s[", flag->type == WP_FLAG_PATHS ? "*" : "", name,
                  wp_flag_is_boolean(flag) ? "" : "=");
    put_summary(stream, flag->help, "\"$`\\[]");
    if (flag->type == WP_FLAG_CHOICE) {
        (void)fputs("]:value:(", stream);
        put_choices(stream, flag);
        (void)fputs(")\"", stream);
    } else {
        (void)fputs(wp_flag_is_boolean(flag) ? "]\"" : "]:value:_files\"", stream);
    }
}

static void print_zsh_flag(FILE *stream, const wp_listed_flag *listed)
{
    print_zsh_name(stream, listed->flag, listed->flag->name);
    for (const char *const *alias = listed->flag->aliases; *alias != NULL; alias++) {
        print_zsh_name(stream, listed->flag, *alias);
    }
}

void wp_generate_zsh_completion(FILE *stream)
{
    (void)fputs("#compdef wordpiece\n\nlocal -a subcommands=(\n", stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        (void)fprintf(stream, "    \"%s:", (*command)->name);
        put_summary(stream, (*command)->summary, "\"$`\\");
        (void)fputs("\"\n", stream);
    }
    (void)fputs(")\n"
                "if ((CURRENT == 2)); then\n"
                "    _describe command subcommands\n"
                "    return\n"
                "fi\n"
                "shift words\n"
                "((CURRENT--))\n"
                "case $words[1] in\n",
                stream);
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        (void)fprintf(stream, "%s)\n    _arguments --help%s", (*command)->name,
                      (*command)->operands != NULL ? " '*:file:_files'" : "");
        wp_list_flags(stream, *command, print_zsh_flag);
        (void)fputs("\n    ;;\n", stream);
    }
    (void)fputs("esac\n", stream);
}

// ---- fish

static void print_fish_flag(FILE *stream, const wp_listed_flag *listed)
{
    const wp_flag *flag = listed->flag;
    (void)fprintf(stream, "complete -c wordpiece -n $chosen -l %s", flag->name);
    for (const char *const *alias = flag->aliases; *alias != NULL; alias++) {
        (void)fprintf(stream, " -l %s", *alias);
    }
    if (flag->type == WP_FLAG_CHOICE) {
        (void)fputs(" -x -a '", stream);
        put_choices(stream, flag);
        (void)fputc('\'', stream);
    } else if (!wp_flag_is_boolean(flag)) {
        (void)fputs(" -r", stream);
    }
    (void)fputs(" -d \"", stream);
    put_summary(stream, flag->help, "\"$\\");
    (void)fputs("\"\n", stream);
}

void wp_generate_fish_completion(FILE *stream)
{
    for (const wp_command *const *command = wp_commands; *command != NULL; command++) {
        const char *name = (*command)->name;
        (void)fprintf(stream, "complete -c wordpiece -n __fish_use_subcommand -f -a %s -d \"",
                      name);
        put_summary(stream, (*command)->summary, "\"$\\");
        (void)fprintf(stream, "\"\nset -l chosen 'contains -- %s (commandline -opc)[2]'\n", name);
        wp_list_flags(stream, *command, print_fish_flag);
    }
}
