// SQuAD's questions to samples.
//
// In the evaluation split, each question makes its windows in file order. A question makes none if
// it has no text, or if its context has no token. `answers` must count in the same way.
#ifndef WP_TASKS_SQUAD_FEATURES_H
#define WP_TASKS_SQUAD_FEATURES_H

#include "convert/fingerprint.h"
#include "output/samples.h"
#include "tasks/squad/answer_lengths.h"
#include "tasks/squad/flags.h"
#include "tasks/squad/label_reference.h"
#include "tasks/squad/reader.h"

typedef enum wp_alignment {
    WP_ALIGN_REFERENCE,
    WP_ALIGN_OFFSETS,
} wp_alignment;

typedef struct wp_squad_recipe {
    wp_qa_options options;
    bool is_training;
    wp_alignment align;
    wp_switch version_2; // Unless it is WP_OFF, a question may be impossible.
} wp_squad_recipe;

// --align and --version_2_with_negative. Their struct is wp_squad_recipe.
extern const wp_flag wp_squad_label_flags[];

// By wp_squad_reason, up to WP_SQUAD_SOUND, which has no code.
extern const wp_reason wp_squad_reasons[];

wp_schema wp_squad_schema(const wp_tokenizer *tokenizer, const wp_squad_recipe *recipe);

// Whether the file says so, outright or by an empty list of answers.
static inline bool wp_squad_is_impossible(const wp_squad_question *question)
{
    return question->is_impossible == WP_DEFAULT
               ? question->has_answers && question->answer_count == 0 &&
                     question->stray_key.data == NULL
               : question->is_impossible == WP_ON;
}

bool wp_squad_has_impossible(const wp_squad_batch *batch);

// A batch, and the scratch that converts it, for one thread. Start from zero.
typedef struct wp_squad_worker {
    wp_squad_batch batch;
    wp_fingerprint *fingerprint;       // Gets each question that has windows, unless it is NULL.
    wp_answer_lengths *answer_lengths; // Gets each answer that is trained on,
    size_t answer_count;               // of which the batch has so many.
    wp_squad_context context;
    wp_reference_labeller labeller;
    wp_tokens question_tokens; // Of all the batch's questions,
    wp_text *question_texts;
    size_t text_capacity;
    size_t *question_ends; // and where each one's end.
    size_t end_capacity;
} wp_squad_worker;

// It takes a wp_squad_worker, and has the type of a task's `release`.
void wp_squad_worker_free(void *own);

// Adds the samples of the worker's parsed batch. They must have wp_squad_schema and
// wp_squad_reasons.
bool wp_squad_convert(wp_squad_worker *worker, const wp_squad_recipe *recipe, wp_encoder *encoder,
                      wp_samples *samples, wp_error *error);

#endif
