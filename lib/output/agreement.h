// Whether two splits, as their manifests describe them, belong to one data set.
#ifndef WP_OUTPUT_AGREEMENT_H
#define WP_OUTPUT_AGREEMENT_H

#include "output/manifest.h"

// Fails with WP_ERROR_DATA, and says what differs. A setting that either lacks is not compared.
bool wp_splits_agree(const wp_manifest *first, const wp_manifest *second, wp_error *error);

#endif
