#include "input/conll_sample.h"

#include "base/text.h"

enum { SAMPLE_LINES = 1000 };

bool wp_conll_next(wp_conll_cursor *cursor)
{
    cursor->follows_blank = false;
    while (cursor->rest.length > 0) {
        cursor->line = wp_conll_take_line(cursor->dialect, &cursor->rest);
        cursor->number++;
        if (wp_conll_ends_sentence(cursor->line)) {
            cursor->follows_blank = true;
        } else if (cursor->line.data[0] != '#') {
            size_t count = wp_conll_split(cursor->dialect, cursor->line, cursor->fields);
            cursor->count = wp_min(count, WP_CONLL_MOST_FIELDS);
            for (wp_text *field = cursor->fields; field < cursor->fields + cursor->count; field++) {
                *field = wp_text_strip(wp_conll_unquote(cursor->dialect, *field));
            }
            return true;
        }
    }
    return false;
}

// ---- The dialect

static bool has_byte(wp_text text, char byte)
{
    return text.length > 0 && memchr(text.data, byte, text.length) != NULL;
}

// Most lines decide, so that a faulty one gets the error even if it is the first. A tie goes to
// more fields.
static wp_conll_sample split_at(wp_text text, wp_conll_dialect dialect)
{
    wp_conll_sample sample = {.text = text, .dialect = dialect};
    size_t votes[WP_CONLL_MOST_FIELDS + 1] = {0};
    for (wp_conll_cursor cursor = {.dialect = dialect, .rest = text}; wp_conll_next(&cursor);) {
        votes[cursor.count]++;
        sample.lines++;
    }
    sample.field_count = text.length > 0 ? 2 : 0;
    for (size_t count = 1; count <= WP_CONLL_MOST_FIELDS; count++) {
        if (votes[count] > 0 && votes[count] >= sample.usual_lines) {
            sample.field_count = count;
            sample.usual_lines = votes[count];
        }
    }
    return sample;
}

static bool is_in_most_lines(wp_text text, char byte)
{
    if (!has_byte(text, byte)) {
        return false;
    }
    size_t lines = 0;
    size_t found = 0;
    while (text.length > 0) {
        wp_text line = wp_text_strip(wp_take_line(&text));
        bool counts = line.length > 0 && line.data[0] != '#';
        lines += counts;
        found += counts && has_byte(line, byte);
    }
    return found > 0 && 2 * found >= lines;
}

// Between blanks, quotes are mostly words. A spreadsheet would have doubled each of them.
static wp_conll_quoting find_quoting(wp_text text, char separator, wp_quoting given)
{
    if (given != WP_QUOTING_AUTO) {
        return given == WP_QUOTING_NONE ? WP_CONLL_NEVER_QUOTED : WP_CONLL_ALWAYS_QUOTED;
    }
    if (separator != '\t' && separator != ' ') {
        return WP_CONLL_ALWAYS_QUOTED;
    }
    const char bare_quote[] = {'\n', '"', separator};
    const char inner_bare_quote[] = {separator, '"', separator};
    if (wp_text_starts_with(text, (wp_text){bare_quote + 1, 2}) ||
        memmem(text.data, text.length, bare_quote, sizeof bare_quote) != NULL ||
        memmem(text.data, text.length, inner_bare_quote, sizeof inner_bare_quote) != NULL) {
        return WP_CONLL_NEVER_QUOTED;
    }
    return is_in_most_lines(text, '"') ? WP_CONLL_ALWAYS_QUOTED : WP_CONLL_QUOTED_IF_NEEDED;
}

static wp_conll_sample try_separator(wp_text text, char separator, const wp_table_options *options)
{
    return split_at(text,
                    (wp_conll_dialect){separator, find_quoting(text, separator, options->quoting)});
}

wp_conll_sample wp_conll_sample_of(wp_text start, const wp_table_options *options)
{
    wp_text rest = start;
    for (size_t lines = 0; lines < SAMPLE_LINES && rest.length > 0;) {
        wp_text line = wp_take_line(&rest);
        lines += line.length > 1 && line.data[0] != '#';
    }
    wp_text text = wp_text_slice(start, 0, start.length - rest.length);
    if (options->separator != 0) {
        return try_separator(text, options->separator, options);
    }
    if (is_in_most_lines(text, '\t')) {
        return try_separator(text, '\t', options);
    }
    // Of two that fit equally well, the later is less likely to be part of the values.
    wp_conll_sample best = try_separator(text, ' ', options);
    for (const char *separator = "|,;"; *separator != '\0'; separator++) {
        if (is_in_most_lines(text, *separator)) {
            wp_conll_sample other = try_separator(text, *separator, options);
            bool is_better = best.field_count == 1 || other.usual_lines >= best.usual_lines;
            best = other.field_count > 1 && is_better ? other : best;
        }
    }
    return best;
}

// ---- The columns

static bool is_between(char byte, char first, char last)
{
    return byte >= first && byte <= last;
}

bool wp_conll_looks_like_tag(wp_text field)
{
    bool starts_in_capitals = field.length > 0 && is_between(field.data[0], 'A', 'Z') &&
                              (field.length == 1 || !is_between(field.data[1], 'a', 'z'));
    return starts_in_capitals || wp_conll_is_digits(field);
}

static void count_distinct(wp_conll_column *column, wp_text value)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < value.length; i++) {
        hash = (hash + (uint8_t)value.data[i]) * 0x9E3779B1U;
    }
    uint64_t *bits = &column->hashes[hash >> 28];
    uint64_t bit = (uint64_t)1 << (hash >> 22 & 63);
    column->distinct += (*bits & bit) == 0;
    *bits |= bit;
}

static bool is_greater_number(wp_text left, wp_text right)
{
    return left.length != right.length ? left.length > right.length
                                       : wp_text_compare(left, right) > 0;
}

static void count_value(wp_conll_column *column, wp_text value)
{
    column->values++;
    if (value.length == 0) {
        column->serials++;
        return;
    }
    column->entity_tags += wp_conll_is_entity_tag(value);
    column->positioned += wp_conll_has_position(value);
    column->tag_shaped += wp_conll_looks_like_tag(value);
    column->words +=
        is_between((char)(value.data[0] | ' '), 'a', 'z') || (uint8_t)value.data[0] > 127;
    column->spaced += has_byte(value, ' ');
    column->digits += wp_conll_is_digits(value);
    column->serials += is_between(value.data[value.length - 1], '0', '9');
    column->changes += column->latest.length > 0 && !wp_text_equal(value, column->latest);
    column->rises += column->latest.length > 0 && is_greater_number(value, column->latest);
    column->has_noun_phrases |= wp_text_is(value, "B-NP") || wp_text_is(value, "I-NP");
    column->latest = value;
    count_distinct(column, value);
}

size_t wp_conll_count_columns(const wp_conll_sample *sample, size_t after, wp_conll_column *columns)
{
    size_t breaks = 0;
    wp_conll_cursor cursor = {.dialect = sample->dialect, .rest = sample->text};
    while (wp_conll_next(&cursor)) {
        if (cursor.number <= after) {
            continue;
        }
        breaks += cursor.follows_blank && columns[0].values > 0;
        for (size_t i = 0; i < wp_min(cursor.count, sample->field_count); i++) {
            count_value(&columns[i], cursor.fields[i]);
        }
    }
    return breaks;
}
