// run_squad.py widens an answer to whole words, checks that they contain its text, and then looks
// among their tokens for the answer's own. For "1895" in "born (1895-1943)." the word has the
// tokens ( 1895 - 1943 ) . and the second is the label. If they are not there, the label is all of
// them.
#include "tasks/squad/label_reference.h"

#include "base/text.h"

#include <stdlib.h>

void wp_reference_labeller_free(wp_reference_labeller *labeller)
{
    wp_buffer_free(&labeller->words);
    wp_buffer_free(&labeller->answer_words);
    wp_tokens_free(&labeller->answer);
    free(labeller->borders);
    *labeller = (wp_reference_labeller){0};
}

// These move over separators, or over all else.
static size_t pass_backward(wp_text text, size_t offset, bool separators)
{
    while (offset > 0 && wp_is_squad_space(wp_text_char_before(text, offset).code) == separators) {
        offset -= wp_text_char_before(text, offset).size;
    }
    return offset;
}

static size_t pass_word(wp_text text, size_t offset)
{
    while (offset < text.length && !wp_is_squad_space(wp_text_char_at(text, offset).code)) {
        offset += wp_text_char_at(text, offset).size;
    }
    return offset;
}

// A separator belongs to the word before it. The result is 0 if there is none.
static size_t end_of_word(wp_text text, size_t offset)
{
    return pass_backward(text, pass_word(text, offset), true);
}

// As Python indexes a list: a negative index counts from the end.
static size_t offset_of_index(const wp_squad_context *context, int64_t index)
{
    index += index < 0 ? (int64_t)context->characters : 0;
    return index < 0 ? WP_NOWHERE : wp_context_offset(context, (size_t)index);
}

// Gives the bytes from the first word's start to the last one's end. These may be in either order.
static bool find_words(const wp_squad_context *context, wp_text answer, int64_t answer_start,
                       size_t *start, size_t *end)
{
    wp_text text = context->text;
    size_t first = offset_of_index(context, answer_start);
    if (first == WP_NOWHERE) {
        return false;
    }
    size_t last = offset_of_index(context, answer_start + (int64_t)wp_count_characters(answer) - 1);
    if (last == WP_NOWHERE) {
        return false;
    }
    size_t first_end = end_of_word(text, first);
    if (first_end == 0) {
        // Before the first word the reference has the word index -1, which is the last word.
        first_end = pass_backward(text, text.length, true);
    }
    *start = pass_backward(text, first_end, false);
    *end = end_of_word(text, last);
    return first_end > 0;
}

// Replaces `joined` with the words of a text, and one space between them.
static bool join_words(wp_text text, bool (*separates)(uint32_t), wp_buffer *joined,
                       wp_error *error)
{
    joined->length = 0;
    if (!wp_buffer_reserve(joined, text.length + 1, error)) {
        return false;
    }
    bool owes_space = false;
    for (size_t at = 0; at < text.length;) {
        wp_char found = wp_text_char_at(text, at);
        if (separates(found.code)) {
            owes_space = joined->length > 0;
        } else {
            joined->data[joined->length] = ' ';
            joined->length += owes_space;
            owes_space = false;
            memcpy(joined->data + joined->length, text.data + at, found.size);
            joined->length += found.size;
        }
        at += found.size;
    }
    return true;
}

static bool contains(wp_text text, wp_text part)
{
    return part.length == 0 ||
           (text.length > 0 && memmem(text.data, text.length, part.data, part.length) != NULL);
}

// Whether joining would leave the text as it is, judged quickly: it may say no in error.
static bool is_plainly_joined(wp_text text)
{
    bool is_plain = text.length > 0 && text.data[text.length - 1] != ' ';
    uint8_t previous = ' ';
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        is_plain &= byte >= ' ' && byte < 0x80 && (byte != ' ' || previous != ' ');
        previous = byte;
    }
    return is_plain;
}

static bool words_hold_answer(wp_reference_labeller *self, wp_text words, wp_text answer,
                              bool *held, wp_error *error)
{
    *held = is_plainly_joined(answer) && contains(words, answer);
    if (*held) {
        return true;
    }
    if (!join_words(words, wp_is_squad_space, &self->words, error) ||
        !join_words(answer, wp_is_python_space, &self->answer_words, error)) {
        return false;
    }
    *held = contains(wp_buffer_text(&self->words), wp_buffer_text(&self->answer_words));
    return true;
}

// The length of the match after one more id. borders[i] is that of the longest proper prefix of the
// answer that also ends at its id i.
static size_t extend_match(const wp_reference_labeller *self, size_t matched, int32_t id)
{
    while (matched > 0 && self->answer.ids[matched] != id) {
        matched = self->borders[matched - 1];
    }
    return matched + (self->answer.ids[matched] == id);
}

// The reference tries every start with every end. Knuth, Morris and Pratt find the same first match
// in linear time.
static bool narrow_to_answer(wp_reference_labeller *self, const int32_t *ids, wp_label *label,
                             wp_error *error)
{
    size_t length = self->answer.count;
    if (!WP_RESERVE(self->borders, self->border_capacity, length, error)) {
        return false;
    }
    self->borders[0] = 0;
    for (size_t i = 1; i < length; i++) {
        self->borders[i] = extend_match(self, self->borders[i - 1], self->answer.ids[i]);
    }
    size_t matched = 0;
    for (int32_t at = label->start; at <= label->end; at++) {
        matched = extend_match(self, matched, ids[at]);
        if (matched == length) {
            label->start = at + 1 - (int32_t)length;
            label->end = at;
            break;
        }
    }
    return true;
}

bool wp_label_as_reference(wp_reference_labeller *labeller, const wp_squad_context *context,
                           wp_text answer, int64_t answer_start, wp_label *label, wp_error *error)
{
    *label = (wp_label){.reason = WP_SQUAD_BAD_START};
    size_t start = 0;
    size_t end = 0;
    if (!find_words(context, answer, answer_start, &start, &end)) {
        return true;
    }
    wp_text words = wp_text_slice(context->text, start, wp_max(start, end));
    bool held = false;
    if (!words_hold_answer(labeller, words, answer, &held, error)) {
        return false;
    }
    *label = (wp_label){
        .reason = held ? WP_SQUAD_SOUND : WP_SQUAD_NOT_AT_START,
        .start = (int32_t)wp_context_tokens_before(context, start),
        .end = (int32_t)wp_context_tokens_before(context, end) - 1,
    };
    if (!held || (label->start <= label->end && wp_text_equal(words, answer))) {
        return true;
    }
    labeller->answer.count = 0;
    if (!wp_tokenize(labeller->encoder, &answer, 1, &labeller->answer, NULL, error)) {
        return false;
    }
    if (labeller->answer.count == 0) {
        label->reason = WP_SQUAD_EMPTY_LABEL;
        return true;
    }
    return narrow_to_answer(labeller, context->tokens.ids, label, error);
}
