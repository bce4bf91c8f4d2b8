// Scores the predictions for `tag`, as seqeval does: an entity is right if its type and both its
// edges are.
#include "base/char_counter.h"
#include "commands/score/rows.h"
#include "entities/grouping.h"
#include "tasks/tag/tagger.h"

#include <stdlib.h>

enum { ACTUAL, PREDICTED, SIDES };

typedef struct known_tag {
    wp_tag_role role;
    bool is_ignored;
} known_tag;

typedef struct scorer {
    wp_row_scoring *scoring;
    wp_tag_columns columns;
    wp_sentence_reader reader;
    wp_span_placer placer;
    wp_map spellings; // Of all tags so far.
    wp_tag_cache cache;
    known_tag *tags; // By the number of the spelling.
    size_t tag_capacity;
    wp_entity_list entities[SIDES]; // Of the latest row. Their spans count words or characters.
    uint64_t words;
    uint64_t correct_words;
} scorer;

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    scorer *self = context;
    bool ok = wp_tag_select_columns(&self->columns, input, error);
    self->scoring->prediction.wants_entities = input->layout != WP_WORDS_AND_TAGS;
    return ok;
}

// Replaces a type with the one copy of it.
static bool intern(scorer *self, wp_text *type, wp_error *error)
{
    wp_confusion *confusion = &self->scoring->confusion;
    size_t number = 0;
    bool ok = wp_confusion_find(confusion, *type, &number, error);
    *type = ok ? wp_map_key(&confusion->classes.names, number) : *type;
    return ok;
}

static bool fail_for_other_data(const scorer *self, const char *what, wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA, "%s has other %s for this row, so it is for other data",
                   wp_job_operands(self->scoring->job)->items[1], what);
}

// ---- Words

static bool learn_tag(scorer *self, wp_text name, known_tag *tag, wp_error *error)
{
    const wp_labels *numbering = &self->scoring->numbering;
    wp_value place;
    *tag = (known_tag){.is_ignored = wp_tag_is_ignored(name)};
    if (tag->is_ignored || name.length == 0) {
        return true;
    }
    if (wp_label_kind_of(name, false, &place) == WP_LABELS_INTEGER &&
        wp_labels_find(numbering, name) == WP_NOT_IN_MAP) {
        if ((uint64_t)place.integer >= numbering->names.count) {
            return wp_fail(error, WP_ERROR_DATA,
                           "the tag %.*s is only a number; name the tags in order with --labels",
                           wp_quoted_length(name), name.data);
        }
        name = wp_map_key(&numbering->names, (size_t)place.integer);
    }
    tag->role = wp_tag_role_of(name);
    return tag->role.type.data == NULL || intern(self, &tag->role.type, error);
}

static bool read_tag(scorer *self, wp_text spelling, known_tag *tag, wp_error *error)
{
    int32_t found = wp_tag_recall(&self->cache, spelling);
    found = found != WP_NO_TAG ? found : wp_tag_find(&self->cache, &self->spellings, spelling);
    if (found != WP_NO_TAG) {
        *tag = self->tags[found];
        return true;
    }
    if (self->spellings.count >= WP_MAX_TAGS) {
        return wp_fail(error, WP_ERROR_LIMIT, "there are over %d different tags", WP_MAX_TAGS);
    }
    size_t number = 0;
    if (!learn_tag(self, wp_text_strip(spelling), tag, error) ||
        !WP_RESERVE(self->tags, self->tag_capacity, self->spellings.count + 1, error) ||
        !wp_map_add(&self->spellings, spelling, &number, error)) {
        return false;
    }
    self->tags[number] = *tag;
    return true;
}

static bool is_same_tag(const wp_tag_role *left, const wp_tag_role *right)
{
    return left->type.data == right->type.data && left->begins == right->begins &&
           left->ends == right->ends;
}

static bool compare_word(scorer *self, uint32_t index, const wp_text names[SIDES], wp_error *error)
{
    known_tag tags[SIDES];
    if (!read_tag(self, names[ACTUAL], &tags[ACTUAL], error) ||
        !read_tag(self, names[PREDICTED], &tags[PREDICTED], error)) {
        return false;
    }
    if (tags[ACTUAL].is_ignored) {
        return true;
    }
    self->words++;
    self->correct_words += is_same_tag(&tags[ACTUAL].role, &tags[PREDICTED].role);
    bool ok = true;
    for (size_t side = 0; ok && side < SIDES; side++) {
        const wp_tagged_word word = {.role = &tags[side].role, .span = {index, index + 1}};
        ok = wp_entity_list_add(&self->entities[side], &word, error);
    }
    return ok;
}

static bool is_same_word(wp_text left, wp_text right)
{
    return wp_text_equal(left, right) || wp_text_equal(wp_text_strip(left), wp_text_strip(right));
}

static bool read_words(scorer *self, const wp_sentence *sentence, wp_error *error)
{
    const wp_prediction_reader *prediction = &self->scoring->prediction;
    size_t count = sentence->word_count;
    if (sentence->tag_count != count) {
        return wp_fail(error, WP_ERROR_DATA, "the sentence has %zu words but %zu tags", count,
                       sentence->tag_count);
    }
    if (prediction->labels.count != count) {
        return fail_for_other_data(self, "words", error);
    }
    size_t cut = count; // No word from here on has a prediction.
    while (cut > 0 && prediction->labels.items[cut - 1].name.length == 0) {
        cut--;
    }
    for (size_t i = 0; i < count; i++) {
        if (i < prediction->words.count &&
            !is_same_word(prediction->words.items[i].name, sentence->words[i])) {
            return fail_for_other_data(self, "words", error);
        }
        const wp_text names[SIDES] = {sentence->tags[i], prediction->labels.items[i].name};
        bool has_no_pieces = names[PREDICTED].length == 0 &&
                             (i < cut || wp_text_strip(sentence->words[i]).length == 0);
        if (!has_no_pieces && !compare_word(self, (uint32_t)i, names, error)) {
            return false;
        }
    }
    return true;
}

// ---- Spans

static bool add_span(scorer *self, size_t side, wp_tag_role role, wp_span span, wp_error *error)
{
    const wp_tagged_word word = {.role = &role, .span = span};
    return intern(self, &role.type, error) &&
           wp_entity_list_add(&self->entities[side], &word, error);
}

static int compare_starts(const void *left, const void *right)
{
    int64_t first = ((const wp_labelled_span *)left)->start;
    int64_t second = ((const wp_labelled_span *)right)->start;
    return (first > second) - (first < second);
}

// White space at an edge is no part of a span, and a label with I- joins the span just before it.
static bool read_actual_spans(scorer *self, const wp_sentence *sentence, wp_error *error)
{
    wp_text text = sentence->words[0];
    wp_placing placing;
    if (!wp_place_spans(&self->placer, text, self->scoring->settings->offsets, sentence->spans,
                        sentence->span_count, &placing, error) ||
        placing == WP_PLACED_NOWHERE || placing == WP_PLACED_TWO_WAYS) {
        return false;
    }
    if (sentence->span_count > 1) {
        qsort(sentence->spans, sentence->span_count, sizeof *sentence->spans, compare_starts);
    }
    wp_char_counter counter = {.text = text};
    bool ok = true;
    for (size_t i = 0, covered = 0; ok && i < sentence->span_count; i++) {
        const wp_labelled_span *span = &sentence->spans[i];
        wp_text marked = wp_text_strip(wp_text_slice(text, (size_t)span->start, (size_t)span->end));
        if (marked.length == 0) {
            continue;
        }
        size_t first = (size_t)(marked.data - text.data);
        bool joins = span->continues && covered <= first &&
                     wp_text_strip(wp_text_slice(text, covered, first)).length == 0;
        covered = first + marked.length;
        wp_span chars = {.start = (uint32_t)wp_chars_before(&counter, first)};
        chars.end = (uint32_t)wp_chars_before(&counter, covered);
        ok = add_span(self, ACTUAL, (wp_tag_role){span->label, .begins = !joins}, chars, error);
    }
    return ok;
}

static bool read_predicted_spans(scorer *self, wp_text text, wp_error *error)
{
    const wp_predicted_list *predicted = &self->scoring->prediction.entities;
    wp_char_counter counter = {.text = text};
    bool ok = true;
    for (size_t i = 0; ok && i < predicted->count; i++) {
        const wp_predicted *entity = &predicted->items[i];
        size_t start = wp_bytes_before(&counter, (size_t)entity->start);
        if (entity->end > (int64_t)text.length ||
            !wp_text_starts_with(wp_text_slice(text, start, text.length), entity->text)) {
            return fail_for_other_data(self, "text", error);
        }
        ok = add_span(self, PREDICTED, (wp_tag_role){entity->name, .begins = true},
                      (wp_span){(uint32_t)entity->start, (uint32_t)entity->end}, error);
    }
    return ok;
}

// ---- Counting

static int compare_entities(const void *left_entity, const void *right_entity)
{
    const wp_entity *left = left_entity;
    const wp_entity *right = right_entity;
    if (left->span.start != right->span.start) {
        return left->span.start < right->span.start ? -1 : 1;
    }
    if (left->span.end != right->span.end) {
        return left->span.end < right->span.end ? -1 : 1;
    }
    return wp_text_compare(left->label, right->label);
}

// Spans may come in any order, and twice.
static void make_set(wp_entity_list *list)
{
    if (list->count < 2) {
        return;
    }
    qsort(list->items, list->count, sizeof *list->items, compare_entities);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (compare_entities(&list->items[kept - 1], &list->items[i]) != 0) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
}

static void count_entities(scorer *self)
{
    wp_confusion *confusion = &self->scoring->confusion;
    const wp_entity_list *actual = &self->entities[ACTUAL];
    const wp_entity_list *predicted = &self->entities[PREDICTED];
    for (size_t a = 0, p = 0; a < actual->count || p < predicted->count;) {
        int order = a == actual->count ? 1
                    : p == predicted->count
                        ? -1
                        : compare_entities(&actual->items[a], &predicted->items[p]);
        wp_text type = order <= 0 ? actual->items[a].label : predicted->items[p].label;
        wp_hits *hits = &confusion->hits[wp_map_find(&confusion->classes.names, type)];
        hits->actual += order <= 0;
        hits->predicted += order >= 0;
        hits->correct += order == 0;
        a += order <= 0;
        p += order >= 0;
    }
}

static bool compare(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error)
{
    scorer *self = context;
    wp_sentence sentence;
    if (!wp_row_sentence(rows, row, &self->reader, &sentence, error)) {
        return false;
    }
    if (sentence.is_text ? sentence.is_rejected : sentence.tag_count == 0) {
        return true;
    }
    wp_entity_list_clear(&self->entities[ACTUAL]);
    wp_entity_list_clear(&self->entities[PREDICTED]);
    bool ok = sentence.is_text ? read_actual_spans(self, &sentence, error) &&
                                     read_predicted_spans(self, sentence.words[0], error)
                               : read_words(self, &sentence, error);
    if (!ok) {
        return wp_rows_fail_at(rows, row->line, error);
    }
    if (sentence.is_text) {
        make_set(&self->entities[ACTUAL]);
        make_set(&self->entities[PREDICTED]);
    }
    count_entities(self);
    self->scoring->total++;
    return true;
}

bool wp_score_tags(wp_row_scoring *scoring, wp_json_writer *report)
{
    const wp_row_score_settings *flags = scoring->settings;
    scorer self = {
        .scoring = scoring,
        .columns = {.tokens = flags->tokens,
                    .tags = flags->tags,
                    .text = flags->text,
                    .spans = flags->spans},
    };
    wp_map_init(&self.spellings);
    wp_tag_table_options(&self.columns, &scoring->options);
    const wp_row_scorer steps = {.context = &self, .select = select_columns, .compare = compare};
    bool ok = wp_row_scoring_run(scoring, &steps, report->error);
    if (ok) {
        wp_hits_put(wp_confusion_sum(&scoring->confusion), report);
        if (self.words > 0) {
            wp_json_put_double(wp_json_key(report, "accuracy"),
                               wp_percent((double)self.correct_words, (double)self.words));
        }
        wp_confusion_put(&scoring->confusion, wp_json_key(report, "types"));
    }
    free(self.entities[ACTUAL].items);
    free(self.entities[PREDICTED].items);
    free(self.tags);
    wp_map_free(&self.spellings);
    wp_span_placer_free(&self.placer);
    wp_sentence_reader_free(&self.reader);
    return ok;
}
