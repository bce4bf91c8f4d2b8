#include "flag_listing.h"

// The command line reads this one itself, so it is in no command's table.
static const wp_flag flagfile = {
    "flagfile",
    WP_FLAG_PATHS,
    .help = "Read more arguments from this file, one on each line.",
};

static void list_some(FILE *stream, const wp_command *command, bool common, wp_flag_printer *print)
{
    const char *heading = "Common flags";
    for (wp_flag_cursor at = {0}; wp_command_next_flag(command, &at);) {
        const wp_flag_group *group = wp_command_group(command, at);
        if (!common && at.flag == group->flags && group->title != NULL) {
            heading = group->title;
        }
        if (at.flag->is_common == common && !wp_flag_is_unused(at.flag)) {
            print(stream, &(wp_listed_flag){
                              .flag = at.flag,
                              .heading = heading,
                              .initial = wp_command_default(command, at.flag),
                          });
            heading = NULL;
        }
    }
}

void wp_list_flags(FILE *stream, const wp_command *command, wp_flag_printer *print)
{
    list_some(stream, command, true, print);
    list_some(stream, command, false, print);
    print(stream, &(wp_listed_flag){.flag = &flagfile});
}
