// The command table. A new task is one wp_command, and a row here.
#include "convert/job.h"

const wp_command *const wp_commands[] = {
    NULL,
};
