#include "model/description.h"

#include <stdlib.h>

bool wp_keep_text(wp_map *texts, wp_text *text, wp_error *error)
{
    size_t number = 0;
    if (!wp_map_add(texts, *text, &number, error)) {
        return false;
    }
    *text = wp_map_key(texts, number);
    return true;
}

bool wp_model_description_add(wp_model_description *description, wp_added_token token,
                              wp_error *error)
{
    if (token.text.length == 0) {
        return true;
    }
    if (token.text.length > WP_LONGEST_ADDED_TOKEN) {
        return wp_fail(error, WP_ERROR_LIMIT, "the added token \"%.*s...\" is over %d bytes",
                       wp_quoted_length(token.text), token.text.data, WP_LONGEST_ADDED_TOKEN);
    }
    if (!wp_keep_text(&description->texts, &token.text, error) ||
        !WP_RESERVE(description->added, description->added_capacity, description->added_count + 1,
                    error)) {
        return false;
    }
    description->added[description->added_count++] = token;
    return true;
}

void wp_standard_templates(bool roberta, int32_t cls, int32_t sep, wp_template templates[2])
{
    int32_t second_type = roberta ? 0 : 1;
    templates[0] = (wp_template){.specials = {{1, {cls}, {0}}, {1, {sep}, {0}}}};
    templates[1] = (wp_template){
        .specials = {{1, {cls}, {0}},
                     {roberta ? 2 : 1, {sep, sep}, {0}},
                     {1, {sep}, {second_type}}},
        .text_type_ids = {0, second_type},
        .types_overflow = true,
    };
}

void wp_model_description_free(wp_model_description *description)
{
    wp_map_free(&description->texts);
    wp_token_list_free(&description->tokens);
    free(description->added);
    free(description->labels.names);
}
