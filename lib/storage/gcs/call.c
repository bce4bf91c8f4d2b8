#include "storage/gcs/call.h"

#include "base/cpu.h"
#include "base/hash.h"
#include "base/text.h"

#define HOW_TO_SIGN_IN                                                                             \
    "run `gcloud auth login`, or set CLOUDSDK_AUTH_ACCESS_TOKEN or GOOGLE_APPLICATION_CREDENTIALS"

bool wp_gcs_begin(wp_gcs_call *call, wp_error *error)
{
    if (!wp_gcs_connect(call->storage, &call->client, &call->http, error)) {
        return wp_fail_at(error, "cannot %s %s", call->action, call->path);
    }
    call->reply = wp_http_reply_of(call->http);
    return true;
}

void wp_gcs_end(wp_gcs_call *call)
{
    if (call->http != NULL) {
        wp_gcs_return_connection(call->client, call->http);
    }
    wp_buffer_free(&call->url);
    wp_buffer_free(&call->token);
}

static bool copy_token(wp_gcs_call *call, wp_error *error)
{
    const wp_credentials *credentials = &call->client->credentials;
    pthread_mutex_lock(&call->client->lock);
    call->token.length = 0;
    call->renewals = credentials->renewals;
    bool copied = credentials->token.length == 0 ||
                  wp_buffer_printf(&call->token, error, "%s", credentials->token.data);
    pthread_mutex_unlock(&call->client->lock);
    return copied;
}

// A token from the environment is never replaced: gcloud's might be another account's.
static bool wants_new_token(const wp_gcs_call *call)
{
    long status = call->reply->status;
    return call->client->may_send_token && call->client->credentials.variable == NULL &&
           (status == 401 || (status == 403 && call->token.length == 0));
}

static bool renew_token(wp_gcs_call *call, wp_error *error)
{
    wp_credentials *credentials = &call->client->credentials;
    pthread_mutex_lock(&call->client->lock);
    bool is_new = credentials->renewals != call->renewals || // Another thread has seen to it.
                  wp_credentials_renew(credentials, call->storage, error);
    pthread_mutex_unlock(&call->client->lock);
    if (!is_new && error->status == WP_ERROR_IO) {
        wp_error_prefix(error, "cannot %s %s without credentials (" HOW_TO_SIGN_IN ")",
                        call->action, call->path);
    }
    return is_new;
}

static bool send_with_token(wp_gcs_call *call, wp_http_request request, wp_error *error)
{
    enum {
        MOST_RENEWALS = 2 // gcloud may hand out a cached token in its last moment.
    };
    request.avoids_proxy = call->client->is_loopback; // A proxy would see the token in the clear.
    for (int renewals = 0;; renewals++) {
        if (!copy_token(call, error)) {
            return false;
        }
        request.token = call->token.length > 0 ? call->token.data : NULL;
        if (!wp_http_send(call->http, &request, call->storage, error)) {
            return false;
        }
        if (renewals == MOST_RENEWALS || !wants_new_token(call)) {
            return true;
        }
        if (!renew_token(call, error)) {
            return false;
        }
    }
}

bool wp_gcs_try(wp_gcs_call *call, wp_http_request request, wp_error *error)
{
    const char *project = call->storage->billing_project;
    // An upload's session remembers who pays.
    if (project == NULL || *project == '\0' || strcmp(request.method, "PUT") == 0) {
        return send_with_token(call, request, error);
    }
    wp_buffer url = {0};
    bool built = wp_buffer_printf(&url, error, "%s%c", request.url,
                                  strchr(request.url, '?') != NULL ? '&' : '?') &&
                 wp_url_append(&url, "userProject=", wp_text_of(project), error);
    request.url = url.data;
    bool answered = built && send_with_token(call, request, error);
    wp_buffer_free(&url);
    return answered;
}

bool wp_gcs_is_transient(const wp_gcs_call *call)
{
    if (call->reply->failure != NULL) {
        return !call->reply->is_hopeless;
    }
    long status = call->reply->status;
    return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

bool wp_gcs_back_off(wp_gcs_call *call, wp_error *error)
{
    enum {
        FIRST_MILLISECONDS = 125,
        FIRST_WAITS_IN_ALL = 256, // Less time for retries means shorter waits.
        MOST_DOUBLINGS = 6,
    };
    double now = wp_clock_seconds();
    if (call->failures == 0) {
        call->failing_since = now;
    }
    call->failures++;
    if (now - call->failing_since >= (double)call->client->retry_seconds) {
        return wp_gcs_fail(call, error);
    }
    // Half of the wait is random, so that many workers do not all come back at once.
    double first = (double)call->client->retry_seconds * 1000 / FIRST_WAITS_IN_ALL;
    unsigned half = (first < FIRST_MILLISECONDS ? (unsigned)first : FIRST_MILLISECONDS) / 2
                    << wp_min(call->failures - 1, MOST_DOUBLINGS);
    return wp_storage_sleep(call->storage, half + (unsigned)(wp_siphash_key_random().low % half),
                            error);
}

bool wp_gcs_send(wp_gcs_call *call, wp_http_request request, wp_error *error)
{
    while (wp_gcs_try(call, request, error)) {
        if (!wp_gcs_is_transient(call)) {
            bool succeeded = call->reply->failure == NULL && call->reply->status / 100 == 2;
            call->failures = succeeded ? 0 : call->failures;
            return succeeded || wp_gcs_fail(call, error);
        }
        if (!wp_gcs_back_off(call, error)) {
            break;
        }
    }
    return false;
}

void wp_gcs_open_reply(const wp_gcs_call *call, wp_json *json, wp_error *error)
{
    wp_text body =
        call->reply->body.length > 0 ? wp_buffer_text(&call->reply->body) : wp_text_of("");
    *json = (wp_json){0};
    wp_json_start(json, body, wp_place_start("the reply"), error);
    wp_json_enter(json, WP_JSON_OBJECT);
}

// The parser's own message is dropped, because it may quote the reply, and that the token.
bool wp_gcs_close_reply(const wp_gcs_call *call, wp_json *json)
{
    bool parsed = !json->failed;
    if (!parsed && json->error->status != WP_ERROR_MEMORY) {
        wp_gcs_fail_because(call, "the reply is not what Cloud Storage sends", json->error);
    }
    wp_json_free(json);
    return parsed;
}

// From {"error": {"message": ...}}. It is left out if it repeats the token.
static wp_text server_message(const wp_gcs_call *call, wp_json *json)
{
    enum { MOST_QUOTED = 400 };
    wp_text message = {0};
    if (!wp_json_find(json, "error") || !wp_json_enter(json, WP_JSON_OBJECT) ||
        !wp_json_find(json, "message") || !wp_json_string(json, &message) ||
        (call->token.length > 0 &&
         memmem(message.data, message.length, call->token.data, call->token.length) != NULL)) {
        return wp_text_of("");
    }
    return wp_text_slice(message, 0, wp_min(message.length, MOST_QUOTED));
}

static const char *advice(const wp_gcs_call *call, wp_text message)
{
    long status = call->reply->status;
    if ((status == 401 || status == 403) && !call->client->may_send_token) {
        return "credentials are sent to STORAGE_EMULATOR_HOST only if it is this machine";
    }
    if (status == 400 &&
        memmem(message.data, message.length, "equester pays", strlen("equester pays")) != NULL) {
        return "name the project that pays with --billing_project";
    }
    switch (status) {
    case 401:
        return call->client->credentials.variable != NULL
                   ? " has expired or is wrong; renew it, or unset it so that gcloud is used"
                   : " gave a token that was refused; " HOW_TO_SIGN_IN;
    case 403:
        return "permission denied; give the account the role roles/storage.objectUser on the "
               "bucket";
    case 404:
        return "no such bucket or object; check the name with `gcloud storage ls`";
    case 412:
        return "another run has changed it since this one began, or a policy forbids the request";
    default:
        return status / 100 == 3 ? "the request was redirected, which is never followed"
                                 : "the request failed";
    }
}

static void describe_status(const wp_gcs_call *call, wp_error *error)
{
    long status = call->reply->status;
    pthread_mutex_lock(&call->client->lock);
    const char *origin = wp_credentials_origin(&call->client->credentials);
    pthread_mutex_unlock(&call->client->lock);
    wp_error ignored;
    wp_json json;
    wp_gcs_open_reply(call, &json, &ignored);
    wp_text message = server_message(call, &json);
    wp_error_set(error, status == 404 ? WP_ERROR_NOT_FOUND : WP_ERROR_IO, 0,
                 "%s%s (HTTP %ld%s%.*s)",
                 status == 401 && call->client->may_send_token ? origin : "", advice(call, message),
                 status, message.length > 0 ? ": " : "", (int)message.length, message.data);
    wp_json_free(&json);
}

bool wp_gcs_fail(const wp_gcs_call *call, wp_error *error)
{
    if (call->reply->status == 412) {
        call->storage->is_overtaken = true;
    }
    if (call->reply->failure != NULL) {
        wp_error_set(error, WP_ERROR_IO, 0, "%s", call->reply->failure);
    } else {
        describe_status(call, error);
    }
    return call->failures > 1 ? wp_fail_at(error, "cannot %s %s after %u tries", call->action,
                                           call->path, call->failures)
                              : wp_fail_at(error, "cannot %s %s", call->action, call->path);
}

bool wp_gcs_fail_overtaken(const wp_gcs_call *call, wp_error *error)
{
    call->storage->is_overtaken = true;
    return wp_fail(error, WP_ERROR_IO, "another run has changed %s since this one began",
                   call->path);
}

bool wp_gcs_is_denied(const wp_gcs_call *call)
{
    return call->reply != NULL && (call->reply->status == 401 || call->reply->status == 403);
}

bool wp_gcs_fail_because(const wp_gcs_call *call, const char *cause, wp_error *error)
{
    return wp_fail(error, WP_ERROR_IO, "cannot %s %s: %s", call->action, call->path, cause);
}
