#include "convert/kept.h"

const wp_flag wp_keep_flags[] = {
    {"keep", WP_FLAG_COLUMN, 0, .value = "COLUMN,...",
     .help = "Copy these columns, such as an id, into the records as text."},
    {0},
};

bool wp_kept_select(const char *list, wp_table *table, size_t *columns, wp_error *error)
{
    bool ok = true;
    wp_text name;
    for (const char *rest = list; ok && wp_list_next(&rest, &name);) {
        ok = name.length > 0
                 ? wp_table_select(table, name, true, columns++, error)
                 : wp_fail(error, WP_ERROR_ARGUMENT, "--keep=%s has an empty name", list);
    }
    return ok;
}

bool wp_kept_add_features(const char *list, wp_strings *names, wp_schema *schema, wp_error *error)
{
    bool ok = true;
    for (wp_text name; ok && wp_list_next(&list, &name);) {
        ok = wp_strings_add(names, name, error) &&
             wp_schema_add_string(schema, names->items[names->count - 1], error);
    }
    return ok;
}
