// A vocab.txt, and then a text for it. The switches are those of tokenizers.h.
#include "tokenizers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wp_model_files files = {0};
    files.contents[WP_FILE_VOCAB] = fuzz_copy(fuzz_next_part(&input));
    fuzz_check_model(&files, &input, input.body);
    return 0;
}
