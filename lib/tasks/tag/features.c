#include "tasks/tag/features.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

const wp_reason wp_tag_reasons[] = {
    [WP_TAG_RAGGED_ROW] = {"ragged_row", WP_SKIPPED, "a line has too many or too few columns"},
    [WP_TAG_NO_TAGS] = {"no_tags", WP_SKIPPED, "the sentence has no tags"},
    [WP_TAG_UNEVEN_LISTS] = {"uneven_lists", WP_SKIPPED, "the words and tags differ in number"},
    [WP_TAG_UNLISTED] = {"unlisted_tag", WP_SKIPPED, "a tag is unknown"},
    [WP_TAG_SPAN_OUT_OF_RANGE] = {"span_out_of_range", WP_SKIPPED, "a span is not in the text"},
    [WP_TAG_NO_WORDS] = {"no_words", WP_SKIPPED, "the sentence has no words"},
    [WP_TAG_UNKNOWN] = {"unknown_tag", WP_KEPT, "a tag is unknown, and was written as 0"},
    [WP_TAG_SPANS_OVERLAP] = {"spans_overlap", WP_REPAIRED,
                              "spans overlap, and the later or shorter one was left out"},
    [WP_TAG_SPAN_INSIDE_WORD] = {"span_inside_word", WP_REPAIRED,
                                 "a span starts or ends inside a word, and took all of it"},
    [WP_TAG_SPAN_WITHOUT_WORD] = {"span_without_word", WP_REPAIRED,
                                  "a span holds no word, and was left out"},
    [WP_TAG_TRUNCATED] = {"truncated", WP_KEPT, "the sentence was cut at --max_seq_length"},
    [WP_TAG_WORD_VANISHED] = {"word_without_tokens", WP_KEPT,
                              "a word has no tokens, and was left out with its tag"},
    [WP_TAG_WORDS_CUT] = {"words_cut", WP_COUNTED, "words lost by cutting"},
    [WP_TAG_WORDS_UNKNOWN] = {"words_made_unknown", WP_COUNTED,
                              "words with no tokens or too many, written as [UNK]"},
    [WP_TAG_SPANS_ABSENT] = {"spans_absent", WP_COUNTED,
                             "texts without the key of the spans, tagged all O"},
    [WP_TAG_TITLE_ROW] = {"title_row", WP_COUNTED, "rows above the data left out"},
    [WP_TAG_REPEATED_HEADER] = {"repeated_header", WP_COUNTED, "repeats of the header left out"},
    [WP_TAG_LONE_SURROGATE] = {"lone_surrogate", WP_COUNTED, "lone surrogate escapes dropped"},
    {0},
};

static size_t special_count(const wp_tokenizer *tokenizer)
{
    return wp_template_length(wp_tokenizer_template(tokenizer, false));
}

static int32_t ignored_label(const wp_tag_shape *shape)
{
    return shape->recipe == WP_RECIPE_RUN_NER || shape->names == WP_NAMES_HUGGINGFACE ? -100 : -1;
}

bool wp_tag_schema(const wp_tag_shape *shape, const wp_tokenizer *tokenizer, wp_schema *schema,
                   wp_error *error)
{
    if (shape->max_seq_length <= special_count(tokenizer)) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--max_seq_length=%zu leaves no room for text beside %zu special tokens",
                       shape->max_seq_length, special_count(tokenizer));
    }
    *schema = (wp_schema){
        .tokenizer = tokenizer,
        .max_seq_length = shape->max_seq_length,
        .columns =
            {
                WP_TOKEN_COLUMNS,
                {"label_ids", "labels", WP_FROM_TOKEN_LABELS, .filler = ignored_label(shape)},
            },
    };
    if (shape->recipe == WP_RECIPE_MODEL_GARDEN) {
        wp_column *next = &schema->columns[wp_schema_column_count(schema)];
        next[0] = (wp_column){"sentence_id", .origin = WP_FROM_VALUES, WP_TYPE_INT64,
                              .is_row_number = true, .filler = -1};
        next[1] = (wp_column){"sub_sentence_id", .origin = WP_FROM_VALUES};
    }
    return true;
}

void wp_tag_converter_free(wp_tag_converter *converter)
{
    wp_buffer_free(&converter->name);
    wp_tokens_free(&converter->tokens);
    free(converter->token_starts);
    free(converter->numbers);
    free(converter->ids);
    free(converter->labels);
}

static void note(wp_tag_converter *self, wp_tag_reason reason)
{
    self->reasons |= 1U << reason;
}

// The reasons that skip a sentence come first.
static bool is_skipped(const wp_tag_converter *self)
{
    return (self->reasons & ((2U << WP_TAG_NO_WORDS) - 1)) != 0;
}

static bool skip(wp_tag_converter *self, wp_tag_reason reason)
{
    self->reasons = 1U << reason;
    return true;
}

// For a fault that the error describes.
static bool skip_or_fail(wp_tag_converter *self, wp_tag_reason reason)
{
    return self->shape->bad_rows == WP_BAD_ROWS_SKIP && skip(self, reason);
}

// ---- Tokens

static bool reserve_starts(wp_tag_converter *self, size_t word_count, wp_error *error)
{
    if (!WP_RESERVE(self->token_starts, self->start_capacity, word_count + 1, error)) {
        return false;
    }
    self->token_starts[0] = 0;
    self->starts = self->token_starts;
    return true;
}

static bool tokenize_words(wp_tag_converter *self, const wp_text *words, size_t count,
                           wp_encoder *encoder, wp_error *error)
{
    self->tokens.count = 0;
    self->tokens.unit = WP_NO_OFFSETS;
    return reserve_starts(self, count, error) &&
           wp_tokenize(encoder, words, count, &self->tokens, self->token_starts + 1, error);
}

bool wp_tag_tokenize_batch(wp_tag_converter *converter, const wp_text *words, size_t count,
                           wp_encoder *encoder, wp_error *error)
{
    converter->has_batch = tokenize_words(converter, words, count, encoder, error);
    return converter->has_batch;
}

// The words of a text are those that the tokenizer finds.
static bool tokenize_text(wp_tag_converter *self, wp_text text, wp_encoder *encoder,
                          wp_error *error)
{
    wp_tokens *tokens = &self->tokens;
    tokens->count = 0;
    tokens->unit = WP_CODE_POINTS;
    if (!wp_tokenize(encoder, &text, 1, tokens, NULL, error) ||
        !reserve_starts(self, tokens->count, error)) {
        return false;
    }
    self->word_count = 0;
    for (size_t end = 1; end <= tokens->count; end++) {
        if (end == tokens->count || tokens->words[end] != tokens->words[end - 1]) {
            self->token_starts[++self->word_count] = end;
        }
    }
    return true;
}

// ---- A tag for each word

static bool miss_tag(wp_tag_converter *self, wp_text tag, wp_error *error)
{
    if (self->is_predicting) {
        self->reasons |= (uint32_t)(tag.length > 0) << WP_TAG_UNKNOWN;
        return true;
    }
    wp_buffer known = {0};
    bool ok = wp_labels_describe(&self->tags->labels, &known, error);
    if (ok) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "the tag \"%.*s\" is unknown: the tags are %s; --labels can list them all, "
                     "and --bad_rows=skip leaves such sentences out",
                     wp_quoted_length(tag), tag.data, known.data);
    }
    wp_buffer_free(&known);
    return ok && skip_or_fail(self, WP_TAG_UNLISTED);
}

static bool number_tag(wp_tag_converter *self, wp_text tag, int32_t *number, wp_error *error)
{
    *number = wp_tag_number(&self->cache, self->tags, tag);
    if (*number != WP_NO_TAG) {
        *number = *number == WP_IGNORED_TAG ? ignored_label(self->shape) : *number;
        return true;
    }
    *number = 0;
    return miss_tag(self, tag, error);
}

static bool tag_words(wp_tag_converter *self, const wp_sentence *sentence, wp_encoder *encoder,
                      wp_error *error)
{
    size_t count = self->word_count = sentence->word_count;
    if (sentence->tag_count == 0 && count > 0 && !self->is_predicting) {
        return skip(self, WP_TAG_NO_TAGS);
    }
    if (sentence->tag_count != 0 && sentence->tag_count != count) {
        wp_error_set(error, WP_ERROR_DATA, 0,
                     "the sentence has %zu word%s but %zu tag%s; --bad_rows=skip leaves such "
                     "sentences out",
                     count, wp_plural(count), sentence->tag_count, wp_plural(sentence->tag_count));
        return skip_or_fail(self, WP_TAG_UNEVEN_LISTS);
    }
    if (!WP_RESERVE(self->numbers, self->number_capacity, count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t *number = &self->numbers[i];
        *number = sentence->tag_count > 0 ? wp_tag_recall(&self->cache, sentence->tags[i]) : 0;
        if (*number == WP_NO_TAG &&
            !number_tag(self, wp_text_strip(sentence->tags[i]), number, error)) {
            self->fault_word = i;
            return false;
        }
    }
    if (!self->has_batch) {
        return tokenize_words(self, sentence->words, count, encoder, error);
    }
    self->starts = self->token_starts + sentence->first_word;
    return true;
}

// By start, and the longest first.
static int compare_spans(const void *left_span, const void *right_span)
{
    const wp_labelled_span *left = left_span;
    const wp_labelled_span *right = right_span;
    if (left->start != right->start) {
        return left->start < right->start ? -1 : 1;
    }
    if (left->end != right->end) {
        return left->end > right->end ? -1 : 1;
    }
    return wp_text_compare(left->label, right->label);
}

static bool check_spans(wp_tag_converter *self, const wp_sentence *sentence, wp_error *error)
{
    wp_text text = sentence->words[0];
    int64_t length = 0;
    for (size_t at = 0; sentence->span_count > 0 && at < text.length; at++) {
        length += ((uint8_t)text.data[at] & 0xC0) != 0x80;
    }
    for (size_t i = 0; i < sentence->span_count; i++) {
        wp_labelled_span span = sentence->spans[i];
        if (span.start < 0 || span.start > span.end || span.end > length) {
            wp_error_set(error, WP_ERROR_DATA, 0,
                         "the span from %" PRId64 " to %" PRId64 " is not in the text, which has "
                         "%" PRId64 " characters; --bad_rows=skip leaves such rows out",
                         span.start, span.end, length);
            return skip_or_fail(self, WP_TAG_SPAN_OUT_OF_RANGE);
        }
    }
    return true;
}

static wp_span word_span(const wp_tag_converter *self, size_t word)
{
    const wp_span *spans = self->tokens.spans;
    return (wp_span){spans[self->starts[word]].start, spans[self->starts[word + 1] - 1].end};
}

static bool tag_span(wp_tag_converter *self, wp_labelled_span span, size_t first, size_t *end,
                     wp_error *error)
{
    size_t word = first;
    for (; word < self->word_count && word_span(self, word).start < span.end; word++) {
        if (word > first + 1) {
            self->numbers[word] = self->numbers[word - 1];
        } else if (!wp_tag_spell(&self->name, word == first ? 'B' : 'I', span.label, error) ||
                   !number_tag(self, wp_buffer_text(&self->name), &self->numbers[word], error)) {
            return false;
        }
    }
    if (word_span(self, first).start < span.start || word_span(self, word - 1).end > span.end) {
        note(self, WP_TAG_SPAN_INSIDE_WORD);
    }
    *end = word;
    return true;
}

static bool tag_spans(wp_tag_converter *self, const wp_sentence *sentence, wp_error *error)
{
    if (sentence->span_count > 1) {
        qsort(sentence->spans, sentence->span_count, sizeof *sentence->spans, compare_spans);
    }
    bool ok = true;
    for (size_t i = 0, first = 0, tagged = 0; ok && i < sentence->span_count; i++) {
        wp_labelled_span span = sentence->spans[i];
        while (first < self->word_count && word_span(self, first).end <= span.start) {
            first++;
        }
        if (first == self->word_count || span.start == span.end ||
            word_span(self, first).start >= span.end) {
            note(self, WP_TAG_SPAN_WITHOUT_WORD);
        } else if (first < tagged) {
            note(self, WP_TAG_SPANS_OVERLAP);
        } else {
            ok = tag_span(self, span, first, &tagged, error);
        }
    }
    return ok;
}

static bool tag_text(wp_tag_converter *self, const wp_sentence *sentence, wp_encoder *encoder,
                     wp_error *error)
{
    int32_t outside = 0;
    bool has_tags = self->tags->labels.names.count > 0;
    if (!check_spans(self, sentence, error) ||
        (has_tags && !number_tag(self, wp_text_of("O"), &outside, error)) ||
        !tokenize_text(self, sentence->words[0], encoder, error) ||
        !WP_RESERVE(self->numbers, self->number_capacity, self->word_count, error)) {
        return false;
    }
    for (size_t word = 0; word < self->word_count; word++) {
        self->numbers[word] = outside;
    }
    return is_skipped(self) || tag_spans(self, sentence, error);
}

// ---- Records

typedef struct record {
    wp_samples *samples;
    const wp_text *kept;
    size_t room;
    size_t length;
    wp_value values[2]; // The numbers of the sentence, and of this record in it.
} record;

// The word has at least one token.
static inline void add_word(wp_tag_converter *self, record *open, const int32_t *ids, size_t count,
                            int32_t tag)
{
    size_t first = open->length;
    open->length += count;
    self->ids[first] = ids[0];
    self->labels[first] = tag;
    for (size_t i = 1; i < count; i++) {
        self->ids[first + i] = ids[i];
        self->labels[first + i] = self->shape->label_all_tokens ? wp_tag_inside(self->tags, tag)
                                                                : ignored_label(self->shape);
    }
}

static bool close_record(const wp_tag_converter *self, record *open, wp_error *error)
{
    wp_sample sample = {.values = open->values, .strings = open->kept, .token_map = self->labels};
    bool ok = wp_samples_store(open->samples, self->ids, open->length, &sample.first, error) &&
              wp_samples_add(open->samples, &sample, error);
    open->length = 0;
    open->values[1].integer++;
    return ok;
}

static bool cut_at_length(wp_tag_converter *self, record *open, wp_error *error)
{
    wp_tally *tally = &open->samples->tally;
    for (size_t word = 0; word < self->word_count; word++) {
        size_t count = self->starts[word + 1] - self->starts[word];
        if (count == 0) {
            note(self, WP_TAG_WORD_VANISHED);
        } else if (open->length == open->room) {
            tally->reasons[WP_TAG_WORDS_CUT]++;
        } else {
            add_word(self, open, self->tokens.ids + self->starts[word],
                     wp_min(count, open->room - open->length), self->numbers[word]);
        }
    }
    if (self->starts[self->word_count] - self->starts[0] > open->room) {
        tally->truncated++;
        note(self, WP_TAG_TRUNCATED);
    }
    return close_record(self, open, error);
}

static bool split_between_words(wp_tag_converter *self, const wp_sentence *sentence, record *open,
                                wp_error *error)
{
    int32_t unknown = wp_tokenizer_special_id(open->samples->schema->tokenizer, WP_SPECIAL_UNK);
    for (size_t word = 0; word < self->word_count; word++) {
        size_t start = self->starts[word];
        size_t count = self->starts[word + 1] - start;
        if (count == 0 && sentence->words[word].length == 0) {
            note(self, WP_TAG_WORD_VANISHED);
            continue;
        }
        bool is_unknown = count == 0 || count > open->room;
        open->samples->tally.reasons[WP_TAG_WORDS_UNKNOWN] += is_unknown;
        count = is_unknown ? 1 : count;
        if (open->length + count > open->room && !close_record(self, open, error)) {
            return false;
        }
        add_word(self, open, is_unknown ? &unknown : self->tokens.ids + start, count,
                 self->numbers[word]);
    }
    return open->length > 0 ? close_record(self, open, error) : skip(self, WP_TAG_NO_WORDS);
}

bool wp_tag_convert(wp_tag_converter *converter, const wp_sentence *sentence, int64_t number,
                    const wp_text *kept, wp_encoder *encoder, wp_samples *samples, wp_error *error)
{
    const wp_tag_shape *shape = converter->shape;
    size_t room = shape->max_seq_length - special_count(samples->schema->tokenizer);
    converter->reasons = 0;
    converter->fault_word = 0;
    if (!WP_RESERVE(converter->ids, converter->id_capacity, room, error) ||
        !WP_RESERVE(converter->labels, converter->label_capacity, room, error) ||
        !(sentence->is_text ? tag_text : tag_words)(converter, sentence, encoder, error)) {
        return false;
    }
    record open = {samples, kept, room, .values = {{.integer = number}}};
    return is_skipped(converter) || (shape->recipe == WP_RECIPE_RUN_NER
                                         ? cut_at_length(converter, &open, error)
                                         : split_between_words(converter, sentence, &open, error));
}
