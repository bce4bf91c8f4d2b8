// Any bytes as text, in both dialects. Besides the switches of tokenizers.h, m chooses the
// multilingual vocabulary.
#include "tokenizers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    const char *name = fuzz_has_switch(&input, 'm') ? "bert-base-multilingual-cased" : NULL;
    wp_tokenizer_options options = fuzz_tokenizer_options(&input);
    wp_tokenizer *tokenizer = NULL;
    REQUIRE(wp_tokenizer_load(name, &options, &tokenizer, NULL) == WP_OK);
    fuzz_check_text(tokenizer, input.body);
    wp_tokenizer_free(tokenizer);
    return 0;
}
