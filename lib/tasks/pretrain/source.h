// Reads a corpus, and gives it in the layout of create_pretraining_data.py: a sentence on each
// line, and a blank line after each document. A table's row is a document, and a file's end ends
// one.
//
// One thread does this, so that all that follows is the same for a table as for its sentences in
// lines.
#ifndef WP_TASKS_PRETRAIN_SOURCE_H
#define WP_TASKS_PRETRAIN_SOURCE_H

#include "convert/texts.h"

// Of the text so far.
typedef struct wp_corpus_shape {
    uint64_t sentences;
    uint64_t documents;
    uint64_t lone_sentences; // Those that are a whole document.
    uint64_t open_sentences; // Since the last document ended.
} wp_corpus_shape;

typedef struct wp_corpus_source {
    bool splits;       // It finds the sentences. Otherwise each line is one.
    bool is_for_pairs; // It refuses a corpus that cannot give next sentences.

    // The rest starts as zero.
    wp_filter_driver files;
    wp_block block;
    wp_buffer unfinished; // A sentence that the next block may go on with.
    wp_text_table table;
    bool is_in_table;
    wp_table_batch rows;
    wp_buffer lines;
    wp_corpus_shape shape;
} wp_corpus_source;

// It borrows the settings. Close it whatever the outcome.
bool wp_corpus_source_open(wp_corpus_source *source, wp_job *job,
                           const wp_filter_settings *settings, const wp_strings *inputs,
                           wp_error *error);
void wp_corpus_source_close(wp_corpus_source *source);

// Gives some whole lines, each with its LF, which last until the next call. None means the end.
bool wp_corpus_source_read(wp_corpus_source *source, wp_text *lines, wp_error *error);

#endif
