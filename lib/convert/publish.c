#include "convert/publish.h"

#include "base/text.h"
#include "convert/earlier.h"

// How far the publishing of a split has come.
typedef struct publication {
    wp_map known;     // Names of files. The new have the lowest numbers, the earlier ones the rest.
    size_t published; // Of the files of records.
    bool lacks_manifest;
    bool is_sweeping; // Earlier records may be gone by now.
} publication;

typedef struct publisher {
    const wp_folder *folder;
    wp_split_output *splits;
    publication publications[WP_SPLIT_COUNT];
} publisher;

bool wp_publish_watch(const wp_folder *folder, const wp_split_output *split, wp_error *error)
{
    return wp_storage_watch(folder->storage, folder->path, wp_split_file(split, "").text, error) &&
           wp_folder_confirm(folder, wp_split_file(split, WP_MANIFEST_ENDING).text, error);
}

// ---- Publishing. Each step is done for all splits before the next begins.
//
// A bucket has no lock. There each run writes a split's report before its records, so a run whose
// report is still in place knows that no other has begun to publish since.

static publication *publication_of(publisher *self, const wp_split_output *split)
{
    return &self->publications[split->task.split];
}

typedef bool publishing_step(publisher *self, wp_split_output *split, wp_error *error);

static bool for_each_split(publisher *self, publishing_step *step, wp_error *error)
{
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        if (self->splits[i].is_converted && !step(self, &self->splits[i], error)) {
            return false;
        }
    }
    return true;
}

static bool write_manifest(wp_split_output *split, wp_error *error)
{
    wp_sink *sink = split->manifest;
    return sink->write(sink, split->manifest_text.data, split->manifest_text.length, error) &&
           sink->finish(sink, error);
}

static bool prepare_manifest(publisher *self, wp_split_output *split, wp_error *error)
{
    return wp_split_describe(split, self->splits, error) && write_manifest(split, error);
}

static bool gather_names(publisher *self, wp_split_output *split, wp_error *error)
{
    wp_map *known = &publication_of(self, split)->known;
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < split->files.count; i++) {
        ok = wp_map_add(known, wp_text_of(split->files.items[i].name.text), &number, error);
    }
    return ok && wp_verify_earlier_files(self->folder, split, known, error);
}

static bool check_other_splits(publisher *self, wp_split_output *split, wp_error *error)
{
    return wp_check_other_splits(self->folder, split, wp_buffer_text(&split->manifest_text),
                                 self->splits, error);
}

static bool remove_manifest(publisher *self, wp_split_output *split, wp_error *error)
{
    const wp_folder *folder = self->folder;
    wp_file_name name = wp_split_file(split, WP_MANIFEST_ENDING);
    if (!wp_folder_remove(folder, name.text, error)) {
        return false;
    }
    publication_of(self, split)->lacks_manifest = true;
    if (!wp_storage_is_remote(folder->path)) {
        return true;
    }
    // The upload was bound to the generation that is now gone.
    wp_sink_close(split->manifest);
    split->manifest = NULL;
    return wp_folder_create(folder, name.text, false, &split->manifest, error) &&
           write_manifest(split, error);
}

static bool publish_report(publisher *self, wp_split_output *split, wp_error *error)
{
    (void)self;
    return split->report->publish(split->report, error);
}

static bool confirm_report(publisher *self, const wp_split_output *split, wp_error *error)
{
    return wp_folder_confirm(self->folder, wp_split_file(split, WP_REPORT_ENDING).text, error);
}

static bool publish_records(publisher *self, wp_split_output *split, wp_error *error)
{
    for (publication *state = publication_of(self, split); state->published < split->files.count;
         state->published++) {
        wp_sink *sink = split->files.items[state->published].sink;
        if (!sink->publish(sink, error)) {
            return false;
        }
    }
    return true;
}

// Removes those files of earlier runs that no new one has replaced.
static bool remove_leftovers(publisher *self, wp_split_output *split, wp_error *error)
{
    const wp_folder *folder = self->folder;
    const wp_record_files *files = &split->files;
    publication *state = publication_of(self, split);
    wp_strings names = {0};
    bool ok = state->is_sweeping = wp_storage_list(folder->storage, folder->path,
                                                   wp_split_file(split, "").text, &names, error) &&
                                   confirm_report(self, split, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        size_t number = wp_map_find(&state->known, wp_text_of(names.items[i]));
        if (number == WP_NOT_IN_MAP ? wp_would_mix(files, names.items[i])
                                    : number >= files->count) {
            ok = wp_folder_remove(folder, names.items[i], error);
        }
    }
    wp_strings_free(&names);
    return ok;
}

// The output is whole once the manifest is there, so of the last check only bad news counts.
static bool publish_manifest(publisher *self, wp_split_output *split, wp_error *error)
{
    publication *state = publication_of(self, split);
    state->lacks_manifest =
        !split->manifest->publish(split->manifest, error) ||
        (!confirm_report(self, split, error) && wp_storage_is_overtaken(self->folder->storage));
    return !state->lacks_manifest;
}

// Takes back what would mix with the other run's files. Records that stand in for removed ones
// stay.
static bool give_way(publisher *self, wp_split_output *split, wp_error *error)
{
    (void)error;
    const publication *state = publication_of(self, split);
    if (state->lacks_manifest && split->manifest != NULL) {
        wp_storage_withdraw(self->folder->storage, split->manifest->name);
    }
    for (size_t i = 0; !state->is_sweeping && i < state->published; i++) {
        wp_storage_withdraw(self->folder->storage, split->files.items[i].sink->name);
    }
    return true;
}

static void explain_what_is_left(publisher *self, wp_error *error)
{
    if (wp_storage_is_overtaken(self->folder->storage)) {
        (void)for_each_split(self, give_way, error);
        wp_error_prefix(error, "this run gave up publishing to %s", self->folder->path);
        return;
    }
    for (size_t i = WP_SPLIT_COUNT; i-- > 0;) {
        const wp_split_output *split = &self->splits[i];
        const publication *state = &self->publications[i];
        if (state->lacks_manifest) {
            wp_error_prefix(
                error,
                "%s has no manifest, and %zu of %zu new record files beside any earlier ones",
                wp_split_name(split->task.split), state->published, split->files.count);
        }
    }
}

static bool publish_splits(publisher *self, wp_error *error)
{
    static publishing_step *const steps[] = {check_other_splits, gather_names,    remove_manifest,
                                             publish_report,     publish_records, remove_leftovers,
                                             publish_manifest};
    for (size_t i = 0; i < WP_COUNT_OF(steps); i++) {
        if (!for_each_split(self, steps[i], error)) {
            explain_what_is_left(self, error);
            return false;
        }
    }
    return true;
}

bool wp_publish(wp_job *job, const wp_folder *folder, wp_split_output splits[WP_SPLIT_COUNT],
                wp_error *error)
{
    publisher self = {.folder = folder, .splits = splits};
    wp_folder_lock lock;
    if (!for_each_split(&self, prepare_manifest, error) || !wp_job_continue(job, error) ||
        !wp_storage_lock(folder->storage, folder->path, &lock, error)) {
        return false;
    }
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        wp_map_init(&self.publications[i].known);
    }
    bool published = publish_splits(&self, error);
    wp_storage_unlock(&lock);
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        wp_map_free(&self.publications[i].known);
    }
    return published;
}
