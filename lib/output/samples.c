#include "output/samples.h"

#include "base/cpu.h"
#include "json/writer.h"

#include <stdlib.h>
#include <string.h>

void wp_tally_add(wp_tally *total, const wp_tally *part)
{
    total->examples += part->examples;
    total->truncated += part->truncated;
    total->tokens += part->tokens;
    total->unknown_tokens += part->unknown_tokens;
    total->continuations += part->continuations;
    for (size_t i = 0; i < WP_MAX_REASONS; i++) {
        total->reasons[i] += part->reasons[i];
    }
}

void wp_samples_clear(wp_samples *samples)
{
    samples->tally = (wp_tally){0};
    samples->report.length = 0;
    samples->data.length = 0;
    samples->largest_strings = 0;
    samples->count = 0;
    samples->planned = (wp_planned_samples){0};
}

void wp_samples_free(wp_samples *samples)
{
    wp_buffer_free(&samples->report);
    wp_buffer_free(&samples->data);
    free(samples->entries);
    *samples = (wp_samples){0};
}

static bool reserve(wp_samples *samples, size_t size, wp_error *error)
{
    if (size > UINT32_MAX - samples->data.length) {
        return wp_fail(error, WP_ERROR_LIMIT, "one example takes over 4 GiB as tokens");
    }
    return wp_buffer_reserve(&samples->data, size, error);
}

size_t wp_count_unknown(const wp_tokenizer *tokenizer, const int32_t *ids, size_t count)
{
    int32_t unknown = wp_tokenizer_special_id(tokenizer, WP_SPECIAL_UNK);
    uint32_t found = 0; // As wide as an id, which makes for better vector code.
    for (size_t i = 0; i < count; i++) {
        found += ids[i] == unknown;
    }
    return found;
}

void wp_tally_tokens(wp_tally *tally, const wp_schema *schema, const int32_t *ids, size_t count)
{
    tally->tokens += count;
    tally->unknown_tokens += wp_count_unknown(schema->tokenizer, ids, count);
    const bool *continues_word = schema->continues_word;
    if (continues_word != NULL) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            found += continues_word[ids[i]];
        }
        tally->continuations += found;
    }
}

// Returns where the varints go, or NULL. `extra` bytes follow the room for them.
static char *begin_passage(wp_samples *samples, size_t count, size_t extra, wp_error *error)
{
    if (samples->put_varints == NULL) {
        samples->put_varints = wp_varint_kernel_for(wp_cpu_features());
    }
    return reserve(samples, wp_varints_room(count) + extra, error)
               ? samples->data.data + samples->data.length
               : NULL;
}

static wp_passage end_passage(wp_samples *samples, const char *end, size_t count)
{
    size_t at = samples->data.length;
    samples->data.length = (size_t)(end - samples->data.data);
    return (wp_passage){(uint32_t)at, (uint32_t)(samples->data.length - at), (uint32_t)count};
}

bool wp_samples_store(wp_samples *samples, const int32_t *ids, size_t count, wp_passage *passage,
                      wp_error *error)
{
    size_t mark_count = count > 0 ? (count - 1) / WP_MARK_SPACING : 0;
    char *start = begin_passage(samples, count, mark_count * sizeof(uint32_t), error);
    if (start == NULL) {
        return false;
    }
    wp_tally_tokens(&samples->tally, samples->schema, ids, count);

    char *marks = start + wp_varints_room(count); // Until the end of the varints is known.
    char *at = start;
    for (size_t i = 0; i < mark_count; i++, ids += WP_MARK_SPACING) {
        at = samples->put_varints(at, ids, WP_MARK_SPACING);
        uint32_t mark = (uint32_t)(at - start);
        memcpy(marks + i * sizeof mark, &mark, sizeof mark);
    }
    at = samples->put_varints(at, ids, count - mark_count * WP_MARK_SPACING);
    *passage = end_passage(samples, at, count);
    memmove(at, marks, mark_count * sizeof(uint32_t));
    samples->data.length += mark_count * sizeof(uint32_t);
    return true;
}

bool wp_samples_store_planned(wp_samples *samples, const int32_t *ids, size_t count,
                              wp_passage *passage, wp_error *error)
{
    char *start = begin_passage(samples, count, 0, error);
    if (start == NULL) {
        return false;
    }
    *passage = end_passage(samples, samples->put_varints(start, ids, count), count);
    return true;
}

static bool set_windows(const wp_schema *schema, const wp_sample *sample, wp_stored_sample *stored,
                        wp_error *error)
{
    size_t fixed = wp_template_length(wp_tokenizer_template(schema->tokenizer, sample->is_pair)) +
                   (sample->is_pair ? sample->first.length : 0);
    size_t length = stored->texts[sample->is_pair].length;
    size_t least_room = sample->step > 0 ? wp_min(length, 1) : length;
    if (fixed + least_room > schema->max_seq_length) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--max_seq_length=%zu leaves no room for the text",
                       schema->max_seq_length);
    }
    stored->room = (uint32_t)wp_max(schema->max_seq_length - fixed, 1);
    stored->step = (uint32_t)wp_max(wp_min(sample->step, stored->room), 1);
    return true;
}

static wp_passage counted_back(wp_passage passage, size_t from)
{
    passage.at = (uint32_t)from - passage.at;
    return passage;
}

// The limit leaves room in a TFRecord for the other features.
static bool measure_strings(const wp_text *strings, size_t count, uint32_t *size, wp_error *error)
{
    enum { MOST_BYTES = 128 << 20 };
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += wp_min(strings[i].length, MOST_BYTES + 1);
        if (total > MOST_BYTES) {
            return wp_fail(error, WP_ERROR_LIMIT, "one example has over 128 MiB of text to keep");
        }
    }
    *size = (uint32_t)(total + count * sizeof(uint32_t));
    return true;
}

static bool append_strings(wp_buffer *data, const wp_text *strings, size_t count, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t length = (uint32_t)strings[i].length;
        ok = wp_buffer_append(data, &length, sizeof length, error) &&
             wp_buffer_append(data, strings[i].data, length, error);
    }
    return ok;
}

bool wp_samples_add(wp_samples *samples, const wp_sample *sample, wp_error *error)
{
    if (!WP_RESERVE(samples->entries, samples->capacity, samples->count + 1, error)) {
        return false;
    }
    if (samples->count == 0) {
        samples->values_size = wp_schema_value_count(samples->schema) * sizeof(wp_value);
        samples->string_count = wp_schema_string_count(samples->schema);
    }
    wp_buffer *data = &samples->data;
    wp_sample_entry entry = {.at = data->length};
    if (sample->is_placeholder) {
        samples->entries[samples->count++] = entry;
        return true;
    }
    wp_stored_sample stored;
    memset(&stored, 0, sizeof stored); // Its padding may be written to a file.
    stored.texts[0] = counted_back(sample->first, data->length);
    stored.texts[1] =
        counted_back(sample->is_pair ? sample->second : (wp_passage){0}, data->length);
    stored.answer_start = sample->answer_start;
    stored.answer_end = sample->answer_end;
    stored.is_pair = sample->is_pair;
    stored.has_answer = sample->has_answer;
    stored.has_token_map = sample->token_map != NULL;

    size_t values_size = samples->values_size;
    size_t map_size =
        stored.has_token_map ? stored.texts[stored.is_pair].length * sizeof(int32_t) : 0;
    size_t string_count = samples->string_count;
    if (!set_windows(samples->schema, sample, &stored, error) ||
        !measure_strings(sample->strings, string_count, &stored.strings_size, error) ||
        !reserve(samples, sizeof stored + values_size + stored.strings_size + map_size, error) ||
        !wp_buffer_append(data, &stored, sizeof stored, error) ||
        !wp_buffer_append(data, sample->values, values_size, error) ||
        !append_strings(data, sample->strings, string_count, error) ||
        !wp_buffer_append(data, sample->token_map, map_size, error)) {
        return false;
    }
    samples->largest_strings = wp_max(samples->largest_strings, stored.strings_size);
    entry.records = wp_cutter_count(wp_stored_cutter(&stored));
    samples->entries[samples->count++] = entry;
    return true;
}

const char *wp_action_name(wp_action action)
{
    static const char *const names[] = {
        [WP_SKIPPED] = "skipped",
        [WP_REPAIRED] = "repaired",
        [WP_KEPT] = "kept",
        [WP_COUNTED] = "counted",
    };
    return names[action];
}

bool wp_samples_report(wp_samples *samples, wp_text id, size_t reason, wp_error *error)
{
    const wp_reason *why = &samples->reasons[reason];
    samples->tally.reasons[reason]++;
    if (why->action == WP_COUNTED) {
        return true;
    }
    if (samples->strict) {
        return wp_fail(error, WP_ERROR_DATA, "%s: \"%.*s\" would be %s without --strict: %s",
                       samples->file ? samples->file : "input", wp_quoted_length(id), id.data,
                       wp_action_name(why->action), why->explanation);
    }
    wp_json_writer line = {.out = &samples->report, .error = error};
    wp_json_begin_object(&line);
    wp_json_put_text(wp_json_key(&line, "id"), id);
    wp_json_put_string(wp_json_key(&line, "action"), wp_action_name(why->action));
    wp_json_put_string(wp_json_key(&line, "reason"), why->code);
    wp_json_put_string(wp_json_key(&line, "message"), why->explanation);
    if (samples->file != NULL) {
        wp_json_put_string(wp_json_key(&line, "file"), samples->file);
    }
    wp_json_end_object(&line);
    return wp_json_end_document(&line);
}
