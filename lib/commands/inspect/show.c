
#include "base/text.h"
#include "commands/inspect/statistics.h"
#include "json/writer.h"

#include <inttypes.h>

// -1 if the record has no such number.
static int64_t position_of(const wp_example_parser *example, const char *name)
{
    const wp_feature *feature = wp_example_find(example, name);
    bool is_scalar = feature != NULL && feature->type == WP_FEATURE_INT64 && feature->count == 1;
    return is_scalar ? *(const int64_t *)feature->values : -1;
}

static bool append_token(wp_buffer *out, int64_t id, const wp_tokenizer *tokenizer, wp_error *error)
{
    if (id < 0 || (uint64_t)id >= wp_tokenizer_size(tokenizer)) {
        return wp_buffer_printf(out, error, " <%" PRId64 ">", id);
    }
    return wp_buffer_printf(out, error, " ") &&
           wp_append_printable(out, wp_tokenizer_token(tokenizer, (int32_t)id), error);
}

// The label of each token, or NULL. Without a manifest, an ignored first place gives them away.
static const int64_t *find_tags(const wp_example_parser *example, const wp_feature *ids,
                                const wp_manifest *manifest)
{
    const wp_feature *labels = wp_example_find(example, "label_ids");
    labels = labels != NULL ? labels : wp_example_find(example, "labels");
    if (labels == NULL || labels->type != WP_FEATURE_INT64 || labels->count != ids->count ||
        labels->count == 0) {
        return NULL;
    }
    const int64_t *tags = labels->values;
    const char *command = wp_manifest_setting(manifest, "command");
    return (command != NULL ? strcmp(command, "tag") == 0 : tags[0] < 0) ? tags : NULL;
}

static bool append_tag(wp_buffer *out, int64_t tag, const wp_manifest *manifest, wp_error *error)
{
    const wp_strings *names = &manifest->labels;
    const char *split = wp_manifest_setting(manifest, "split");
    // There a missing tag is written as 0 too.
    if (tag == 0 && split != NULL && strcmp(split, "predict") == 0) {
        return wp_buffer_printf(out, error, "/?");
    }
    if ((uint64_t)tag >= names->count) {
        return tag < 0 || wp_buffer_printf(out, error, "/%" PRId64, tag);
    }
    return wp_buffer_printf(out, error, "/") &&
           wp_append_printable(out, wp_text_of(names->items[tag]), error);
}

// The masked places of a pre-training record, in rising order, with the ids that they had.
typedef struct masks {
    const int64_t *positions;
    const int64_t *ids;
    size_t count;
} masks;

static masks find_masks(const wp_example_parser *example)
{
    const wp_feature *positions = wp_example_find(example, "masked_lm_positions");
    const wp_feature *ids = wp_example_find(example, "masked_lm_ids");
    if (positions == NULL || ids == NULL || positions->type != WP_FEATURE_INT64 ||
        ids->type != WP_FEATURE_INT64 || positions->count != ids->count) {
        return (masks){0};
    }
    return (masks){positions->values, ids->values, ids->count};
}

// Punctuation is split into single characters, so no text gives the tokens ">>" and "<<".
static bool append_tokens(wp_buffer *out, const wp_example_parser *example,
                          const wp_tokenizer *tokenizer, const wp_manifest *manifest,
                          wp_error *error)
{
    size_t length = 0;
    const wp_feature *ids = wp_find_sequence(example, &length);
    if (ids == NULL) {
        return true;
    }
    int64_t start = position_of(example, "start_positions");
    int64_t end = position_of(example, "end_positions");
    bool has_answer = start > 0 && start <= end && (uint64_t)end < length;
    const int64_t *tags = find_tags(example, ids, manifest);
    bool ok = wp_buffer_printf(out, error, "  tokens:");
    masks masked = find_masks(example);
    for (size_t i = 0, mask = 0; ok && i < length; i++) {
        // The list is padded with 0, which is the place of [CLS].
        bool is_masked = i > 0 && mask < masked.count && masked.positions[mask] == (int64_t)i;
        bool opens = is_masked || (has_answer && i == (size_t)start);
        bool closes = is_masked || (has_answer && i == (size_t)end);
        ok = (!opens || wp_buffer_printf(out, error, " >>")) &&
             append_token(out, ((const int64_t *)ids->values)[i], tokenizer, error) &&
             (tags == NULL || append_tag(out, tags[i], manifest, error)) &&
             (!is_masked || (wp_buffer_printf(out, error, " =") &&
                             append_token(out, masked.ids[mask++], tokenizer, error))) &&
             (!closes || wp_buffer_printf(out, error, " <<"));
    }
    return ok && wp_buffer_printf(out, error, "\n");
}

static bool append_value(wp_buffer *out, const wp_feature *feature, size_t index, wp_error *error)
{
    if (feature->type == WP_FEATURE_INT64) {
        return wp_json_append_integer(out, ((const int64_t *)feature->values)[index], error);
    }
    if (feature->type == WP_FEATURE_FLOAT) {
        return wp_json_append_float(out, ((const float *)feature->values)[index], error);
    }
    wp_text text = ((const wp_text *)feature->values)[index];
    wp_text start = wp_text_slice(text, 0, (size_t)wp_quoted_length(text));
    return wp_json_append_string(out, start, error) &&
           (start.length == text.length || wp_buffer_printf(out, error, "..."));
}

static bool append_feature(wp_buffer *out, const wp_example_parser *parsed, size_t index,
                           wp_error *error)
{
    const wp_feature *feature = &parsed->features[index];
    size_t steps = parsed->steps[index];
    enum { MOST_VALUES = 12 };
    wp_text name = wp_text_slice(feature->name, 0, (size_t)wp_quoted_length(feature->name));
    bool ok = wp_buffer_printf(out, error, "  ") && wp_append_printable(out, name, error) &&
              (!parsed->reads_lists ||
               wp_buffer_printf(out, error, ", in %zu step%s", steps, wp_plural(steps))) &&
              wp_buffer_printf(out, error, ":");
    for (size_t i = 0; ok && i < wp_min(feature->count, MOST_VALUES); i++) {
        ok = wp_buffer_printf(out, error, " ") && append_value(out, feature, i, error);
    }
    return ok &&
           (feature->count <= MOST_VALUES ||
            wp_buffer_printf(out, error, " ... (%zu values)", feature->count)) &&
           wp_buffer_printf(out, error, "\n");
}

bool wp_append_shown_record(wp_buffer *out, const wp_parsed_record *record,
                            const wp_tokenizer *tokenizer, const wp_manifest *manifest,
                            wp_error *error)
{
    bool ok = append_tokens(out, &record->example, tokenizer, manifest, error);
    for (size_t i = 0; ok && i < record->example.count; i++) {
        ok = append_feature(out, &record->example, i, error);
    }
    for (size_t i = 0; ok && i < record->lists.count; i++) {
        ok = append_feature(out, &record->lists, i, error);
    }
    return ok;
}
