// --align=offsets: finds the characters that the annotator meant, and labels their tokens.
#include "base/text.h"
#include "basic/scripts.h"
#include "tasks/spans/labels.h"

enum {
    NEARBY_CHARACTERS = 8,
    SPACES_IN_A_PHRASE = 4,
    MOST_PASSES = 8, // Over the context, for a text whose occurrences overlap.
};

typedef struct search {
    const wp_squad_context *context;
    wp_text given;  // The answer's text.
    wp_text wanted; // The same without spaces around it.
    size_t start;   // answer_start, or WP_NOWHERE.
} search;

// Bytes of the context, and how they were found.
typedef struct finding {
    wp_squad_reason reason;
    size_t start;
    size_t end;
} finding;

static const finding NOT_FOUND = {.reason = WP_SQUAD_NOT_FOUND};
static const finding AMBIGUOUS = {.reason = WP_SQUAD_AMBIGUOUS};

static bool is_at(const search *self, wp_text text, size_t offset)
{
    wp_text context = self->context->text;
    return offset < context.length &&
           wp_text_starts_with(wp_text_slice(context, offset, context.length), text);
}

static finding found_at(const search *self, size_t offset, wp_squad_reason reason)
{
    return (finding){reason, offset, offset + self->wanted.length};
}

static wp_text leading_space(const search *self)
{
    return (wp_text){self->given.data, (size_t)(self->wanted.data - self->given.data)};
}

static finding find_as_given(const search *self, size_t offset, wp_squad_reason reason)
{
    return is_at(self, self->given, offset)
               ? found_at(self, offset + leading_space(self).length, reason)
               : NOT_FOUND;
}

// By way of upper case, so that both small sigmas agree.
static int32_t folded(uint32_t code)
{
    return utf8proc_tolower(utf8proc_toupper((int32_t)code));
}

static finding find_in_any_case(const search *self, size_t offset)
{
    wp_text context = self->context->text;
    size_t end = offset;
    for (size_t at = 0; at < self->wanted.length;) {
        if (end >= context.length) {
            return NOT_FOUND;
        }
        wp_char wanted = wp_text_char_at(self->wanted, at);
        wp_char there = wp_text_char_at(context, end);
        if (folded(wanted.code) != folded(there.code)) {
            return NOT_FOUND;
        }
        at += wanted.size;
        end += there.size;
    }
    return (finding){WP_SQUAD_OTHER_CASE, offset, end};
}

static finding find_at_start(const search *self)
{
    size_t offset = wp_context_offset(self->context, self->start);
    finding found = find_as_given(self, offset, WP_SQUAD_SOUND);
    if (offset == WP_NOWHERE || found.reason == WP_SQUAD_SOUND) {
        return found;
    }
    // answer_start may point at the text, or at spaces before it.
    size_t after_space = self->start + wp_count_characters(leading_space(self));
    size_t places[] = {offset, wp_context_offset(self->context, after_space)};
    for (size_t i = 0; i < WP_COUNT_OF(places); i++) {
        if (is_at(self, self->wanted, places[i])) {
            return found_at(self, places[i], WP_SQUAD_TRIMMED);
        }
    }
    found = find_in_any_case(self, places[0]);
    return found.reason != WP_SQUAD_NOT_FOUND ? found : find_in_any_case(self, places[1]);
}

// The offset that answer_start means if it counts as `unit` says, or WP_NOWHERE.
static size_t offset_in_unit(const search *self, wp_squad_reason unit)
{
    wp_text text = self->context->text;
    if (unit == WP_SQUAD_BYTE_START) {
        return self->start;
    }
    size_t offset = 0;
    size_t counted = 0;
    while (offset < text.length && counted < self->start) {
        wp_char passed = wp_text_char_at(text, offset);
        offset += passed.size;
        if (unit == WP_SQUAD_UTF16_START) {
            counted += passed.size == WP_UTF8_MAX_SIZE ? 2 : 1;
        } else {
            counted += !(passed.code == '\r' && offset < text.length && text.data[offset] == '\n');
        }
    }
    return counted == self->start ? offset : WP_NOWHERE;
}

static finding find_in_other_units(const search *self)
{
    static const wp_squad_reason units[] = {WP_SQUAD_UTF16_START, WP_SQUAD_BYTE_START,
                                            WP_SQUAD_CRLF_START};
    finding first = NOT_FOUND;
    for (size_t i = 0; self->start != WP_NOWHERE && i < WP_COUNT_OF(units); i++) {
        size_t offset = offset_in_unit(self, units[i]);
        finding found = is_at(self, self->wanted, offset) ? found_at(self, offset, units[i])
                                                          : find_as_given(self, offset, units[i]);
        if (first.reason == WP_SQUAD_NOT_FOUND) {
            first = found;
        } else if (found.reason != WP_SQUAD_NOT_FOUND && found.start != first.start) {
            return AMBIGUOUS;
        }
    }
    return first;
}

// Korean has spaces, but an answer there mostly ends before its word's particle.
static bool joins_neighbours(uint32_t code)
{
    bool is_hangul = code >= 0xAC00 && code <= 0xD7A3;
    return wp_is_word_character(code) && !wp_is_unspaced_script(code) && !is_hangul;
}

static bool is_inside_word(wp_text text, size_t offset)
{
    return offset > 0 && offset < text.length &&
           joins_neighbours(wp_text_char_before(text, offset).code) &&
           joins_neighbours(wp_text_char_at(text, offset).code);
}

static bool is_phrase(wp_text text)
{
    size_t spaces = 0;
    for (size_t i = 0; i < text.length && spaces < SPACES_IN_A_PHRASE; i++) {
        spaces += text.data[i] == ' ';
    }
    return spaces == SPACES_IN_A_PHRASE;
}

// A search that took "art" in "Bogart" would make up a label. A long phrase is not there by chance,
// even if the annotator's selection missed its last letter.
static bool is_whole_at(const search *self, size_t offset)
{
    wp_text text = self->context->text;
    if (!is_at(self, self->wanted, offset)) {
        return false;
    }
    bool cuts_word =
        is_inside_word(text, offset) || is_inside_word(text, offset + self->wanted.length);
    return !cuts_word || is_phrase(self->wanted);
}

// The nearest place wins, and two that are as near are ambiguous.
static finding find_nearby(const search *self)
{
    for (size_t away = 1; self->start != WP_NOWHERE && away <= NEARBY_CHARACTERS; away++) {
        size_t before =
            away <= self->start ? wp_context_offset(self->context, self->start - away) : WP_NOWHERE;
        size_t after = wp_context_offset(self->context, self->start + away);
        bool is_before = is_whole_at(self, before);
        bool is_after = is_whole_at(self, after);
        if (is_before && is_after) {
            return AMBIGUOUS;
        }
        if (is_before || is_after) {
            return found_at(self, is_before ? before : after, WP_SQUAD_NEARBY);
        }
    }
    return NOT_FOUND;
}

static size_t next_place(const search *self, size_t from)
{
    wp_text text = self->context->text;
    const char *found = from < text.length ? memmem(text.data + from, text.length - from,
                                                    self->wanted.data, self->wanted.length)
                                           : NULL;
    return found != NULL ? (size_t)(found - text.data) : WP_NOWHERE;
}

static finding find_only_place(const search *self)
{
    finding found = NOT_FOUND;
    uint64_t compared = 0;
    for (size_t at = next_place(self, 0); at != WP_NOWHERE; at = next_place(self, at + 1)) {
        compared += self->wanted.length;
        if (compared > (uint64_t)MOST_PASSES * self->context->text.length) {
            return AMBIGUOUS;
        }
        if (!is_whole_at(self, at)) {
            continue;
        }
        if (found.reason != WP_SQUAD_NOT_FOUND) {
            return AMBIGUOUS;
        }
        found = found_at(self, at, WP_SQUAD_ONLY_PLACE);
    }
    return found;
}

static wp_label cover(const wp_squad_context *context, finding found)
{
    wp_token_run run = wp_tokens_covering(&context->tokens, found.start, found.end);
    if (run.first >= run.end) {
        return (wp_label){.reason = WP_SQUAD_EMPTY_ANSWER};
    }
    return (wp_label){found.reason, (int32_t)run.first, (int32_t)run.end - 1};
}

wp_label wp_label_by_offsets(const wp_squad_context *context, wp_text answer, int64_t answer_start)
{
    static finding (*const attempts[])(const search *) = {
        find_at_start,
        find_in_other_units,
        find_nearby,
        find_only_place,
    };
    search self = {
        .context = context,
        .given = answer,
        .wanted = wp_text_strip(answer),
        .start = answer_start >= 0 && answer_start <= INT32_MAX ? (size_t)answer_start : WP_NOWHERE,
    };
    if (self.wanted.length == 0) {
        return (wp_label){.reason = WP_SQUAD_EMPTY_ANSWER};
    }
    finding found = NOT_FOUND;
    for (size_t i = 0; found.reason == WP_SQUAD_NOT_FOUND && i < WP_COUNT_OF(attempts); i++) {
        found = attempts[i](&self);
    }
    wp_label refusal = {.reason = found.reason};
    return wp_label_is_usable(refusal) ? cover(context, found) : refusal;
}
