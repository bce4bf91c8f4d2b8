#include "output/schema.h"

#include "base/text.h"
#include "base/valid_utf8.h"

static const struct {
    const char *choice;
    const char *token_features[WP_FROM_TYPE_IDS + 1]; // By origin.
} namings[] = {
    [WP_NAMES_BERT] = {"bert", {"input_ids", "input_mask", "segment_ids"}},
    [WP_NAMES_HUGGINGFACE] = {"huggingface", {"input_ids", "attention_mask", "token_type_ids"}},
    [WP_NAMES_KERAS] = {"keras", {"token_ids", "padding_mask", "segment_ids"}},
    [WP_NAMES_MODEL_GARDEN] = {"model_garden", {"input_word_ids", "input_mask", "input_type_ids"}},
};

_Static_assert(WP_COUNT_OF(namings) == WP_NAMES_COUNT, "each value of --names has a row");

const char *wp_names_choice(wp_output_names names)
{
    return namings[names].choice;
}

const char *wp_token_feature_name(wp_output_names names, wp_origin origin)
{
    return namings[names].token_features[origin];
}

void wp_schema_use_names(wp_schema *schema, wp_output_names names)
{
    for (size_t i = 0; i < wp_schema_column_count(schema); i++) {
        wp_column *column = &schema->columns[i];
        if (column->origin <= WP_FROM_TYPE_IDS) {
            column->name = wp_token_feature_name(names, column->origin);
        } else if (names == WP_NAMES_HUGGINGFACE && column->huggingface_name != NULL) {
            column->name = column->huggingface_name;
        }
    }
}

bool wp_schema_has(const wp_schema *schema, const char *name)
{
    for (size_t i = 0; i < wp_schema_column_count(schema); i++) {
        if (strcmp(schema->columns[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

bool wp_schema_add(wp_schema *schema, wp_column column, wp_error *error)
{
    size_t count = wp_schema_column_count(schema);
    if (count == WP_MAX_COLUMNS) {
        return wp_fail(error, WP_ERROR_LIMIT,
                       "there is no room for \"%.*s\": a record has at most %d features",
                       wp_quoted_length(wp_text_of(column.name)), column.name, WP_MAX_COLUMNS);
    }
    schema->columns[count] = column;
    return true;
}

bool wp_schema_add_string(wp_schema *schema, const char *name, wp_error *error)
{
    wp_text text = wp_text_of(name);
    if (text.length == 0 || wp_utf8_valid_length(text) != text.length) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "a feature needs a name, in UTF-8");
    }
    return wp_schema_add(schema, (wp_column){.name = name, .origin = WP_FROM_STRING}, error);
}

bool wp_schema_check_names(const wp_schema *schema, wp_error *error)
{
    for (size_t i = 0; i < wp_schema_column_count(schema); i++) {
        wp_text name = wp_text_of(schema->columns[i].name);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (wp_text_is(name, schema->columns[earlier].name)) {
                return wp_fail(error, WP_ERROR_ARGUMENT,
                               "the records would have two features named \"%.*s\"",
                               wp_quoted_length(name), name.data);
            }
        }
    }
    return true;
}
