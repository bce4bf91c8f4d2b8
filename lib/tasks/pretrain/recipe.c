#include "tasks/pretrain/recipe.h"

#include "base/text.h"
#include "model/tokenizer.h"

#include <wordpiece/encoder.h>

#include <math.h>
#include <stdlib.h>

const wp_flag wp_masking_flags[] = {
    {"max_predictions_per_seq", WP_FLAG_SIZE, offsetof(wp_masking, max_predictions_per_seq),
     .least = 1, .most = WP_MAX_SEQUENCE_LENGTH,
     .help = "The most tokens to mask in a record. The default is their share of its length, "
             "and at least 20."},
    {"masked_lm_prob", WP_FLAG_NUMBER, offsetof(wp_masking, masked_lm_prob), .initial = "0.15",
     .help = "The share of a record's tokens to mask."},
    {"do_whole_word_mask", WP_FLAG_BOOL, offsetof(wp_masking, do_whole_word_mask),
     .help = "Mask all the pieces of a word, or none."},
    {"short_seq_prob", WP_FLAG_NUMBER, offsetof(wp_masking, short_seq_prob), .initial = "0.1",
     .help = "The chance that a pass cuts a document into shorter records."},
    {"dupe_factor", WP_FLAG_SIZE, offsetof(wp_masking, dupe_factor), .initial = "10", .least = 1,
     .most = 1000000, .help = "How many passes to make over the text, each with other masks."},
    {0},
};

bool wp_find_room(const wp_template *layout, size_t max_seq_length, size_t least, size_t *room,
                  wp_error *error)
{
    size_t specials = wp_template_length(layout);
    *room = max_seq_length - specials;
    return max_seq_length >= specials + least ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--max_seq_length=%zu leaves no room for the text: it must be at least %zu",
                   max_seq_length, specials + least);
}

static bool check_share(const char *flag, double share, wp_error *error)
{
    return (share >= 0 && share <= 1) ||
           wp_fail(error, WP_ERROR_ARGUMENT, "--%s must be from 0 to 1", flag);
}

// The script draws from the keys of a dictionary. So a repeated line counts once, in the place of
// its first copy, and has the id of its last.
static bool list_tokens(wp_masking *self, const wp_tokenizer *tokenizer, wp_error *error)
{
    size_t size = wp_tokenizer_size(tokenizer);
    self->continues_word = calloc(size, sizeof *self->continues_word);
    self->random_ids = calloc(size, sizeof *self->random_ids);
    bool *is_listed = calloc(size, sizeof *is_listed);
    bool ok = self->continues_word != NULL && self->random_ids != NULL && is_listed != NULL;
    for (int32_t id = 0; ok && (size_t)id < size; id++) {
        wp_text token = wp_tokenizer_token(tokenizer, id);
        int32_t last = wp_tokenizer_id(tokenizer, token);
        self->continues_word[id] = wp_text_starts_with(token, tokenizer->prefix);
        if (last != WP_NO_ID && !is_listed[last]) {
            is_listed[last] = true;
            self->random_ids[self->random_id_count++] = last;
        }
    }
    free(is_listed);
    return ok || wp_fail_memory(error);
}

static size_t default_predictions(const wp_masking *masking)
{
    // In binary, 100 times 0.55 is a little over 55.
    double share = ceil((double)masking->max_seq_length * masking->masked_lm_prob - 1e-6);
    return share > WP_SCRIPT_PREDICTIONS ? (size_t)share : WP_SCRIPT_PREDICTIONS;
}

bool wp_masking_prepare(wp_masking *masking, const wp_tokenizer *tokenizer, wp_error *error)
{
    masking->layout = wp_tokenizer_template(tokenizer, true);
    masking->mask_id = wp_tokenizer_special_id(tokenizer, WP_SPECIAL_MASK);
    if (masking->mask_id == WP_NO_ID) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "the vocabulary has no [MASK] to mask with");
    }
    if (masking->do_whole_word_mask && tokenizer->prefix.length == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--do_whole_word_mask needs a vocabulary with a prefix such as ##");
    }
    if (!check_share("masked_lm_prob", masking->masked_lm_prob, error) ||
        !check_share("short_seq_prob", masking->short_seq_prob, error)) {
        return false;
    }
    if (masking->max_predictions_per_seq == 0) {
        masking->max_predictions_per_seq = default_predictions(masking);
    }
    return wp_find_room(masking->layout, masking->max_seq_length, 2, &masking->room, error) &&
           list_tokens(masking, tokenizer, error);
}

void wp_masking_free(wp_masking *masking)
{
    free(masking->continues_word);
    free(masking->random_ids);
}

wp_schema wp_masking_schema(const wp_masking *masking, const wp_tokenizer *tokenizer)
{
    size_t count = masking->max_predictions_per_seq;
    return (wp_schema){
        .tokenizer = tokenizer,
        .max_seq_length = masking->max_seq_length,
        .pads_with_zero = tokenizer->settings.dialect == WP_DIALECT_BERT, // As the script does.
        .columns =
            {
                WP_TOKEN_COLUMNS,
                {"masked_lm_positions", NULL, WP_FROM_VALUES, WP_TYPE_INT32, .count = count},
                {"masked_lm_ids", NULL, WP_FROM_VALUES, WP_TYPE_INT32, .count = count},
                {"masked_lm_weights", NULL, WP_FROM_VALUES, WP_TYPE_FLOAT32, .count = count},
                {"next_sentence_labels", "next_sentence_label", WP_FROM_VALUES,
                 .type = WP_TYPE_INT64},
            },
    };
}
