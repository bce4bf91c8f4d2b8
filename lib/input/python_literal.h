// A list or a dict in a CSV cell, as Python, NumPy or Spark prints it, to JSON.
#ifndef WP_INPUT_PYTHON_LITERAL_H
#define WP_INPUT_PYTHON_LITERAL_H

#include "base/buffer.h"

// Takes JSON, or a literal such as {'text': array(['a'], dtype=object)}. Other text is appended as
// a JSON string.
bool wp_literal_append_json(wp_buffer *out, wp_text cell, wp_error *error);

// Whether it is enclosed as a list, a tuple or a set is.
bool wp_is_bracketed(wp_text text);

// Takes a bracketed cell as a flat list of texts, which need no quotes: ('a', 'b'), [0 2] or
// [sci fi, drama]. If it is nested, or a quote is not closed, what is appended is not JSON.
bool wp_literal_append_texts(wp_buffer *out, wp_text cell, wp_error *error);

#endif
