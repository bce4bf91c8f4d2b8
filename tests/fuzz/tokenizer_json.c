// A text, and then the files of a model folder in the order of wp_model_file. An empty part is an
// absent file. The switches are those of tokenizers.h.
#include "tokenizers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wp_text text = fuzz_next_part(&input);
    wp_model_files files = {.is_folder = true};
    for (size_t which = 0; which < WP_MODEL_FILE_COUNT; which++) {
        wp_text content = fuzz_next_part(&input);
        files.contents[which] = content.length > 0 ? fuzz_copy(content) : (wp_buffer){0};
    }
    fuzz_check_model(&files, &input, text);
    return 0;
}
