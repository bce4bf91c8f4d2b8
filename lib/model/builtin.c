#include "model/builtin.h"

#include "base/text.h"
#include "model/vocab.h"

// The build generates a file for each, which embeds its image.
extern const char wp_image_bert_base_uncased[];
extern const char wp_image_bert_base_cased[];
extern const char wp_image_bert_base_multilingual_cased[];

static const struct {
    const char *name;
    const void *image;
} builtins[] = {
    {"bert-base-uncased", wp_image_bert_base_uncased},
    {"bert-base-cased", wp_image_bert_base_cased},
    {"bert-base-multilingual-cased", wp_image_bert_base_multilingual_cased},
};

const void *wp_builtin_named(const char *name)
{
    for (size_t i = 0; i < WP_COUNT_OF(builtins); i++) {
        if (strcmp(builtins[i].name, name) == 0) {
            return builtins[i].image;
        }
    }
    return NULL;
}

const void *wp_builtin_with_text(wp_text text)
{
    for (size_t i = 0; i < WP_COUNT_OF(builtins); i++) {
        if (wp_text_equal(wp_vocab_view(builtins[i].image).text, text)) {
            return builtins[i].image;
        }
    }
    return NULL;
}
