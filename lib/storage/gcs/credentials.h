// The access token: from the environment, or else from gcloud once the service has asked for one.
// So public objects need no gcloud, and nobody waits for it to start without need.
#ifndef WP_STORAGE_GCS_CREDENTIALS_H
#define WP_STORAGE_GCS_CREDENTIALS_H

#include "storage/storage.h"

typedef struct wp_credentials {
    const char *variable; // The one that the token came from, or NULL.
    wp_buffer token;      // Terminated, unless its length is 0: then there is none.
    unsigned renewals;
} wp_credentials;

// Start from zero, and free `token` at the end. No error quotes a token.
bool wp_credentials_from_environment(wp_credentials *credentials, wp_error *error);
bool wp_credentials_from_gcloud(wp_credentials *credentials, const wp_storage *storage,
                                wp_error *error);

#endif
