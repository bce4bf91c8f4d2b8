// --pack: whole sentences end to end, with the separator token between two documents.
#ifndef WP_TASKS_PRETRAIN_PACK_H
#define WP_TASKS_PRETRAIN_PACK_H

#include "tasks/pretrain/documents.h"

// Adds a sample of up to `room` tokens for each row. Only a sentence that is longer than that is
// cut, and no token is lost.
bool wp_pack(const wp_documents *corpus, size_t room, wp_samples *samples, wp_error *error);

#endif
