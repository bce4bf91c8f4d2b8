// The calls behind wordpiece.mjs. They take only numbers, and arrays of structs that never grow.
// Each instance of the module holds one tokenizer, and JavaScript's collector frees it whole.
#include <wordpiece/wordpiece.h>

#include <stdlib.h>

// Declares a function that JavaScript calls, and starts its definition.
#define EXPORT(type, name, ...)                                                                    \
    __attribute__((export_name(#name))) type js_##name(__VA_ARGS__);                               \
    type js_##name(__VA_ARGS__)

static wp_tokenizer *tokenizer;
static wp_encoder *encoder;
static wp_batch *batch;
static wp_chunker *chunker;
static wp_error error;
static uintptr_t results[4]; // What the latest call gives back, beside its status.
static void *input;
static size_t input_size;

EXPORT(const char *, message, void)
{
    return error.message;
}

EXPORT(uintptr_t, result, size_t index)
{
    return results[index];
}

// Room for one call's arguments and output, or NULL. What it held before is lost.
EXPORT(void *, reserve, size_t size)
{
    if (input == NULL || size > input_size) {
        free(input);
        input = malloc(size);
        input_size = size;
    }
    return input;
}

// One file without a name is known by its content.
EXPORT(wp_status, load, const wp_memory_file *files, size_t count, wp_dialect dialect,
       wp_switch lower_case, wp_switch strip_accents)
{
    wp_tokenizer_options options = {.size = sizeof options,
                                    .dialect = dialect,
                                    .lower_case = lower_case,
                                    .strip_accents = strip_accents};
    return count == 1 && files->name[0] == '\0'
               ? wp_tokenizer_load_memory(files->data, files->size, &options, &tokenizer, &error)
               : wp_tokenizer_load_files(files, count, &options, &tokenizer, &error);
}

EXPORT(size_t, size, void)
{
    return wp_tokenizer_size(tokenizer);
}

EXPORT(int32_t, id, const char *token, size_t length)
{
    return wp_tokenizer_id(tokenizer, (wp_text){token, length});
}

// The result is its length.
EXPORT(const char *, token, int32_t id)
{
    wp_text token = wp_tokenizer_token(tokenizer, id);
    results[0] = token.length;
    return token.data;
}

// The results are the length, the ids, the type ids and the offsets.
EXPORT(wp_status, encode, const wp_text *texts, size_t count, bool has_template, size_t max_length)
{
    wp_input pair = {{&texts[0], 1}, {count == 2 ? &texts[1] : NULL, 1}};
    wp_encode_options options = {
        .size = sizeof options,
        .omit_special_tokens = !has_template,
        .truncation = max_length > 0 ? WP_TRUNCATE_LONGEST_FIRST : WP_TRUNCATE_NONE,
        .max_length = max_length,
        .offsets = WP_UTF16_UNITS,
    };
    const wp_encoding *encoding = NULL;
    wp_status status = encoder != NULL ? WP_OK : wp_encoder_new(tokenizer, &encoder, &error);
    if (status == WP_OK) {
        status = wp_encode_input(encoder, &pair, &options, &encoding, &error);
    }
    if (status == WP_OK) {
        results[0] = encoding->length;
        results[1] = (uintptr_t)encoding->ids;
        results[2] = (uintptr_t)encoding->type_ids;
        results[3] = (uintptr_t)encoding->offsets;
    }
    return status;
}

EXPORT(wp_status, tokenize, const wp_text *texts, size_t count, int64_t *row_starts, int32_t *ids,
       size_t capacity)
{
    wp_flat_tokens tokens = {sizeof tokens, capacity, .ids = ids, .row_starts = row_starts};
    wp_status status = batch != NULL ? WP_OK : wp_batch_new(tokenizer, 1, &batch, &error);
    return status != WP_OK ? status : wp_batch_tokenize(batch, texts, count, &tokens, &error);
}

// The texts are the document and its prefix. The results are the number of chunks, and their array.
EXPORT(wp_status, chunk, const wp_text *texts, size_t max_tokens, size_t overlap)
{
    _Static_assert(sizeof(wp_document_chunk) == 32 && offsetof(wp_document_chunk, start) == 8,
                   "wordpiece.mjs reads this layout");
    wp_chunk_options options = {
        .size = sizeof options,
        .max_tokens = max_tokens,
        .overlap = overlap,
        .prefix = texts[1],
        .offsets = WP_UTF16_UNITS,
    };
    const wp_document_chunk *chunks = NULL;
    size_t count = 0;
    wp_status status = chunker != NULL ? WP_OK : wp_chunker_new(tokenizer, &chunker, &error);
    if (status == WP_OK) {
        status = wp_chunker_split(chunker, texts[0], &options, &chunks, &count, &error);
    }
    results[0] = count;
    results[1] = (uintptr_t)chunks;
    return status;
}

// The result is the length of the whole text.
EXPORT(wp_status, decode, const int32_t *ids, size_t count, bool skip_special_tokens, char *text,
       size_t capacity)
{
    wp_decode_options options = {sizeof options, .skip_special_tokens = skip_special_tokens};
    size_t length = 0;
    wp_status status = wp_decode(tokenizer, ids, count, &options, text, capacity, &length, &error);
    results[0] = length;
    return status;
}
