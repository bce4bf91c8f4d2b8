// NumPy's .npy files: little-endian arrays in row-major order.
#ifndef WP_OUTPUT_NPY_H
#define WP_OUTPUT_NPY_H

#include "storage/storage.h"

typedef enum wp_number_type {
    WP_TYPE_INT32,
    WP_TYPE_INT64,
    WP_TYPE_FLOAT32,
    WP_TYPE_FLOAT64,
    WP_TYPE_FLOAT16,
} wp_number_type;

size_t wp_number_size(wp_number_type type);

// As NumPy calls it, such as "int32".
const char *wp_number_name(wp_number_type type);

enum {
    WP_NPY_MAX_RANK = 3,
    WP_NPY_MAGIC_SIZE = 6,
    WP_NPY_HEADER_SIZE = 128,
};

typedef struct wp_npy_array {
    wp_number_type type;
    size_t rank;
    uint64_t shape[WP_NPY_MAX_RANK];
} wp_npy_array;

// Its size is the same for any shape, so it can be written again once the rows are counted.
void wp_npy_format_header(const wp_npy_array *array, char header[WP_NPY_HEADER_SIZE]);

// Whether a file that starts with these bytes is a .npy file.
bool wp_npy_has_magic(wp_text start);

// Reads from the first byte of the file up to the first byte of the values.
bool wp_npy_read_header(wp_source *source, wp_npy_array *array, wp_error *error);

#endif
