#include "storage/gcs/libcurl.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <string.h>

static const char *const library_names[] = {"libcurl.so.4", "libcurl-gnutls.so.4",
                                            "libcurl.4.dylib"};

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    {"curl_global_init", offsetof(wp_libcurl, global_init)},
    {"curl_easy_init", offsetof(wp_libcurl, easy_init)},
    {"curl_easy_setopt", offsetof(wp_libcurl, easy_setopt)},
    {"curl_easy_getinfo", offsetof(wp_libcurl, easy_getinfo)},
    {"curl_easy_reset", offsetof(wp_libcurl, easy_reset)},
    {"curl_easy_strerror", offsetof(wp_libcurl, easy_strerror)},
    {"curl_easy_cleanup", offsetof(wp_libcurl, easy_cleanup)},
    {"curl_multi_init", offsetof(wp_libcurl, multi_init)},
    {"curl_multi_add_handle", offsetof(wp_libcurl, multi_add_handle)},
    {"curl_multi_perform", offsetof(wp_libcurl, multi_perform)},
    {"curl_multi_poll", offsetof(wp_libcurl, multi_poll)},
    {"curl_multi_info_read", offsetof(wp_libcurl, multi_info_read)},
    {"curl_multi_remove_handle", offsetof(wp_libcurl, multi_remove_handle)},
    {"curl_multi_cleanup", offsetof(wp_libcurl, multi_cleanup)},
    {"curl_slist_append", offsetof(wp_libcurl, slist_append)},
    {"curl_slist_free_all", offsetof(wp_libcurl, slist_free_all)},
};

bool wp_libcurl_load(wp_libcurl *curl, wp_error *error)
{
    void *library = NULL;
    for (size_t i = 0; library == NULL && i < WP_COUNT_OF(library_names); i++) {
        library = dlopen(library_names[i], RTLD_LAZY | RTLD_LOCAL);
    }
    if (library == NULL) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "gs:// needs libcurl, which is not installed (on Debian it is libcurl4)");
    }
    for (size_t i = 0; i < WP_COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (address == NULL) {
            return wp_fail(error, WP_ERROR_UNSUPPORTED, "gs:// needs libcurl 7.66 or later");
        }
        memcpy((char *)curl + functions[i].offset, &address, sizeof address);
    }
    return curl->global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ||
           wp_fail(error, WP_ERROR_IO, "libcurl failed to start");
}
