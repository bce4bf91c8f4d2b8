// BERT-joint tokenizes word by word. Here the words between two tags go to the tokenizer as one
// segment, which gives the same pieces far sooner. Only at the ends of the answer does another
// start. The token map comes from the pieces' offsets.
#include "tasks/nq/pieces.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

#define NOWHERE SIZE_MAX

typedef enum context_type {
    PARAGRAPH,
    TABLE,
    LIST,
    OTHER,
    CONTEXT_TYPE_COUNT,
} context_type;

typedef struct builder {
    wp_nq_pieces *pieces;
    const wp_nq_rules *rules;
    const wp_nq_example *example;
    wp_error *error;
    bool has_next_words;
    size_t query_end;    // In segments,
    size_t answer_start; // as are these two.
    size_t answer_end;
} builder;

void wp_nq_pieces_free(wp_nq_pieces *pieces)
{
    free(pieces->ids);
    free(pieces->token_map);
    free(pieces->segments);
    free(pieces->texts);
    free(pieces->ends);
    free(pieces->kept);
    free(pieces->next_words);
    wp_tokens_free(&pieces->tokens);
    *pieces = (wp_nq_pieces){0};
}

static inline bool add_segment(builder *self, wp_text text, wp_nq_segment segment)
{
    wp_nq_pieces *pieces = self->pieces;
    size_t count = pieces->segment_count + 1;
    if (!WP_RESERVE(pieces->segments, pieces->segment_capacity, count, self->error) ||
        !WP_RESERVE(pieces->texts, pieces->text_capacity, count, self->error)) {
        return false;
    }
    pieces->segments[count - 1] = segment;
    pieces->texts[count - 1] = text;
    pieces->segment_count = count;
    return true;
}

// A word in square brackets is one token, known or not, even a footnote's [1].
static bool add_word(builder *self, wp_text word, int32_t token)
{
    if (word.length < 2 || word.data[0] != '[' || word.data[word.length - 1] != ']') {
        return add_segment(self, word, (wp_nq_segment){WP_NO_ID, token, token});
    }
    int32_t id = wp_tokenizer_id(self->rules->tokenizer, word);
    if (id == WP_NO_ID) {
        id = wp_tokenizer_special_id(self->rules->tokenizer, WP_SPECIAL_UNK);
    }
    return add_segment(self, (wp_text){"", 0}, (wp_nq_segment){id, token, token});
}

static bool splits_question(uint32_t code)
{
    return code == ' ';
}

static bool add_words(builder *self, wp_text text, bool (*splits)(uint32_t code), int32_t token)
{
    size_t start = 0;
    for (size_t at = 0; at < text.length;) {
        wp_char next = wp_text_char_at(text, at);
        if (splits(next.code)) {
            if (!add_word(self, wp_text_slice(text, start, at), token)) {
                return false;
            }
            start = at + next.size;
        }
        at += next.size;
    }
    return add_word(self, wp_text_slice(text, start, text.length), token);
}

static bool add_marker(builder *self, const char *name, size_t number)
{
    char marker[64];
    (void)snprintf(marker, sizeof marker, "[%s=%zu]", name, number);
    return add_word(self, wp_text_of(marker), -1);
}

static bool add_tokens(builder *self, wp_nq_range tokens)
{
    const wp_nq_example *example = self->example;
    const uint8_t *kinds = example->kinds;
    size_t end = (size_t)tokens.end;
    bool ok = true;
    for (size_t at = (size_t)tokens.start; ok && at < end; at++) {
        size_t first = at;
        if (kinds[at] == WP_NQ_BRACKETED) {
            ok = add_words(self, wp_nq_text(example, at, at), wp_is_squad_space, (int32_t)at);
        } else if (kinds[at] == WP_NQ_PLAIN) {
            while (at + 1 < end && kinds[at + 1] == WP_NQ_PLAIN) {
                at++;
            }
            ok = add_segment(self, wp_nq_text(example, first, at),
                             (wp_nq_segment){WP_NO_ID, (int32_t)first, (int32_t)at});
        }
    }
    return ok;
}

static bool add_tokens_around_answer(builder *self, wp_nq_range tokens)
{
    wp_nq_range answer = self->example->answer.tokens;
    bool ok = add_tokens(self, (wp_nq_range){tokens.start, answer.start});
    self->answer_start = self->pieces->segment_count;
    ok = ok && add_tokens(self, answer);
    self->answer_end = self->pieces->segment_count;
    return ok && add_tokens(self, (wp_nq_range){answer.end, tokens.end});
}

static bool is_word(const wp_nq_example *example, size_t token)
{
    return example->kinds[token] != WP_NQ_HTML &&
           wp_text_strip(wp_nq_text(example, token, token)).length > 0;
}

static void index_words(builder *self)
{
    size_t next = self->example->token_count;
    for (size_t at = next; at-- > 0;) {
        next = is_word(self->example, at) ? at : next;
        self->pieces->next_words[at] = (uint32_t)next;
    }
    self->has_next_words = true;
}

// A word nearly always comes at once. Where none does, an index keeps the time linear however many
// candidates overlap.
static bool has_text(builder *self, wp_nq_range tokens)
{
    enum { NEARBY_BYTES = 512 };
    size_t start = (size_t)tokens.start;
    size_t end = (size_t)tokens.end;
    for (size_t at = start; at < end && !self->has_next_words; at++) {
        if (is_word(self->example, at)) {
            return true;
        }
        if (wp_nq_text(self->example, start, at).length > NEARBY_BYTES) {
            index_words(self);
        }
    }
    return self->has_next_words && start < end && self->pieces->next_words[start] < end;
}

// The marker for "no long answer" counts as one of max_contexts.
static bool keep_candidates(builder *self)
{
    wp_nq_pieces *pieces = self->pieces;
    size_t most = wp_max(self->rules->max_contexts, 2) - 1;
    pieces->kept_count = 0;
    pieces->lost_candidates = false;
    if (!WP_RESERVE(pieces->next_words, pieces->next_word_capacity, self->example->token_count,
                    self->error)) {
        return false;
    }
    for (size_t i = 0; i < self->example->candidate_count; i++) {
        const wp_nq_candidate *candidate = &self->example->candidates[i];
        if ((self->rules->skip_nested_contexts && !candidate->is_top_level) ||
            !has_text(self, candidate->tokens)) {
            continue;
        }
        if (pieces->kept_count == most) {
            pieces->lost_candidates = true;
            break;
        }
        if (!WP_RESERVE(pieces->kept, pieces->kept_capacity, pieces->kept_count + 1, self->error)) {
            return false;
        }
        pieces->kept[pieces->kept_count++] = i;
    }
    return true;
}

// The kept candidate in which to label the answer: its own, or else the first around it.
static size_t find_host(const builder *self)
{
    const wp_nq_answer *answer = &self->example->answer;
    size_t host = NOWHERE;
    for (size_t i = 0; i < self->pieces->kept_count; i++) {
        size_t number = self->pieces->kept[i];
        wp_nq_range tokens = self->example->candidates[number].tokens;
        bool holds_answer = tokens.start <= answer->tokens.start &&
                            answer->tokens.start < answer->tokens.end &&
                            answer->tokens.end <= tokens.end;
        if (holds_answer && (host == NOWHERE || (int64_t)number == answer->candidate)) {
            host = number;
        }
    }
    return host;
}

static context_type type_of(const wp_nq_example *example, wp_nq_range tokens)
{
    wp_text tag = wp_nq_text(example, (size_t)tokens.start, (size_t)tokens.start);
    if (wp_text_is(tag, "<P>")) {
        return PARAGRAPH;
    }
    if (wp_text_is(tag, "<Table>")) {
        return TABLE;
    }
    return wp_text_is(tag, "<Ul>") || wp_text_is(tag, "<Ol>") || wp_text_is(tag, "<Dl>") ? LIST
                                                                                         : OTHER;
}

static bool add_document(builder *self, size_t host)
{
    static const char *const type_names[] = {"Paragraph", "Table", "List", "Other"};
    size_t counts[CONTEXT_TYPE_COUNT] = {0};
    bool ok = add_word(self, wp_text_of("[ContextId=-1]"), -1) &&
              add_word(self, wp_text_of("[NoLongAnswer]"), -1);
    for (size_t i = 0; ok && i < self->pieces->kept_count; i++) {
        size_t number = self->pieces->kept[i];
        wp_nq_range tokens = self->example->candidates[number].tokens;
        context_type type = type_of(self->example, tokens);
        counts[type] = wp_min(counts[type] + 1, self->rules->max_position);
        ok = add_marker(self, "ContextId", number) &&
             add_marker(self, type_names[type], counts[type]) &&
             (number == host ? add_tokens_around_answer(self, tokens) : add_tokens(self, tokens));
    }
    return ok;
}

// Gives each of a segment's pieces the token of the document that it came from.
static void map_pieces(const builder *self, wp_nq_segment segment, wp_window taken, int32_t *map)
{
    if (segment.last_token == segment.token) {
        for (size_t i = 0; i < taken.length; i++) {
            map[i] = segment.token;
        }
        return;
    }
    const wp_span *spans = self->pieces->tokens.spans + taken.start;
    const uint32_t *starts = self->example->starts;
    size_t token = (size_t)segment.token;
    uint32_t base = starts[token] + 1; // An added token may start at the space before its word.
    size_t last_place = starts[segment.last_token];
    for (size_t i = 0; i < taken.length; i++) {
        size_t place = wp_min(base + spans[i].start, last_place);
        token += starts[token + 1] <= place; // The usual step, which a branch would mispredict.
        while (starts[token + 1] <= place) {
            token++;
        }
        map[i] = (int32_t)token;
    }
}

// Puts the special tokens between the tokenizer's. `ends` then counts both kinds.
static bool interleave(builder *self)
{
    wp_nq_pieces *pieces = self->pieces;
    size_t most = pieces->tokens.count + pieces->segment_count;
    if (!WP_RESERVE(pieces->ids, pieces->id_capacity, most, self->error) ||
        !WP_RESERVE(pieces->token_map, pieces->map_capacity, most, self->error)) {
        return false;
    }
    size_t count = 0;
    size_t taken = 0;
    for (size_t i = 0; i < pieces->segment_count; i++) {
        wp_nq_segment segment = pieces->segments[i];
        if (segment.special != WP_NO_ID) {
            pieces->token_map[count] = segment.token;
            pieces->ids[count++] = segment.special;
        }
        if (!self->rules->is_training) {
            map_pieces(self, segment, (wp_window){taken, pieces->ends[i] - taken},
                       pieces->token_map + count);
        }
        for (size_t end = pieces->ends[i]; taken < end; taken++) {
            pieces->ids[count++] = pieces->tokens.ids[taken];
        }
        pieces->ends[i] = count;
    }
    pieces->count = count;
    pieces->query_length = pieces->ends[self->query_end - 1];
    return true;
}

// Whether a space other than those that split words stands between two other characters.
static bool has_odd_space(const wp_nq_example *example, wp_nq_range tokens)
{
    bool has_started = false;
    bool is_pending = false;
    for (size_t token = (size_t)tokens.start; token < (size_t)tokens.end; token++) {
        wp_text text = wp_nq_text(example, token, token);
        for (size_t at = 0; example->kinds[token] != WP_NQ_HTML && at < text.length;) {
            wp_char next = wp_text_char_at(text, at);
            at += next.size;
            if (wp_is_python_space(next.code)) {
                is_pending |= has_started && !wp_is_squad_space(next.code);
            } else if (is_pending) {
                return true;
            } else {
                has_started = true;
            }
        }
    }
    return false;
}

static wp_nq_outcome locate_answer(const builder *self, size_t host)
{
    wp_nq_pieces *pieces = self->pieces;
    const wp_nq_answer *answer = &self->example->answer;
    if (host == NOWHERE) {
        return WP_NQ_ANSWER_LOST;
    }
    if (has_odd_space(self->example, answer->tokens)) {
        return WP_NQ_ANSWER_ODD_SPACE;
    }
    size_t start = pieces->ends[self->answer_start - 1];
    pieces->answer = (wp_window){start, pieces->ends[self->answer_end - 1] - start};
    if (pieces->answer.length == 0) {
        return WP_NQ_ANSWER_LOST;
    }
    return (int64_t)host == answer->candidate ? WP_NQ_ANSWER_FOUND : WP_NQ_ANSWER_NESTED;
}

bool wp_nq_pieces_make(wp_nq_pieces *pieces, const wp_nq_rules *rules, const wp_nq_example *example,
                       wp_encoder *encoder, wp_error *error)
{
    builder self = {.pieces = pieces, .rules = rules, .example = example, .error = error};
    pieces->segment_count = 0;
    pieces->tokens.count = 0;
    pieces->tokens.unit = rules->is_training ? WP_NO_OFFSETS : WP_BYTES;
    if (!keep_candidates(&self) || !add_word(&self, wp_text_of("[Q]"), -1) ||
        !add_words(&self, example->question, splits_question, -1)) {
        return false;
    }
    self.query_end = pieces->segment_count;
    bool wants_answer = rules->is_training && example->answer.type != WP_NQ_UNKNOWN;
    size_t host = wants_answer ? find_host(&self) : NOWHERE;
    if (!add_document(&self, host) ||
        !WP_RESERVE(pieces->ends, pieces->end_capacity, pieces->segment_count, error) ||
        !wp_tokenize(encoder, pieces->texts, pieces->segment_count, &pieces->tokens, pieces->ends,
                     error) ||
        !interleave(&self)) {
        return false;
    }
    pieces->outcome = wants_answer ? locate_answer(&self, host) : WP_NQ_NO_ANSWER;
    return true;
}
