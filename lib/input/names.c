#include "input/names.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdlib.h>
#include <utf8proc.h>

// Any row may be tried as the header, and its fields may be megabytes long.
enum { SPELLED_LETTERS = 128 };

struct wp_indexed_name {
    wp_text name;
    size_t earlier; // The column before it with the same spelling, or WP_NO_COLUMN.
};

// The next character that tells names apart, in lower case, or -1 at the end.
static int32_t next_letter(wp_text *name)
{
    while (name->length > 0) {
        wp_char next = wp_text_char_at(*name, 0);
        *name = wp_text_slice(*name, next.size, name->length);
        if (!wp_is_python_space(next.code) && next.code != '_' && next.code != '-') {
            return next.code == WP_INVALID_CHAR ? 0xFFFD : utf8proc_tolower((int32_t)next.code);
        }
    }
    return -1;
}

bool wp_names_are_alike(wp_text left, wp_text right)
{
    int32_t letter = 0;
    do {
        letter = next_letter(&left);
        if (letter != next_letter(&right)) {
            return false;
        }
    } while (letter != -1);
    return true;
}

static wp_text spell(wp_text name, int32_t letters[SPELLED_LETTERS])
{
    size_t count = 0;
    while (count < SPELLED_LETTERS && (letters[count] = next_letter(&name)) != -1) {
        count++;
    }
    return (wp_text){(const char *)letters, count * sizeof *letters};
}

bool wp_name_index_add(wp_name_index *index, wp_text name, wp_error *error)
{
    if (index->count == 0) {
        wp_map_init(&index->spellings);
    }
    int32_t letters[SPELLED_LETTERS];
    size_t known = index->spellings.count;
    size_t number = 0;
    if (!WP_RESERVE(index->latest, index->latest_capacity, known + 1, error) ||
        !WP_RESERVE(index->columns, index->column_capacity, index->count + 1, error) ||
        !wp_map_add(&index->spellings, spell(name, letters), &number, error)) {
        return false;
    }
    index->columns[index->count] =
        (struct wp_indexed_name){name, number < known ? index->latest[number] : WP_NO_COLUMN};
    index->latest[number] = index->count++;
    return true;
}

void wp_name_index_free(wp_name_index *index)
{
    wp_map_free(&index->spellings);
    free(index->latest);
    free(index->columns);
    *index = (wp_name_index){0};
}

size_t wp_name_index_find(const wp_name_index *index, wp_text name, size_t *column)
{
    bool (*const tests[])(wp_text, wp_text) = {wp_text_equal, wp_names_are_alike};
    int32_t letters[SPELLED_LETTERS];
    size_t number = wp_map_find(&index->spellings, spell(name, letters));
    size_t last = number == WP_NOT_IN_MAP ? WP_NO_COLUMN : index->latest[number];
    size_t matches = 0;
    *column = WP_NO_COLUMN;
    for (size_t test = 0; test < WP_COUNT_OF(tests) && matches == 0; test++) {
        for (size_t i = last; i != WP_NO_COLUMN; i = index->columns[i].earlier) {
            if (tests[test](index->columns[i].name, name)) {
                *column = i;
                matches++;
            }
        }
    }
    return matches;
}

bool wp_name_index_has(const wp_name_index *index, const char *name)
{
    size_t column = 0;
    return name != NULL && wp_name_index_find(index, wp_text_of(name), &column) > 0;
}

bool wp_list_next(const char **rest, wp_text *item)
{
    if (*rest == NULL) {
        return false;
    }
    size_t length = strcspn(*rest, ",");
    *item = wp_text_strip((wp_text){*rest, length});
    *rest = (*rest)[length] == '\0' ? NULL : *rest + length + 1;
    return true;
}

size_t wp_list_count(const char *list)
{
    size_t count = 0;
    for (wp_text item; wp_list_next(&list, &item);) {
        count++;
    }
    return count;
}
