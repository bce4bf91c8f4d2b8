// The logits for the records of `tag`: a tag for each word of a sentence, and its entities.
#include "base/char_counter.h"
#include "commands/answers/rows.h"
#include "entities/finder.h"
#include "model/template.h"
#include "tasks/tag/tagger.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct word {
    wp_span bytes;
    int32_t tag; // WP_NO_TAG if no record has the word.
} word;

typedef struct tagging {
    wp_row_answering rows;
    wp_tag_columns columns;
    wp_tag_shape shape;
    wp_tag_set tags;
    wp_schema schema;
    wp_sentence_reader reader;
    wp_tag_converter converter;
    size_t outputs;
    size_t leading_specials;
    wp_entity_finder *finder; // NULL if the tags have no names.
    float *logits;            // Of one piece.
    uint64_t split_words;     // By the edge of a span in the file.

    // About the latest sentence.
    wp_sentence sentence;
    wp_buffer joined; // Its words with a space between, unless it is a text.
    word *words;
    size_t word_count;
    size_t word_capacity;
} tagging;

static bool select_columns(void *context, wp_table_input *input, wp_error *error)
{
    tagging *self = context;
    return wp_tag_select_columns(&self->columns, input, error);
}

static bool start_batch(void *context, const wp_rows *rows, wp_error *error)
{
    tagging *self = context;
    return wp_tag_tokenize_rows(&self->converter, rows, self->rows.encoder, error);
}

static bool convert(void *context, const wp_rows *rows, const wp_table_row *row, wp_error *error)
{
    tagging *self = context;
    if (row->cells[WP_WORDS_CELL].kind == WP_CELL_RAGGED) {
        return true;
    }
    return wp_row_sentence(rows, row, &self->reader, &self->sentence, error) &&
           (wp_tag_convert(&self->converter, &self->sentence, 0, NULL, self->rows.encoder,
                           &self->rows.samples, error) ||
            wp_rows_fail_at(rows, row->line, error));
}

// ---- From logits to words

// The piece is counted among the text's in the latest record. Its logits stay in `self->logits`.
static bool tag_piece(tagging *self, size_t piece, int32_t *tag, wp_error *error)
{
    size_t position = self->leading_specials + piece;
    const double *logits = self->rows.run->logits.row + position * self->outputs;
    for (size_t i = 0; i < self->outputs; i++) {
        self->logits[i] = (float)logits[i];
    }
    size_t best = 0;
    bool ok = wp_best_logit(self->logits, self->outputs, &best, error);
    *tag = (int32_t)best;
    return ok || wp_row_answering_fail_at_logits(&self->rows, error);
}

static bool add_word(tagging *self, word added, wp_error *error)
{
    if (!WP_RESERVE(self->words, self->word_capacity, self->word_count + 1, error)) {
        return false;
    }
    uint32_t id = (uint32_t)self->word_count++;
    self->words[id] = added;
    // The model never saw a word without a tag, so an entity goes on across it.
    if (self->finder == NULL || added.tag == WP_NO_TAG) {
        return true;
    }
    return wp_entity_finder_add(self->finder, self->logits, (size_t)added.tag, id, added.bytes,
                                error);
}

// Under --label_all_tokens, the pieces of a word that is S-X are B-X and E-X, for example.
static int32_t unspread(const tagging *self, int32_t first, int32_t last)
{
    for (size_t tag = 0; tag < self->tags.labels.names.count; tag++) {
        if (self->tags.pieces[tag].first == first && self->tags.pieces[tag].last == last) {
            return (int32_t)tag;
        }
    }
    return first;
}

static bool tag_word(tagging *self, wp_word_place place, wp_span bytes, wp_error *error)
{
    word found = {.bytes = bytes, .tag = WP_NO_TAG};
    int32_t last = 0;
    bool is_spread = self->shape.label_all_tokens && place.length > 1;
    if ((is_spread && !tag_piece(self, place.position + place.length - 1, &last, error)) ||
        (place.length > 0 && !tag_piece(self, place.position, &found.tag, error))) {
        return false;
    }
    found.tag = is_spread ? unspread(self, found.tag, last) : found.tag;
    return add_word(self, found, error);
}

static bool continues_word(const wp_tokens *tokens, size_t token)
{
    return token > 0 && tokens->words[token] == tokens->words[token - 1];
}

static bool continues_tag(const tagging *self, int32_t tag)
{
    int32_t before = self->words[self->word_count - 1].tag;
    return (size_t)before < self->tags.labels.names.count &&
           tag == self->tags.pieces[before].middle;
}

// A model that learned a tag for every piece of a text says itself where an entity has its edges.
static bool tag_pieces(tagging *self, wp_word_place place, size_t first_token, wp_error *error)
{
    const wp_tokens *tokens = &self->converter.tokens;
    for (size_t i = 0; i < place.length; i++) {
        word piece = {.bytes = tokens->spans[first_token + i]};
        if (!tag_piece(self, place.position + i, &piece.tag, error)) {
            return false;
        }
        if (continues_word(tokens, first_token + i) && continues_tag(self, piece.tag)) {
            self->words[self->word_count - 1].bytes.end = piece.bytes.end;
        } else if (!add_word(self, piece, error)) {
            return false;
        }
    }
    return true;
}

static bool tag_part_of_text(tagging *self, size_t index, wp_error *error)
{
    const wp_tag_converter *converter = &self->converter;
    const wp_tokens *tokens = &converter->tokens;
    wp_word_place place = converter->places[index];
    size_t first = converter->starts[index];
    size_t end = converter->starts[index + 1];
    if (self->shape.label_all_tokens && place.length == end - first) {
        return tag_pieces(self, place, first, error);
    }
    self->split_words += continues_word(tokens, first);
    return tag_word(self, place, (wp_span){tokens->spans[first].start, tokens->spans[end - 1].end},
                    error);
}

static bool tag_listed_word(tagging *self, size_t index, wp_error *error)
{
    wp_text text = self->sentence.words[index];
    wp_buffer *joined = &self->joined;
    if (!wp_buffer_reserve(joined, text.length + 1, error)) {
        return false;
    }
    wp_span bytes = {(uint32_t)joined->length, (uint32_t)(joined->length + text.length)};
    if (text.length > 0) {
        memcpy(joined->data + bytes.start, text.data, text.length);
    }
    joined->data[bytes.end] = ' ';
    joined->length = bytes.end + 1;
    return tag_word(self, self->converter.places[index], bytes, error);
}

static bool read_record(tagging *self, size_t record, wp_error *error)
{
    const wp_samples *samples = &self->rows.samples;
    wp_stored_sample sample;
    memcpy(&sample, samples->data.data + samples->entries[record].at, sizeof sample);
    return wp_row_answering_read(&self->rows, self->leading_specials + sample.texts[0].length,
                                 error);
}

static bool tag_sentence(tagging *self, wp_error *error)
{
    self->joined.length = 0;
    self->word_count = 0;
    if (self->finder != NULL) {
        wp_entity_list_clear(&self->finder->entities);
    }
    size_t record = 0;
    bool ok = read_record(self, record, error);
    for (size_t i = 0; ok && i < self->converter.word_count; i++) {
        if (self->converter.places[i].record > record) {
            ok = read_record(self, ++record, error);
        }
        ok = ok && (self->sentence.is_text ? tag_part_of_text : tag_listed_word)(self, i, error);
    }
    return ok;
}

// ---- The line

static void put_entities(const tagging *self, wp_text text, wp_json_writer *json)
{
    const wp_entity_list *list = &self->finder->entities;
    wp_char_counter counter = {.text = text};
    wp_json_begin_array(json);
    for (size_t i = 0; i < list->count; i++) {
        const wp_entity *entity = &list->items[i];
        // A word may have grown since it was added.
        wp_span bytes = {entity->span.start, self->words[entity->words.end - 1].bytes.end};
        wp_json_begin_object(json);
        wp_json_put_text(wp_json_key(json, "label"), entity->label);
        wp_json_put_text(wp_json_key(json, "text"), wp_text_slice(text, bytes.start, bytes.end));
        wp_json_put_probability(wp_json_key(json, "score"), entity->score);
        wp_json_put_count(json, "start", wp_chars_before(&counter, bytes.start));
        wp_json_put_count(json, "end", wp_chars_before(&counter, bytes.end));
        wp_json_put_count(json, "start_word", entity->words.start);
        wp_json_put_count(json, "end_word", entity->words.end);
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
}

static bool predict(void *context, wp_json_writer *line, wp_error *error)
{
    tagging *self = context;
    if (!tag_sentence(self, error)) {
        return false;
    }
    wp_text text = self->sentence.is_text ? self->sentence.words[0] : wp_buffer_text(&self->joined);
    const word *words = self->words;
    wp_json_begin_array(wp_json_key(line, "words"));
    for (size_t i = 0; i < self->word_count; i++) {
        wp_json_put_text(line, wp_text_slice(text, words[i].bytes.start, words[i].bytes.end));
    }
    wp_json_end_array(line);
    wp_json_begin_array(wp_json_key(line, "tags"));
    for (size_t i = 0; i < self->word_count; i++) {
        if (words[i].tag == WP_NO_TAG) {
            wp_json_put_null(line);
        } else {
            wp_row_answering_put_name(&self->rows, (size_t)words[i].tag, line);
        }
    }
    wp_json_end_array(line);
    if (self->finder != NULL) {
        put_entities(self, text, wp_json_key(line, "entities"));
    }
    return true;
}

// ---- The run

// Lets I-per go on with B-PER, as it does in `score`.
static bool merge_spellings(wp_entity_finder *finder, wp_error *error)
{
    wp_labels begun;
    wp_labels_init(&begun);
    bool ok = true;
    for (size_t i = 0; ok && i < finder->tag_count; i++) {
        const wp_tag_role *role = &finder->roles[i];
        ok = !role->begins || wp_labels_learn_name(&begun, role->type, (wp_label_place){0}, error);
    }
    for (size_t i = 0; ok && i < finder->tag_count; i++) {
        wp_text *type = &finder->roles[i].type;
        size_t found = type->data != NULL ? wp_labels_find(&begun, *type) : WP_NOT_IN_MAP;
        if (found != WP_NOT_IN_MAP) {
            wp_text spelling = wp_map_key(&begun.names, found);
            *type = wp_map_key(&finder->types, wp_map_find(&finder->types, spelling));
        }
    }
    wp_labels_free(&begun);
    return ok;
}

static bool make_finder(tagging *self, wp_error *error)
{
    const wp_strings *names = &self->rows.names;
    if (names->count == 0) {
        wp_job_disclose(self->rows.run->job,
                        "the tags are only numbers, so there are no entities; --labels names them");
        return true;
    }
    wp_text *texts = calloc(names->count, sizeof *texts);
    if (texts == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < names->count; i++) {
        texts[i] = wp_text_of(names->items[i]);
    }
    wp_status status =
        wp_entity_finder_new(self->rows.run->tokenizer, texts, names->count, &self->finder, error);
    free(texts);
    return status == WP_OK && merge_spellings(self->finder, error);
}

static bool find_outputs(tagging *self, wp_error *error)
{
    self->tags.labels.are_tags = true;
    if (!wp_labels_from_manifest(&self->tags.labels, &self->rows.run->manifest, 1, error) ||
        !wp_tag_set_finish(&self->tags, false, error)) {
        return false;
    }
    self->outputs = (size_t)wp_labels_class_count(&self->tags.labels);
    if (!wp_row_answering_name(&self->rows, &self->outputs, error)) {
        return false;
    }
    self->logits = calloc(self->outputs, sizeof *self->logits);
    return (self->logits != NULL || wp_fail_memory(error)) && make_finder(self, error);
}

static bool answer(tagging *self, wp_error *error)
{
    const wp_answering *run = self->rows.run;
    const wp_manifest *manifest = &run->manifest;
    self->columns = (wp_tag_columns){
        .tokens = wp_manifest_setting(manifest, "tokens"),
        .tags = wp_manifest_setting(manifest, "tags"),
        .text = wp_manifest_setting(manifest, "text"),
        .spans = wp_manifest_setting(manifest, "spans"),
        .keep = self->rows.settings->keep,
    };
    bool is_run_ner = wp_manifest_says(manifest, "recipe", "run_ner");
    self->shape = (wp_tag_shape){
        .max_seq_length = self->rows.max_seq_length,
        .recipe = is_run_ner ? WP_RECIPE_RUN_NER : WP_RECIPE_MODEL_GARDEN,
        .label_all_tokens = wp_manifest_says(manifest, "label_all_tokens", "true"),
        .bad_rows = run->settings->table.bad_rows,
    };
    for (wp_span_unit unit = 0; unit <= WP_SPANS_IN_UTF16_CRLF; unit++) {
        if (wp_manifest_says(manifest, "offsets", wp_span_unit_name(unit))) {
            self->shape.offsets = unit;
        }
    }
    self->converter = (wp_tag_converter){
        .shape = &self->shape,
        .tags = &self->tags,
        .is_predicting = self->rows.split == WP_SPLIT_PREDICT,
        .wants_places = true,
    };
    self->leading_specials = wp_tokenizer_template(run->tokenizer, false)->specials[0].count;
    self->rows.samples = (wp_samples){.schema = &self->schema, .reasons = wp_tag_reasons};
    wp_tag_table_options(&self->columns, &self->rows.options);
    if (!find_outputs(self, error) ||
        !wp_tag_schema(&self->shape, run->tokenizer, &self->schema, error)) {
        return false;
    }
    const wp_logits_form form = {
        .parts = {"logits"}, .positions = self->shape.max_seq_length, .classes = self->outputs};
    const wp_row_task task = {
        .context = self,
        .select = select_columns,
        .start_batch = start_batch,
        .convert = convert,
        .predict = predict,
    };
    return wp_row_answering_run(&self->rows, form, task, error);
}

bool wp_answer_tags(wp_answering *run, const wp_row_settings *settings, wp_error *error)
{
    tagging self = {.rows = {.run = run, .settings = settings}};
    wp_labels_init(&self.tags.labels);
    bool ok = wp_row_answering_start(&self.rows, error) && answer(&self, error);
    if (ok && self.split_words > 0) {
        wp_job_warn(run->job,
                    "the file's own spans split %" PRIu64 " word%s, as they did in the records, "
                    "and new text has none to do so; a model trained with --label_all_tokens "
                    "finds such edges itself",
                    self.split_words, wp_plural(self.split_words));
    }
    free(self.words);
    free(self.logits);
    wp_buffer_free(&self.joined);
    wp_entity_finder_free(self.finder);
    wp_tag_converter_free(&self.converter);
    wp_sentence_reader_free(&self.reader);
    wp_tag_set_free(&self.tags);
    wp_row_answering_free(&self.rows);
    return ok;
}
