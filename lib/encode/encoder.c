#include "encode/encoder.h"

#include "base/cpu.h"
#include "encode/rows.h"

#include <stdlib.h>

static const wp_vocab *seeds_of(const wp_tokenizer *tokenizer)
{
    bool words_are_tokens = tokenizer->parts == NULL && !tokenizer->vocab.has_repeats &&
                            !tokenizer->normalized_patterns.are_within_words &&
                            tokenizer->settings.max_word_length >= WP_KEY_SIZE;
    return words_are_tokens ? &tokenizer->vocab : NULL;
}

wp_status wp_encoder_new(const wp_tokenizer *tokenizer, wp_encoder **encoder, wp_error *error)
{
    wp_encoder *self = *encoder = wp_table_new(sizeof *self);
    if (self == NULL) {
        return wp_conclude_without_memory(error);
    }
    unsigned cpu_features = wp_cpu_features();
    self->tokenizer = tokenizer;
    self->splitter.chars = (wp_char_cache){tokenizer->rules, self->char_entries};
    // An added token may cut a long word into short ones, so then all of it must be read.
    self->splitter.max_word_length = tokenizer->normalized_patterns.are_within_words
                                         ? INT32_MAX
                                         : tokenizer->settings.max_word_length;
    self->stage.scan_rules = tokenizer->parts == NULL ? tokenizer->rules : (wp_rules){0};
    self->stage.scan = wp_scan_for(cpu_features);
    self->stage.probe = wp_probe_for(cpu_features);
    self->stage.place = wp_place_for(cpu_features);
    self->stage.look_up_cjk = wp_cjk_for(cpu_features);
    wp_cache_init(&self->cache, seeds_of(tokenizer));
    return WP_OK;
}

void wp_encoder_expect(wp_encoder *encoder, uint64_t bytes)
{
    // No larger yet: new pages can cost a small job more than its misses do.
    if (bytes >= WP_MUCH_TEXT) {
        wp_cache_grow_to(&encoder->cache, WP_SEEDED_BUCKET_COUNT);
    }
}

void wp_encoder_set_cache_limit(wp_encoder *encoder, size_t bytes)
{
    wp_cache_set_limit(&encoder->cache, bytes);
}

void wp_encoder_trim(wp_encoder *encoder)
{
    wp_splitter_free(&encoder->splitter);
    wp_normalized_text_free(&encoder->normalized);
    wp_parts_work_free(&encoder->parts);
    wp_rows_free(&encoder->rows);
    free(encoder->windows);
    free(encoder->values);
    encoder->normalized = (wp_normalized_text){0};
    encoder->parts = (wp_parts_work){0};
    encoder->rows = (wp_rows){0};
    encoder->windows = NULL;
    encoder->values = NULL;
    encoder->window_capacity = encoder->value_capacity = 0;
}

void wp_encoder_free(wp_encoder *encoder)
{
    if (encoder == NULL) {
        return;
    }
    wp_encoder_trim(encoder);
    wp_cache_free(&encoder->cache);
    wp_table_free(encoder, sizeof *encoder);
}

// Four arrays, or seven values a token with word ids and both ends of an offset.
static size_t values_per_token(const wp_encode_options *options)
{
    return options->offsets == WP_NO_OFFSETS ? 4 : 7;
}

// Writes a row from `values` on, and returns the first value after it.
static int32_t *render_window(const wp_encoder *self, const wp_row *row, int32_t *values,
                              wp_encoding *window)
{
    const wp_encode_options *options = &self->rows.options;
    size_t length = wp_padded_length(options, wp_row_length(row));
    bool with_offsets = options->offsets != WP_NO_OFFSETS;
    wp_tensors tensors = {
        .columns = length,
        .ids = values,
        .type_ids = values + length,
        .attention_mask = values + 2 * length,
        .sequence_ids = values + 3 * length,
        .word_ids = with_offsets ? values + 4 * length : NULL,
        .offsets = with_offsets ? values + 5 * length : NULL,
    };
    wp_renderer renderer = {&tensors, &self->rows.tokens, wp_tokenizer_padding(self->tokenizer),
                            options->padding_side};
    wp_render_row(&renderer, row, 0);
    *window = (wp_encoding){length,
                            tensors.ids,
                            tensors.type_ids,
                            tensors.attention_mask,
                            tensors.sequence_ids,
                            tensors.word_ids,
                            tensors.offsets,
                            window + 1};
    return values + values_per_token(options) * length;
}

static bool render_windows(wp_encoder *self, wp_error *error)
{
    const wp_rows *rows = &self->rows;
    size_t longest = wp_padded_length(&rows->options, rows->longest) + 1; // So there is an array.
    size_t value_count = 0;
    if (__builtin_mul_overflow(rows->count * values_per_token(&rows->options), longest,
                               &value_count)) {
        return wp_fail_memory(error);
    }
    if (!WP_RESERVE(self->windows, self->window_capacity, rows->count, error) ||
        !WP_RESERVE(self->values, self->value_capacity, value_count, error)) {
        return false;
    }
    int32_t *values = self->values;
    for (size_t i = 0; i < rows->count; i++) {
        values = render_window(self, &rows->items[i], values, &self->windows[i]);
    }
    self->windows[rows->count - 1].next = NULL;
    return true;
}

wp_status wp_encode_input(wp_encoder *encoder, const wp_input *input,
                          const wp_encode_options *options, const wp_encoding **encoding,
                          wp_error *error)
{
    wp_error failure;
    wp_encode_options checked;
    bool encoded = wp_encode_options_read(options, &checked, &failure);
    const wp_encoding *result = NULL;
    if (encoded && wp_is_query(encoder->tokenizer, input, &checked)) {
        encoded = wp_encode_query(encoder, input->first.parts[0], checked.offsets, &failure);
        result = &encoder->query.result;
    } else if (encoded) {
        wp_rows_restart(&encoder->rows, &checked);
        encoded = wp_rows_add(encoder, input, (wp_window){0, 1}, &failure) &&
                  render_windows(encoder, &failure);
        result = encoder->windows;
    }
    *encoding = encoded ? result : NULL;
    return wp_conclude(encoded, &failure, error);
}

wp_status wp_encode(wp_encoder *encoder, wp_text text, const wp_encode_options *options,
                    const wp_encoding **encoding, wp_error *error)
{
    return wp_encode_input(encoder, &(wp_input){.first = {&text, 1}}, options, encoding, error);
}

wp_status wp_encode_pair(wp_encoder *encoder, wp_text first, wp_text second,
                         const wp_encode_options *options, const wp_encoding **encoding,
                         wp_error *error)
{
    wp_input input = {{&first, 1}, {&second, 1}};
    return wp_encode_input(encoder, &input, options, encoding, error);
}
