// A vocabulary with its rules: loading, lookup and decoding.
#ifndef WORDPIECE_TOKENIZER_H
#define WORDPIECE_TOKENIZER_H

#include <wordpiece/base.h>

#ifdef __cplusplus
extern "C" {
#endif

// Immutable, so any number of threads may share one. It must outlive all that is made from it.
typedef struct wp_tokenizer wp_tokenizer;

#define WP_NO_ID (-1)

typedef enum wp_dialect {
    WP_DIALECT_DEFAULT = 0,     // Hugging Face for its files and folders, otherwise BERT.
    WP_DIALECT_BERT = 1,        // tokenization.py of google-research/bert.
    WP_DIALECT_HUGGINGFACE = 2, // The `tokenizers` library.
} wp_dialect;

typedef enum wp_switch {
    WP_DEFAULT = 0,
    WP_ON = 1,
    WP_OFF = 2,
} wp_switch;

// What is left at its default comes from the model's files, or else as noted. An uncased vocab.txt
// with accents, and no configuration beside it, loads only with lower_case or strip_accents set.
typedef struct wp_tokenizer_options {
    size_t size;
    wp_dialect dialect;
    wp_switch lower_case;           // Off if the vocabulary is cased, otherwise on.
    wp_switch strip_accents;        // As lower_case.
    wp_switch split_cjk;            // On: each CJK ideograph is a word.
    wp_switch split_special_tokens; // On for BERT, where a typed "[SEP]" stays text; otherwise off.
    uint32_t max_word_length;       // In code points; a longer word is unknown. BERT 200, else 100.
} wp_tokenizer_options;

// `name` is tried as a built-in vocabulary (NULL is "bert-base-uncased"), as a vocab.txt or
// tokenizer.json, as a model folder, and as a model id in the local Hugging Face cache.
WP_API wp_status wp_tokenizer_load(const char *name, const wp_tokenizer_options *options,
                                   wp_tokenizer **tokenizer, wp_error *error);

// `data` is the content of a vocab.txt or a tokenizer.json. It is not needed after the call.
WP_API wp_status wp_tokenizer_load_memory(const void *data, size_t size,
                                          const wp_tokenizer_options *options,
                                          wp_tokenizer **tokenizer, wp_error *error);

// One file of a model's folder.
typedef struct wp_memory_file {
    const char *name; // Without any folder, such as "tokenizer_config.json".
    const void *data;
    size_t size;
} wp_memory_file;

// Loads what a folder of these files would give. A file that plays no part there is passed over.
// They are not needed after the call.
WP_API wp_status wp_tokenizer_load_files(const wp_memory_file *files, size_t count,
                                         const wp_tokenizer_options *options,
                                         wp_tokenizer **tokenizer, wp_error *error);

WP_API void wp_tokenizer_free(wp_tokenizer *tokenizer);

// The options in force, with no default left. They live as long as the tokenizer.
WP_API const wp_tokenizer_options *wp_tokenizer_settings(const wp_tokenizer *tokenizer);

// A message if the settings contradict the vocabulary, or the model's files leave a doubt about
// them, otherwise NULL.
WP_API const char *wp_tokenizer_warning(const wp_tokenizer *tokenizer);

// The most tokens that the model takes at once, special tokens included, or 0 if its files do not
// say. It is 512 for a built-in name. Nothing is truncated to it unless you ask.
WP_API size_t wp_tokenizer_max_length(const wp_tokenizer *tokenizer);

// How many classes or tags the id2label of the model's config.json names. It is 0 if there is none,
// or if its ids do not run from 0 without a gap.
WP_API size_t wp_tokenizer_label_count(const wp_tokenizer *tokenizer);

// The label's name, which is terminated and lives as long as the tokenizer. `data` is NULL for an
// id out of range.
WP_API wp_text wp_tokenizer_label(const wp_tokenizer *tokenizer, size_t id);

// Ids run from 0 to this number less one. Added tokens count.
WP_API size_t wp_tokenizer_size(const wp_tokenizer *tokenizer);

// The token's text, which lives as long as the tokenizer. `data` is NULL for an id out of range.
WP_API wp_text wp_tokenizer_token(const wp_tokenizer *tokenizer, int32_t id);

// The id of a token as the vocabulary spells it, such as "##ing", or WP_NO_ID.
WP_API int32_t wp_tokenizer_id(const wp_tokenizer *tokenizer, wp_text token);

typedef enum wp_special {
    WP_SPECIAL_UNK = 0,
    WP_SPECIAL_CLS = 1,
    WP_SPECIAL_SEP = 2,
    WP_SPECIAL_PAD = 3,
    WP_SPECIAL_MASK = 4,
} wp_special;

// WP_NO_ID if the model has no such token. The unknown token is never missing, and [CLS] and [SEP]
// are missing only from a tokenizer.json whose template does without them.
WP_API int32_t wp_tokenizer_special_id(const wp_tokenizer *tokenizer, wp_special special);

typedef struct wp_decode_options {
    size_t size;
    bool skip_special_tokens;
    bool keep_spaces; // Leave the space before ".", "," and the like, which is removed by default.
} wp_decode_options;

// Joins pieces into words and writes them to `text`, terminated. `*length` receives the length of
// the whole text without its terminator, also with WP_ERROR_BUFFER_TOO_SMALL.
WP_API wp_status wp_decode(const wp_tokenizer *tokenizer, const int32_t *ids, size_t count,
                           const wp_decode_options *options, char *text, size_t capacity,
                           size_t *length, wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
