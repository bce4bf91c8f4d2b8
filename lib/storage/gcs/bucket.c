// Listings and globs, and with them the whole backend for gs://.
#include "storage/gcs/object.h"

#include "base/number.h"
#include "base/text.h"
#include "storage/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct listing {
    wp_gcs_call call;
    wp_text prefix;      // Of the objects' names.
    bool is_shallow;     // Leaves out names that have a slash after the prefix.
    const char *pattern; // For the names to match, or NULL. Empty for the folder `prefix`.
    bool is_noted;       // Whether the generations go into the ledger.
    bool is_glance;      // Ends after a short first page.
    wp_strings names;    // What was found.
    wp_buffer next_page; // Its length is 0 after the last.
} listing;

static bool matches(const listing *self, const char *name)
{
    const char *pattern = self->pattern;
    return pattern == NULL || strcmp(pattern, name) == 0 ||
           wp_glob_matches(pattern, *pattern == '\0' ? name + self->prefix.length : name);
}

// A name that ends in a slash only stands for a folder.
static bool add_name(listing *self, wp_text name, wp_error *error)
{
    if (name.length == 0 || !wp_text_starts_with(name, self->prefix) ||
        name.data[name.length - 1] == '/' || memchr(name.data, '\0', name.length) != NULL ||
        (self->is_shallow &&
         memchr(name.data + self->prefix.length, '/', name.length - self->prefix.length) != NULL)) {
        return true;
    }
    wp_strings *names = &self->names;
    if (!wp_strings_add(names, name, error)) {
        return false;
    }
    if (!matches(self, names->items[names->count - 1])) {
        free(names->items[--names->count]);
    }
    return true;
}

// What the job writes keeps the generation that it had when the job first looked.
static bool note_generation(listing *self, const char *name, int64_t generation, wp_error *error)
{
    wp_ledger *ledger = &self->call.client->ledger;
    const char *folder = self->call.path;
    size_t bucket_end = strlen(WP_GCS_SCHEME) + strcspn(folder + strlen(WP_GCS_SCHEME), "/");
    wp_buffer path = {0};
    bool noted =
        wp_buffer_printf(&path, error, "%.*s/%s", (int)bucket_end, folder, name) &&
        (wp_ledger_get(ledger, path.data).is_output ||
         wp_ledger_put(ledger, path.data, (wp_ledger_entry){.generation = generation}, error));
    wp_buffer_free(&path);
    return noted;
}

// False only if memory runs out: the parser keeps its own failures.
static bool read_item(listing *self, wp_json *json)
{
    size_t number = self->names.count;
    int64_t generation = 0;
    for (wp_text key, value; wp_json_member(json, &key);) {
        if (wp_text_is(key, "name")) {
            if (wp_json_string(json, &value) && !add_name(self, value, json->error)) {
                return false;
            }
        } else if (wp_text_is(key, "generation")) {
            if (wp_json_scalar(json, &value) && !wp_parse_integer(value, &generation)) {
                wp_json_fail_expecting(json, "a count");
            }
        } else {
            wp_json_skip(json);
        }
    }
    return !self->is_noted || self->names.count == number ||
           note_generation(self, self->names.items[number],
                           generation > 0 ? generation : WP_GENERATION_UNKNOWN, json->error);
}

static bool read_items(listing *self, wp_json *json)
{
    bool kept = true;
    wp_json_enter(json, WP_JSON_ARRAY);
    while (kept && wp_json_element(json) && wp_json_enter(json, WP_JSON_OBJECT)) {
        kept = read_item(self, json);
    }
    return kept;
}

static bool read_page(listing *self, wp_error *error)
{
    wp_json json;
    wp_gcs_open_reply(&self->call, &json, error);
    wp_text token = {0};
    bool kept = true;
    for (wp_text key; kept && wp_json_member(&json, &key);) {
        if (wp_json_skip_null(&json)) {
            continue;
        }
        if (wp_text_is(key, "items")) {
            kept = read_items(self, &json);
        } else if (wp_text_is(key, "nextPageToken")) {
            wp_json_string(&json, &token);
        } else {
            wp_json_skip(&json);
        }
    }
    if (kept && token.length > 0 && wp_text_equal(token, wp_buffer_text(&self->next_page))) {
        wp_json_fail_expecting(&json, "another page");
    }
    self->next_page.length = 0;
    kept = kept && wp_buffer_append(&self->next_page, token.data, token.length, error);
    return wp_gcs_close_reply(&self->call, &json) && kept;
}

// The call's URL is that of the bucket.
static bool list_pages(listing *self, wp_error *error)
{
    wp_buffer *url = &self->call.url;
    if (!wp_url_append(url, "?fields=", wp_text_of("items(name,generation),nextPageToken"),
                       error) ||
        !wp_url_append(url, "&prefix=", self->prefix, error) ||
        (self->is_glance && !wp_buffer_printf(url, error, "&maxResults=2")) ||
        (self->is_shallow && !wp_url_append(url, "&delimiter=", wp_text_of("/"), error))) {
        return false;
    }
    size_t first_page_length = url->length;
    while (wp_gcs_send(&self->call, (wp_http_request){.method = "GET", .url = url->data}, error) &&
           read_page(self, error)) {
        if (self->next_page.length == 0 || self->is_glance) {
            return true;
        }
        url->length = first_page_length;
        if (!wp_url_append(url, "&pageToken=", wp_buffer_text(&self->next_page), error)) {
            break;
        }
    }
    return false;
}

// Gives the part of the call's path that follows the bucket.
static bool begin_listing(listing *self, const char **name, wp_error *error)
{
    wp_gcs_call *call = &self->call;
    return wp_gcs_begin(call, error) &&
           wp_gcs_bucket_url(call->client, "", call->path, &call->url, name, error);
}

static void end_listing(listing *self)
{
    wp_gcs_end(&self->call);
    wp_strings_free(&self->names);
    wp_buffer_free(&self->next_page);
}

static bool list(wp_storage *storage, const char *folder, const char *prefix, wp_strings *names,
                 wp_error *error)
{
    listing self = {.call = {.storage = storage, .action = "list", .path = folder},
                    .is_shallow = true,
                    .is_noted = true};
    wp_buffer start = {0};
    const char *inside = NULL;
    bool listed = begin_listing(&self, &inside, error) &&
                  wp_buffer_printf(&start, error, "%s%s%s", inside, wp_slash_after(inside), prefix);
    self.prefix = wp_buffer_text(&start);
    listed = listed && list_pages(&self, error);
    for (size_t i = 0; listed && i < self.names.count; i++) {
        const char *name = self.names.items[i] + start.length - strlen(prefix);
        listed = wp_strings_add(names, wp_text_of(name), error);
    }
    wp_buffer_free(&start);
    end_listing(&self);
    return listed;
}

// A name that nothing has is removed, since the permission is checked before the name.
static bool may_remove(wp_storage *storage, const char *folder, const char *start, wp_error *error)
{
    wp_gcs_call call = {.storage = storage, .action = "replace files in", .path = folder};
    const char *name = NULL;
    bool may =
        wp_gcs_begin(&call, error) &&
        wp_gcs_bucket_url(call.client, "", start, &call.url, &name, error) &&
        wp_url_append(&call.url, "/", wp_text_of(name), error) &&
        wp_buffer_printf(&call.url, error, "probe-%016" PRIx64, wp_siphash_key_random().low) &&
        (wp_gcs_send(&call, (wp_http_request){.method = "DELETE", .url = call.url.data}, error) ||
         error->status == WP_ERROR_NOT_FOUND);
    wp_gcs_end(&call);
    return may;
}

static bool watch(wp_storage *storage, const char *folder, const char *prefix, wp_error *error)
{
    wp_gcs_call call = {.storage = storage, .action = "write", .path = folder};
    wp_buffer start = {0};
    wp_strings names = {0};
    bool ok = wp_gcs_begin(&call, error) &&
              wp_buffer_printf(&start, error, "%s%s%s", folder, wp_slash_after(folder), prefix);
    wp_gcs_end(&call);
    if (ok && !wp_ledger_covers(&call.client->ledger, start.data)) {
        ok = list(storage, folder, prefix, &names, error) &&
             (names.count == 0 || may_remove(storage, folder, start.data, error)) &&
             wp_ledger_cover(&call.client->ledger, start.data, error);
    }
    wp_strings_free(&names);
    wp_buffer_free(&start);
    return ok;
}

bool wp_gcs_hides_names(wp_storage *storage, const char *path)
{
    listing self = {.call = {.storage = storage, .action = "list", .path = path},
                    .is_glance = true};
    wp_error ignored;
    const char *name = NULL;
    if (begin_listing(&self, &name, &ignored)) {
        self.prefix = wp_text_of(name);
        (void)list_pages(&self, &ignored);
    }
    bool hides = wp_gcs_is_denied(&self.call);
    end_listing(&self);
    return hides;
}

// `inside` is the part of the call's path that follows the bucket.
static bool add_matches(const listing *self, const char *inside, wp_strings *paths, wp_error *error)
{
    const char *whole = self->call.path;
    for (size_t i = 0; i < self->names.count; i++) {
        if (strcmp(self->names.items[i], inside) == 0) {
            return wp_strings_add(paths, wp_text_of(whole), error);
        }
    }
    wp_buffer path = {0};
    bool added = true;
    for (size_t i = 0; added && i < self->names.count; i++) {
        path.length = 0;
        added = wp_buffer_printf(&path, error, "%.*s%s", (int)(inside - whole), whole,
                                 self->names.items[i]) &&
                wp_strings_add(paths, wp_buffer_text(&path), error);
    }
    wp_buffer_free(&path);
    return added;
}

// For a glob, or a folder with its slash. Names are matched here and not by the service's
// matchGlob, so that a pattern means what it does for local files.
static bool search(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error)
{
    listing self = {.call = {.storage = storage, .action = "list", .path = pattern}};
    const char *inside = NULL;
    bool ok = wp_check_glob(pattern, error) && begin_listing(&self, &inside, error);
    if (ok && wp_is_glob(inside)) {
        self.pattern = inside;
        self.prefix = (wp_text){inside, strcspn(inside, "*?[\\")};
        self.is_shallow =
            strchr(inside + self.prefix.length, '/') == NULL && strstr(inside, "**") == NULL;
    } else if (ok) {
        self.pattern = "";
        self.prefix = wp_text_of(inside);
    }
    ok = ok && list_pages(&self, error) && add_matches(&self, inside, paths, error);
    end_listing(&self);
    return ok;
}

// A plain path is first taken for an object, since a public object's bucket may not allow a
// listing.
static bool expand(wp_storage *storage, const char *pattern, wp_strings *paths, wp_error *error)
{
    if (wp_is_glob(pattern)) {
        return search(storage, pattern, paths, error);
    }
    wp_gcs_call call = {.storage = storage, .action = "read", .path = pattern};
    wp_gcs_object object;
    bool exists = wp_gcs_begin(&call, error) && wp_gcs_describe(&call, &object, error);
    wp_gcs_end(&call);
    if (exists || error->status != WP_ERROR_NOT_FOUND) {
        return exists && wp_strings_add(paths, wp_text_of(pattern), error);
    }
    wp_error missing = *error;
    size_t count = paths->count;
    wp_buffer folder = {0};
    bool ok = wp_buffer_printf(&folder, error, "%s%s", pattern, wp_slash_after(pattern)) &&
              search(storage, folder.data, paths, error);
    wp_buffer_free(&folder);
    if (ok && paths->count == count && *wp_slash_after(pattern) != '\0') {
        *error = missing;
        return false;
    }
    return ok;
}

static bool compare(wp_storage *storage, const char *path, uint64_t size, const uint32_t *crc32c,
                    wp_likeness *likeness, wp_error *error)
{
    wp_gcs_call call = {.storage = storage, .action = "read", .path = path};
    wp_gcs_object object;
    bool exists = wp_gcs_begin(&call, error) && wp_gcs_describe(&call, &object, error);
    wp_gcs_end(&call);
    if (exists && object.size > 0) {
        bool matches = crc32c != NULL ? wp_gcs_object_matches(&object, size, *crc32c)
                                      : (uint64_t)object.size == size;
        *likeness = matches ? WP_FILE_MATCHES : WP_FILE_DIFFERS;
    }
    return exists || error->status == WP_ERROR_NOT_FOUND;
}

const wp_backend wp_gcs_backend = {
    .open = wp_gcs_open,
    .create = wp_gcs_create,
    .expand = expand,
    .list = list,
    .compare = compare,
    .remove = wp_gcs_remove,
    .watch = watch,
    .confirm = wp_gcs_confirm,
    .withdraw = wp_gcs_withdraw,
    .lend = wp_gcs_lend,
};
