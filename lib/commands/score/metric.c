#include "commands/score/metric.h"

#include "basic/normalize.h"
#include "basic/scripts.h"

#include <stdlib.h>
#include <utf8proc.h>

void wp_plain_answer_free(wp_plain_answer *plain)
{
    wp_buffer_free(&plain->text);
    wp_buffer_free(&plain->folded);
    free(plain->words);
}

// Python's str.lower(), less the ASCII punctuation.
static bool fold(wp_text answer, wp_buffer *out, wp_error *error)
{
    enum { CAPITAL_SIGMA = 0x3A3 };
    const wp_rules lowering = {.dialect = WP_DIALECT_BERT, .lower_case = true};
    out->length = 0;
    for (size_t at = 0; at < answer.length; at += wp_text_char_at(answer, at).size) {
        uint32_t code = wp_text_char_at(answer, at).code;
        if (wp_is_ascii_punctuation(code) || code == WP_INVALID_CHAR) {
            continue;
        }
        uint32_t letters[WP_LONGEST_DECOMPOSITION];
        size_t count = wp_decompose(&lowering, code, letters);
        if (code == CAPITAL_SIGMA) {
            letters[0] = wp_lower_sigma(answer, at);
        }
        if (!wp_buffer_reserve(out, count * WP_UTF8_MAX_SIZE, error)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            out->length += wp_utf8_encode(letters[i], out->data + out->length);
        }
    }
    return true;
}

// Python's \w, which unlike that of other engines has no marks in it.
static bool is_alphanumeric(uint32_t code)
{
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

// The run of letters and digits at the start, or else the first character.
static wp_text first_item(wp_text text)
{
    size_t end = 0;
    while (end < text.length && is_alphanumeric(wp_text_char_at(text, end).code)) {
        end += wp_text_char_at(text, end).size;
    }
    return wp_text_slice(text, 0, end > 0 ? end : wp_text_char_at(text, 0).size);
}

static bool end_word(wp_buffer *text, wp_error *error)
{
    return text->length == 0 || text->data[text->length - 1] == ' ' ||
           wp_buffer_append(text, " ", 1, error);
}

static bool keep_words(wp_text rest, wp_buffer *out, wp_error *error)
{
    bool ok = true;
    out->length = 0;
    while (ok && rest.length > 0) {
        wp_text item = first_item(rest);
        bool is_gap = wp_is_python_space(wp_text_char_at(item, 0).code) || wp_text_is(item, "a") ||
                      wp_text_is(item, "an") || wp_text_is(item, "the");
        ok = is_gap ? end_word(out, error) : wp_buffer_append(out, item.data, item.length, error);
        rest = wp_text_slice(rest, item.length, rest.length);
    }
    return ok && end_word(out, error);
}

static bool is_punctuation(uint32_t code)
{
    utf8proc_category_t category = utf8proc_category((int32_t)code);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

// As MLQA does for Chinese. A number or a Latin word among the characters stays whole.
static bool keep_characters(wp_text text, wp_buffer *out, wp_error *error)
{
    bool ok = true;
    out->length = 0;
    for (size_t at = 0; ok && at < text.length; at += wp_text_char_at(text, at).size) {
        wp_char next = wp_text_char_at(text, at);
        if (wp_is_python_space(next.code)) {
            ok = end_word(out, error);
        } else if (!is_punctuation(next.code)) {
            bool stands_alone = wp_is_unspaced_script(next.code);
            ok = (!stands_alone || end_word(out, error)) &&
                 wp_buffer_append(out, text.data + at, next.size, error) &&
                 (!stands_alone || end_word(out, error));
        }
    }
    return ok && end_word(out, error);
}

bool wp_has_unspaced_script(wp_text answer)
{
    for (size_t at = 0; at < answer.length; at += wp_text_char_at(answer, at).size) {
        if (wp_is_unspaced_script(wp_text_char_at(answer, at).code)) {
            return true;
        }
    }
    return false;
}

static int compare_words(const void *left, const void *right)
{
    return wp_text_compare(*(const wp_text *)left, *(const wp_text *)right);
}

bool wp_plain_answer_set(wp_plain_answer *plain, wp_text answer, wp_score_unit unit,
                         wp_error *error)
{
    if (!fold(answer, &plain->folded, error) ||
        !(unit == WP_BY_WORD ? keep_words : keep_characters)(wp_buffer_text(&plain->folded),
                                                             &plain->text, error)) {
        return false;
    }
    plain->count = 0;
    for (size_t start = 0, end = 0; end < plain->text.length; end++) {
        if (plain->text.data[end] == ' ') {
            if (!WP_RESERVE(plain->words, plain->capacity, plain->count + 1, error)) {
                return false;
            }
            plain->words[plain->count++] = (wp_text){plain->text.data + start, end - start};
            start = end + 1;
        }
    }
    if (plain->count > 1) {
        qsort(plain->words, plain->count, sizeof *plain->words, compare_words);
    }
    return true;
}

double wp_exact_match(const wp_plain_answer *truth, const wp_plain_answer *prediction)
{
    return wp_text_equal(wp_buffer_text(&truth->text), wp_buffer_text(&prediction->text));
}

double wp_f1(const wp_plain_answer *truth, const wp_plain_answer *prediction)
{
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < truth->count && j < prediction->count;) {
        int order = compare_words(&truth->words[i], &prediction->words[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    if (shared == 0) {
        return truth->count == 0 && prediction->count == 0;
    }
    double precision = (double)shared / (double)prediction->count;
    double recall = (double)shared / (double)truth->count;
    return 2 * precision * recall / (precision + recall);
}
