// A resumable upload shows nothing in the bucket until its last chunk arrives, and then replaces
// any earlier object at once. So holding that chunk back until `publish` does the work of a rename.
#include "storage/gcs/object.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK_UNIT = 256 << 10, // Every chunk but the last must be a multiple of this.
    LARGEST_CHUNK = 8 << 20,
    MEMORY_FOR_CHUNKS = 16 << 20, // Of all open uploads together, down to one unit each.
    ABANDON_SECONDS = 2,
    MOST_RESTARTS = 4, // Of an upload that had made progress.
};

typedef struct upload {
    wp_sink sink;
    wp_storage *storage;
    wp_gcs_client *client;
    wp_buffer session; // Its URL, which lets anyone write the object: keep it out of messages.
    bool is_open;      // Whether the session has begun and not ended.
    int64_t replaces;  // The generation that the object must still have.
    uint64_t stored;   // What the service has confirmed.
    wp_buffer pending; // The bytes after those. After a restart, the copy has more of them.
    uint64_t written;
    uint32_t crc; // Of all that was written.
    wp_upload_copy copy;
    unsigned restarts;
} upload;

static wp_gcs_call call_for(const upload *self)
{
    return (wp_gcs_call){.storage = self->storage, .action = "write", .path = self->sink.name};
}

// Only the path of the session's URL is believed. Its host could take the token and the data
// elsewhere, and emulators often get their own wrong.
static bool keep_session(upload *self, const wp_gcs_call *call, wp_error *error)
{
    const char *path = call->reply->location.length > 0 ? call->reply->location.data : "";
    if (*path != '/') {
        const char *scheme_end = strstr(path, "://");
        path = scheme_end != NULL ? strchr(scheme_end + strlen("://"), '/') : NULL;
    }
    if (path == NULL) {
        return wp_gcs_fail_because(call, "the service did not begin an upload", error);
    }
    self->session.length = 0;
    self->is_open =
        wp_buffer_printf(&self->session, error, "%s%s", call->client->endpoint.data, path);
    return self->is_open;
}

static bool begin_session(upload *self, wp_gcs_call *call, wp_error *error)
{
    const char *name = NULL;
    call->url.length = 0;
    if (!wp_gcs_bucket_url(call->client, "/upload", call->path, &call->url, &name, error) ||
        !wp_url_append(&call->url, "?uploadType=resumable&name=", wp_text_of(name), error) ||
        !wp_gcs_require_generation(call, "&", self->replaces, error)) {
        return false;
    }
    if (*name == '\0' || name[strlen(name) - 1] == '/') {
        return wp_gcs_fail_because(call, "it is a folder", error);
    }
    wp_http_request request = {
        .method = "POST",
        .url = call->url.data,
        .headers = {"Content-Type: application/json",
                    "X-Upload-Content-Type: application/octet-stream"},
        .body = wp_text_of("{}"),
    };
    return wp_gcs_send(call, request, error) && keep_session(self, call, error);
}

// Sends the first `size` pending bytes. With none, unless it is the last, it asks what is stored.
static bool put(upload *self, wp_gcs_call *call, size_t size, bool is_last, wp_error *error)
{
    char span[48] = "*";
    char total[24] = "*";
    char range[128];
    char hash[64];
    if (size > 0) {
        (void)snprintf(span, sizeof span, "%" PRIu64 "-%" PRIu64, self->stored,
                       self->stored + size - 1);
    }
    if (is_last) {
        (void)snprintf(total, sizeof total, "%" PRIu64, self->stored + size);
    }
    (void)snprintf(range, sizeof range, "Content-Range: bytes %s/%s", span, total);
    (void)snprintf(hash, sizeof hash, "X-Goog-Hash: crc32c=%s", wp_gcs_checksum_of(self->crc).text);
    wp_http_request request = {
        .method = "PUT",
        .url = self->session.data,
        .headers = {"Content-Type: application/octet-stream", range, is_last ? hash : NULL},
        .body = {self->pending.data, size},
    };
    return wp_gcs_try(call, request, error);
}

// A 308 says "Range: bytes=0-N", or nothing if no byte is stored.
static bool drop_stored(upload *self, wp_gcs_call *call, size_t sent, wp_error *error)
{
    wp_text range = wp_buffer_text(&call->reply->range);
    wp_text lead = wp_text_of("bytes=0-");
    int64_t last = -1;
    bool is_valid = range.length == 0 ||
                    (wp_text_starts_with(range, lead) &&
                     wp_parse_integer(wp_text_slice(range, lead.length, range.length), &last));
    uint64_t stored = (uint64_t)last + 1;
    if (!is_valid || stored < self->stored || stored - self->stored > sent) {
        return wp_gcs_fail_because(call, "the service lost track of the upload; run again", error);
    }
    size_t count = (size_t)(stored - self->stored);
    if (count > 0) {
        self->stored = stored;
        self->pending.length -= count;
        memmove(self->pending.data, self->pending.data + count, self->pending.length);
        call->failures = 0;
    }
    return true;
}

// The service itself refuses a last chunk with the wrong checksum, and keeps the earlier object.
// Should a wrong object appear all the same, no trainer must find it.
static bool check_object(upload *self, const wp_gcs_call *call, bool is_last, wp_error *error)
{
    wp_gcs_object object;
    self->is_open = false;
    if (!wp_gcs_parse_object(call, &object, error) || !wp_gcs_note_written(call, &object, error)) {
        return false;
    }
    if (is_last && wp_gcs_object_matches(&object, self->written, self->crc)) {
        return true;
    }
    wp_error_set(error, WP_ERROR_IO, 0, "cannot write %s: %s, %s", call->path,
                 is_last ? "the stored object fails its CRC32C checksum"
                         : "the service ended the upload early",
                 wp_gcs_remove(self->storage, call->path, &(wp_error){0})
                     ? "so the object was removed; run again"
                     : "and the damaged object could not be removed");
    return false;
}

// A lost session can be replaced as long as all its bytes are still at hand.
static bool replace_session(upload *self, wp_gcs_call *call, wp_error *error)
{
    self->is_open = false;
    if (self->stored > 0) {
        if (self->copy.size < self->written) {
            return wp_fail(
                error, WP_ERROR_IO,
                "cannot write %s: the service lost the upload, and its start was not kept "
                "(TMPDIR keeps up to %d MiB); run again",
                call->path, WP_COPY_SPACE_MIB);
        }
        if (self->restarts++ == MOST_RESTARTS) {
            return wp_gcs_fail_because(call, "the service keeps losing the upload", error);
        }
        self->stored = 0;
        self->pending.length = 0;
    }
    wp_gcs_call fresh = call_for(self);
    bool replaced = wp_gcs_back_off(call, error) && wp_gcs_begin(&fresh, error) &&
                    begin_session(self, &fresh, error);
    wp_gcs_end(&fresh);
    return replaced;
}

// Sends one chunk, and goes by what the service then says it has, which may be less.
static bool send_chunk(upload *self, wp_gcs_call *call, bool is_last, wp_error *error)
{
    size_t size = is_last ? self->pending.length : self->pending.length / CHUNK_UNIT * CHUNK_UNIT;
    uint64_t before = self->stored;
    bool has_waited = false;
    bool answered = put(self, call, size, is_last, error);
    while (answered && wp_gcs_is_transient(call)) {
        has_waited = true;
        answered = wp_gcs_back_off(call, error) && put(self, call, 0, false, error);
    }
    if (!answered) {
        return false;
    }
    switch (call->reply->failure == NULL ? call->reply->status : 0) {
    case 200:
    case 201:
        return check_object(self, call, is_last, error);
    case 308: // Here it means "go on", and is no redirect.
        return drop_stored(self, call, size, error) &&
               (self->stored > before || has_waited || wp_gcs_back_off(call, error));
    case 404:
    case 410:
        return replace_session(self, call, error);
    default:
        return wp_gcs_fail(call, error);
    }
}

static size_t chunk_size(const upload *self)
{
    size_t share = MEMORY_FOR_CHUNKS / self->client->open_uploads / CHUNK_UNIT * CHUNK_UNIT;
    return wp_min(wp_max(share, CHUNK_UNIT), LARGEST_CHUNK);
}

static uint64_t pending_end(const upload *self)
{
    return self->stored + self->pending.length;
}

// A file that goes in one request needs no copy.
static void keep_copy(upload *self)
{
    if (!self->copy.is_closed && self->written >= CHUNK_UNIT && self->copy.size < self->written) {
        size_t size = (size_t)(self->written - self->copy.size);
        wp_copy_append(&self->copy, &self->client->copies,
                       self->pending.data + self->pending.length - size, size);
    }
}

// After a restart, it makes up a chunk from the copy.
static bool refill(upload *self, wp_error *error)
{
    size_t chunk = chunk_size(self);
    uint64_t missing = self->written - pending_end(self);
    size_t room = chunk - wp_min(chunk, self->pending.length);
    size_t count = missing < room ? (size_t)missing : room;
    if (count > 0 && (!wp_buffer_reserve(&self->pending, count, error) ||
                      !wp_copy_read(&self->copy, pending_end(self),
                                    self->pending.data + self->pending.length, count, error))) {
        return false;
    }
    self->pending.length += count;
    return true;
}

// Sends all whole units, or with `is_last` everything.
static bool flush(upload *self, bool is_last, wp_error *error)
{
    wp_gcs_call call = call_for(self);
    bool sent = wp_gcs_begin(&call, error) &&
                (self->is_open || wp_gcs_fail_because(&call, "the upload has ended", error));
    keep_copy(self);
    while (sent && (is_last ? self->is_open : self->pending.length >= CHUNK_UNIT)) {
        sent = send_chunk(self, &call, is_last && pending_end(self) == self->written, error) &&
               refill(self, error);
    }
    wp_gcs_end(&call);
    return sent;
}

static bool write_upload(wp_sink *sink, const void *data, size_t size, wp_error *error)
{
    upload *self = (upload *)sink;
    size_t chunk = chunk_size(self);
    self->crc = wp_crc32c_extend(&self->client->crc, self->crc, data, size);
    for (size_t taken = 0; taken < size;) {
        if (self->pending.length >= chunk && !flush(self, false, error)) {
            return false;
        }
        size_t count = wp_min(size - taken, chunk - self->pending.length);
        if (!wp_buffer_append(&self->pending, (const char *)data + taken, count, error)) {
            return false;
        }
        taken += count;
        self->written += count;
    }
    return true;
}

static bool finish_upload(wp_sink *sink, wp_error *error)
{
    return flush((upload *)sink, false, error);
}

static bool publish_upload(wp_sink *sink, wp_error *error)
{
    return flush((upload *)sink, true, error);
}

// A courtesy, so it gets one short try: the service drops a session after a week anyway.
static void abandon(upload *self)
{
    wp_error ignored;
    wp_gcs_call call = call_for(self);
    wp_http_request request = {
        .method = "DELETE",
        .url = self->session.data,
        .headers = {"Content-Length: 0"},
        .avoids_proxy = self->client->is_loopback,
        .seconds = ABANDON_SECONDS,
    };
    if (wp_gcs_begin(&call, &ignored) && wp_http_send(call.http, &request, NULL, &ignored) &&
        call.reply->failure != NULL) {
        self->client->is_unreachable = true;
    }
    wp_gcs_end(&call);
}

static void close_upload(wp_sink *sink)
{
    upload *self = (upload *)sink;
    if (self->client != NULL) {
        if (self->is_open && !self->client->is_unreachable) {
            abandon(self);
        }
        self->client->open_uploads--;
    }
    wp_buffer_free(&self->session);
    wp_buffer_free(&self->pending);
    free(self->copy.extents);
    free(self);
}

bool wp_gcs_lend(wp_sink *sink, wp_scratch *content, wp_error *error)
{
    return wp_copy_borrow(&((upload *)sink)->copy, content, error);
}

static bool enter_in_ledger(upload *self, wp_ledger *ledger, wp_error *error)
{
    wp_ledger_entry entry = wp_ledger_get(ledger, self->sink.name);
    entry.is_output = true;
    self->replaces = entry.generation;
    return wp_ledger_put(ledger, self->sink.name, entry, error);
}

// The session begins at once, so that a missing bucket or permission shows before the work is done.
bool wp_gcs_create(wp_storage *storage, const char *path, wp_sink **sink, wp_error *error)
{
    const char *name = NULL;
    upload *self = wp_allocate_named(sizeof *self, path, &name);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    self->sink = (wp_sink){.write = write_upload,
                           .finish = finish_upload,
                           .publish = publish_upload,
                           .close = close_upload,
                           .name = name};
    self->storage = storage;
    wp_gcs_call call = call_for(self);
    bool begun = wp_gcs_begin(&call, error) && enter_in_ledger(self, &call.client->ledger, error) &&
                 begin_session(self, &call, error);
    wp_gcs_end(&call);
    if (!begun) {
        close_upload(&self->sink);
        return false;
    }
    self->client = call.client;
    self->client->open_uploads++;
    *sink = &self->sink;
    return true;
}
