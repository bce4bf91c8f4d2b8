// libcurl, loaded on first use: linking it would add some thirty libraries to every start.
#ifndef WP_STORAGE_GCS_LIBCURL_H
#define WP_STORAGE_GCS_LIBCURL_H

#include "base/error.h"

#define CURL_DISABLE_TYPECHECK // Its macros would hide the functions.
#include <curl/curl.h>

typedef struct wp_libcurl {
    __typeof__(curl_global_init) *global_init;
    __typeof__(curl_easy_init) *easy_init;
    __typeof__(curl_easy_setopt) *easy_setopt;
    __typeof__(curl_easy_getinfo) *easy_getinfo;
    __typeof__(curl_easy_reset) *easy_reset;
    __typeof__(curl_easy_strerror) *easy_strerror;
    __typeof__(curl_easy_cleanup) *easy_cleanup;
    __typeof__(curl_multi_init) *multi_init;
    __typeof__(curl_multi_add_handle) *multi_add_handle;
    __typeof__(curl_multi_perform) *multi_perform;
    __typeof__(curl_multi_poll) *multi_poll;
    __typeof__(curl_multi_info_read) *multi_info_read;
    __typeof__(curl_multi_remove_handle) *multi_remove_handle;
    __typeof__(curl_multi_cleanup) *multi_cleanup;
    __typeof__(curl_slist_append) *slist_append;
    __typeof__(curl_slist_free_all) *slist_free_all;
} wp_libcurl;

// It is never unloaded, since the program around us may be using it too.
bool wp_libcurl_load(wp_libcurl *curl, wp_error *error);

#endif
