#include "base/options.h"

#include "base/buffer.h"

#include <string.h>

bool wp_options_copy(void *copy, size_t copy_size, const void *given, wp_error *error)
{
    enum { LARGEST_PLAUSIBLE_SIZE = 4096 };
    memset(copy, 0, copy_size);
    if (given != NULL) {
        size_t size = *(const size_t *)given;
        if (size <= sizeof size || size > LARGEST_PLAUSIBLE_SIZE) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "a struct's size field is %zu: set it to the sizeof that struct", size);
        }
        for (size_t i = copy_size; i < size; i++) {
            if (((const char *)given)[i] != 0) {
                return wp_fail(error, WP_ERROR_UNSUPPORTED,
                               "an option is set that wordpiece " WP_VERSION_STRING " lacks");
            }
        }
        memcpy(copy, given, wp_min(size, copy_size));
    }
    memcpy(copy, &copy_size, sizeof copy_size);
    return true;
}
