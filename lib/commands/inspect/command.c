// `wordpiece inspect`: verifies files of records and says what they hold.
#include "base/cpu.h"
#include "base/text.h"
#include "commands/inspect/file_name.h"
#include "commands/inspect/statistics.h"
#include "convert/split.h"
#include "input/formats.h"
#include "output/schema.h"
#include "tasks/nq/vocabulary.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct settings {
    size_t show;
    bool json;
    bool strict;
    const char *vocab_file;
} settings;

typedef struct inspection {
    wp_job *job;
    const settings *settings;
    wp_crc32c crc;
    wp_manifest_check check;
    wp_stats stats;
    wp_buffer joined; // The payloads of a shard's files.
    wp_parsed_record record;
    wp_tokenizer *tokenizer; // For the file at hand, once it has a record to show.
    size_t shown;
    wp_buffer out;
} inspection;

static const wp_flag FLAGS[] = {
    {"show", WP_FLAG_SIZE, offsetof(settings, show), .is_common = true,
     .help = "Print the first N records, as tokens with their tags, or the answer in >> <<."},
    {"vocab_file", WP_FLAG_TEXT, offsetof(settings, vocab_file), .aliases = {"model", "vocab"},
     .value = "NAME", .is_common = true,
     .help = "For --show. The default is the manifest's, or else bert-base-uncased."},
    {"json", WP_FLAG_BOOL, offsetof(settings, json), .help = "Print one JSON object."},
    {"strict", WP_FLAG_BOOL, offsetof(settings, strict),
     .help = "Fail if a file has no manifest, as after an interrupted run, or if the splits in "
             "its folder disagree."},
    {0},
};

static bool load_for_manifest(inspection *self, wp_tokenizer_choice choice, wp_error *error)
{
    const wp_manifest *manifest = &self->check.manifest;
    const char *command = wp_manifest_setting(manifest, "command");
    if (choice.vocab_file == NULL) {
        if (!wp_manifest_check_vocab_file(manifest, self->check.path.data, error)) {
            return false;
        }
        choice.vocab_file = wp_manifest_setting(manifest, "vocab_file");
    }
    bool is_nq = choice.vocab_file == NULL && command != NULL && strcmp(command, "nq") == 0;
    if (!(is_nq ? wp_nq_load_tokenizer : wp_job_load_tokenizer)(self->job, &choice,
                                                                &self->tokenizer, error)) {
        return wp_fail_at(error, "--show needs the vocabulary, which --vocab_file can name");
    }
    wp_text tokens = wp_tokenizer_vocab_text(self->tokenizer);
    return wp_crc32c_extend(&self->crc, 0, tokens.data, tokens.length) == manifest->vocab_crc32c ||
           wp_fail(error, WP_ERROR_DATA,
                   "%s was made with another vocabulary, so --show would print wrong tokens: name "
                   "the right one with --vocab_file",
                   self->check.path.data);
}

static bool load_tokenizer(inspection *self, wp_error *error)
{
    // Nothing is tokenized, so it need not be known whether the model keeps accents.
    wp_tokenizer_choice choice = {.vocab_file = self->settings->vocab_file,
                                  .strip_accents = WP_OFF};
    return self->check.has_manifest
               ? load_for_manifest(self, choice, error)
               : wp_job_load_tokenizer(self->job, &choice, &self->tokenizer, error);
}

static bool flush(inspection *self, wp_error *error)
{
    size_t length = self->out.length;
    self->out.length = 0;
    return wp_job_write(self->job, self->out.data, length, error);
}

static bool show_record(inspection *self, const wp_record_reader *reader, bool is_example,
                        wp_error *error)
{
    wp_buffer *out = &self->out;
    self->shown++;
    return (self->tokenizer != NULL || load_tokenizer(self, error)) &&
           wp_append_printable(out, wp_text_of(reader->checksummed.name), error) &&
           wp_buffer_printf(out, error, ", record %" PRIu64 "%s\n", reader->sum.records,
                            is_example ? "" : ": not a tf.train.Example") &&
           wp_append_shown_record(out, &self->record, self->tokenizer, &self->check.manifest,
                                  error) &&
           wp_buffer_printf(out, error, "\n") && flush(self, error);
}

// A record may hold anything, so one that is no Example is counted and not refused.
static bool add_record(inspection *self, const wp_record_reader *reader, wp_text payload,
                       wp_error *error)
{
    bool is_example = wp_example_parse(&self->record.example, payload, error);
    self->record.lists.count = 0;
    if (!(is_example && wp_example_parse(&self->record.lists, payload, error)) &&
        error->status != WP_ERROR_DATA) {
        return wp_fail_at(error, "%s, record %" PRIu64, reader->checksummed.name,
                          reader->sum.records);
    }
    self->stats.other_records += !is_example;
    return wp_stats_add(&self->stats, &self->record, error) &&
           (self->shown == self->settings->show || show_record(self, reader, is_example, error));
}

// Files that hold the same records. Only npy has more than one, as each has a single feature.
typedef struct shard {
    const char *paths[WP_MAX_COLUMNS];
    size_t count;
} shard;

// Examples that are put end to end read as one with all their features.
static bool next_record(inspection *self, wp_record_reader *readers, size_t count, wp_text *payload,
                        bool *found, wp_error *error)
{
    if (count == 1) {
        return wp_record_reader_next(readers, payload, found, error);
    }
    self->joined.length = 0;
    for (size_t i = 0; i < count; i++) {
        if (!wp_record_reader_next(&readers[i], payload, found, error) ||
            (*found && !wp_buffer_append(&self->joined, payload->data, payload->length, error))) {
            return false;
        }
        if (readers[i].sum.records != readers[0].sum.records) {
            return wp_fail(error, WP_ERROR_DATA, "%s and %s differ in their number of records",
                           readers[0].checksummed.name, readers[i].checksummed.name);
        }
    }
    *payload = wp_buffer_text(&self->joined);
    return true;
}

static bool read_records(inspection *self, wp_record_reader *readers, size_t count, wp_error *error)
{
    enum { BYTES_BETWEEN_PROGRESS = 1 << 20 };
    uint64_t total = readers->checksummed.size > 0 ? (uint64_t)readers->checksummed.size : 0;
    for (uint64_t since_progress = BYTES_BETWEEN_PROGRESS;;) {
        if (since_progress >= BYTES_BETWEEN_PROGRESS) {
            since_progress = 0;
            if (!wp_job_progress(self->job, "inspect", readers->sum.size, total, error)) {
                return false;
            }
        }
        wp_text payload;
        bool found = false;
        bool ok = next_record(self, readers, count, &payload, &found, error);
        if (!ok || !found) {
            return ok;
        }
        if (!add_record(self, readers, payload, error)) {
            return false;
        }
        since_progress += payload.length + WP_TFRECORD_OVERHEAD;
    }
}

static bool inspect_shard(inspection *self, const shard *files, wp_error *error)
{
    wp_stats *stats = &self->stats;
    wp_record_reader readers[WP_MAX_COLUMNS];
    size_t count = 0;
    bool ok =
        WP_RESERVE(stats->files, stats->file_capacity, stats->file_count + files->count, error) &&
        wp_manifest_check_begin_file(&self->check, files->paths[0], error);
    for (; ok && count < files->count; count++) {
        ok = wp_record_reader_open(&readers[count], wp_job_storage(self->job), files->paths[count],
                                   &self->crc, error);
    }
    ok = ok && count > 0 && read_records(self, readers, count, error);
    for (size_t i = 0; i < count; i++) {
        if (ok) {
            wp_file_stats *file = &stats->files[stats->file_count++];
            *file = (wp_file_stats){files->paths[i], readers[i].kind, readers[i].compression,
                                    .sum = readers[i].sum};
            ok = wp_manifest_check_end_file(&self->check, file->path, file->sum, &file->verdict,
                                            error);
        }
        wp_record_reader_close(&readers[i]);
    }
    wp_tokenizer_free(self->tokenizer);
    self->tokenizer = NULL;
    return ok;
}

// Shards are numbered in the order they first appear.
static bool find_shard(wp_map *keys, const char *path, size_t *number, wp_error *error)
{
    wp_output_name name = wp_output_name_of(path);
    wp_buffer key = {0};
    bool ok = name.format != NULL && strcmp(name.format, "npy") == 0
                  ? wp_buffer_printf(&key, error, "%.*s%s.%.*s", (int)name.folder.length, path,
                                     name.split, (int)name.shard.length, name.shard.data)
                  : wp_buffer_printf(&key, error, "%zu", keys->count);
    ok = ok && wp_map_add(keys, wp_buffer_text(&key), number, error);
    wp_buffer_free(&key);
    return ok;
}

// A glob such as 'out/train.*' brings these along. A report that is named alone is read.
static bool passes_over(wp_job *job, const char *path, bool is_alone)
{
    bool is_manifest = wp_path_has_ending(path, "." WP_MANIFEST_ENDING);
    bool is_report = !is_alone && wp_path_has_ending(path, "." WP_REPORT_ENDING);
    if (is_manifest || is_report) {
        wp_job_summarize(job, "passed over %s, which is a %s", path,
                         is_manifest ? "manifest" : "report");
    }
    return is_manifest || is_report;
}

static bool inspect_files(inspection *self, const wp_strings *paths, wp_error *error)
{
    shard *shards = calloc(wp_max(paths->count, 1), sizeof *shards);
    wp_map keys;
    wp_map_init(&keys);
    bool ok = shards != NULL || wp_fail_memory(error);
    for (size_t i = 0, number = 0; ok && i < paths->count; i++) {
        if (passes_over(self->job, paths->items[i], paths->count == 1)) {
            continue;
        }
        ok = find_shard(&keys, paths->items[i], &number, error) &&
             (shards[number].count < WP_MAX_COLUMNS ||
              wp_fail(error, WP_ERROR_LIMIT, "%s: a record has at most %d arrays", paths->items[i],
                      WP_MAX_COLUMNS));
        if (ok) {
            shards[number].paths[shards[number].count++] = paths->items[i];
        }
    }
    ok = ok &&
         (keys.count > 0 ||
          wp_fail(error, WP_ERROR_DATA,
                  "a manifest or a report holds no records: give the files that lie beside it"));
    for (size_t i = 0; ok && i < keys.count; i++) {
        ok = inspect_shard(self, &shards[i], error);
    }
    free(shards);
    wp_map_free(&keys);
    return ok && wp_manifest_check_finish(&self->check, error) &&
           (self->settings->json ? wp_stats_append_json(&self->stats, &self->out, error)
                                 : wp_stats_append_text(&self->stats, &self->out, error)) &&
           flush(self, error);
}

static bool find_files(wp_job *job, const settings *given, wp_strings *paths, wp_error *error)
{
    const wp_strings *patterns = wp_job_operands(job);
    if (patterns->count == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "inspect needs a file, or - for standard input");
    }
    if (given->json && given->show > 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--show prints text, so it cannot go with --json");
    }
    return wp_job_expand(job, patterns, paths, error);
}

static bool run(wp_job *job, void *raw_settings, wp_error *error)
{
    const settings *given = raw_settings;
    inspection self = {
        .job = job, .settings = given, .check = {.job = job, .is_strict = given->strict}};
    wp_crc32c_init(&self.crc, wp_cpu_features());
    wp_map_init(&self.stats.features.names);
    wp_map_init(&self.stats.lists.names);
    self.record.lists.reads_lists = true;
    wp_strings paths = {0};
    bool ok = find_files(job, given, &paths, error) && inspect_files(&self, &paths, error);
    wp_strings_free(&paths);
    wp_manifest_check_free(&self.check);
    wp_stats_free(&self.stats);
    wp_example_parser_free(&self.record.example);
    wp_example_parser_free(&self.record.lists);
    wp_buffer_free(&self.joined);
    wp_buffer_free(&self.out);
    return ok;
}

const wp_command wp_inspect_command = {
    .name = "inspect",
    .summary = "Verify files of records and show what they hold",
    .operands = "FILE...",
    .description =
        "Verifies every checksum of any TFRecord file, plain, gzip or zlib, and the "
        "manifest if one lies beside it. It reads the converters' npy, jsonl and Parquet too. "
        "Prints the number of records, their features, "
        "and a histogram of sequence lengths.",
    .example = "wordpiece inspect --show=2 'out/train.tf_record*'",
    .settings_size = sizeof(settings),
    .groups = {{"Report", FLAGS, 0}},
    .run = run,
};
