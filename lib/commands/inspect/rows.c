#include "commands/inspect/rows.h"

#include "base/number.h"
#include "base/text.h"

void wp_row_translator_free(wp_row_translator *translator)
{
    wp_record_codec_free(translator->codec);
    wp_json_free(&translator->json);
    wp_buffer_free(&translator->values);
    wp_buffer_free(&translator->example);
}

// Examples that are put end to end read as one with all their features.
static bool add_feature(wp_row_translator *self, wp_feature feature, wp_error *error)
{
    wp_text example;
    feature.values = self->values.data;
    return (self->codec != NULL || wp_record_codec_new(&self->codec, error) == WP_OK) &&
           wp_example_write(self->codec, &feature, 1, &example, error) == WP_OK &&
           wp_buffer_append(&self->example, example.data, example.length, error);
}

static bool add_text(wp_row_translator *self, wp_text name, wp_text text, wp_error *error)
{
    self->values.length = 0;
    return wp_buffer_append(&self->values, &text, sizeof text, error) &&
           add_feature(self, (wp_feature){name, WP_FEATURE_BYTES, .count = 1}, error);
}

// Passes over the value, and clears `*fits` unless it has this type.
static bool add_value(wp_row_translator *self, wp_feature_type type, bool *fits)
{
    wp_json *json = &self->json;
    wp_text text;
    int64_t integer = 0;
    double real = 0;
    if (wp_json_peek(json) != (type == WP_FEATURE_BYTES ? WP_JSON_STRING : WP_JSON_NUMBER)) {
        *fits = false;
        return wp_json_skip(json);
    }
    if (type == WP_FEATURE_FLOAT) {
        bool ok = wp_json_double(json, &real);
        float narrow = (float)real;
        return ok && wp_buffer_append(&self->values, &narrow, sizeof narrow, json->error);
    }
    if (!wp_json_scalar(json, &text)) {
        return false;
    }
    if (type == WP_FEATURE_BYTES) {
        return wp_buffer_append(&self->values, &text, sizeof text, json->error);
    }
    *fits &= wp_parse_integer(text, &integer);
    return wp_buffer_append(&self->values, &integer, sizeof integer, json->error);
}

static bool add_values(wp_row_translator *self, wp_feature *feature, bool *fits)
{
    wp_json *json = &self->json;
    if (wp_json_peek(json) != WP_JSON_ARRAY) {
        feature->count = 1;
        return add_value(self, feature->type, fits);
    }
    bool ok = wp_json_enter(json, WP_JSON_ARRAY);
    for (; ok && wp_json_element(json); feature->count++) {
        ok = add_value(self, feature->type, fits);
    }
    return ok && !json->failed;
}

static bool add_member(wp_row_translator *self, wp_text name, wp_error *error)
{
    static const wp_feature_type types[] = {WP_FEATURE_INT64, WP_FEATURE_FLOAT, WP_FEATURE_BYTES};
    wp_json_cursor start = self->json.cursor;
    self->values.length = 0;
    for (size_t i = 0; i < WP_COUNT_OF(types); i++) {
        wp_feature feature = {name, .type = types[i]};
        bool fits = true;
        if (!add_values(self, &feature, &fits)) {
            return false;
        }
        if (fits) {
            return add_feature(self, feature, error);
        }
        self->json.cursor = start;
        self->values.length = 0;
    }
    wp_text raw;
    return wp_json_raw(&self->json, &raw) && add_text(self, name, raw, error);
}

bool wp_translate_json(wp_row_translator *translator, wp_text line, wp_place place,
                       wp_text *example, wp_error *error)
{
    wp_json *json = &translator->json;
    translator->example.length = 0;
    wp_json_start(json, line, place, error);
    bool ok = wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; ok && wp_json_member(json, &key);) {
        ok = add_member(translator, key, error);
    }
    *example = wp_buffer_text(&translator->example);
    return ok && wp_json_finish(json);
}

bool wp_translate_cells(wp_row_translator *translator, const wp_table *table, const wp_cell *cells,
                        wp_text *example, wp_error *error)
{
    translator->example.length = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < table->column_count; i++) {
        if (cells[i].kind == WP_CELL_TEXT) {
            ok = add_text(translator, table->names[i], cells[i].text, error);
        } else if (cells[i].text.length > 0) {
            wp_json_start(&translator->json, cells[i].text, wp_place_start(table->name), error);
            ok = add_member(translator, table->names[i], error);
        }
    }
    *example = wp_buffer_text(&translator->example);
    return ok;
}

bool wp_translate_array(wp_row_translator *translator, wp_text name, wp_number_type type,
                        wp_text row, wp_text *example, wp_error *error)
{
    wp_feature_type integer = type == WP_TYPE_INT32 ? WP_FEATURE_INT32 : WP_FEATURE_INT64;
    wp_feature feature = {name, type == WP_TYPE_FLOAT32 ? WP_FEATURE_FLOAT : integer,
                          .count = row.length / wp_number_size(type)};
    translator->example.length = 0;
    translator->values.length = 0;
    bool ok = wp_buffer_append(&translator->values, row.data, row.length, error) &&
              add_feature(translator, feature, error);
    *example = wp_buffer_text(&translator->example);
    return ok;
}
