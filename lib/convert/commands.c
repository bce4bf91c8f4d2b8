// The command table. A new task is one wp_command, and a row here.
#include "convert/job.h"

extern const wp_command wp_encode_command;
extern const wp_command wp_decode_command;
extern const wp_command wp_squad_command;
extern const wp_command wp_classify_command;
extern const wp_command wp_nq_command;
extern const wp_command wp_answers_command;
extern const wp_command wp_score_command;
extern const wp_command wp_inspect_command;

const wp_command *const wp_commands[] = {
    &wp_encode_command,   &wp_decode_command,  &wp_squad_command,
    &wp_classify_command, &wp_nq_command,      &wp_answers_command,
    &wp_score_command,    &wp_inspect_command, NULL,
};
