// Extractive question answering, on both sides of the model:
//
//     wp_qa_encode -> wp_qa_fill -> your model -> wp_qa_answer
#ifndef WORDPIECE_QA_H
#define WORDPIECE_QA_H

#include <wordpiece/batch.h>

#ifdef __cplusplus
extern "C" {
#endif

// Holds an encoder, and one question with its windows and answers. Only one thread may use it at a
// time. It allocates only for an input or a result larger than any before.
typedef struct wp_qa wp_qa;

// The largest max_answers.
#define WP_MAX_ANSWERS 1024

// Lengths are in tokens. The defaults are those of BERT's run_squad.py, but no question is cut
// unasked: it may take half of a window, or 64 tokens, and a longer one is WP_ERROR_LIMIT.
typedef struct wp_qa_options {
    size_t size;
    size_t max_length;          // Of a window, special tokens included: 384.
    size_t max_question_length; // The rest of a question is cut off.
    size_t step;                // From the start of one window to that of the next: 128.
    size_t overlap;             // In place of `step`: what a window repeats from the one before.
    size_t max_answers;         // 20.
    size_t max_answer_length;   // 30.
    wp_unit offsets;            // The unit of all offsets: bytes.
    bool allow_no_answer;       // As in SQuAD 2.0: the empty answer is ranked with the others.
    size_t max_windows;         // Needing more fails with WP_ERROR_LIMIT. With 0, there is no cap.
} wp_qa_options;

typedef struct wp_qa_shape {
    size_t rows;    // The number of windows, which is at least 1.
    size_t columns; // The length of the longest.
} wp_qa_shape;

// The model's output: row-major arrays, with a row for each window.
typedef struct wp_logits {
    size_t size;
    size_t rows;
    size_t columns; // At least the length of the longest window.
    const float *start;
    const float *end;
} wp_logits;

// Later releases may add fields at the end of the next two structs.
typedef struct wp_answer {
    wp_text text; // A slice of the context. It is empty for "no answer".
    wp_span span;
    double start_logit;
    double end_logit;
    double probability;           // The softmax of start_logit + end_logit, over this list.
    const struct wp_answer *next; // The next best, or NULL.
} wp_answer;

typedef struct wp_answers {
    // Never NULL: if no span is possible, it is the empty answer. No text is listed twice. With
    // allow_no_answer the empty answer is always listed, even if that makes one more than asked.
    const wp_answer *best;
    const wp_answer *best_span; // The best that is not empty, or NULL.
    // The score of "no answer" less that of best_span, or INFINITY if there is none. A SQuAD 2.0
    // model abstains when this is above a threshold, usually 0.
    double no_answer_score;
} wp_answers;

WP_API wp_status wp_qa_new(const wp_tokenizer *tokenizer, wp_qa **qa, wp_error *error);
WP_API void wp_qa_free(wp_qa *qa);

// Cuts the context, which must be under 2 GiB, into windows that each start with the question.
// The context is borrowed for as long as its answers are in use.
WP_API wp_status wp_qa_encode(wp_qa *qa, wp_text question, wp_text context,
                              const wp_qa_options *options, wp_qa_shape *shape, wp_error *error);

// Writes the latest windows to tensors of at least their shape, padded on the right.
WP_API wp_status wp_qa_fill(wp_qa *qa, const wp_tensors *tensors, wp_error *error);

// Ranks spans as run_squad.py does. `*answers` belongs to `qa`, and is valid until its next call.
WP_API wp_status wp_qa_answer(wp_qa *qa, const wp_logits *logits, const wp_answers **answers,
                              wp_error *error);

#ifdef __cplusplus
}
#endif

#endif
