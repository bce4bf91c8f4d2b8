// The settings of masked records, and what follows from them and the vocabulary.
#ifndef WP_TASKS_PRETRAIN_RECIPE_H
#define WP_TASKS_PRETRAIN_RECIPE_H

#include "job/flags.h"
#include "output/schema.h"

enum { WP_SCRIPT_PREDICTIONS = 20 }; // The script's default for --max_predictions_per_seq.

// The first fields are the script's flags. wp_masking_prepare fills in the rest.
typedef struct wp_masking {
    size_t max_seq_length;
    size_t max_predictions_per_seq; // 0 has wp_masking_prepare choose it.
    size_t dupe_factor;
    double masked_lm_prob;
    double short_seq_prob;
    bool do_whole_word_mask;

    const wp_template *layout;
    size_t room; // For the two texts of a record.
    int32_t mask_id;
    bool *continues_word; // By id.
    int32_t *random_ids;  // What a chosen token may be replaced by.
    size_t random_id_count;
} wp_masking;

// Their struct is wp_masking. --max_seq_length is not among them, since packed rows have it too.
extern const wp_flag wp_masking_flags[];

// Checks the settings. Free it whatever the outcome.
bool wp_masking_prepare(wp_masking *masking, const wp_tokenizer *tokenizer, wp_error *error);
void wp_masking_free(wp_masking *masking);

// A sample's values are the positions, the ids and the weights, and then the label.
wp_schema wp_masking_schema(const wp_masking *masking, const wp_tokenizer *tokenizer);

// Fails unless the template leaves `least` tokens of a record for the text.
bool wp_find_room(const wp_template *layout, size_t max_seq_length, size_t least, size_t *room,
                  wp_error *error);

#endif
