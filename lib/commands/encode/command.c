// `encode`: a line of text to a row of ids.
//
// Whole lines are tokenized and formatted in parallel. A line longer than a block comes in parts,
// which are tokenized in parallel too, but join their row in order.
#include "base/text.h"
#include "basic/offsets.h"
#include "commands/encode/array.h"
#include "commands/encode/printer.h"
#include "convert/lengths.h"
#include "convert/texts.h"
#include "output/samples.h"
#include "storage/scratch.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct settings {
    wp_filter_settings filter;
    wp_row_format format;
    bool add_special_tokens;
    size_t max_seq_length;
    wp_unit offsets;
} settings;

static const wp_flag flags[] = {
    {"format", WP_FLAG_CHOICE, offsetof(settings, format), .choices = "ids|tokens|jsonl|npy|bin",
     .initial = "ids", .is_common = true,
     .help = "jsonl has ids, tokens and offsets. npy is an int32 array with a padded row for each "
             "line. bin is all ids as one stream of little-endian uint32."},
    {"add_special_tokens", WP_FLAG_BOOL, offsetof(settings, add_special_tokens), .initial = "true",
     .help = "Put [CLS] before each line, and [SEP] after it."},
    {"max_seq_length", WP_FLAG_SIZE, offsetof(settings, max_seq_length), .least = 1,
     .most = WP_MAX_SEQUENCE_LENGTH, .is_common = true,
     .help = "Cut each row to this many tokens, special ones included. By default none is cut, "
             "and npy is as wide as its rows need, from 128 to 512."},
    {"offsets", WP_FLAG_CHOICE, offsetof(settings, offsets), .choices = "bytes|chars|utf16",
     .least = WP_BYTES, .initial = "chars", .help = "What the offsets of jsonl count."},
    {0},
};

typedef struct worker {
    size_t *ends; // Of each line's tokens.
    size_t end_capacity;
    wp_tokens tokens;
    wp_printer rows;
    wp_length_count lengths; // Of the batch's whole lines, if the array's width is to be chosen.
    uint64_t token_count;
    uint64_t unknown_count;
} worker;

typedef struct encoding {
    const settings *settings;
    wp_filter_driver filter;
    wp_row_layout layout;
    worker *workers;
    wp_row_array array; // For npy.
    bool chooses_width; // Of that. `layout` then has the greatest.
    wp_length_count lengths;
    wp_printer long_row;
    wp_scratch *waiting[WP_ROW_PARTS]; // The long row's later parts, until its first has ended.
} encoding;

// Each batch is padded only as far as its own rows need.
static void choose_batch_width(const encoding *self, worker *mine, const wp_text_batch *batch)
{
    size_t specials = wp_template_length(&self->layout.specials);
    mine->lengths = (wp_length_count){0};
    for (size_t line = wp_text_batch_starts_with_part(batch); line < batch->count; line++) {
        size_t tokens = mine->ends[line] - (line > 0 ? mine->ends[line - 1] : 0);
        wp_length_count_add(&mine->lengths, specials + tokens, self->layout.max_length);
    }
    mine->rows.width = wp_usual_length(self->layout.tokenizer, mine->lengths.longest);
}

static bool tokenize(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    const encoding *self = context;
    const wp_tokenizer *tokenizer = self->layout.tokenizer;
    worker *mine = &self->workers[index];
    wp_tokens *tokens = &mine->tokens;
    tokens->count = 0;
    if (!WP_RESERVE(mine->ends, mine->end_capacity, batch->count, error) ||
        !wp_tokenize(batch->encoder, batch->texts, batch->count, tokens, mine->ends, error)) {
        return false;
    }
    if (self->filter.sink != NULL) {
        mine->token_count += tokens->count;
        mine->unknown_count += wp_count_unknown(tokenizer, tokens->ids, tokens->count);
    }
    if (self->chooses_width) {
        choose_batch_width(self, mine, batch);
    }
    mine->rows.parts[0].length = 0;
    for (size_t line = wp_text_batch_starts_with_part(batch); line < batch->count; line++) {
        size_t start = line > 0 ? mine->ends[line - 1] : 0;
        if (!wp_printer_put(&mine->rows, tokens, start, mine->ends[line], error)) {
            return false;
        }
    }
    return true;
}

static bool set_aside(wp_scratch **scratch, wp_text text, wp_error *error)
{
    return (*scratch != NULL || wp_scratch_new(scratch, error)) &&
           wp_scratch_write(*scratch, wp_scratch_size(*scratch), text.data, text.length, error);
}

static bool write_what_waited(encoding *self, wp_scratch **scratch, wp_error *error)
{
    char chunk[32 << 10];
    uint64_t size = *scratch != NULL ? wp_scratch_size(*scratch) : 0;
    for (uint64_t at = 0; at < size; at += sizeof chunk) {
        wp_text text = {chunk, wp_min(sizeof chunk, size - at)};
        if (!wp_scratch_read(*scratch, at, chunk, text.length, error) ||
            !wp_filter_write(&self->filter, text, error)) {
            return false;
        }
    }
    wp_scratch_free(*scratch);
    *scratch = NULL;
    return true;
}

// Once a row has proved too long, the rest are only counted, for the error.
static bool add_to_array(encoding *self, const wp_printer *printer, wp_error *error)
{
    return self->lengths.too_long > 0 ||
           wp_row_array_append(&self->array, wp_buffer_text(&printer->parts[0]), printer->width,
                               error);
}

static bool end_long_array_row(encoding *self, wp_error *error)
{
    wp_printer *row = &self->long_row;
    if (self->chooses_width) {
        size_t tokens = wp_template_length(&self->layout.specials) + row->seen;
        wp_length_count_add(&self->lengths, tokens, self->layout.max_length);
        row->width = wp_usual_length(self->layout.tokenizer, tokens);
    }
    bool ok = wp_printer_end(row, error) && add_to_array(self, row, error);
    row->parts[0].length = 0;
    return ok;
}

static bool drain_long_row(encoding *self, wp_error *error)
{
    for (size_t i = 0; i < WP_ROW_PARTS; i++) {
        wp_buffer *part = &self->long_row.parts[i];
        if (part->length > 1) {
            wp_text settled = {part->data, part->length - 1};
            if (i == 0 ? !wp_filter_write(&self->filter, settled, error)
                       : !set_aside(&self->waiting[i], settled, error)) {
                return false;
            }
            part->data[0] = part->data[settled.length];
            part->length = 1;
        }
    }
    return true;
}

static bool end_long_row(encoding *self, wp_error *error)
{
    bool ok = wp_printer_end(&self->long_row, error);
    for (size_t i = 0; ok && i < WP_ROW_PARTS; i++) {
        wp_buffer *part = &self->long_row.parts[i];
        ok = write_what_waited(self, &self->waiting[i], error) &&
             wp_filter_write(&self->filter, wp_buffer_text(part), error);
        part->length = 0;
    }
    return ok;
}

static bool write_part(encoding *self, const worker *mine, const wp_text_batch *batch,
                       wp_error *error)
{
    wp_printer *row = &self->long_row;
    if ((!batch->starts_in_text && !wp_printer_begin(row, error)) ||
        !wp_printer_add(row, &mine->tokens, 0, mine->ends[0], error)) {
        return false;
    }
    if (mine->tokens.unit != WP_NO_OFFSETS) {
        row->origin += wp_length_in(mine->tokens.unit, batch->texts[0]);
    }
    if (self->layout.format == WP_ROWS_NPY) {
        return batch->ends_in_text || end_long_array_row(self, error);
    }
    return batch->ends_in_text ? drain_long_row(self, error) : end_long_row(self, error);
}

static bool write_rows(void *context, size_t index, const wp_text_batch *batch, wp_error *error)
{
    encoding *self = context;
    const worker *mine = &self->workers[index];
    if (wp_text_batch_starts_with_part(batch) && !write_part(self, mine, batch, error)) {
        return false;
    }
    wp_length_count_join(&self->lengths, &mine->lengths);
    return self->layout.format == WP_ROWS_NPY
               ? add_to_array(self, &mine->rows, error)
               : wp_filter_write(&self->filter, wp_buffer_text(&mine->rows.parts[0]), error);
}

static bool choose_layout(encoding *self, wp_error *error)
{
    const settings *given = self->settings;
    wp_row_layout *layout = &self->layout;
    *layout = (wp_row_layout){.tokenizer = self->filter.tokenizer, .format = given->format};
    if (given->add_special_tokens) {
        layout->specials = *wp_tokenizer_template(layout->tokenizer, false);
    }
    self->chooses_width = given->format == WP_ROWS_NPY && given->max_seq_length == 0;
    size_t most = self->chooses_width ? wp_usual_length(layout->tokenizer, SIZE_MAX) : SIZE_MAX;
    layout->max_length = given->max_seq_length != 0 ? given->max_seq_length : most;
    size_t specials = wp_template_length(&layout->specials);
    return layout->max_length > specials ||
           wp_fail(error, WP_ERROR_ARGUMENT,
                   "--max_seq_length=%zu leaves no room beside the %zu special tokens",
                   layout->max_length, specials);
}

// With npy a single byte can become a whole padded row, so longer rows need smaller blocks.
static size_t block_size(const encoding *self)
{
    enum { MOST_OUTPUT = 8 << 20 };
    if (self->layout.format != WP_ROWS_NPY) {
        return WP_FILTER_BLOCK_SIZE;
    }
    return wp_min(WP_FILTER_BLOCK_SIZE, MOST_OUTPUT / (self->array.width * sizeof(int32_t)));
}

static bool prepare(encoding *self, wp_error *error)
{
    size_t threads = wp_job_threads(self->filter.job);
    self->workers = calloc(threads, sizeof *self->workers);
    if (self->workers == NULL) {
        return wp_fail_memory(error);
    }
    self->long_row = wp_printer_of(&self->layout);
    wp_unit unit = self->layout.format == WP_ROWS_JSONL ? self->settings->offsets : WP_NO_OFFSETS;
    for (size_t i = 0; i < threads; i++) {
        self->workers[i].rows = self->long_row;
        self->workers[i].tokens.unit = unit;
    }
    if (self->layout.format != WP_ROWS_NPY) {
        return true;
    }
    const wp_tokenizer *tokenizer = self->layout.tokenizer;
    self->array = (wp_row_array){
        .sink = self->filter.sink,
        .padding = wp_tokenizer_padding(tokenizer),
        .width = self->chooses_width ? wp_usual_length(tokenizer, 0) : self->layout.max_length,
    };
    return wp_row_array_start(&self->array, error);
}

typedef struct totals {
    uint64_t lines;
    uint64_t truncated;
    uint64_t tokens;
    uint64_t unknown;
} totals;

static totals add_up(const encoding *self)
{
    totals sum = {.lines = self->long_row.ended, .truncated = self->long_row.truncated};
    for (size_t i = 0; i < wp_job_threads(self->filter.job); i++) {
        sum.lines += self->workers[i].rows.ended;
        sum.truncated += self->workers[i].rows.truncated;
        sum.tokens += self->workers[i].token_count;
        sum.unknown += self->workers[i].unknown_count;
    }
    return sum;
}

static void summarize(const encoding *self, totals sum)
{
    wp_job *job = self->filter.job;
    if (self->filter.sink != NULL) {
        wp_job_summarize(job,
                         "%s: %" PRIu64 " lines (%" PRIu64 " truncated), %" PRIu64
                         " tokens (%" PRIu64 " unknown), in %.0f ms",
                         self->filter.sink->name, sum.lines, sum.truncated, sum.tokens, sum.unknown,
                         wp_job_seconds(job) * 1000);
    }
}

static bool finish(encoding *self, wp_error *error)
{
    if (!wp_length_count_check(
            &self->lengths, self->layout.max_length,
            "give --max_seq_length to cut them, or to allow more if the model does", error) ||
        (self->layout.format == WP_ROWS_NPY && !wp_row_array_finish(&self->array, error)) ||
        !wp_filter_publish(&self->filter, error)) {
        return false;
    }
    summarize(self, add_up(self));
    return true;
}

static void release(encoding *self)
{
    for (size_t i = 0; self->workers != NULL && i < wp_job_threads(self->filter.job); i++) {
        worker *each = &self->workers[i];
        free(each->ends);
        wp_tokens_free(&each->tokens);
        wp_printer_free(&each->rows);
    }
    free(self->workers);
    wp_printer_free(&self->long_row);
    wp_row_array_free(&self->array);
    for (size_t i = 0; i < WP_ROW_PARTS; i++) {
        wp_scratch_free(self->waiting[i]);
    }
    wp_filter_close(&self->filter);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    static const char *const formats[] = {
        [WP_ROWS_IDS] = "text", [WP_ROWS_TOKENS] = "text", [WP_ROWS_JSONL] = "jsonl",
        [WP_ROWS_NPY] = "npy",  [WP_ROWS_BIN] = "bin",
    };
    const settings *chosen = given;
    encoding self = {
        .settings = chosen,
        .filter = {job, &chosen->filter, .format = formats[chosen->format]},
    };
    bool ok =
        wp_filter_open(&self.filter, error) && choose_layout(&self, error) && prepare(&self, error);
    wp_text_task task = {&self, tokenize, write_rows, .block_size = ok ? block_size(&self) : 0};
    ok = ok && wp_texts_run(&self.filter, &task, error) && finish(&self, error);
    release(&self);
    return ok;
}

const wp_command wp_encode_command = {
    .name = "encode",
    .summary = "Lines of text to ids",
    .operands = "[FILE...]",
    .description = "Turns each line of text into one row of WordPiece ids. With no file, or with "
                   "-, it reads standard input. A line may have any length. With --text, it reads "
                   "a table's column in place of lines.",
    .example = "echo 'Hello, world!' | wordpiece encode --format=tokens\n"
               "wordpiece encode corpus.txt --format=npy --max_seq_length=256 --output=ids.npy",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input and output", wp_filter_flags, offsetof(settings, filter)},
            {NULL, flags, 0},
            {NULL, wp_text_column_flags, offsetof(settings, filter)},
            {NULL, wp_table_flags, offsetof(settings, filter.table)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, filter.tokenizer)},
        },
    .run = run,
};
