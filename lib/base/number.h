// Text to numbers, whatever the locale. Each takes the whole text or returns false.
#ifndef WP_BASE_NUMBER_H
#define WP_BASE_NUMBER_H

#include <wordpiece/base.h>

// Digits with an optional sign, within 64 bits.
bool wp_parse_integer(wp_text text, int64_t *value);

// In bytes. The exact value of any double takes at most 1,077.
enum { WP_LONGEST_DECIMAL = 2000 };

// A decimal such as 1, -.5 or 2.5e-3, correctly rounded. Beyond the range it is infinite.
bool wp_parse_double(wp_text text, double *value);

#endif
