#include "tasks/tag/features.h"

#include "base/text.h"
#include "tasks/spans/labels.h"

#include <stdlib.h>

const wp_reason wp_tag_reasons[] = {
    [WP_TAG_RAGGED_ROW] = {"ragged_row", WP_SKIPPED, "a line has too many or too few columns"},
    [WP_TAG_NO_TAGS] = {"no_tags", WP_SKIPPED, "the sentence has no tags"},
    [WP_TAG_UNEVEN_LISTS] = {"uneven_lists", WP_SKIPPED, "the words and tags differ in number"},
    [WP_TAG_UNLISTED] = {"unlisted_tag", WP_SKIPPED, "a tag is unknown"},
    [WP_TAG_SPAN_OUT_OF_RANGE] = {"span_out_of_range", WP_SKIPPED, "a span is not in the text"},
    [WP_TAG_REJECTED] = {"not_accepted", WP_SKIPPED,
                         "the text is marked reject or ignore, or has no annotation"},
    [WP_TAG_NO_WORDS] = {"no_words", WP_SKIPPED, "the sentence has no words"},
    [WP_TAG_UNKNOWN] = {"unknown_tag", WP_KEPT, "a tag is unknown, and was taken as missing"},
    [WP_TAG_SPANS_OVERLAP] = {"spans_overlap", WP_REPAIRED,
                              "spans overlap, and the later or shorter one was left out"},
    [WP_TAG_SPAN_INSIDE_PIECE] = {"span_inside_piece", WP_REPAIRED,
                                  "a span starts or ends inside a piece, and took all of it"},
    [WP_TAG_SPANS_RECOUNTED] = {"spans_recounted", WP_REPAIRED,
                                "the spans count in another unit, or include their end"},
    [WP_TAG_OTHER_OPINION] = {"several_annotations", WP_KEPT,
                              "the text has several annotations, and one was taken"},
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

// For a word to predict whose tag is not known. Model Garden predicts only where label_ids is not
// -1, so its records need a stand-in. Any other reader would take that for the truth.
static int32_t unknown_label(const wp_tag_shape *shape)
{
    bool is_for_model_garden =
        shape->recipe == WP_RECIPE_MODEL_GARDEN && shape->names != WP_NAMES_HUGGINGFACE;
    return is_for_model_garden ? 0 : ignored_label(shape);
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
    wp_span_placer_free(&converter->placer);
    wp_tokens_free(&converter->tokens);
    free(converter->token_starts);
    free(converter->numbers);
    free(converter->places);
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
    self->could_skip = true;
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
                     "the tag \"%.*s\" is unknown: the tags are %s; --labels can list them all",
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
    *number = unknown_label(self->shape);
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
        wp_error_set(error, WP_ERROR_DATA, 0, "the sentence has %zu word%s but %zu tag%s", count,
                     wp_plural(count), sentence->tag_count, wp_plural(sentence->tag_count));
        return skip_or_fail(self, WP_TAG_UNEVEN_LISTS);
    }
    if (!WP_RESERVE(self->numbers, self->number_capacity, count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t *number = &self->numbers[i];
        *number = sentence->tag_count > 0 ? wp_tag_recall(&self->cache, sentence->tags[i])
                                          : unknown_label(self->shape);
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

// ---- A text with spans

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

// Gives the tokens from `*next` up to `end` to new words, which are the tokenizer's but for the
// first.
static void add_words(wp_tag_converter *self, size_t *next, size_t end, int32_t first_tag,
                      int32_t later_tag)
{
    const int32_t *words = self->tokens.words;
    for (size_t token = *next; token < end; token++) {
        if (token == *next || words[token] != words[token - 1]) {
            self->token_starts[self->word_count] = token;
            self->numbers[self->word_count++] = token == *next ? first_tag : later_tag;
        }
    }
    *next = end;
}

static bool number_span_tag(wp_tag_converter *self, char position, wp_text label, int32_t *number,
                            wp_error *error)
{
    return wp_tag_spell(&self->name, position, label, error) &&
           number_tag(self, wp_buffer_text(&self->name), number, error);
}

// The tokens of `run` are the next to be added.
static bool add_entity(wp_tag_converter *self, wp_text label, bool continues, wp_token_run run,
                       wp_error *error)
{
    int32_t first = 0;
    int32_t later = 0;
    bool is_one_word = self->tokens.words[run.first] == self->tokens.words[run.end - 1];
    if (!number_span_tag(self, continues ? 'I' : 'B', label, &first, error) ||
        (!is_one_word && !number_span_tag(self, 'I', label, &later, error))) {
        return false;
    }
    add_words(self, &run.first, run.end, first, later);
    return true;
}

static bool tag_spans(wp_tag_converter *self, const wp_sentence *sentence, int32_t outside,
                      wp_error *error)
{
    if (sentence->span_count > 1) {
        qsort(sentence->spans, sentence->span_count, sizeof *sentence->spans, compare_spans);
    }
    const wp_span *pieces = self->tokens.spans;
    wp_labelled_span latest = {0};
    size_t next = 0;
    for (size_t i = 0; i < sentence->span_count; i++) {
        wp_labelled_span span = sentence->spans[i];
        wp_token_run run = wp_tokens_covering(&self->tokens, (size_t)span.start, (size_t)span.end);
        if (span.start == span.end || run.first >= run.end) {
            note(self, WP_TAG_SPAN_WITHOUT_WORD);
            continue;
        }
        if (span.start < latest.end || run.end <= next) {
            note(self, WP_TAG_SPANS_OVERLAP);
            continue;
        }
        if (pieces[run.first].start < span.start || pieces[run.end - 1].end > span.end) {
            note(self, WP_TAG_SPAN_INSIDE_PIECE);
        }
        run.first = wp_max(run.first, next);
        bool continues =
            span.continues && run.first == next && wp_text_equal(span.label, latest.label);
        add_words(self, &next, run.first, outside, outside);
        if (!add_entity(self, span.label, continues, run, error)) {
            return false;
        }
        next = run.end;
        latest = span;
    }
    add_words(self, &next, self->tokens.count, outside, outside);
    self->token_starts[self->word_count] = next;
    return true;
}

static bool tag_text(wp_tag_converter *self, const wp_sentence *sentence, wp_encoder *encoder,
                     wp_error *error)
{
    if (sentence->is_rejected && !self->is_predicting) {
        return skip(self, WP_TAG_REJECTED);
    }
    wp_placing placing;
    if (!wp_place_spans(&self->placer, sentence->words[0], self->shape->offsets, sentence->spans,
                        sentence->span_count, &placing, error) ||
        placing == WP_PLACED_TWO_WAYS) {
        return false;
    }
    if (placing == WP_PLACED_NOWHERE) {
        return skip_or_fail(self, WP_TAG_SPAN_OUT_OF_RANGE);
    }
    if (placing == WP_PLACED_BY_REPAIR) {
        note(self, WP_TAG_SPANS_RECOUNTED);
    }
    if (sentence->has_other_opinion) {
        note(self, WP_TAG_OTHER_OPINION);
    }
    wp_tokens *tokens = &self->tokens;
    tokens->count = 0;
    tokens->unit = WP_BYTES;
    int32_t outside = unknown_label(self->shape);
    bool is_unannotated = self->is_predicting && (sentence->lacks_spans || sentence->is_rejected);
    bool has_tags = self->tags->labels.names.count > 0 && !is_unannotated;
    return (!has_tags || number_tag(self, wp_text_of("O"), &outside, error)) &&
           wp_tokenize(encoder, sentence->words, 1, tokens, NULL, error) &&
           reserve_starts(self, tokens->count, error) &&
           WP_RESERVE(self->numbers, self->number_capacity, tokens->count, error) &&
           tag_spans(self, sentence, outside, error);
}

bool wp_tag_label(wp_tag_converter *converter, const wp_sentence *sentence, wp_encoder *encoder,
                  wp_error *error)
{
    converter->reasons = 0;
    converter->fault_word = 0;
    converter->could_skip = false;
    converter->word_count = 0;
    return (sentence->is_text ? tag_text : tag_words)(converter, sentence, encoder, error);
}

// ---- Records

typedef struct record {
    wp_samples *samples;
    const wp_text *kept;
    size_t room;
    size_t length;
    wp_value values[2]; // The numbers of the sentence, and of this record in it.
} record;

// Gives its tag to all pieces of a word that has several.
static void spread_tag(const wp_tag_converter *self, int32_t *labels, size_t count)
{
    int32_t tag = labels[0];
    bool is_named = (size_t)tag < self->tags->labels.names.count;
    wp_piece_tags pieces = is_named ? self->tags->pieces[tag] : (wp_piece_tags){tag, tag, tag};
    labels[0] = pieces.first;
    for (size_t i = 1; i < count; i++) {
        int32_t later = i + 1 < count ? pieces.middle : pieces.last;
        labels[i] = later >= 0 ? later : ignored_label(self->shape);
    }
}

// The word has at least one token.
static inline void add_word(wp_tag_converter *self, record *open, const int32_t *ids, size_t count,
                            size_t word)
{
    size_t first = open->length;
    if (self->wants_places) {
        self->places[word] = (wp_word_place){
            .record = (uint32_t)open->values[1].integer,
            .position = (uint32_t)first,
            .length = (uint32_t)count,
        };
    }
    open->length += count;
    self->ids[first] = ids[0];
    self->labels[first] = self->numbers[word];
    for (size_t i = 1; i < count; i++) {
        self->ids[first + i] = ids[i];
        self->labels[first + i] = ignored_label(self->shape);
    }
    if (count > 1 && self->shape->label_all_tokens) {
        spread_tag(self, self->labels + first, count);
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
                     wp_min(count, open->room - open->length), word);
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
        add_word(self, open, is_unknown ? &unknown : self->tokens.ids + start, count, word);
    }
    return open->length > 0 ? close_record(self, open, error) : skip(self, WP_TAG_NO_WORDS);
}

static bool clear_places(wp_tag_converter *self, wp_error *error)
{
    if (!WP_RESERVE(self->places, self->place_capacity, self->word_count + 1, error)) {
        return false;
    }
    memset(self->places, 0, self->word_count * sizeof *self->places);
    return true;
}

bool wp_tag_convert(wp_tag_converter *converter, const wp_sentence *sentence, int64_t number,
                    const wp_text *kept, wp_encoder *encoder, wp_samples *samples, wp_error *error)
{
    const wp_tag_shape *shape = converter->shape;
    size_t room = shape->max_seq_length - special_count(samples->schema->tokenizer);
    if (!wp_tag_label(converter, sentence, encoder, error) ||
        (converter->wants_places && !clear_places(converter, error)) ||
        !WP_RESERVE(converter->ids, converter->id_capacity, room, error) ||
        !WP_RESERVE(converter->labels, converter->label_capacity, room, error)) {
        return false;
    }
    record open = {samples, kept, room, .values = {{.integer = number}}};
    return is_skipped(converter) || (shape->recipe == WP_RECIPE_RUN_NER
                                         ? cut_at_length(converter, &open, error)
                                         : split_between_words(converter, sentence, &open, error));
}
