#include "tasks/nq/vocabulary.h"

#include "base/text.h"

enum {
    FIRST_RENAMED_ID = 104,
    RENAMED_COUNT = 209,
    LAST_NUMBER = 50,
};

static bool append_numbered(wp_buffer *text, const char *name, int first, wp_error *error)
{
    bool ok = true;
    for (int number = first; ok && number <= LAST_NUMBER; number++) {
        ok = wp_buffer_printf(text, error, "[%s=%d]\n", name, number);
    }
    return ok;
}

static bool append_markers(wp_buffer *text, wp_error *error)
{
    return wp_buffer_printf(text, error, "[Q]\n[YES]\n[NO]\n[NoLongAnswer]\n[NoShortAnswer]\n") &&
           append_numbered(text, "Paragraph", 1, error) &&
           append_numbered(text, "Table", 1, error) && append_numbered(text, "List", 1, error) &&
           append_numbered(text, "ContextId", -1, error) &&
           wp_buffer_printf(text, error, "[SA]\n[/SA]\n");
}

static size_t start_of_line(wp_text text, size_t line)
{
    size_t at = 0;
    for (; line > 0 && at < text.length; at++) {
        line -= text.data[at] == '\n';
    }
    return at;
}

static bool write_vocabulary(wp_buffer *text, wp_error *error)
{
    wp_tokenizer *uncased = NULL;
    if (wp_tokenizer_load(NULL, NULL, &uncased, error) != WP_OK) {
        return false;
    }
    wp_text lines = wp_tokenizer_vocab_text(uncased);
    size_t start = start_of_line(lines, FIRST_RENAMED_ID);
    size_t end = start_of_line(lines, FIRST_RENAMED_ID + RENAMED_COUNT);
    bool ok = wp_buffer_append(text, lines.data, start, error) && append_markers(text, error) &&
              wp_buffer_append(text, lines.data + end, lines.length - end, error);
    wp_tokenizer_free(uncased);
    return ok;
}

static bool load_default(wp_job *job, const wp_tokenizer_choice *choice, wp_tokenizer **tokenizer,
                         wp_error *error)
{
    wp_model_files files = {0};
    bool ok = wp_buffer_printf(&files.name, error, "vocab-nq.txt") &&
              write_vocabulary(&files.contents[WP_FILE_VOCAB], error) &&
              wp_job_build_tokenizer(job, choice, &files, tokenizer, error);
    wp_model_files_free(&files);
    return ok;
}

bool wp_nq_load_tokenizer(wp_job *job, const wp_tokenizer_choice *choice, wp_tokenizer **tokenizer,
                          wp_error *error)
{
    if (choice->vocab_file == NULL) {
        return load_default(job, choice, tokenizer, error);
    }
    if (!wp_job_load_tokenizer(job, choice, tokenizer, error)) {
        return false;
    }
    if (wp_tokenizer_id(*tokenizer, wp_text_of("[Q]")) == WP_NO_ID) {
        wp_tokenizer_free(*tokenizer);
        *tokenizer = NULL;
        return wp_fail(error, WP_ERROR_DATA,
                       "%s has no [Q], which starts each question; without --vocab_file, "
                       "BERT-joint's own vocabulary is used",
                       choice->vocab_file);
    }
    return true;
}
