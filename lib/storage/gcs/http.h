// One HTTP exchange at a time, on a connection that is kept between them. Redirects are never
// followed, so a request reaches only the host in its URL.
#ifndef WP_STORAGE_GCS_HTTP_H
#define WP_STORAGE_GCS_HTTP_H

#include "storage/gcs/libcurl.h"
#include "storage/storage.h"

typedef struct wp_http_request {
    const char *method;
    const char *url;
    const char *headers[3]; // Any may be NULL.
    const char *token;      // For the Authorization header, or NULL.
    wp_text body;           // Sent with PUT and POST.
    bool streams;           // A successful reply's body comes in parts. See wp_http_continue.
    bool avoids_proxy;
    long seconds; // The most that it may take in all. With 0 only a stall ends it.
} wp_http_request;

typedef struct wp_http_reply {
    long status;         // 0 if none came.
    bool ended;          // Whether in success or in failure.
    const char *failure; // Why the exchange broke off, or NULL.
    bool is_hopeless;    // Trying again would not mend that, as with a bad certificate.
    wp_buffer body;
    wp_buffer location; // These two headers are terminated, unless their length is 0.
    wp_buffer range;
} wp_http_reply;

typedef struct wp_http wp_http;

bool wp_http_new(const wp_libcurl *curl, wp_http **http, wp_error *error);
void wp_http_free(wp_http *http);

// Of the latest exchange. It lives as long as `http`.
const wp_http_reply *wp_http_reply_of(const wp_http *http);

// Both wait until the reply has ended or, if it streams, has some body. They fail only if memory
// runs out or `storage`, which may be NULL, is cancelled: the network's faults are in the reply.
bool wp_http_send(wp_http *http, const wp_http_request *request, const wp_storage *storage,
                  wp_error *error);
// Replaces the body with its next part.
bool wp_http_continue(wp_http *http, const wp_storage *storage, wp_error *error);

// Breaks off the exchange, if it is still going on.
void wp_http_stop(wp_http *http);

#endif
