#include "convert/earlier.h"

#include "base/text.h"
#include "convert/about_index.h"
#include "input/table.h"
#include "output/agreement.h"
#include "output/formats.h"

// ---- The split's own earlier files

// In the pattern, # stands for any digit.
static bool matches(const char *name, const char *pattern)
{
    for (; *pattern != '\0'; name++, pattern++) {
        if (*pattern == '#' ? *name < '0' || *name > '9' : *name != *pattern) {
            return false;
        }
    }
    return *name == '\0';
}

bool wp_would_mix(const wp_record_files *files, const char *name)
{
    const wp_format *format = files->format;
    for (size_t i = 0; i < files->per_shard; i++) {
        if (matches(name, format->file_name(files, i, "-#####-of-#####").text) ||
            (!format->is_named_as_inputs && matches(name, format->file_name(files, i, "").text))) {
            return true;
        }
    }
    return false;
}

typedef struct survey {
    const wp_folder *folder;
    const wp_split_output *split;
    wp_map *earlier; // NULL for a glance.

    // The rest starts as zero.
    wp_manifest manifest;
    bool was_interrupted;
    wp_map in_the_way; // Names of the files that would be replaced, or would mix with the new.
    wp_about_index about;
} survey;

static bool is_report(const wp_folder *folder, const char *name, bool *is_ours, wp_error *error)
{
    static const char start[] = "{\"id\": ";
    wp_buffer path = {0};
    wp_source *source = NULL;
    wp_text found = {0};
    bool ok = wp_folder_path(folder, name, &path, error) &&
              wp_storage_open(folder->storage, path.data, &source, error) &&
              wp_source_peek(&source, strlen(start), &found, error);
    *is_ours = ok && (found.length == 0 || wp_text_is(found, start));
    if (source != NULL) {
        source->close(source);
    }
    wp_buffer_free(&path);
    return ok;
}

// A run publishes its report first and its manifest last, so a report alone marks an interruption.
static bool explain_missing_manifest(survey *self, wp_error *error)
{
    const wp_folder *folder = self->folder;
    wp_file_name manifest = wp_split_file(self->split, WP_MANIFEST_ENDING);
    wp_file_name report = wp_split_file(self->split, WP_REPORT_ENDING);
    wp_likeness found = WP_FILE_VACANT;
    bool has_report = false;
    if (!wp_folder_compare(folder, manifest.text, 0, NULL, &found, error) ||
        (found != WP_FILE_VACANT && !wp_folder_may_lose(folder, manifest.text, false, error)) ||
        !wp_folder_has(folder, report.text, &has_report, error)) {
        return false;
    }
    return !has_report ||
           (is_report(folder, report.text, &self->was_interrupted, error) &&
            (self->was_interrupted || wp_folder_may_lose(folder, report.text, false, error)));
}

static bool find_files_in_the_way(survey *self, wp_error *error)
{
    const wp_folder *folder = self->folder;
    const wp_record_files *files = &self->split->files;
    bool has_own_names = files->settings->shard_names != NULL; // They have no common prefix.
    wp_map new_names;
    wp_map_init(&new_names);
    wp_strings names = {0};
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < files->count; i++) {
        ok = wp_map_add(has_own_names ? &self->in_the_way : &new_names,
                        wp_text_of(files->items[i].name.text), &number, error);
    }
    ok = ok &&
         (has_own_names || wp_storage_list(folder->storage, folder->path,
                                           wp_split_file(self->split, "").text, &names, error));
    for (size_t i = 0, number = 0; ok && i < names.count; i++) {
        wp_text name = wp_text_of(names.items[i]);
        if (wp_map_find(&new_names, name) != WP_NOT_IN_MAP || wp_would_mix(files, name.data)) {
            ok = wp_map_add(&self->in_the_way, name, &number, error);
        }
    }
    wp_strings_free(&names);
    wp_map_free(&new_names);
    return ok;
}

// A listed file that has changed is the user's now, and stays unless it is in the way.
static bool check_listed(survey *self, const wp_manifest_file *file, wp_error *error)
{
    bool is_in_the_way = wp_map_find(&self->in_the_way, wp_text_of(file->name)) != WP_NOT_IN_MAP;
    if (is_in_the_way ? self->folder->overwrites : self->earlier == NULL) {
        return true;
    }
    const uint32_t *crc32c = self->earlier != NULL ? &file->crc32c : NULL;
    wp_likeness found = WP_FILE_DIFFERS;
    if (!wp_folder_compare(self->folder, file->name, file->size, crc32c, &found, error)) {
        return false;
    }
    if (found == WP_FILE_DIFFERS) {
        return !is_in_the_way || wp_folder_may_lose(self->folder, file->name, true, error);
    }
    size_t number = 0;
    return self->earlier == NULL ||
           wp_map_add(self->earlier, wp_text_of(file->name), &number, error);
}

static bool holds_token_ids(const survey *self, const char *name)
{
    wp_buffer path = {0};
    wp_table table = {0};
    wp_error unread;
    bool is_table =
        wp_folder_path(self->folder, name, &path, &unread) &&
        wp_table_open(&table, self->folder->storage, path.data, &(wp_table_options){0}, &unread) &&
        table.column_count > 0;
    bool has_ids = false;
    for (wp_output_names names = 0; is_table && names < WP_NAMES_COUNT; names++) {
        has_ids |= wp_name_index_has(&table.index, wp_token_feature_name(names, WP_FROM_IDS));
    }
    wp_table_close(&table);
    wp_buffer_free(&path);
    return has_ids;
}

// A shard that the user names may be listed by a run that began with another.
static bool check_named_shard(survey *self, const char *name, wp_error *error)
{
    wp_storage *storage = self->folder->storage;
    wp_buffer start = {0};
    const char *path = NULL;
    wp_manifest other = {0};
    bool ok =
        wp_folder_path(self->folder, "", &start, error) &&
        wp_about_index_find(&self->about, storage, wp_buffer_text(&start), name, &path, error) &&
        (path == NULL || wp_folder_read_manifest(self->folder, path + start.length, &other, error));
    size_t at = 0;
    while (at < other.file_count && strcmp(other.files[at].name, name) != 0) {
        at++;
    }
    ok = ok && (at < other.file_count ? check_listed(self, &other.files[at], error)
                                      : wp_folder_may_lose(self->folder, name, false, error));
    wp_manifest_free(&other);
    wp_buffer_free(&start);
    return ok;
}

static bool check_unlisted(survey *self, const char *name, wp_error *error)
{
    wp_likeness found = WP_FILE_VACANT;
    if (!wp_folder_compare(self->folder, name, 0, NULL, &found, error)) {
        return false;
    }
    if (found == WP_FILE_VACANT || self->folder->overwrites) {
        return true;
    }
    // The name tells what an interrupted run left, unless data has such names too, as train.jsonl.
    const wp_record_files *files = &self->split->files;
    bool may_be_data = files->format->is_named_as_inputs && !wp_would_mix(files, name) &&
                       files->compression != WP_COMPRESSION_ZLIB;
    if (self->was_interrupted && (!may_be_data || holds_token_ids(self, name))) {
        return true;
    }
    return files->settings->shard_names != NULL
               ? check_named_shard(self, name, error)
               : wp_folder_may_lose(self->folder, name, false, error);
}

static bool check_files(survey *self, wp_error *error)
{
    const wp_manifest *manifest = &self->manifest;
    wp_map listed;
    wp_map_init(&listed);
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < manifest->file_count; i++) {
        ok = check_listed(self, &manifest->files[i], error) &&
             wp_map_add(&listed, wp_text_of(manifest->files[i].name), &number, error);
    }
    for (size_t i = 0; ok && i < self->in_the_way.count; i++) {
        wp_text name = wp_map_key(&self->in_the_way, i);
        ok = wp_map_find(&listed, name) != WP_NOT_IN_MAP || check_unlisted(self, name.data, error);
    }
    wp_map_free(&listed);
    return ok;
}

static bool take_survey(survey self, wp_error *error)
{
    wp_file_name name = wp_split_file(self.split, WP_MANIFEST_ENDING);
    wp_map_init(&self.in_the_way);
    bool ok = wp_folder_read_manifest(self.folder, name.text, &self.manifest, error) &&
              (self.manifest.file_count > 0 || explain_missing_manifest(&self, error)) &&
              find_files_in_the_way(&self, error) && check_files(&self, error);
    wp_about_index_free(&self.about);
    wp_map_free(&self.in_the_way);
    wp_manifest_free(&self.manifest);
    wp_error change;
    if (!ok && error->status == WP_ERROR_ARGUMENT &&
        !wp_folder_confirm(self.folder, name.text, &change)) {
        *error = change; // In a bucket, the file may be that of a run that has just published.
    }
    return ok;
}

bool wp_glance_at_earlier_files(const wp_folder *folder, const wp_split_output *split,
                                wp_error *error)
{
    return folder->overwrites || take_survey((survey){.folder = folder, .split = split}, error);
}

bool wp_verify_earlier_files(const wp_folder *folder, const wp_split_output *split, wp_map *earlier,
                             wp_error *error)
{
    return take_survey((survey){.folder = folder, .split = split, .earlier = earlier}, error);
}

// ---- The other splits

// Even the same flags draw other examples once the file has changed.
static bool check_held_out(const wp_folder *folder, const wp_split_output *split,
                           const wp_manifest *other, wp_split other_split, wp_error *error)
{
    if (split->task.split != WP_SPLIT_TRAIN || other_split != WP_SPLIT_EVAL ||
        wp_manifest_setting(other, "eval_fraction") == NULL) {
        return true;
    }
    bool replaces = false;
    return wp_folder_has(folder, wp_split_file(split, WP_MANIFEST_ENDING).text, &replaces, error) &&
           (!replaces ||
            wp_fail(error, WP_ERROR_DATA,
                    "eval was held out of the train split that this run replaces, so "
                    "the new one may hold its examples (--eval_fraction writes both)"));
}

static bool check_other_split(const wp_folder *folder, const wp_split_output *split,
                              const wp_manifest *own, wp_split other_split, wp_error *error)
{
    wp_manifest_name name = wp_manifest_name_of(other_split);
    wp_manifest other;
    bool ok = wp_folder_read_manifest(folder, name.text, &other, error);
    if (ok && other.file_count > 0) {
        ok = check_held_out(folder, split, &other, other_split, error) &&
             wp_splits_agree(own, &other, error);
    }
    wp_manifest_free(&other);
    if (!ok && error->status == WP_ERROR_DATA) {
        wp_error cause = *error;
        wp_error_set(error, WP_ERROR_ARGUMENT, 0,
                     "%.300s would hold two data sets: %.400s. Convert both splits in one run, "
                     "remove %s and its files, or choose another --output_dir; --overwrite insists",
                     folder->path, cause.message, name.text);
    }
    return ok;
}

bool wp_check_other_splits(const wp_folder *folder, const wp_split_output *split, wp_text manifest,
                           const wp_split_output *all, wp_error *error)
{
    if (folder->overwrites || split->plan->output->shard_names != NULL) {
        return true;
    }
    wp_manifest own;
    bool ok = wp_manifest_parse(manifest, "the new manifest", &own, error);
    for (wp_split other = 0; ok && other < WP_SPLIT_COUNT; other++) {
        bool is_replaced = all[other].inputs.count > 0;
        ok = is_replaced || check_other_split(folder, split, &own, other, error);
    }
    wp_manifest_free(&own);
    return ok;
}
