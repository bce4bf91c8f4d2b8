// `decode`: a line of ids to a line of text.
#include "base/number.h"
#include "base/text.h"
#include "convert/filter.h"
#include "encode/tokens.h"

#include <stdlib.h>

typedef struct settings {
    wp_filter_settings filter;
    bool skip_special_tokens;
    bool keep_spaces;
} settings;

static const wp_flag flags[] = {
    {"skip_special_tokens", WP_FLAG_BOOL, offsetof(settings, skip_special_tokens),
     .help = "Leave out [CLS], [SEP], [PAD] and their kin."},
    {"keep_spaces", WP_FLAG_BOOL, offsetof(settings, keep_spaces),
     .help = "Keep the space before a full stop, a comma and the like."},
    {0},
};

typedef struct worker {
    wp_block block;
    int32_t *ids; // Of one line,
    size_t id_count;
    size_t id_capacity;
    wp_buffer text; // and its text.
    wp_buffer out;
} worker;

typedef struct decoding {
    wp_filter_driver filter;
    wp_decode_options options;
    worker *workers;
} decoding;

static bool take(void *context, size_t index, bool *done, wp_error *error)
{
    decoding *self = context;
    return wp_filter_take(&self->filter, &self->workers[index].block, done, error);
}

// Commas and brackets are among them, so that a list printed by Python will do.
static bool is_separator(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == ',' || byte == '[' || byte == ']';
}

static bool refuse_id(const worker *self, wp_text word, size_t vocab_size, wp_error *error)
{
    wp_text before = {self->block.text.data, (size_t)(word.data - self->block.text.data)};
    return wp_fail_in(error, wp_place_after(self->block.place, before), WP_ERROR_DATA,
                      "expected an id from 0 to %zu, found \"%.*s\"", vocab_size - 1,
                      wp_quoted_length(word), word.data);
}

static bool parse_ids(worker *self, wp_text line, size_t vocab_size, wp_error *error)
{
    self->id_count = 0;
    for (size_t start = 0, end = 0; start < line.length; start = ++end) {
        while (end < line.length && !is_separator(line.data[end])) {
            end++;
        }
        if (end == start) {
            continue;
        }
        wp_text word = wp_text_slice(line, start, end);
        int64_t id = 0;
        if (!wp_parse_integer(word, &id) || id < 0 || (uint64_t)id >= vocab_size) {
            return refuse_id(self, word, vocab_size, error);
        }
        if (!WP_RESERVE(self->ids, self->id_capacity, self->id_count + 1, error)) {
            return false;
        }
        self->ids[self->id_count++] = (int32_t)id;
    }
    return true;
}

static bool decode_block(void *context, size_t index, wp_error *error)
{
    const decoding *self = context;
    worker *mine = &self->workers[index];
    size_t vocab_size = wp_tokenizer_size(self->filter.tokenizer);
    mine->out.length = 0;
    for (wp_text rest = wp_buffer_text(&mine->block.text); rest.length > 0;) {
        if (!parse_ids(mine, wp_take_line(&rest), vocab_size, error) ||
            !wp_decode_into(self->filter.tokenizer, mine->ids, mine->id_count, &self->options,
                            &mine->text, error) ||
            !wp_append_printable(&mine->out, wp_buffer_text(&mine->text), error) ||
            !wp_buffer_append(&mine->out, "\n", 1, error)) {
            return false;
        }
    }
    return true;
}

static bool write_text(void *context, size_t index, wp_error *error)
{
    decoding *self = context;
    return wp_filter_write(&self->filter, wp_buffer_text(&self->workers[index].out), error);
}

static bool run(wp_job *job, void *given, wp_error *error)
{
    const settings *chosen = given;
    decoding self = {
        .filter = {job, &chosen->filter, .format = "text",
                   .cutting = {.size = WP_FILTER_BLOCK_SIZE,
                               .cut = wp_cut_after_line,
                               .limited = true,
                               .eager = true}},
        .options = {sizeof self.options, chosen->skip_special_tokens, chosen->keep_spaces},
        .workers = calloc(wp_job_threads(job), sizeof(worker)),
    };
    if (self.workers == NULL) {
        return wp_fail_memory(error);
    }
    wp_pipeline pipeline = {&self, take, {{decode_block, false}, {write_text, true}}};
    bool ok = wp_filter_open(&self.filter, error) &&
              wp_filter_run(&self.filter, &pipeline, error) &&
              wp_filter_publish(&self.filter, error);
    for (size_t i = 0; i < wp_job_threads(job); i++) {
        wp_buffer_free(&self.workers[i].block.text);
        free(self.workers[i].ids);
        wp_buffer_free(&self.workers[i].text);
        wp_buffer_free(&self.workers[i].out);
    }
    free(self.workers);
    wp_filter_close(&self.filter);
    return ok;
}

const wp_command wp_decode_command = {
    .name = "decode",
    .summary = "Lines of ids back to text",
    .operands = "[FILE...]",
    .description = "Turns each line of ids into a line of text, with the pieces of each word "
                   "joined. With no file, or with -, it reads standard input.",
    .example = "echo 101 7592 1010 2088 999 102 | wordpiece decode --skip_special_tokens",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Input and output", wp_filter_flags, offsetof(settings, filter)},
            {NULL, flags, 0},
            {NULL, wp_encoding_flags, offsetof(settings, filter.table.encoding)},
            {"Tokenizer", wp_tokenizer_flags, offsetof(settings, filter.tokenizer)},
        },
    .run = run,
};
