// The requests that make up one operation on a path: their token, their retries and their errors.
#ifndef WP_STORAGE_GCS_CALL_H
#define WP_STORAGE_GCS_CALL_H

#include "json/parser.h"
#include "storage/gcs/client.h"

// End it whether or not it could begin.
typedef struct wp_gcs_call {
    wp_storage *storage;
    const char *action; // For messages: "cannot <action> <path>".
    const char *path;

    // The rest starts as zero.
    wp_gcs_client *client;
    wp_http *http;
    const wp_http_reply *reply;
    wp_buffer url;     // For the caller to build its requests' URL in.
    wp_buffer token;   // A copy of the one last sent, as another thread may renew the client's.
    unsigned renewals; // The client's count when it was copied.
    unsigned failures; // In a row. Set it to 0 on progress.
    double failing_since;
} wp_gcs_call;

bool wp_gcs_begin(wp_gcs_call *call, wp_error *error);
void wp_gcs_end(wp_gcs_call *call);

// Sends a request, and sends it again only with a new token. Any reply counts as success.
bool wp_gcs_try(wp_gcs_call *call, wp_http_request request, wp_error *error);

// Whether the reply tells of a fault that may pass.
bool wp_gcs_is_transient(const wp_gcs_call *call);

// Waits longer after each failure in a row. When time is up it fails with the reply's fault.
bool wp_gcs_back_off(wp_gcs_call *call, wp_error *error);

// Those three in a loop, for a request that is safe to repeat. It fails unless the status is 2xx.
bool wp_gcs_send(wp_gcs_call *call, wp_http_request request, wp_error *error);

// Both are false. The first describes the reply's fault, and what to do about it.
bool wp_gcs_fail(const wp_gcs_call *call, wp_error *error);
bool wp_gcs_fail_because(const wp_gcs_call *call, const char *cause, wp_error *error);

// Also false: another run has written the call's object.
bool wp_gcs_fail_overtaken(const wp_gcs_call *call, wp_error *error);

// Whether the latest reply, if there is one, refuses the account.
bool wp_gcs_is_denied(const wp_gcs_call *call);

// Starts `json` inside the object that the reply holds. Ending frees it, and fails if it has.
void wp_gcs_open_reply(const wp_gcs_call *call, wp_json *json, wp_error *error);
bool wp_gcs_close_reply(const wp_gcs_call *call, wp_json *json);

#endif
