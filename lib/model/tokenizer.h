// The inside of a tokenizer. build.c fills it in, and nothing changes it afterwards.
#ifndef WP_MODEL_TOKENIZER_H
#define WP_MODEL_TOKENIZER_H

#include "basic/normalize.h"
#include "matcher/vocab.h"
#include "model/description.h"

struct wp_tokenizer {
    wp_tokenizer_options settings;
    wp_rules rules;
    wp_parts *parts; // NULL for BERT's pipeline. With parts, only the dialect of the rules counts.
    wp_model_limits limits;
    size_t max_length;
    wp_model_labels labels;
    wp_buffer warning;           // Terminated, unless there is none.
    bool contradicts_casing;     // The vocabulary's.
    bool overrules_model_casing; // The caller did so, against the files of a model's folder.

    wp_vocab vocab;
    void *image; // NULL if the vocabulary is built in.
    wp_text prefix;
    wp_map texts;      // Owns the prefix, the labels and the patterns.
    wp_map new_tokens; // The added tokens that the vocabulary lacks. Their ids follow its own.
    wp_patterns raw_patterns;
    wp_patterns normalized_patterns;

    int32_t special_ids[WP_SPECIAL_COUNT];
    bool *is_special;         // By id.
    wp_template templates[2]; // For a single text and a pair.
    wp_template bare_templates[2];
};

#endif
