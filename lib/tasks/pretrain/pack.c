#include "tasks/pretrain/pack.h"

#include <stdlib.h>
#include <string.h>

typedef struct packer {
    const wp_documents *corpus;
    wp_samples *samples;
    size_t room;
    int32_t separator;
    int32_t *row;
    size_t length;
} packer;

static bool end_row(packer *self, wp_error *error)
{
    size_t length = self->length;
    self->length = 0;
    wp_sample sample = {0};
    return length == 0 ||
           (wp_samples_store(self->samples, self->row, length, &sample.first, error) &&
            wp_samples_add(self->samples, &sample, error));
}

static bool add_sentence(packer *self, size_t sentence, bool starts_document, wp_error *error)
{
    const size_t *starts = &self->corpus->sentences.starts[sentence];
    const int32_t *ids = self->corpus->tokens.ids + starts[0];
    size_t left = starts[1] - starts[0];
    size_t needed = starts_document + (left <= self->room ? left : 1);
    if (self->length + needed > self->room && !end_row(self, error)) {
        return false;
    }
    if (starts_document && self->length > 0) {
        self->row[self->length++] = self->separator;
    }
    for (;;) {
        size_t count = wp_min(left, self->room - self->length);
        memcpy(self->row + self->length, ids, count * sizeof *ids);
        self->length += count;
        ids += count;
        left -= count;
        if (left == 0) {
            return true;
        }
        if (!end_row(self, error)) {
            return false;
        }
    }
}

bool wp_pack(const wp_documents *corpus, size_t room, wp_samples *samples, wp_error *error)
{
    packer self = {
        .corpus = corpus,
        .samples = samples,
        .room = room,
        .separator = wp_tokenizer_special_id(samples->schema->tokenizer, WP_SPECIAL_SEP),
    };
    self.row = calloc(room, sizeof *self.row);
    bool ok = self.row != NULL || wp_fail_memory(error);
    for (size_t document = 0; ok && document < corpus->documents.count; document++) {
        const size_t *starts = &corpus->documents.starts[document];
        for (size_t sentence = starts[0]; ok && sentence < starts[1]; sentence++) {
            ok = add_sentence(&self, sentence, sentence == starts[0], error);
        }
    }
    ok = ok && end_row(&self, error);
    free(self.row);
    return ok;
}
