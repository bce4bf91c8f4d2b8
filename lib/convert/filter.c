#include "convert/filter.h"

#include "base/text.h"
#include "storage/output_name.h"

const wp_flag wp_filter_flags[] = {
    {"output", WP_FLAG_TEXT, offsetof(wp_filter_settings, output), .aliases = {"o"},
     .value = "FILE", .initial = "-", .is_common = true,
     .help = "Where to write. A file appears only when it is complete, and is gzipped if it is "
             "named .gz."},
    {0},
};

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool check_not_input(const char *output, const char *input, wp_error *error)
{
    return input == NULL || is_standard(output) || !wp_storage_same_file(output, input) ||
           wp_fail(error, WP_ERROR_ARGUMENT, "--output would overwrite the input %s", input);
}

static bool create_output(wp_filter_driver *self, wp_error *error)
{
    const char *output = self->settings->output;
    if (output[0] == '\0') {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--output needs a path");
    }
    bool ok = check_not_input(output, self->settings->tokenizer.vocab_file, error);
    for (size_t i = 0; ok && i < self->inputs.count; i++) {
        ok = check_not_input(output, self->inputs.items[i], error);
    }
    if (!ok) {
        return false;
    }
    if (is_standard(output) && strcmp(self->format, "npy") != 0) {
        return true;
    }
    return wp_storage_create_as_named(wp_job_storage(self->job), output, self->format, &self->sink,
                                      error);
}

bool wp_filter_find_inputs(wp_filter_driver *filter, wp_error *error)
{
    const wp_strings *operands = wp_job_operands(filter->job);
    return wp_job_expand(filter->job, operands, &filter->inputs, error) &&
           (operands->count > 0 || wp_strings_add(&filter->inputs, wp_text_of("-"), error));
}

size_t wp_filter_threads(const wp_filter_driver *filter)
{
    size_t threads = wp_job_threads(filter->job);
    return filter->most_threads != 0 ? wp_min(threads, filter->most_threads) : threads;
}

bool wp_filter_open(wp_filter_driver *filter, wp_error *error)
{
    return wp_filter_find_inputs(filter, error) &&
           wp_job_load_tokenizer(filter->job, &filter->settings->tokenizer, &filter->tokenizer,
                                 error) &&
           create_output(filter, error);
}

static void close_input(wp_filter_driver *self)
{
    if (self->file != NULL) {
        wp_block_reader_free(&self->reader);
        wp_text_file_close(self->file);
        self->file = NULL;
    }
}

void wp_filter_close(wp_filter_driver *filter)
{
    close_input(filter);
    wp_text_file_close(filter->next.text);
    wp_sink_close(filter->sink);
    wp_strings_free(&filter->inputs);
    wp_tokenizer_free(filter->tokenizer);
}

bool wp_filter_next_input(wp_filter_driver *filter, wp_input_file *input, wp_error *error)
{
    const char *path = filter->inputs.items[filter->inputs_opened++];
    *input = filter->next;
    filter->next = (wp_input_file){0};
    wp_input_options options = {
        .encoding = filter->settings->table.encoding,
        .format = filter->settings->table.format,
        .is_eager = filter->cutting.eager,
    };
    return input->name != NULL ||
           wp_input_open(wp_job_storage(filter->job), path, options, input, error);
}

void wp_filter_put_back(wp_filter_driver *filter, wp_input_file input)
{
    filter->next = input;
    filter->inputs_opened--;
}

static bool open_lines(wp_filter_driver *self, wp_error *error)
{
    wp_input_file input;
    if (!wp_filter_next_input(self, &input, error)) {
        return false;
    }
    self->file = input.text;
    if (input.text == NULL || (input.format != WP_INPUT_LINES && self->table_advice != NULL)) {
        return wp_fail(
            error, WP_ERROR_DATA, "%s is %s; %s%s", input.name, wp_input_format_noun(input.format),
            self->table_advice != NULL ? self->table_advice : "give a file of text",
            input.text != NULL ? ", or give --input_format=lines to read it as it is" : "");
    }
    if (!self->keeps_cr && self->settings->table.format != WP_INPUT_LINES) {
        wp_text_file_allow_cr_lines(self->file);
    }
    self->reader = self->cutting;
    self->reader.source = wp_text_file_source(self->file);
    return true;
}

static bool is_exhausted(const wp_filter_driver *self)
{
    return self->file == NULL && self->inputs_opened == self->inputs.count;
}

bool wp_filter_take(wp_filter_driver *filter, wp_block *block, bool *done, wp_error *error)
{
    *done = is_exhausted(filter) ||
            (filter->is_starting && filter->bytes_taken >= filter->cutting.size / 2);
    if (*done) {
        return true;
    }
    if ((filter->file == NULL && !open_lines(filter, error)) ||
        !wp_block_read(&filter->reader, block, error)) {
        return false;
    }
    filter->bytes_taken += block->text.length;
    wp_text_file_status status = wp_text_file_status_of(filter->file);
    if (block->is_last) {
        close_input(filter);
    }
    return wp_job_progress(filter->job, "reading", status.bytes_read, status.size, error);
}

// Each further thread costs a start and a cache of its own, which is more than a few lines take.
bool wp_filter_run(wp_filter_driver *filter, const wp_pipeline *pipeline, wp_error *error)
{
    filter->is_starting = true;
    bool ok = wp_pipeline_run(pipeline, 1, error);
    filter->is_starting = false;
    return ok &&
           (is_exhausted(filter) || wp_pipeline_run(pipeline, wp_filter_threads(filter), error));
}

bool wp_filter_write(wp_filter_driver *filter, wp_text data, wp_error *error)
{
    if (filter->sink == NULL) {
        return wp_job_write(filter->job, data.data, data.length, error);
    }
    return data.length == 0 || filter->sink->write(filter->sink, data.data, data.length, error);
}

bool wp_filter_publish(wp_filter_driver *filter, wp_error *error)
{
    wp_sink *sink = filter->sink;
    return sink == NULL || (sink->finish(sink, error) && wp_job_continue(filter->job, error) &&
                            sink->publish(sink, error));
}
