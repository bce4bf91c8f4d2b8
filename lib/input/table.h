// The one way in for rows. A table has named columns, and is in one of the formats of formats.h.
// One thread reads batches of rows in order, and any thread may then parse a batch into cells.
//
//     wp_table_open(&table, storage, path, &options, error)
//     wp_table_select(&table, name, true, &column, error)      for each column of the selection
//     wp_table_read(&table, size, &batch, &ended, error)       in order, until `ended`
//     wp_table_parse(&table, &selection, &batch, error)        in parallel
//
// To add a format, define a wp_table_format in a file of its own, and list it in formats.c.
#ifndef WP_INPUT_TABLE_H
#define WP_INPUT_TABLE_H

#include "input/formats.h"
#include "input/names.h"

// The separator of a table with one column.
#define WP_NO_SEPARATOR '\n'

typedef enum wp_quoting {
    WP_QUOTING_AUTO, // CSV, unless the file has tabs or one column, and a stray quote.
    WP_QUOTING_CSV,
    WP_QUOTING_NONE,
} wp_quoting;

typedef enum wp_bad_rows {
    WP_BAD_ROWS_FAIL,
    WP_BAD_ROWS_SKIP, // A ragged row is given with cells of the kind WP_CELL_RAGGED.
} wp_bad_rows;

// How many of the columns that the caller wants by name are among these. It is 0 if they won't do.
typedef size_t wp_header_recognizer(const void *context, const wp_name_index *names);

// A format ignores the options that do not apply to it.
typedef struct wp_table_options {
    wp_input_options input;
    bool needs_all_columns; // Each that the caller looks for, so JSON is not searched for others.
    bool has_loose_rows;    // See wp_share. Only the columns that the flags name are read.
    wp_quoting quoting;
    char separator; // 0 to find out.
    char quote;     // 0 for the double quote. Another needs a `quoting` that is not auto,
    char escape;    // and so does this. 0 for none.
    bool has_header;
    bool is_header_certain; // The user has said whether there is one.
    wp_bad_rows bad_rows;
    wp_header_recognizer *recognize; // May be NULL.
    const void *context;             // For `recognize`.
    // May be NULL. Its probe is asked about text that would be read as CSV.
    const struct wp_table_format *text_format;
} wp_table_options;

typedef struct wp_table_format wp_table_format;

typedef struct wp_table {
    const char *name;
    size_t column_count;  // 0 if the file is empty.
    wp_text *names;       // From the header, or the keys of the rows. NULL without either.
    size_t header_line;   // Where the header ends, or 1 without one. 0 if each row has its keys.
    wp_name_index index;  // Of the names.
    char separator;       // 0 in a format that has none.
    size_t title_rows;    // Above the header.
    bool may_lack_header; // Neither the user nor the shape of the rows says that it has one.

    // For the formats.
    const wp_table_format *format;
    wp_input_format probed;
    void *state;
    wp_table_options options;
    wp_storage *storage; // Only for a format that is not text.
    wp_text_file *file;  // NULL for a format that is not text.
    wp_source *text;     // The file's.
    size_t name_capacity;
} wp_table;

// Start from a zeroed table, which must not move, and close it whatever the outcome. The path or
// the stream, and what the options point to, are borrowed. Opening may take a pass over the file,
// for its quoting or its keys. It leaves the table at its first row.
bool wp_table_open(wp_table *table, wp_storage *storage, const char *path,
                   const wp_table_options *options, wp_error *error);
bool wp_table_open_stream(wp_table *table, const wp_byte_stream *stream,
                          const wp_table_options *options, wp_error *error);
void wp_table_close(wp_table *table);

// The same for a file that is open. The table owns it from then on, even if this fails.
bool wp_table_take(wp_table *table, wp_input_file input, const wp_table_options *options,
                   wp_error *error);

// Closes the table, and gives its file back as if it were unread.
wp_input_file wp_table_give_back(wp_table *table);

// Goes back to the first row, and holds no buffer until the next read.
void wp_table_rewind(wp_table *table);

wp_text_file_status wp_table_status(const wp_table *table);

typedef struct wp_selection {
    size_t *columns; // Numbers from 0, or WP_NO_COLUMN.
    size_t count;
    bool allows_nested; // Otherwise a list or an object in a selected column is an error.
    size_t first_list;  // If it is not 0, this cell and those after it may be lists all the same.
    bool keeps_blank_rows; // So that rows and output stay in step. Not those at the file's end.
} wp_selection;

// Makes `count` columns that are WP_NO_COLUMN. The caller frees `selection->columns`.
bool wp_selection_init(wp_selection *selection, size_t count, wp_error *error);

// Every column of a selection must come from here, since a format may read no others.
// Finds a column by its name, or else by its number from 1. Unless it `is_needed`, one that is not
// there is WP_NO_COLUMN. In JSON, `a.b` is the key b of the object under a. Looking for that may
// read the file and add columns, so call this only while the table is at its first row.
bool wp_table_select(wp_table *table, wp_text name, bool is_needed, size_t *column,
                     wp_error *error);

// Fails because the header may be a row of data.
bool wp_table_fail_header(const wp_table *table, wp_error *error);

// Selects a needed column of texts. If it is given by number, the header must be beyond doubt.
bool wp_table_select_texts(wp_table *table, wp_text name, size_t *column, wp_error *error);

// Appends the column's name in quotes, or its number.
bool wp_column_describe(const wp_table *table, size_t column, wp_buffer *out, wp_error *error);

// Puts the file in front of the error, and the columns that it does have after it. It is false.
bool wp_table_fail_listing(const wp_table *table, wp_error *error);

typedef enum wp_cell_kind {
    WP_CELL_ABSENT, // The row has no such key, or the column is WP_NO_COLUMN. Take it for null.
    WP_CELL_NULL,   // Also NaN.
    WP_CELL_TEXT,
    WP_CELL_NUMBER,
    WP_CELL_BOOLEAN,
    WP_CELL_NESTED, // A list or an object.
    WP_CELL_RAGGED, // Every cell of a row that WP_BAD_ROWS_SKIP let pass. The caller reports it.
} wp_cell_kind;

typedef struct wp_cell {
    wp_cell_kind kind;
    wp_text text; // Empty if absent or null. Any kind but text is spelled as in JSON.
} wp_cell;

// What a format with a schema knows of a column before its rows are read.
typedef struct wp_column_type {
    wp_cell_kind kind; // Of the cells that are not null. WP_CELL_ABSENT without a schema.
    const wp_strings *class_names;
} wp_column_type;

// For a ClassLabel or a list of them: the names, in the order of their numbers. The cells hold
// those names, which are stripped, distinct and not empty. Otherwise NULL, as for WP_NO_COLUMN.
const wp_strings *wp_table_class_names(const wp_table *table, size_t column);

// Fails if the schema says that the column holds something else than texts.
bool wp_table_require_texts(const wp_table *table, size_t column, wp_error *error);

// Start from zero. One batch can serve many tables in turn.
typedef struct wp_table_batch {
    // What parsing gives, valid until the next read into this batch.
    size_t row_count;
    size_t *lines;  // One for each row.
    wp_cell *cells; // For each row, one for each selected column.
    size_t title_rows;
    size_t blank_rows;
    size_t repeated_headers; // As where files were joined.
    size_t lone_surrogates;

    // For the formats.
    size_t line_capacity;
    size_t cell_capacity;
    const wp_table_format *format;
    void *state;
} wp_table_batch;

void wp_table_batch_free(wp_table_batch *batch);

// Replaces the batch with about `size` bytes of whole rows. The last batch may be empty.
bool wp_table_read(wp_table *table, size_t size, wp_table_batch *batch, bool *ended,
                   wp_error *error);

bool wp_table_parse(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                    wp_error *error);

// The rest is for the formats.

struct wp_table_format {
    size_t state_size; // Of `table->state`, which starts zeroed.
    size_t batch_size; // Of `batch->state`, likewise.
    // For `text_format` in the options: whether text that starts so is in this format.
    bool (*probe)(wp_text start, const wp_table_options *options);
    // Finds the columns. A format of text reads `table->text`. The table is rewound afterwards.
    bool (*open)(wp_table *table, wp_error *error);
    // Adds the column if the rows have it, and leaves the table rewound. May be NULL.
    bool (*find_column)(wp_table *table, wp_text name, bool is_needed, wp_error *error);
    // These three are for a format that is not text, and are NULL in the others.
    bool (*use_column)(wp_table *table, size_t column, wp_error *error); // It has been selected.
    wp_column_type (*type_of_column)(const wp_table *table, size_t column);
    wp_text_file_status (*status)(const wp_table *table);
    // As wp_table_read. It should leave as much work as it can to `parse`.
    bool (*read)(wp_table *table, size_t size, wp_table_batch *batch, bool *ended, wp_error *error);
    // Calls wp_table_add_row for each row.
    bool (*parse)(const wp_table *table, const wp_selection *selection, wp_table_batch *batch,
                  wp_error *error);
    // Each releases what a state holds. After `rewind`, the next read gives the first row.
    void (*rewind)(void *state);
    void (*free_batch)(void *state);
    void (*close)(void *state); // Follows a rewind. May be NULL.
};

extern const wp_table_format wp_arrow_format;
extern const wp_table_format wp_csv_format;
extern const wp_table_format wp_json_format;

// Copies the name.
bool wp_table_add_column(wp_table *table, wp_text name, wp_error *error);

// Returns the new row's cells, all absent, or NULL.
wp_cell *wp_table_add_row(wp_table_batch *batch, size_t width, size_t line, wp_error *error);

#endif
