#include "entities/grouping.h"

#include "base/text.h"

wp_tag_role wp_tag_role_of(wp_text name)
{
    bool is_bare = name.length == 1;
    if (name.length == 0 || wp_text_is(name, "O") || wp_text_is(name, "o")) {
        return (wp_tag_role){0};
    }
    char position = name.data[0];
    bool has_prefix = name.length > 2 && (name.data[1] == '-' || name.data[1] == '_');
    if (!(is_bare || has_prefix) || position == '\0' || !strchr("BIMELSUbimelsu", position)) {
        return (wp_tag_role){.type = name};
    }
    return (wp_tag_role){
        .type = is_bare ? wp_text_of("_") : wp_text_slice(name, 2, name.length),
        .begins = strchr("BSUbsu", position) != NULL,
        .ends = strchr("ELSUelsu", position) != NULL,
    };
}

bool wp_entity_list_add(wp_entity_list *list, const wp_tagged_word *word, wp_error *error)
{
    const wp_tag_role *role = word->role;
    if (role->type.data == NULL) {
        list->open_words = 0;
        return true;
    }
    if (role->begins || list->open_words == 0 ||
        list->items[list->count - 1].label.data != role->type.data) {
        if (!WP_RESERVE(list->items, list->capacity, list->count + 1, error)) {
            return false;
        }
        list->items[list->count++] = (wp_entity){
            .label = role->type,
            .span.start = word->span.start,
            .words.start = word->id,
        };
        list->open_words = 0;
    }
    wp_entity *entity = &list->items[list->count - 1];
    entity->span.end = word->span.end;
    entity->words.end = word->id + 1;
    entity->score += (word->probability - entity->score) / (double)++list->open_words;
    if (role->ends) {
        list->open_words = 0;
    }
    return true;
}
