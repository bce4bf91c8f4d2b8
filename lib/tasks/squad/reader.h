// Reads SQuAD in batches: nested as it was published, as MRQA, or as flat rows of any table.
#ifndef WP_TASKS_SQUAD_READER_H
#define WP_TASKS_SQUAD_READER_H

#include "tasks/squad/rows.h"

#include <wordpiece/tokenizer.h>

typedef struct wp_squad_answer {
    wp_text text;
    bool has_start;
    int64_t start; // As the file has it: meant to be in code points, but not checked.
} wp_squad_answer;

typedef struct wp_squad_question {
    wp_text id;              // A number is as the file spells it. With none, it is `made_id`.
    wp_text text;            // `data` is NULL if it is missing.
    wp_switch is_impossible; // WP_DEFAULT if it is missing.
    bool has_answers;        // There is a list, even if it is empty.
    size_t first_answer;     // In the batch.
    size_t answer_count;
    wp_squad_answer detected; // MRQA's first answer with a place. Without one, its text is NULL.
    wp_text stray_key;        // It holds answers that could not be read. Otherwise `data` is NULL.
    bool is_ragged;           // Its row was skipped, so it has only an id.
    wp_place place;           // Of its paragraph or row.
    char made_id[48]; // The line and column of its paragraph or row, and its place there: "3:1#2".
} wp_squad_question;

static inline bool wp_squad_has_own_id(const wp_squad_question *question)
{
    return question->id.data != question->made_id;
}

// Flat rows in a row with the same context are one paragraph.
typedef struct wp_squad_paragraph {
    wp_text context;       // Empty if it is missing.
    size_t first_question; // In the batch.
    size_t question_count;
} wp_squad_paragraph;

// Start from zero. Its texts are valid until it is read into again, also after the reader closes.
typedef struct wp_squad_batch {
    wp_squad_paragraph *paragraphs;
    size_t paragraph_count;
    size_t paragraph_capacity;
    wp_squad_question *questions;
    size_t question_count;
    size_t question_capacity;
    wp_squad_answer *answers;
    size_t answer_count;
    size_t answer_capacity;
    wp_pending_rows pending;
    wp_json_batch source;
    wp_json json;
} wp_squad_batch;

void wp_squad_batch_free(wp_squad_batch *batch);

// For whoever needs the answers: fails if the question has some that could not be read.
bool wp_squad_check_answers(const wp_squad_question *question, wp_error *error);

typedef struct wp_squad_reader wp_squad_reader;

bool wp_squad_open(wp_job *job, const char *path, const wp_table_choice *choice,
                   wp_squad_reader **reader, wp_error *error);

// The same for a file that is open. The reader owns it from then on, even if this fails.
bool wp_squad_take(wp_input_file input, const wp_table_choice *choice, wp_squad_reader **reader,
                   wp_error *error);

// It accepts NULL.
void wp_squad_close(wp_squad_reader *reader);

// Replaces the batch with whole paragraphs, until they have `goal` bytes of text. `*ended` says
// that the file has no more. The last batch may be empty.
bool wp_squad_read(wp_squad_reader *reader, size_t goal, wp_squad_batch *batch, bool *ended,
                   wp_error *error);

// The two halves of wp_squad_read. The second can run on many threads, while the reader is open.
bool wp_squad_cut(wp_squad_reader *reader, size_t goal, wp_squad_batch *batch, bool *ended,
                  wp_error *error);
bool wp_squad_parse(wp_squad_batch *batch, wp_error *error);

// The reader must have a file.
wp_text_file_status wp_squad_status(const wp_squad_reader *reader);

#endif
