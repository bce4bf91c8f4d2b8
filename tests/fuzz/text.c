// Any bytes as text, in both dialects. Besides the switches of tokenizers.h, m chooses the
// multilingual vocabulary, and r repeats the text until the encoder has to take it in parts.
#include "tokenizers.h"

#include "encode/stage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    wp_buffer text = fuzz_copy(input.body);
    while (fuzz_has_switch(&input, 'r') && text.length > 0 && text.length <= WP_STAGE_SIZE) {
        wp_error error;
        REQUIRE(wp_buffer_append(&text, input.body.data, input.body.length, &error));
    }
    const char *name = fuzz_has_switch(&input, 'm') ? "bert-base-multilingual-cased" : NULL;
    wp_tokenizer_options options = fuzz_tokenizer_options(&input);
    wp_tokenizer *tokenizer = NULL;
    REQUIRE(wp_tokenizer_load(name, &options, &tokenizer, NULL) == WP_OK);
    fuzz_check_text(tokenizer, wp_buffer_text(&text));
    wp_tokenizer_free(tokenizer);
    wp_buffer_free(&text);
    return 0;
}
