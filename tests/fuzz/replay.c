// Stands in for libFuzzer in an ordinary build: gives a target each file of a folder, once.
#include "fuzz.h"

#include "base/file.h"

#include <dirent.h>
#include <stdio.h>

static void replay(const char *folder, const char *name)
{
    wp_buffer path = {0};
    wp_buffer content = {0};
    wp_error error;
    REQUIRE(wp_buffer_printf(&path, &error, "%s/%s", folder, name));
    (void)fprintf(stderr, "%s\n", path.data);
    REQUIRE(wp_read_file(path.data, SIZE_MAX, &content, &error));
    LLVMFuzzerTestOneInput((const uint8_t *)content.data, content.length);
    wp_buffer_free(&path);
    wp_buffer_free(&content);
}

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    REQUIRE(argc == 2);
    DIR *folder = opendir(argv[1]);
    REQUIRE(folder != NULL);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.') {
            replay(argv[1], entry->d_name);
            count++;
        }
    }
    REQUIRE(closedir(folder) == 0 && count > 0);
    return 0;
}
