#include "storage/gcs/libcurl.h"

#include "base/buffer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static const char *const library_names[] = {"libcurl.so.4", "libcurl-gnutls.so.4",
                                            "libcurl.4.dylib"};

#define NAME_AND_OFFSET(name) {"curl_" #name, offsetof(wp_libcurl, name)},

static const struct {
    const char *name;
    size_t offset;
} functions[] = {WP_LIBCURL_FUNCTIONS(NAME_AND_OFFSET)};

// TensorFlow exports a curl of its own, to which libcurl's calls of itself would go, and crash.
// Without such a copy the usual order stays, which sanitizers and other allocators rely on.
static int own_symbols_first(void)
{
#ifdef RTLD_DEEPBIND
    if (dlsym(RTLD_DEFAULT, "curl_easy_init") != NULL) {
        return RTLD_DEEPBIND;
    }
#endif
    return 0;
}

static bool load(wp_libcurl *curl, wp_error *error)
{
    void *library = NULL;
    for (size_t i = 0; library == NULL && i < WP_COUNT_OF(library_names); i++) {
        library = dlopen(library_names[i], RTLD_LAZY | RTLD_LOCAL | own_symbols_first());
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

// Before 7.84, curl_global_init is not thread-safe, and jobs may start on many threads at once.
bool wp_libcurl_load(wp_libcurl *curl, wp_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static wp_libcurl loaded;
    static bool is_loaded;
    pthread_mutex_lock(&lock);
    bool ok = is_loaded = is_loaded || load(&loaded, error);
    *curl = loaded;
    pthread_mutex_unlock(&lock);
    return ok;
}
