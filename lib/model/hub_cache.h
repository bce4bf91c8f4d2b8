// Finds a model in the local cache of huggingface_hub. Below a model's folder there,
//
//   refs/BRANCH            holds a commit
//   snapshots/COMMIT/NAME  is a file that was downloaded
//   .no_exist/COMMIT/NAME  marks one that was asked for, and that the model does not have
//
// A program downloads only the files that it needs, so a snapshot may be half of a model.
#ifndef WP_MODEL_HUB_CACHE_H
#define WP_MODEL_HUB_CACHE_H

#include "model/files.h"

// All but the id may be NULL.
typedef struct wp_hub_model {
    const char *id;       // Such as "google-bert/bert-base-cased".
    const char *cache;    // By default the environment says where it is.
    const char *revision; // A branch, tag or commit. By default "main", or else the only one there.
    const char *subfolder;
} wp_hub_model;

// Could the hub have a model of this name?
bool wp_could_be_hub_id(const char *name);

// Succeeds, and leaves `files` without a vocabulary, if the cache has none. It fails with
// WP_ERROR_NOT_FOUND if a file that would change the result may be missing.
bool wp_hub_cache_try(const wp_hub_model *model, wp_model_files *files, wp_error *error);

#endif
