// A list or a dict in a CSV cell, as pandas writes it, to JSON.
#ifndef WP_TASKS_SQUAD_LITERAL_H
#define WP_TASKS_SQUAD_LITERAL_H

#include "base/buffer.h"

// Takes JSON, or what Python and NumPy print, such as {'text': array(['a'], dtype=object)}. Other
// text is appended as a JSON string.
bool wp_literal_append_json(wp_buffer *out, wp_text cell, wp_error *error);

#endif
