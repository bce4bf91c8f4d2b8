// SQuAD's questions to samples.
#ifndef WP_CONVERT_SQUAD_FEATURES_H
#define WP_CONVERT_SQUAD_FEATURES_H

#include "convert/squad/reader.h"
#include "convert/squad/windows.h"
#include "output/samples.h"

#include <wordpiece/encoder.h>

typedef enum wp_alignment {
    WP_ALIGN_REFERENCE,
    WP_ALIGN_OFFSETS,
} wp_alignment;

typedef struct wp_squad_recipe {
    wp_squad_windows windows;
    bool is_training;
    wp_alignment align;
    wp_switch version_2; // Unless it is WP_OFF, a question may be impossible.
} wp_squad_recipe;

// Up to the first without a code.
extern const wp_reason wp_squad_reasons[];

#endif
