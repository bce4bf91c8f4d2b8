// Describes a finished split: in a manifest for programs, and in a summary for the user.
#include "base/text.h"
#include "convert/split.h"
#include "output/formats.h"
#include "output/manifest.h"

#include <inttypes.h>
#include <stdio.h>

// ---- The manifest. Nothing in it depends on the time, the threads or the output folder.

static void put_string(wp_json_writer *json, const char *key, const char *value)
{
    wp_json_put_string(wp_json_key(json, key), value);
}

static void put_boolean(wp_json_writer *json, const char *key, bool value)
{
    wp_json_put_boolean(wp_json_key(json, key), value);
}

static void put_tokenizer_settings(wp_json_writer *json, const wp_split_output *split)
{
    const wp_tokenizer_options *rules = wp_tokenizer_settings(split->task.schema.tokenizer);
    put_string(json, "vocab_file", split->plan->tokenizer->vocab_file);
    put_string(json, "dialect", rules->dialect == WP_DIALECT_BERT ? "bert" : "huggingface");
    put_boolean(json, "do_lower_case", rules->lower_case == WP_ON);
    put_boolean(json, "strip_accents", rules->strip_accents == WP_ON);
    put_boolean(json, "split_cjk", rules->split_cjk == WP_ON);
    put_boolean(json, "split_special_tokens", rules->split_special_tokens == WP_ON);
    wp_json_put_count(json, "max_word_length", rules->max_word_length);
}

static void put_settings(wp_json_writer *json, const wp_split_output *split)
{
    const wp_output_settings *output = split->plan->output;
    wp_json_begin_object(wp_json_key(json, "settings"));
    put_tokenizer_settings(json, split);
    wp_json_put_count(json, "max_seq_length", split->task.schema.max_seq_length);
    split->task.describe(split->task.context, WP_MANIFEST_SETTINGS, json);
    put_string(json, "format", split->files.format->name);
    put_string(json, "compression", wp_compression_name(output->compression));
    put_string(json, "names", wp_names_choice(wp_output_names_of(output)));
    if (!output->padding) {
        put_boolean(json, "padding", false);
    }
    if (output->num_shards > 0) {
        wp_json_put_count(json, "num_shards", output->num_shards);
    }
    if (output->pad_to_batch > 0) {
        wp_json_put_count(json, "pad_to_batch", output->pad_to_batch);
    }
    put_boolean(json, "shuffle", wp_split_is_shuffled(split));
    wp_json_put_count(json, "seed", output->seed);
    wp_json_end_object(json);
}

static void put_vocabulary(wp_json_writer *json, const wp_split_output *split)
{
    const wp_tokenizer *tokenizer = split->task.schema.tokenizer;
    wp_text text = wp_tokenizer_vocab_text(tokenizer);
    wp_json_begin_object(wp_json_key(json, "vocabulary"));
    wp_json_put_count(json, "size", wp_tokenizer_size(tokenizer));
    wp_json_put_count(json, "crc32c",
                      wp_crc32c_extend(split->files.crc, 0, text.data, text.length));
    wp_json_end_object(json);
}

static void put_features(wp_json_writer *json, const wp_split_output *split)
{
    const wp_schema *schema = &split->task.schema;
    wp_json_begin_object(wp_json_key(json, "features"));
    for (size_t i = 0; i < wp_schema_column_count(schema); i++) {
        const wp_column *column = &schema->columns[i];
        bool is_own_type =
            split->files.format->keeps_integer_types || column->type == WP_TYPE_FLOAT32;
        wp_json_begin_object(wp_json_key(json, column->name));
        const char *number = wp_number_name(is_own_type ? column->type : WP_TYPE_INT64);
        put_string(json, "dtype", column->origin == WP_FROM_STRING ? "string" : number);
        wp_json_begin_array(wp_json_key(json, "shape"));
        if (schema->is_unpadded && wp_column_is_sequence(column)) {
            wp_json_put_null(json);
        } else if (!wp_column_is_scalar(column)) {
            wp_json_put_integer(json, (int64_t)wp_column_width(schema, column));
        }
        wp_json_end_array(json);
        wp_json_end_object(json);
    }
    wp_json_end_object(json);
}

static void put_files(wp_json_writer *json, const wp_split_output *split)
{
    wp_json_begin_array(wp_json_key(json, "inputs"));
    for (size_t i = 0; i < split->inputs.count; i++) {
        wp_json_put_string(json, split->inputs.items[i]);
    }
    wp_json_end_array(json);
    wp_json_begin_array(wp_json_key(json, "files"));
    for (size_t i = 0; i < split->files.count; i++) {
        const wp_record_file *file = &split->files.items[i];
        wp_json_begin_object(json);
        put_string(json, "name", file->name.text);
        wp_json_put_count(json, "records", file->content.records);
        wp_json_put_count(json, "size", file->content.size);
        wp_json_put_count(json, "crc32c", file->content.crc32c);
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
}

static void put_counts(wp_json_writer *json, const wp_split_output *split)
{
    const wp_reason *reasons = split->task.reasons;
    wp_json_put_count(json, "examples", split->tally.examples);
    wp_json_put_count(json, "records", split->records + split->padding_records);
    wp_json_put_count(json, "padding_records", split->padding_records);
    if (!split->task.ignores_truncation) {
        wp_json_put_count(json, "truncated_examples", split->tally.truncated);
    }
    wp_json_put_count(json, "tokens", split->tally.tokens);
    wp_json_put_count(json, "unknown_tokens", split->tally.unknown_tokens);
    // A share's host adds these up for wp_check_default_fit.
    if (wp_job_share(split->plan->job) != NULL && split->task.schema.continues_word != NULL) {
        wp_json_put_count(json, "continuations", split->tally.continuations);
    }
    wp_json_begin_object(wp_json_key(json, "reasons"));
    for (size_t i = 0; reasons != NULL && reasons[i].code != NULL; i++) {
        if (split->tally.reasons[i] > 0) {
            wp_json_put_count(json, reasons[i].code, split->tally.reasons[i]);
        }
    }
    wp_json_end_object(json);
}

static void put_meta_data(wp_json_writer *json, const wp_split_output *split,
                          const wp_split_output *all)
{
    static const char *const size_keys[] = {"train_data_size", "eval_data_size", "test_data_size"};
    wp_json_begin_object(wp_json_key(json, "meta_data"));
    split->task.describe(split->task.context, WP_MANIFEST_META_DATA, json);
    wp_json_put_count(json, "max_seq_length", split->task.schema.max_seq_length);
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        if (all[i].is_converted) {
            wp_json_put_count(json, size_keys[i], all[i].records + all[i].padding_records);
        }
    }
    wp_json_end_object(json);
}

static void put_heading(wp_json_writer *json, const wp_split_output *split)
{
    wp_json_put_count(json, "format_version", WP_MANIFEST_VERSION);
    put_string(json, "command", split->plan->command);
    put_string(json, "split", wp_split_name(split->task.split));
}

bool wp_split_sketch(const wp_split_output *split, wp_buffer *text, wp_error *error)
{
    wp_json_writer writer = {.out = text, .error = error};
    wp_json_writer *json = &writer;
    wp_json_begin_object(json);
    put_heading(json, split);
    wp_json_begin_object(wp_json_key(json, "settings"));
    put_tokenizer_settings(json, split);
    put_string(json, "names", wp_names_choice(wp_output_names_of(split->plan->output)));
    wp_json_end_object(json);
    put_vocabulary(json, split);
    wp_json_end_object(json);
    return wp_json_end_document(json);
}

bool wp_split_describe(wp_split_output *split, const wp_split_output *all, wp_error *error)
{
    wp_json_writer writer = {.out = &split->manifest_text, .error = error, .indent = 2};
    wp_json_writer *json = &writer;
    wp_json_begin_object(json);
    put_heading(json, split);
    put_string(json, "wordpiece_version", wp_version());
    put_string(json, "unicode_version", wp_unicode_version());
    put_counts(json, split);
    put_settings(json, split);
    put_vocabulary(json, split);
    put_features(json, split);
    if (split->task.fingerprint != NULL) {
        wp_fingerprint_parts_describe(split->task.fingerprint, json);
    }
    split->task.describe(split->task.context, WP_MANIFEST_TOP, json);
    put_meta_data(json, split, all);
    put_files(json, split);
    wp_json_end_object(json);
    return wp_json_end_document(json);
}

// ---- The summary.

typedef struct percentage {
    char text[32];
} percentage;

// In integers, because a host's locale may change the decimal point.
static percentage percent(uint64_t part, uint64_t whole)
{
    percentage result;
    uint64_t hundredths = whole == 0 ? 0 : (part * 10000 + whole / 2) / whole;
    if (part > 0 && hundredths == 0) {
        return (percentage){"under 0.01%"};
    }
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64 ".%02" PRIu64 "%%", hundredths / 100,
                   hundredths % 100);
    return result;
}

static void summarize_reasons(const wp_split_output *split)
{
    wp_job *job = split->plan->job;
    bool any_listed = false;
    uint64_t skipped = 0;
    for (size_t i = 0; split->task.reasons != NULL && split->task.reasons[i].code != NULL; i++) {
        const wp_reason *reason = &split->task.reasons[i];
        uint64_t count = split->tally.reasons[i];
        if (count > 0 && reason->action == WP_COUNTED) {
            wp_job_summarize(job, "  %s: %" PRIu64, reason->explanation, count);
        } else if (count > 0) {
            wp_job_summarize(job, "  %s %" PRIu64 ": %s", wp_action_name(reason->action), count,
                             reason->explanation);
            any_listed = true;
            skipped += reason->action == WP_SKIPPED ? count : 0;
        }
    }
    wp_file_name report = wp_split_file(split, WP_REPORT_ENDING);
    if (skipped > 0) {
        wp_job_disclose(job, "%s: %" PRIu64 " of %" PRIu64 " %ss left out; their ids are in %s",
                        wp_split_name(split->task.split), skipped, split->tally.examples,
                        split->task.noun, report.text);
    } else if (any_listed) {
        wp_job_summarize(job, "  their ids are in %s", report.text);
    }
}

void wp_split_summarize(const wp_split_output *split)
{
    wp_job *job = split->plan->job;
    const wp_tally *tally = &split->tally;
    const char *noun = split->task.noun;
    char others[48] = "";
    if (split->files.count > 1) {
        (void)snprintf(others, sizeof others, " and %zu more file%s", split->files.count - 1,
                       wp_plural(split->files.count - 1));
    }
    wp_job_summarize(job, "%s: %" PRIu64 " %s%s, %" PRIu64 " record%s in %s%s",
                     wp_split_name(split->task.split), tally->examples, noun,
                     wp_plural(tally->examples), split->records, wp_plural(split->records),
                     split->files.items[0].name.text, others);
    if (split->padding_records > 0) {
        wp_job_summarize(job, "  and %" PRIu64 " to fill the last batch", split->padding_records);
    }
    percentage unknown = percent(tally->unknown_tokens, tally->tokens);
    if (split->task.ignores_truncation) {
        wp_job_summarize(job, "  [UNK]: %s of tokens", unknown.text);
    } else {
        wp_job_summarize(job, "  [UNK]: %s of tokens; truncated: %s of %ss", unknown.text,
                         percent(tally->truncated, tally->examples).text, noun);
    }
    summarize_reasons(split);
}
