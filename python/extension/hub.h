// Lets the command download a model by name.
#ifndef WP_PYTHON_HUB_H
#define WP_PYTHON_HUB_H

#include <wordpiece/base.h>

// A wp_model_downloader. It takes the GIL.
bool wp_py_download_model(const char *id, wp_error *error);

#endif
