// A file of questions: JSON, which is streamed, or any other table. A table's rows become JSON
// objects, so that one parser reads the questions whatever the format.
#ifndef WP_TASKS_SQUAD_ROWS_H
#define WP_TASKS_SQUAD_ROWS_H

#include "input/json_stream.h"
#include "job/table_flags.h"

// Borrowed text as a source. Set the text and the source's name. Closing it does nothing.
typedef struct wp_memory_source {
    wp_source source;
    wp_text text;
    size_t at;
} wp_memory_source;

// Gives the source, at the first byte.
wp_source *wp_memory_source_rewind(wp_memory_source *memory);

// What a cell of text means. An empty one is missing, except as WP_KEY_TEXTS.
typedef enum wp_key_kind {
    WP_KEY_TEXT,
    WP_KEY_NESTED, // It may spell a list or an object.
    WP_KEY_TEXTS,  // It may spell a list of strings.
} wp_key_kind;

// A column, and the key that it becomes. A list of them ends with one that has no name.
typedef struct wp_row_key {
    const char *name;
    wp_key_kind kind;
    bool is_needed;
} wp_row_key;

// Set the keys, and leave the rest zero. It must not move. Close it whatever the outcome.
typedef struct wp_row_file {
    const wp_row_key *keys;
    wp_json_stream *stream; // NULL for a table.
    wp_text_file *file;     // Of that stream.
    wp_table table;
    wp_selection selection;
} wp_row_file;

bool wp_row_file_open(wp_row_file *file, wp_job *job, const char *path,
                      const wp_table_choice *choice, wp_error *error);
// The same for a file that is open. It owns that from then on, even if this fails.
bool wp_row_file_take(wp_row_file *file, wp_input_file input, const wp_table_choice *choice,
                      wp_error *error);
void wp_row_file_close(wp_row_file *file);

wp_text_file_status wp_row_file_status(const wp_row_file *file);

// Whether the path is not a pipe or the like.
bool wp_can_be_read_twice(const char *path);

// A table's rows on their way to JSON. Start from zero, and free the cells.
typedef struct wp_pending_rows {
    const wp_row_file *file; // NULL if there are none, since the file is JSON.
    wp_table_batch cells;
} wp_pending_rows;

// Reads about `size` bytes of rows, to `json` or else to `pending`. The last batch may be empty.
bool wp_row_file_read(wp_row_file *file, size_t size, wp_pending_rows *pending, wp_json_batch *json,
                      bool *ended, wp_error *error);

// Moves pending rows to `json`, on any thread, while the file is open. A ragged row becomes null.
bool wp_pending_rows_finish(wp_pending_rows *pending, wp_json_batch *json, wp_error *error);

#endif
