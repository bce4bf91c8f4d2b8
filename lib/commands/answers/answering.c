#include "commands/answers/answering.h"

#include "base/cpu.h"
#include "base/text.h"
#include "record/crc32c.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIELD(name) offsetof(wp_answering_settings, name)

const wp_flag wp_answering_file_flags[] = {
    {"predict_file", WP_FLAG_PATHS, FIELD(predict_file), .is_common = true,
     .help = "The examples that the records were made from."},
    {"logits", WP_FLAG_PATHS, FIELD(logits), .is_common = true,
     .help = "The model's output, as JSON Lines, .npz or .npy. Without unique_ids, give one file "
             "for each shard."},
    {"manifest", WP_FLAG_TEXT, FIELD(manifest), .value = "FILE", .is_common = true,
     .help = "The records' manifest, which supplies the flags that made them. The default is the "
             "one beside the logits or in --output_dir."},
    {"output_dir", WP_FLAG_TEXT, FIELD(output_dir), .value = "FOLDER", .initial = ".",
     .is_common = true, .help = "Where to write the predictions."},
    {"overwrite", WP_FLAG_BOOL, FIELD(overwrite),
     .help = "Replace files that no earlier run wrote."},
    {0},
};

const wp_flag wp_answering_record_flags[] = {
    {"num_shards", WP_FLAG_SIZE, FIELD(num_shards), .least = 1,
     .help = "As given to the converter, for logits without ids."},
    {"pad_to_batch", WP_FLAG_SIZE, FIELD(pad_to_batch), .least = 1,
     .help = "Likewise, so that they may have rows for the padding records."},
    {"padding", WP_FLAG_BOOL, FIELD(padding), .initial = "true",
     .help = "Likewise. If it is false, a row of logits need be only as long as its record."},
    {0},
};

// ---- The files

static bool differ_only_in_digits(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    for (;; left++, right++) {
        left += strspn(left, digits);
        right += strspn(right, digits);
        if (*left != *right || *left == '\0') {
            return *left == *right;
        }
    }
}

static int compare_numbered(const void *left, const void *right)
{
    const char *first = *(char *const *)left;
    const char *second = *(char *const *)right;
    size_t lengths[] = {strlen(first), strlen(second)};
    return lengths[0] != lengths[1] ? (lengths[0] < lengths[1] ? -1 : 1) : strcmp(first, second);
}

// A glob puts logits-10.npy before logits-2.npy, which would give each to the wrong shard.
static void order_by_number(wp_strings *paths)
{
    for (size_t i = 1; i < paths->count; i++) {
        if (!differ_only_in_digits(paths->items[0], paths->items[i])) {
            return;
        }
    }
    qsort(paths->items, paths->count, sizeof *paths->items, compare_numbered);
}

static bool protect(wp_answering *run, const wp_strings *paths, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        ok = wp_strings_add(&run->folder.inputs, wp_text_of(paths->items[i]), error);
    }
    return ok;
}

static bool find_files(wp_answering *run, wp_error *error)
{
    const wp_answering_settings *given = run->settings;
    if (given->predict_file.count == 0 || given->logits.count == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "answers needs --predict_file and --logits");
    }
    run->folder = (wp_folder){.storage = wp_job_storage(run->job),
                              .path = given->output_dir,
                              .overwrites = given->overwrite};
    if (!wp_folder_check(&run->folder, error) ||
        !wp_job_expand(run->job, &given->predict_file, &run->inputs, error) ||
        !wp_job_expand(run->job, &given->logits, &run->logits_paths, error)) {
        return false;
    }
    order_by_number(&run->logits_paths);
    return protect(run, &run->inputs, error) && protect(run, &run->logits_paths, error) &&
           wp_folder_check(&run->folder, error);
}

// ---- The manifest

typedef struct candidate {
    wp_buffer path; // Empty if there is none.
    wp_buffer text;
} candidate;

static bool fail_for_two(const char *first, const char *second, wp_error *error)
{
    return wp_fail(error, WP_ERROR_ARGUMENT,
                   "the logits may be for %s or for %s: choose with --manifest", first, second);
}

// A copy of the manifest that was found before is no second reading, but any other is.
static bool consider(const wp_answering *run, const char *path, candidate *found, wp_error *error)
{
    wp_buffer text = {0};
    bool ok = wp_storage_read(wp_job_storage(run->job), path, &text, error);
    if (!ok) {
        ok = error->status == WP_ERROR_NOT_FOUND;
    } else if (found->path.length == 0) {
        ok = wp_buffer_printf(&found->path, error, "%s", path) &&
             wp_buffer_append(&found->text, text.data, text.length, error);
    } else if (!wp_text_equal(wp_buffer_text(&found->text), wp_buffer_text(&text))) {
        ok = fail_for_two(found->path.data, path, error);
    }
    wp_buffer_free(&text);
    return ok;
}

static bool find_candidate(const wp_answering *run, wp_split split, candidate *found,
                           wp_error *error)
{
    wp_manifest_name name = wp_manifest_name_of(split);
    wp_buffer path = {0};
    bool ok = wp_path_beside(run->logits_paths.items[0], name.text, &path, error) &&
              consider(run, path.data, found, error) &&
              wp_folder_path(&run->folder, name.text, &path, error) &&
              consider(run, path.data, found, error);
    wp_buffer_free(&path);
    return ok;
}

static bool lists_input(const wp_answering *run, const candidate *found, bool *does,
                        wp_error *error)
{
    wp_manifest manifest;
    bool ok = wp_manifest_parse(wp_buffer_text(&found->text), found->path.data, &manifest, error);
    *does =
        manifest.inputs.count > 0 && strcmp(manifest.inputs.items[0], run->inputs.items[0]) == 0;
    wp_manifest_free(&manifest);
    return ok;
}

static bool find_manifest(wp_answering *run, wp_error *error)
{
    candidate eval = {0};
    candidate predict = {0};
    bool ok = find_candidate(run, WP_SPLIT_EVAL, &eval, error) &&
              find_candidate(run, WP_SPLIT_PREDICT, &predict, error);
    bool is_eval = eval.path.length > 0;
    bool is_predict = predict.path.length > 0;
    if (ok && is_eval && is_predict) {
        ok = lists_input(run, &eval, &is_eval, error) &&
             lists_input(run, &predict, &is_predict, error) &&
             (is_eval != is_predict || fail_for_two(eval.path.data, predict.path.data, error));
    }
    run->found_path = is_eval ? eval.path : predict.path;
    run->manifest_path = run->found_path.data;
    wp_buffer_free(is_eval ? &predict.path : &eval.path);
    wp_buffer_free(&eval.text);
    wp_buffer_free(&predict.text);
    return ok;
}

bool wp_answering_start(wp_answering *run, wp_error *error)
{
    run->manifest_path = run->settings->manifest;
    if (!find_files(run, error) || (run->manifest_path == NULL && !find_manifest(run, error))) {
        return false;
    }
    return run->manifest_path == NULL ||
           wp_manifest_read(wp_job_storage(run->job), run->manifest_path, &run->manifest, error);
}

void wp_answering_free(wp_answering *run)
{
    wp_logits_close(&run->logits);
    wp_tokenizer_free(run->tokenizer);
    wp_manifest_free(&run->manifest);
    wp_buffer_free(&run->found_path);
    wp_strings_free(&run->folder.inputs);
    wp_strings_free(&run->logits_paths);
    wp_strings_free(&run->inputs);
}

// Two spellings, such as "True" and "true", are compared by what they store.
static bool agree(const wp_flag *flag, const char *left, const char *right)
{
    size_t values[2] = {0, 0};
    wp_error ignored;
    return flag->type == WP_FLAG_TEXT ||
           (wp_flag_store(flag, left, &values[0], &ignored) &&
            wp_flag_store(flag, right, &values[1], &ignored) && values[0] == values[1]);
}

static bool adopt_setting(wp_answering *run, const wp_flag *flag, bool must_agree, wp_error *error)
{
    const char *recorded = wp_manifest_setting(&run->manifest, flag->name);
    const char *given = wp_job_given(run->job, flag->name);
    if (recorded != NULL && given == NULL && !wp_job_set(run->job, flag->name, recorded, error)) {
        error->status = error->status == WP_ERROR_ARGUMENT ? WP_ERROR_DATA : error->status;
        return wp_fail_at(error, "%s", run->manifest_path);
    }
    if (recorded != NULL && given != NULL && must_agree && !agree(flag, given, recorded)) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--%s=%s, but %s says that the records had %s",
                       flag->name, given, run->manifest_path, recorded);
    }
    return true;
}

bool wp_answering_adopt(wp_answering *run, const wp_flag *flags, bool must_agree, wp_error *error)
{
    bool ok = true;
    for (const wp_flag *flag = flags; ok && flag->name != NULL; flag++) {
        ok = adopt_setting(run, flag, must_agree, error);
    }
    return ok;
}

bool wp_answering_read_training(const wp_answering *run, wp_manifest *training, wp_error *error)
{
    *training = (wp_manifest){0};
    if (run->manifest_path == NULL) {
        return true;
    }
    wp_buffer path = {0};
    bool ok = wp_path_beside(run->manifest_path, "train.manifest.json", &path, error) &&
              (wp_manifest_read(wp_job_storage(run->job), path.data, training, error) ||
               error->status == WP_ERROR_NOT_FOUND);
    wp_buffer_free(&path);
    const char *command = wp_manifest_setting(training, "command");
    if (command != NULL && strcmp(command, wp_manifest_setting(&run->manifest, "command")) != 0) {
        wp_manifest_free(training);
    }
    return ok;
}

// ---- What the manifest describes

bool wp_answering_load_tokenizer(wp_answering *run, wp_tokenizer_loader *load, wp_error *error)
{
    const char *path = run->manifest_path;
    const wp_tokenizer_choice *choice = &run->settings->tokenizer;
    if (path == NULL) {
        return load(run->job, choice, &run->tokenizer, error);
    }
    if ((choice->vocab_file == NULL &&
         !wp_manifest_check_vocab_file(&run->manifest, path, error)) ||
        !wp_answering_adopt(run, wp_tokenizer_flags, true, error)) {
        return false;
    }
    if (!load(run->job, choice, &run->tokenizer, error)) {
        return wp_fail_at(error, "the vocabulary of %s, which --vocab_file can point to", path);
    }
    wp_crc32c crc;
    wp_crc32c_init(&crc, wp_cpu_features());
    wp_text text = wp_tokenizer_vocab_text(run->tokenizer);
    return wp_crc32c_extend(&crc, 0, text.data, text.length) == run->manifest.vocab_crc32c ||
           wp_fail(error, WP_ERROR_DATA, "%s was made with another vocabulary", path);
}

bool wp_answering_open_logits(wp_answering *run, wp_logits_form form, wp_error *error)
{
    if (!wp_answering_adopt(run, wp_answering_record_flags, true, error)) {
        return false;
    }
    form.is_unpadded = !run->settings->padding;
    // A manifest of unsharded records has no num_shards for a flag to contradict.
    bool is_unsharded =
        run->manifest_path != NULL && wp_manifest_setting(&run->manifest, "num_shards") == NULL;
    run->logits = (wp_logits_file){
        .job = run->job,
        .paths = &run->logits_paths,
        .form = form,
        .shards = is_unsharded ? 1 : wp_max(run->settings->num_shards, 1),
    };
    return wp_logits_open(&run->logits, error);
}

bool wp_answering_check(const wp_answering *run, wp_error *error)
{
    const char *path = run->manifest_path;
    uint64_t recorded = run->manifest.records - run->manifest.padding_records;
    if (run->examples == 0) {
        return wp_fail(error, WP_ERROR_DATA, "%s has no example", run->inputs.items[0]);
    }
    if (path != NULL && run->records != recorded) {
        return wp_fail(error, WP_ERROR_DATA,
                       "--predict_file makes %" PRIu64 " records, but %s has %" PRIu64
                       ": it is not the file that they were made from",
                       run->records, path, recorded);
    }
    const char *fingerprint = wp_manifest_setting(&run->manifest, "fingerprint");
    if (fingerprint != NULL &&
        strcmp(fingerprint, wp_fingerprint_spell(run->fingerprint).text) != 0) {
        return wp_fail(error, WP_ERROR_DATA,
                       "--predict_file is not the file that %s was made from: its texts differ, or "
                       "are in another order",
                       path);
    }
    return wp_logits_check_count(&run->logits, run->records, run->settings->pad_to_batch, error) &&
           wp_job_continue(run->job, error);
}
