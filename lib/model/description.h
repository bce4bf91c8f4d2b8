// What a model's files say, before the caller's options and the defaults complete it. Loading goes:
//
//   find.c   finds the files, which files.c reads
//   read.c   makes a description of them, with tokenizer_json.c for that file
//   build.c  makes a tokenizer of the description and the caller's options
#ifndef WP_MODEL_DESCRIPTION_H
#define WP_MODEL_DESCRIPTION_H

#include "base/map.h"
#include "matcher/token_list.h"
#include "model/added_tokens.h"
#include "model/files.h"
#include "model/parts/parts.h"
#include "model/template.h"

enum { WP_SPECIAL_COUNT = WP_SPECIAL_MASK + 1 };

typedef enum wp_template_style {
    WP_TEMPLATE_BERT,
    WP_TEMPLATE_ROBERTA, // As in MPNet: two separators between a pair, and every type id is 0.
    WP_TEMPLATE_GIVEN,
} wp_template_style;

// What transformers makes of the folder, by its tokenizer_class or else its model_type.
typedef enum wp_tokenizer_class {
    WP_CLASS_UNKNOWN,
    WP_CLASS_GENERIC, // It runs the tokenizer.json as it is.
    WP_CLASS_BERT,    // Or a copy of it: it has special tokens, and lower-cases unless told not to.
    WP_CLASS_MPNET,   // The same, with other special tokens.
} wp_tokenizer_class;

// Each is 0 where the files are silent.
typedef struct wp_model_limits {
    size_t vocab_size;
    size_t positions; // For tokens, by max_position_embeddings.
    // The max_seq_length of sentence_bert_config.json, or else the tokenizer's model_max_length.
    size_t max_length;
} wp_model_limits;

// The id2label of config.json.
typedef struct wp_model_labels {
    wp_text *names; // By id.
    size_t count;
} wp_model_labels;

typedef struct wp_model_description {
    wp_map texts; // Owns the texts below.
    const void *builtin;
    bool is_built_in_by_name;
    bool is_folder;
    wp_token_list tokens; // Unless the vocabulary is built in.
    wp_text prefix;
    wp_tokenizer_options stated;
    bool has_tokenizer_json;
    bool lists_added_tokens; // In tokenizer_config.json.
    bool names_class;        // There too, which then overrules config.json.
    wp_tokenizer_class tokenizer_class;
    wp_tokenizer_options configured; // The switches of tokenizer_config.json.
    bool lowers_text_first;          // By sentence_bert_config.json, before the tokenizer sees it.
    bool lists_never_split;
    bool skips_basic_tokenizer;
    bool keep_controls;
    bool has_parts; // Otherwise the pipeline is BERT's.
    wp_parts parts;
    wp_model_limits limits;
    wp_model_labels labels;
    bool is_configured[WP_SPECIAL_COUNT];    // Named beside the vocabulary, if only as null.
    wp_text special_names[WP_SPECIAL_COUNT]; // Empty where the files are silent.
    wp_added_token *added;                   // An id here only orders the new tokens.
    size_t added_count;
    size_t added_capacity;
    wp_template_style style;
    wp_template given[2]; // For a single text and a pair.
    bool trim_offsets;    // No span takes in whitespace.
} wp_model_description;

// Free the description whatever the outcome. Errors name the file.
bool wp_model_description_read(const wp_model_files *files, wp_model_description *description,
                               wp_error *error);
void wp_model_description_free(wp_model_description *description);

// Reads the limits that a bert_config.json states.
bool wp_read_bert_config(wp_text content, const char *path, wp_model_limits *limits,
                         wp_error *error);

// Such as "DistilBert", for a model_type or a class that is BERT's or a copy of it. Otherwise NULL.
const char *wp_tokenizer_family(wp_text name);

// For the readers: makes `*text` a copy that lives as long as `texts`.
bool wp_keep_text(wp_map *texts, wp_text *text, wp_error *error);

// The token's text is copied. Of tokens with the same text, the first counts.
bool wp_model_description_add(wp_model_description *description, wp_added_token token,
                              wp_error *error);

#endif
