#include "convert/conversion.h"

#include "base/cpu.h"
#include "base/text.h"
#include "convert/earlier.h"
#include "convert/model_checks.h"
#include "convert/publish.h"
#include "matcher/builtin.h"
#include "output/formats.h"

#include <stdlib.h>

struct wp_conversion {
    wp_conversion_plan plan;
    wp_folder folder;
    wp_crc32c crc;
    wp_split_output splits[WP_SPLIT_COUNT];
    bool *continues_word; // NULL if the user named a model.
};

static bool check_splits(const wp_conversion_plan *plan, wp_error *error)
{
    const wp_flag *flags = plan->split_flags;
    bool has_work = false;
    for (wp_split split = 0; split < WP_SPLIT_COUNT; split++) {
        const wp_split_choice *choice = &plan->splits[split];
        if (choice->wanted == WP_ON && choice->files.count == 0) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "--%s needs --%s",
                           wp_split_flag_name(flags, split, WP_FLAG_SWITCH),
                           wp_split_flag_name(flags, split, WP_FLAG_PATHS));
        }
        has_work |= wp_split_is_wanted(choice);
    }
    return has_work || wp_fail(error, WP_ERROR_ARGUMENT,
                               "there is nothing to convert: give --train_file or --%s, and do not "
                               "switch it off",
                               wp_split_flag_name(flags, WP_SPLIT_EVAL, WP_FLAG_PATHS));
}

static bool add_paths(wp_strings *all, const wp_strings *more, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < more->count; i++) {
        ok = wp_strings_add(all, wp_text_of(more->items[i]), error);
    }
    return ok;
}

// No output may replace or remove these.
static bool protect_inputs(wp_conversion *self, const wp_strings *paths, wp_error *error)
{
    return add_paths(&self->folder.inputs, paths, error);
}

static bool find_inputs(wp_conversion *self, wp_split split, wp_error *error)
{
    const wp_split_choice *choice = &self->plan.splits[split];
    if (!wp_split_is_wanted(choice)) {
        return protect_inputs(self, &choice->files, error);
    }
    wp_strings *inputs = &self->splits[split].inputs;
    const wp_strings *training = &self->splits[WP_SPLIT_TRAIN].inputs;
    if (split == WP_SPLIT_EVAL && training->count > 0 &&
        choice->files.items == self->plan.splits[WP_SPLIT_TRAIN].files.items) {
        // A holdout: the task opens each file once for both splits, so one may be a pipe.
        return add_paths(inputs, training, error);
    }
    return wp_job_expand(self->plan.job, &choice->files, inputs, error) &&
           protect_inputs(self, inputs, error);
}

static bool check_folder(wp_conversion *self, wp_error *error)
{
    bool ok = wp_folder_check(&self->folder, error);
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        ok = !wp_split_is_wanted(&self->plan.splits[split]) ||
             wp_publish_watch(&self->folder, &self->splits[split], error);
    }
    return ok;
}

bool wp_conversion_new(const wp_conversion_plan *plan, wp_conversion **conversion, wp_error *error)
{
    *conversion = NULL;
    const wp_format *format = wp_format_of(plan->output);
    if (!check_splits(plan, error) ||
        (format->check != NULL && !format->check(plan->output, error))) {
        return false;
    }
    wp_conversion *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->plan = *plan;
    self->folder.storage = wp_job_storage(plan->job);
    self->folder.path = plan->output->output_dir;
    self->folder.overwrites = plan->output->overwrite;
    wp_crc32c_init(&self->crc, wp_cpu_features());
    const char *vocab = plan->tokenizer->vocab_file;
    bool ok = vocab == NULL || wp_strings_add(&self->folder.inputs, wp_text_of(vocab), error);
    for (wp_split split = 0; ok && split < WP_SPLIT_COUNT; split++) {
        self->splits[split].plan = &self->plan;
        self->splits[split].task.split = split;
        ok = find_inputs(self, split, error);
    }
    ok = ok && (wp_job_share(plan->job) != NULL || check_folder(self, error));
    if (!ok) {
        wp_conversion_free(self);
        return false;
    }
    *conversion = self;
    return true;
}

void wp_conversion_free(wp_conversion *conversion)
{
    if (conversion == NULL) {
        return;
    }
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        wp_split_free(&conversion->splits[i]);
    }
    wp_strings_free(&conversion->folder.inputs);
    free(conversion->continues_word);
    free(conversion);
}

const wp_strings *wp_conversion_inputs(const wp_conversion *conversion, wp_split split)
{
    return &conversion->splits[split].inputs;
}

// NULL for the English default.
static const char *model_name(const wp_conversion_plan *plan)
{
    return plan->tokenizer->vocab_file != NULL ? plan->tokenizer->vocab_file : plan->own_vocabulary;
}

// Only the default vocabulary is judged by how many pieces its words take.
static bool mark_continuations(wp_conversion *self, wp_schema *schema, wp_error *error)
{
    if (model_name(&self->plan) != NULL) {
        return true;
    }
    if (self->continues_word == NULL) {
        self->continues_word = wp_mark_continuations(schema->tokenizer);
    }
    schema->continues_word = self->continues_word;
    return self->continues_word != NULL || wp_fail_memory(error);
}

// Publishing checks all this again, but a refusal is better heard before the work.
static bool glance_at_folder(const wp_conversion *self, const wp_split_output *split,
                             wp_error *error)
{
    if (wp_job_share(self->plan.job) != NULL) {
        return true;
    }
    wp_buffer sketch = {0};
    bool ok =
        wp_glance_at_earlier_files(&self->folder, split, error) &&
        wp_split_sketch(split, &sketch, error) &&
        wp_check_other_splits(&self->folder, split, wp_buffer_text(&sketch), self->splits, error);
    wp_buffer_free(&sketch);
    return ok;
}

bool wp_conversion_run(wp_conversion *conversion, const wp_task *task, wp_error *error)
{
    const wp_folder *folder = &conversion->folder;
    wp_split_output *split = &conversion->splits[task->split];
    split->task = *task;
    wp_schema *schema = &split->task.schema;
    wp_schema_use_names(schema, wp_output_names_of(conversion->plan.output));
    schema->is_unpadded = !conversion->plan.output->padding;
    return wp_check_model(schema->tokenizer, schema->max_seq_length, error) &&
           wp_schema_check_names(schema, error) && mark_continuations(conversion, schema, error) &&
           wp_split_create(split, folder, &conversion->crc, error) &&
           glance_at_folder(conversion, split, error) && wp_split_convert(split, error) &&
           wp_check_fit(conversion->plan.job, model_name(&conversion->plan), schema->tokenizer,
                        wp_split_name(task->split), &split->tally, error);
}

void wp_conversion_restart(wp_conversion *conversion)
{
    for (wp_split i = 0; i < WP_SPLIT_COUNT; i++) {
        wp_split_output *split = &conversion->splits[i];
        const wp_split_output fresh = {split->plan, split->inputs, .task.split = i};
        split->inputs = (wp_strings){0};
        wp_split_free(split);
        *split = fresh;
    }
}

uint64_t wp_conversion_records(const wp_conversion *conversion, wp_split split)
{
    return conversion->splits[split].records;
}

static bool announce(const wp_conversion *self, const wp_split_output *split, wp_error *error)
{
    return wp_job_manifest(self->plan.job, wp_split_name(split->task.split),
                           wp_buffer_text(&split->manifest_text), error);
}

static bool describe_share(wp_conversion *self, wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < WP_SPLIT_COUNT; i++) {
        wp_split_output *split = &self->splits[i];
        if (split->is_converted) {
            ok = wp_split_describe(split, self->splits, error) && announce(self, split, error);
        }
    }
    return ok;
}

bool wp_conversion_publish(wp_conversion *conversion, wp_error *error)
{
    wp_job *job = conversion->plan.job;
    if (wp_job_share(job) != NULL) {
        return describe_share(conversion, error);
    }
    if (!wp_publish(job, &conversion->folder, conversion->splits, error)) {
        return false;
    }
    size_t length = 0;
    for (size_t i = 0; i < WP_SPLIT_COUNT; i++) {
        const wp_split_output *split = &conversion->splits[i];
        if (!split->is_converted) {
            continue;
        }
        length = split->task.schema.max_seq_length;
        wp_split_summarize(split);
        if (!announce(conversion, split, error)) {
            return false;
        }
    }
    const char *model = model_name(&conversion->plan);
    wp_job_summarize(job, "model: %s; max_seq_length: %zu",
                     model != NULL ? model : WP_DEFAULT_VOCAB ", the default", length);
    unsigned long milliseconds = (unsigned long)(wp_job_seconds(job) * 1000);
    wp_job_summarize(job, "written to %s in %lu.%03lu s", conversion->folder.path,
                     milliseconds / 1000, milliseconds % 1000);
    return true;
}
