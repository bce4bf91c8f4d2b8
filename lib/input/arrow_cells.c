#include "input/arrow_cells.h"

#include "base/arrow_values.h"
#include "base/number.h"
#include "base/place.h"
#include "base/text.h"
#include "base/valid_utf8.h"
#include "json/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64 }; // Of nested types.

// ---- Types

static wp_arrow_type decode_format(const char *format)
{
    static const struct {
        const char *format;
        wp_arrow_kind kind;
        size_t size;
    } formats[] = {
        {"n", WP_ARROW_NULL, 0},         {"b", WP_ARROW_BOOLEAN, 0},
        {"c", WP_ARROW_SIGNED, 1},       {"C", WP_ARROW_UNSIGNED, 1},
        {"s", WP_ARROW_SIGNED, 2},       {"S", WP_ARROW_UNSIGNED, 2},
        {"i", WP_ARROW_SIGNED, 4},       {"I", WP_ARROW_UNSIGNED, 4},
        {"l", WP_ARROW_SIGNED, 8},       {"L", WP_ARROW_UNSIGNED, 8},
        {"f", WP_ARROW_FLOAT, 4},        {"g", WP_ARROW_FLOAT, 8},
        {"u", WP_ARROW_TEXT, 4},         {"U", WP_ARROW_TEXT, 8},
        {"z", WP_ARROW_TEXT, 4},         {"Z", WP_ARROW_TEXT, 8},
        {"vu", WP_ARROW_VIEWED_TEXT, 0}, {"vz", WP_ARROW_VIEWED_TEXT, 0},
        {"+l", WP_ARROW_LIST, 4},        {"+L", WP_ARROW_LIST, 8},
        {"+s", WP_ARROW_STRUCT, 0},
    };
    for (size_t i = 0; i < WP_COUNT_OF(formats); i++) {
        if (strcmp(format, formats[i].format) == 0) {
            return (wp_arrow_type){.kind = formats[i].kind, .size = formats[i].size};
        }
    }
    static const char fixed_list[] = "+w:";
    int64_t items = 0;
    if (strncmp(format, fixed_list, strlen(fixed_list)) == 0 &&
        wp_parse_integer(wp_text_of(format + strlen(fixed_list)), &items) && items >= 0) {
        return (wp_arrow_type){.kind = WP_ARROW_FIXED_LIST, .size = (size_t)items};
    }
    return (wp_arrow_type){.kind = WP_ARROW_OTHER};
}

static bool is_integer(const wp_arrow_type *type)
{
    return type->kind == WP_ARROW_SIGNED || type->kind == WP_ARROW_UNSIGNED;
}

static bool is_list(const wp_arrow_type *type)
{
    return type->kind == WP_ARROW_LIST || type->kind == WP_ARROW_FIXED_LIST;
}

// Metadata is an int32 count of pairs, and then each key and each value behind its int32 length.
static bool is_extension(const struct ArrowSchema *schema)
{
    const char *at = schema->metadata;
    int32_t pairs = 0;
    if (at != NULL) {
        memcpy(&pairs, at, sizeof pairs);
        at += sizeof pairs;
    }
    for (int64_t i = 0; i < 2 * (int64_t)pairs; i++) {
        int32_t length = 0;
        memcpy(&length, at, sizeof length);
        wp_text text = {at + sizeof length, (size_t)length};
        if (i % 2 == 0 && wp_text_is(text, "ARROW:extension:name")) {
            return true;
        }
        at = text.data + text.length;
    }
    return false;
}

// All but the children themselves, and the parent.
static wp_arrow_type decode_schema(const struct ArrowSchema *schema)
{
    wp_arrow_type type = decode_format(schema->format);
    if (is_integer(&type) && is_extension(schema)) {
        type.kind = WP_ARROW_OTHER; // The number is a code, as for a period of pandas.
    }
    type.is_dictionary = schema->dictionary != NULL && is_integer(&type);
    if (is_list(&type) && schema->n_children != 1) {
        type.kind = WP_ARROW_OTHER;
    }
    type.child_count = type.kind == WP_ARROW_STRUCT ? (size_t)schema->n_children
                                                    : type.is_dictionary || is_list(&type);
    type.name = schema->name != NULL ? schema->name : "";
    return type;
}

static const struct ArrowSchema *child_schema(const wp_arrow_type *type,
                                              const struct ArrowSchema *schema, size_t child)
{
    return type->is_dictionary ? schema->dictionary : schema->children[child];
}

static bool init_type(wp_arrow_type *type, const struct ArrowSchema *schema, size_t depth,
                      wp_error *error)
{
    *type = depth < MAX_DEPTH ? decode_schema(schema) : (wp_arrow_type){.name = ""};
    if (type->child_count == 0) {
        return true;
    }
    type->children = calloc(type->child_count, sizeof *type->children);
    if (type->children == NULL) {
        return wp_fail_memory(error);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < type->child_count; i++) {
        ok = init_type(&type->children[i], child_schema(type, schema, i), depth + 1, error);
        type->children[i].parent = type;
    }
    return ok;
}

bool wp_arrow_type_init(wp_arrow_type *type, const struct ArrowSchema *schema, wp_error *error)
{
    return init_type(type, schema, 0, error);
}

void wp_arrow_type_free(wp_arrow_type *type)
{
    for (size_t i = 0; type->children != NULL && i < type->child_count; i++) {
        wp_arrow_type_free(&type->children[i]);
    }
    free(type->children);
    wp_strings_free(&type->class_names);
}

bool wp_arrow_type_matches(const wp_arrow_type *type, const struct ArrowSchema *schema)
{
    wp_arrow_type other = decode_schema(schema);
    bool matches =
        type->kind == WP_ARROW_OTHER || (other.kind == type->kind && other.size == type->size &&
                                         other.child_count == type->child_count);
    for (size_t i = 0; matches && i < type->child_count; i++) {
        matches = wp_arrow_type_matches(&type->children[i], child_schema(type, schema, i));
    }
    return matches;
}

bool wp_arrow_type_is_readable(const wp_arrow_type *type)
{
    bool is_readable = type->kind != WP_ARROW_OTHER;
    for (size_t i = 0; is_readable && i < type->child_count; i++) {
        is_readable = wp_arrow_type_is_readable(&type->children[i]);
    }
    return is_readable;
}

wp_cell_kind wp_arrow_cell_kind(const wp_arrow_type *type)
{
    if (type->is_dictionary) {
        return wp_arrow_cell_kind(type->children);
    }
    switch (type->kind) {
    case WP_ARROW_BOOLEAN:
        return WP_CELL_BOOLEAN;
    case WP_ARROW_SIGNED:
    case WP_ARROW_UNSIGNED:
    case WP_ARROW_FLOAT:
        return type->class_names.count > 0 ? WP_CELL_TEXT : WP_CELL_NUMBER;
    case WP_ARROW_TEXT:
    case WP_ARROW_VIEWED_TEXT:
        return WP_CELL_TEXT;
    case WP_ARROW_LIST:
    case WP_ARROW_FIXED_LIST:
    case WP_ARROW_STRUCT:
        return WP_CELL_NESTED;
    default:
        return WP_CELL_NULL;
    }
}

static bool has_buffers(const wp_arrow_type *type, const struct ArrowArray *array)
{
    switch (type->kind) {
    case WP_ARROW_OTHER:
    case WP_ARROW_NULL:
        return true;
    case WP_ARROW_FIXED_LIST:
    case WP_ARROW_STRUCT:
        return array->n_buffers >= 1;
    default: {
        bool is_text = type->kind == WP_ARROW_TEXT || type->kind == WP_ARROW_VIEWED_TEXT;
        return array->n_buffers >= 2 + is_text && (array->length == 0 || array->buffers[1] != NULL);
    }
    }
}

bool wp_arrow_is_well_formed(const wp_arrow_type *type, const struct ArrowArray *array)
{
    if (array == NULL || array->length < 0 || array->offset < 0 || !has_buffers(type, array)) {
        return false;
    }
    if (type->is_dictionary) {
        return wp_arrow_is_well_formed(type->children, array->dictionary);
    }
    bool is_whole = array->n_children >= (int64_t)type->child_count;
    for (size_t i = 0; is_whole && i < type->child_count; i++) {
        is_whole = wp_arrow_is_well_formed(&type->children[i], array->children[i]) &&
                   (type->kind != WP_ARROW_STRUCT ||
                    array->children[i]->length - array->offset >= array->length);
    }
    return is_whole;
}

// ---- Values

static bool fail_damaged(wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA, "the data is damaged: a value lies outside its array");
}

static uint64_t integer_of(wp_arrow_value value)
{
    return wp_arrow_integer(value.array, value.type->size, value.type->kind == WP_ARROW_SIGNED,
                            value.index);
}

static double real_of(wp_arrow_value value)
{
    uint64_t bits = integer_of(value);
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return value.type->size == sizeof wide ? wide : narrow;
}

static bool is_null(wp_arrow_value value)
{
    const wp_arrow_type *type = value.type;
    return type->kind <= WP_ARROW_NULL || wp_arrow_is_null(value.array, value.index) ||
           (type->kind == WP_ARROW_FLOAT && isnan(real_of(value))) ||
           (type->class_names.count > 0 && integer_of(value) == UINT64_MAX);
}

// Replaces an index into a dictionary with its entry.
static bool look_up(wp_arrow_value *value)
{
    while (value->type->is_dictionary && !is_null(*value)) {
        uint64_t entry = integer_of(*value);
        if (entry >= (uint64_t)value->array->dictionary->length) {
            return false;
        }
        *value = (wp_arrow_value){value->type->children, value->array->dictionary, (size_t)entry};
    }
    return true;
}

static bool find_text(wp_arrow_value value, wp_text *text)
{
    return value.type->kind == WP_ARROW_TEXT
               ? wp_arrow_text(value.array, value.type->size, value.index, text)
               : wp_arrow_viewed_text(value.array, value.index, text);
}

// Gives the first item of a list, and the index after its last.
static bool find_items(wp_arrow_value list, wp_arrow_value *first, size_t *end)
{
    size_t size = list.type->size;
    size_t at = (size_t)list.array->offset + list.index;
    *first = (wp_arrow_value){list.type->children, list.array->children[0], at * size};
    *end = first->index + size;
    if (list.type->kind == WP_ARROW_LIST) {
        first->index = (size_t)wp_arrow_offset_at(list.array->buffers[1], size, at);
        *end = (size_t)wp_arrow_offset_at(list.array->buffers[1], size, at + 1);
    }
    return first->index <= *end && *end <= (size_t)first->array->length;
}

// What is damaged counts as small, and is reported when it is read.
size_t wp_arrow_value_size(wp_arrow_value value)
{
    size_t size = sizeof(int64_t);
    if (!look_up(&value) || is_null(value)) {
        return size;
    }
    wp_arrow_kind kind = value.type->kind;
    wp_text text;
    wp_arrow_value item;
    size_t end = 0;
    if ((kind == WP_ARROW_TEXT || kind == WP_ARROW_VIEWED_TEXT) && find_text(value, &text)) {
        size += text.length;
    } else if (is_list(value.type) && find_items(value, &item, &end)) {
        for (; item.index < end && size <= WP_MAX_RECORD_SIZE; item.index++) {
            size += wp_arrow_value_size(item);
        }
    }
    for (size_t i = 0; kind == WP_ARROW_STRUCT && i < value.type->child_count; i++) {
        size += wp_arrow_value_size(wp_arrow_member(value, i));
    }
    return size;
}

static bool read_text(wp_arrow_value value, wp_text *text, wp_error *error)
{
    const wp_strings *names = &value.type->class_names;
    if (names->count > 0) {
        uint64_t number = integer_of(value);
        if (number >= names->count) {
            return wp_fail(error, WP_ERROR_DATA,
                           "there is no class %" PRId64 " among the %zu named", (int64_t)number,
                           names->count);
        }
        *text = wp_text_of(names->items[number]);
        return true;
    }
    if (!find_text(value, text)) {
        return fail_damaged(error);
    }
    *text = text->length > 0 ? *text : wp_text_of("");
    size_t valid = wp_utf8_valid_length(*text);
    return valid == text->length ||
           wp_fail(error, WP_ERROR_DATA, "the text is not UTF-8, at its byte %zu", valid + 1);
}

static bool spell(wp_arrow_value value, wp_json_writer *json);

static bool spell_nested(wp_arrow_value value, wp_json_writer *json)
{
    bool ok = true;
    if (value.type->kind == WP_ARROW_STRUCT) {
        wp_json_begin_object(json);
        for (size_t i = 0; ok && i < value.type->child_count; i++) {
            ok = spell(wp_arrow_member(value, i), wp_json_key(json, value.type->children[i].name));
        }
        wp_json_end_object(json);
        return ok;
    }
    wp_arrow_value item;
    size_t end = 0;
    if (!find_items(value, &item, &end)) {
        return fail_damaged(json->error);
    }
    wp_json_begin_array(json);
    for (; ok && item.index < end; item.index++) {
        ok = spell(item, json);
    }
    wp_json_end_array(json);
    return ok;
}

static bool spell_number(wp_arrow_value value, wp_json_writer *json)
{
    if (value.type->kind != WP_ARROW_FLOAT) {
        uint64_t number = integer_of(value);
        if (value.type->kind == WP_ARROW_UNSIGNED && number > INT64_MAX) {
            // The writer has no call for these, which are mostly hashes, so the last digit follows.
            wp_json_put_integer(json, (int64_t)(number / 10));
            return wp_buffer_printf(json->out, json->error, "%d", (int)(number % 10));
        }
        wp_json_put_integer(json, (int64_t)number);
    } else if (value.type->size == sizeof(float)) {
        wp_json_put_float(json, (float)real_of(value));
    } else {
        wp_json_put_double(json, real_of(value));
    }
    return value.type->kind != WP_ARROW_FLOAT || isfinite(real_of(value)) ||
           wp_fail(json->error, WP_ERROR_DATA, "the number is infinite");
}

static bool spell(wp_arrow_value value, wp_json_writer *json)
{
    if (!look_up(&value)) {
        return fail_damaged(json->error);
    }
    wp_text text;
    switch (is_null(value) ? WP_CELL_NULL : wp_arrow_cell_kind(value.type)) {
    case WP_CELL_NESTED:
        return spell_nested(value, json);
    case WP_CELL_NUMBER:
        return spell_number(value, json);
    case WP_CELL_BOOLEAN: {
        const uint8_t *bits = value.array->buffers[1];
        size_t bit = (size_t)value.array->offset + value.index;
        wp_json_put_boolean(json, bits[bit / 8] >> bit % 8 & 1);
        return true;
    }
    case WP_CELL_TEXT:
        if (!read_text(value, &text, json->error)) {
            return false;
        }
        wp_json_put_text(json, text);
        return true;
    default:
        wp_json_put_null(json);
        return true;
    }
}

bool wp_arrow_read_cell(wp_arrow_value value, wp_buffer *spelled, wp_cell *cell, wp_error *error)
{
    if (!look_up(&value)) {
        return fail_damaged(error);
    }
    *cell = (wp_cell){is_null(value) ? WP_CELL_NULL : wp_arrow_cell_kind(value.type), {"", 0}};
    if (cell->kind == WP_CELL_NULL || cell->kind == WP_CELL_TEXT) {
        return cell->kind == WP_CELL_NULL || read_text(value, &cell->text, error);
    }
    size_t start = spelled->length;
    wp_json_writer json = {.out = spelled, .error = error, .is_compact = true};
    bool ok = spell(value, &json) && !json.failed;
    cell->text = (wp_text){NULL, spelled->length - start};
    return ok;
}
