#include "encode/rows.h"

#include "base/options.h"
#include "base/text.h"
#include "encode/encoder.h"

#include <stdlib.h>

bool wp_encode_options_read(const wp_encode_options *given, wp_encode_options *options,
                            wp_error *error)
{
    if (!wp_options_copy(options, sizeof *options, given, error)) {
        return false;
    }
    const char *fault = NULL;
    if ((unsigned)options->truncation > WP_TRUNCATE_ONLY_SECOND) {
        fault = "truncation is no wp_truncation";
    } else if ((unsigned)options->truncation_side > WP_LEFT ||
               (unsigned)options->padding_side > WP_LEFT) {
        fault = "a side is neither WP_RIGHT nor WP_LEFT";
    } else if ((unsigned)options->offsets > WP_UTF16_UNITS) {
        fault = "offsets is no wp_unit";
    } else if (options->max_length > WP_MAX_SEQUENCE_LENGTH) {
        fault = "max_length is over the limit of 1,048,576";
    } else if (wp_max(options->pad_to_length, options->pad_to_multiple) > WP_MAX_SEQUENCE_LENGTH) {
        fault = "the padding is over the limit of 1,048,576";
    } else if ((options->truncation == WP_TRUNCATE_NONE) != (options->max_length == 0)) {
        fault = options->max_length == 0 ? "truncation needs a max_length of at least 1"
                                         : "max_length needs truncation";
    } else if (options->overflow && options->truncation == WP_TRUNCATE_NONE) {
        fault = "overflow needs truncation and max_length";
    }
    return fault == NULL || wp_fail(error, WP_ERROR_ARGUMENT, "%s", fault);
}

size_t wp_padded_length(const wp_encode_options *options, size_t length)
{
    length = wp_max(length, options->pad_to_length);
    size_t multiple = options->pad_to_multiple;
    return multiple == 0 ? length : (length + multiple - 1) / multiple * multiple;
}

void wp_rows_restart(wp_rows *rows, const wp_encode_options *options)
{
    rows->options = *options;
    rows->tokens.unit = options->offsets;
    rows->tokens.count = rows->count = rows->longest = 0;
}

void wp_rows_free(wp_rows *rows)
{
    wp_tokens_free(&rows->tokens);
    free(rows->items);
    free(rows->parts);
    free(rows->ends);
}

// Shortens the lengths of two texts that do not fit to what one window keeps of each.
static bool share_room(const wp_encode_options *options, wp_dialect dialect, size_t special_count,
                       size_t kept[2], wp_error *error)
{
    if (options->max_length < special_count) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "max_length %zu is less than the %zu special tokens", options->max_length,
                       special_count);
    }
    size_t room = options->max_length - special_count;
    if (options->truncation == WP_TRUNCATE_LONGEST_FIRST || room == 0) {
        wp_truncate_pair(dialect, kept, room);
        return true;
    }
    size_t cut = options->truncation == WP_TRUNCATE_ONLY_SECOND;
    if (kept[cut] == 0) {
        return wp_fail(
            error, WP_ERROR_ARGUMENT,
            "only the %s text may be truncated to max_length %zu, but it is missing or empty",
            cut == 0 ? "first" : "second", options->max_length);
    }
    if (kept[1 - cut] >= room) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "only the %s text may be truncated, but the other's %zu tokens leave it no "
                       "room within max_length %zu",
                       cut == 0 ? "first" : "second", kept[1 - cut], options->max_length);
    }
    kept[cut] = room - kept[1 - cut];
    return true;
}

// The windows over one text.
typedef struct windows {
    size_t first_token;
    wp_cutter cutter;
    size_t count;
} windows;

static bool plan_windows(const wp_encode_options *options, wp_window text, size_t kept,
                         windows *plan, wp_error *error)
{
    *plan = (windows){text.start, {text.length, kept, 0}, 1};
    if (!options->overflow || kept == text.length) {
        return true;
    }
    if (options->overlap >= kept) {
        return wp_fail(
            error, WP_ERROR_ARGUMENT,
            "an overlap (stride) of %zu must be less than the %zu tokens that max_length "
            "%zu leaves for the text",
            options->overlap, kept, options->max_length);
    }
    plan->cutter = wp_cutter_of(text.length, kept, kept - options->overlap);
    plan->count = wp_cutter_count(plan->cutter);
    return true;
}

static inline bool append_row(wp_rows *rows, const wp_row *row, wp_error *error)
{
    if (!WP_RESERVE(rows->items, rows->capacity, rows->count + 1, error)) {
        return false;
    }
    rows->items[rows->count++] = *row;
    rows->longest = wp_max(rows->longest, wp_row_length(row));
    return true;
}

static bool add_row(wp_rows *rows, wp_row row, const windows plans[2], const size_t indexes[2],
                    wp_error *error)
{
    for (size_t text = 0; text < 2; text++) {
        wp_window window = wp_cutter_window(plans[text].cutter, indexes[text]);
        if (rows->options.truncation_side == WP_LEFT) {
            window.start = plans[text].cutter.total - window.start - window.length;
        }
        row.texts[text] = (wp_window){plans[text].first_token + window.start, window.length};
        bool is_typed = indexes[text] == 0 || row.layout->types_overflow;
        row.type_ids[text] = is_typed ? row.layout->text_type_ids[text] : (int32_t)text;
    }
    return append_row(rows, &row, error);
}

// Every window of the first text meets every window of the second, in the order of `tokenizers`.
static bool add_windows(wp_rows *rows, wp_row row, const windows plans[2], wp_error *error)
{
    bool added = add_row(rows, row, plans, (size_t[]){0, 0}, error);
    for (size_t first = 1; added && first < plans[0].count; first++) {
        for (size_t second = 0; added && second < plans[1].count; second++) {
            added = add_row(rows, row, plans, (size_t[]){first, second}, error);
        }
    }
    for (size_t second = 1; added && second < plans[1].count; second++) {
        added = add_row(rows, row, plans, (size_t[]){0, second}, error);
    }
    return added;
}

static size_t part_count(wp_sequence sequence)
{
    return sequence.parts == NULL ? 0 : sequence.count;
}

// ---- Excerpts. Of a text that truncation will cut, only the side that it keeps is tokenized.

// The bytes of an excerpt at the first try: enough for most text.
static size_t first_excerpt_size(const wp_encode_options *options)
{
    enum { BYTES_PER_TOKEN = 6, SPARE_BYTES = 64 };
    return options->max_length * BYTES_PER_TOKEN + SPARE_BYTES;
}

static bool may_take_excerpt(const wp_encode_options *options, size_t which, wp_text text)
{
    wp_truncation only = which == 0 ? WP_TRUNCATE_ONLY_FIRST : WP_TRUNCATE_ONLY_SECOND;
    bool is_cut = options->truncation == WP_TRUNCATE_LONGEST_FIRST || options->truncation == only;
    // Offsets count from the text's start, and a text that is too long for them is still refused.
    bool offsets_allow = options->offsets == WP_NO_OFFSETS ||
                         (options->truncation_side == WP_RIGHT && text.length <= INT32_MAX);
    return is_cut && offsets_allow && !options->overflow && !options->split_into_words;
}

// About `size` bytes of the first or second text, or all of it. It is empty if no cut is near.
static wp_text excerpt_of(const wp_encoder *encoder, size_t which, wp_text text, size_t size)
{
    enum { SEARCHED = 256 };
    const wp_encode_options *options = &encoder->rows.options;
    if (text.length <= size || !may_take_excerpt(options, which, text)) {
        return text;
    }
    size_t end = options->truncation_side == WP_RIGHT ? size : text.length - size;
    size_t start = end - wp_min(end, SEARCHED);
    size_t cut = wp_last_cut(encoder->tokenizer, wp_text_slice(text, start, end));
    if (cut < WP_UTF8_MAX_SIZE) { // The search may not have seen the whole character before it.
        return (wp_text){0};
    }
    return options->truncation_side == WP_RIGHT ? wp_text_slice(text, 0, start + cut)
                                                : wp_text_slice(text, start + cut, text.length);
}

// Whether truncation makes of the excerpts' tokens what it would make of the whole texts'.
static bool excerpts_suffice(const wp_encoder *encoder, const wp_row *row, const bool is_excerpt[2])
{
    size_t max_length = encoder->rows.options.max_length;
    // `tokenizers` gives an odd slot to the longer text, so then it must be known which that is.
    bool order_matters = encoder->rows.options.truncation == WP_TRUNCATE_LONGEST_FIRST &&
                         encoder->tokenizer->rules.dialect != WP_DIALECT_BERT &&
                         (max_length - wp_template_length(row->layout)) % 2 == 1;
    for (size_t text = 0; text < 2; text++) {
        size_t length = row->texts[text].length;
        bool is_longer = !is_excerpt[1 - text] && length > row->texts[1 - text].length;
        if (is_excerpt[text] && (length <= max_length || (order_matters && !is_longer))) {
            return false;
        }
    }
    return true;
}

// Tokenizes ever longer excerpts of an input until they suffice. Its first ones are in the rows'
// parts, from `part` on.
static bool widen_excerpts(wp_encoder *encoder, const wp_input *input, size_t part, wp_row *row,
                           wp_error *error)
{
    wp_rows *rows = &encoder->rows;
    wp_text wholes[2] = {{0}, {0}};
    bool is_excerpt[2] = {false, false};
    for (size_t text = 0; text < 2; text++) {
        wp_sequence sequence = text == 0 ? input->first : input->second;
        if (sequence.parts != NULL) {
            wholes[text] = sequence.parts[0];
            is_excerpt[text] = rows->parts[part++].length < wholes[text].length;
        }
    }
    size_t first_token = rows->tokens.count;
    for (size_t size = first_excerpt_size(&rows->options);
         !excerpts_suffice(encoder, row, is_excerpt);) {
        size = size > SIZE_MAX / 4 ? SIZE_MAX : size * 4;
        rows->tokens.count = first_token;
        for (size_t text = 0; text < 2; text++) {
            wp_text excerpt = excerpt_of(encoder, text, wholes[text], size);
            size_t start = rows->tokens.count;
            if (!wp_tokenize(encoder, &excerpt, 1, &rows->tokens, NULL, error)) {
                return false;
            }
            is_excerpt[text] = excerpt.length < wholes[text].length;
            row->texts[text] = (wp_window){start, rows->tokens.count - start};
        }
    }
    return true;
}

// ---- Inputs.

// Whether a pair has the same first text as the pair before, whose tokens then serve for both. A
// text that is read in excerpts has no one set of tokens.
static bool repeats_query(const wp_encode_options *options, const wp_input *inputs, wp_window range,
                          size_t index)
{
    if (index == range.start || inputs[index].second.parts == NULL || options->split_into_words ||
        part_count(inputs[index].first) != 1 || part_count(inputs[index - 1].first) != 1) {
        return false;
    }
    wp_text query = inputs[index].first.parts[0];
    return (query.length <= first_excerpt_size(options) || !may_take_excerpt(options, 0, query)) &&
           wp_text_equal(query, inputs[index - 1].first.parts[0]);
}

static bool gather_parts(wp_encoder *encoder, size_t which, wp_sequence sequence, size_t *count,
                         wp_error *error)
{
    wp_rows *rows = &encoder->rows;
    size_t added = part_count(sequence);
    if (sequence.parts != NULL && added != 1 && !rows->options.split_into_words) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "a text of %zu parts needs split_into_words",
                       added);
    }
    if (!WP_RESERVE(rows->parts, rows->part_capacity, *count + added, error)) {
        return false;
    }
    for (size_t i = 0; i < added; i++) {
        rows->parts[(*count)++] =
            excerpt_of(encoder, which, sequence.parts[i], first_excerpt_size(&rows->options));
    }
    return true;
}

// The tokens of the next sequence. `ends` points to the token count before its first part.
static wp_window take_sequence(wp_rows *rows, wp_sequence sequence, const size_t **next_ends)
{
    const size_t *ends = *next_ends;
    size_t count = part_count(sequence);
    if (rows->options.split_into_words && rows->options.offsets != WP_NO_OFFSETS) {
        for (size_t part = 0; part < count; part++) {
            for (size_t i = ends[part]; i < ends[part + 1]; i++) {
                rows->tokens.words[i] = (int32_t)part;
            }
        }
    }
    *next_ends += count;
    return (wp_window){ends[0], ends[count] - ends[0]};
}

// `*query` has the tokens of the first text, from one input to the next.
static bool add_input(wp_encoder *encoder, const wp_input *inputs, wp_window range, size_t index,
                      const size_t **ends, wp_window *query, wp_error *error)
{
    const wp_tokenizer *tokenizer = encoder->tokenizer;
    wp_rows *rows = &encoder->rows;
    const wp_encode_options *options = &rows->options;
    const wp_template *layouts =
        options->omit_special_tokens ? tokenizer->bare_templates : tokenizer->templates;
    wp_row row = {.layout = &layouts[inputs[index].second.parts != NULL], .input = index};
    size_t first_part = (size_t)(*ends - rows->ends);
    row.texts[0] = take_sequence(rows, inputs[index].first, ends);
    row.texts[1] = take_sequence(rows, inputs[index].second, ends);
    if (repeats_query(options, inputs, range, index)) {
        row.texts[0] = *query;
        rows->parts[first_part] = inputs[index].first.parts[0];
    }
    *query = row.texts[0];
    if (options->truncation != WP_TRUNCATE_NONE && !options->split_into_words &&
        !widen_excerpts(encoder, &inputs[index], first_part, &row, error)) {
        return false;
    }
    if (options->truncation == WP_TRUNCATE_NONE || wp_row_length(&row) <= options->max_length) {
        memcpy(row.type_ids, row.layout->text_type_ids, sizeof row.type_ids);
        return append_row(rows, &row, error);
    }
    size_t kept[2] = {row.texts[0].length, row.texts[1].length};
    windows plans[2];
    return share_room(options, tokenizer->rules.dialect, wp_template_length(row.layout), kept,
                      error) &&
           plan_windows(options, row.texts[0], kept[0], &plans[0], error) &&
           plan_windows(options, row.texts[1], kept[1], &plans[1], error) &&
           add_windows(rows, row, plans, error);
}

bool wp_rows_add(wp_encoder *encoder, const wp_input *inputs, wp_window range, wp_error *error)
{
    wp_rows *rows = &encoder->rows;
    const wp_sequence no_text = {&(wp_text){0}, 1};
    size_t count = 0;
    for (size_t i = range.start; i < range.start + range.length; i++) {
        wp_sequence first =
            repeats_query(&rows->options, inputs, range, i) ? no_text : inputs[i].first;
        if (!gather_parts(encoder, 0, first, &count, error) ||
            !gather_parts(encoder, 1, inputs[i].second, &count, error)) {
            return false;
        }
    }
    if (!WP_RESERVE(rows->ends, rows->end_capacity, count + 1, error)) {
        return false;
    }
    rows->ends[0] = rows->tokens.count;
    if (!wp_tokenize(encoder, rows->parts, count, &rows->tokens, rows->ends + 1, error)) {
        return false;
    }
    const size_t *ends = rows->ends;
    wp_window query = {0};
    for (size_t i = range.start; i < range.start + range.length; i++) {
        if (!add_input(encoder, inputs, range, i, &ends, &query, error)) {
            return false;
        }
    }
    return true;
}
