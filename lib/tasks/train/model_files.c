#include "tasks/train/model_files.h"

#include "base/text.h"
#include "json/writer.h"
#include "model/tokenizer.h"

static const char *const SPECIAL_KEYS[] = {"unk_token", "cls_token", "sep_token", "pad_token",
                                           "mask_token"};

static void put_string(wp_json_writer *json, const char *key, const char *value)
{
    wp_json_put_string(wp_json_key(json, key), value);
}

static void put_boolean(wp_json_writer *json, const char *key, bool value)
{
    wp_json_put_boolean(wp_json_key(json, key), value);
}

static void put_token(wp_json_writer *json, const char *key, const wp_tokenizer *base, int32_t id)
{
    wp_json_put_text(wp_json_key(json, key), wp_tokenizer_token(base, id));
}

static void begin_part(wp_json_writer *json, const char *key, const char *type)
{
    wp_json_begin_object(wp_json_key(json, key));
    put_string(json, "type", type);
}

static void put_added_tokens(wp_json_writer *json, const wp_tokenizer *base,
                             const wp_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const wp_added_token *token = &patterns->tokens[i];
        wp_json_begin_object(json);
        wp_json_put_integer(wp_json_key(json, "id"), token->id);
        put_token(json, "content", base, token->id);
        put_boolean(json, "single_word", token->single_word);
        put_boolean(json, "lstrip", token->strip_left);
        put_boolean(json, "rstrip", token->strip_right);
        put_boolean(json, "normalized", token->normalized);
        put_boolean(json, "special", token->special);
        wp_json_end_object(json);
    }
}

static void put_template_item(wp_json_writer *json, const char *kind, wp_text id, int32_t type_id)
{
    wp_json_begin_object(json);
    wp_json_begin_object(wp_json_key(json, kind));
    wp_json_put_text(wp_json_key(json, "id"), id);
    wp_json_put_integer(wp_json_key(json, "type_id"), type_id);
    wp_json_end_object(json);
    wp_json_end_object(json);
}

static void put_template(wp_json_writer *json, const wp_tokenizer *base, bool is_pair)
{
    const wp_template *template = &base->templates[is_pair];
    wp_json_begin_array(wp_json_key(json, is_pair ? "pair" : "single"));
    for (size_t part = 0; part < WP_COUNT_OF(template->specials); part++) {
        const wp_specials *specials = &template->specials[part];
        for (size_t i = 0; i < specials->count; i++) {
            put_template_item(json, "SpecialToken", wp_tokenizer_token(base, specials->ids[i]),
                              specials->type_ids[i]);
        }
        if (part <= (size_t)is_pair) {
            put_template_item(json, "Sequence", wp_text_of(part == 0 ? "A" : "B"),
                              template->text_type_ids[part]);
        }
    }
    wp_json_end_array(json);
}

static bool is_in_template(const wp_tokenizer *base, int32_t id)
{
    bool is_in = false;
    for (size_t i = 0; i < 2 * WP_COUNT_OF(base->templates->specials); i++) {
        const wp_specials *specials = &base->templates[i % 2].specials[i / 2];
        for (size_t at = 0; at < specials->count; at++) {
            is_in |= specials->ids[at] == id;
        }
    }
    return is_in;
}

static void put_post_processor(wp_json_writer *json, const wp_tokenizer *base)
{
    begin_part(json, "post_processor", "TemplateProcessing");
    put_template(json, base, false);
    put_template(json, base, true);
    wp_json_begin_object(wp_json_key(json, "special_tokens"));
    for (int32_t id = 0; (size_t)id < wp_tokenizer_size(base); id++) {
        if (is_in_template(base, id)) {
            wp_json_begin_object(wp_json_text_key(json, wp_tokenizer_token(base, id)));
            put_token(json, "id", base, id);
            wp_json_put_integers(wp_json_key(json, "ids"), &(int64_t){id}, 1);
            wp_json_begin_array(wp_json_key(json, "tokens"));
            wp_json_put_text(json, wp_tokenizer_token(base, id));
            wp_json_end_array(json);
            wp_json_end_object(json);
        }
    }
    wp_json_end_object(json);
    wp_json_end_object(json);
}

static void put_model(wp_json_writer *json, const wp_tokenizer *base, const wp_token_list *entries)
{
    begin_part(json, "model", "WordPiece");
    put_token(json, "unk_token", base, base->special_ids[WP_SPECIAL_UNK]);
    wp_json_put_text(wp_json_key(json, "continuing_subword_prefix"), base->prefix);
    wp_json_put_count(json, "max_input_chars_per_word", base->settings.max_word_length);
    wp_json_begin_object(wp_json_key(json, "vocab"));
    for (size_t id = 0; id < entries->count; id++) {
        wp_text entry = wp_token_list_at(entries, id);
        // Of an old vocabulary's equal lines, only the last has its id.
        if (id >= wp_tokenizer_size(base) || wp_tokenizer_id(base, entry) == (int32_t)id) {
            wp_json_put_integer(wp_json_text_key(json, entry), (int64_t)id);
        }
    }
    wp_json_end_object(json);
    wp_json_end_object(json);
}

static bool write_tokenizer(wp_json_writer *json, const wp_tokenizer *base,
                            const wp_token_list *entries)
{
    wp_json_begin_object(json);
    put_string(json, "version", "1.0");
    wp_json_put_null(wp_json_key(json, "truncation"));
    wp_json_put_null(wp_json_key(json, "padding"));
    wp_json_begin_array(wp_json_key(json, "added_tokens"));
    put_added_tokens(json, base, &base->raw_patterns);
    put_added_tokens(json, base, &base->normalized_patterns);
    wp_json_end_array(json);
    begin_part(json, "normalizer", "BertNormalizer");
    put_boolean(json, "clean_text", base->rules.clean);
    put_boolean(json, "handle_chinese_chars", base->settings.split_cjk == WP_ON);
    put_boolean(json, "strip_accents", base->settings.strip_accents == WP_ON);
    put_boolean(json, "lowercase", base->settings.lower_case == WP_ON);
    wp_json_end_object(json);
    begin_part(json, "pre_tokenizer", "BertPreTokenizer");
    wp_json_end_object(json);
    put_post_processor(json, base);
    begin_part(json, "decoder", "WordPiece");
    wp_json_put_text(wp_json_key(json, "prefix"), base->prefix);
    put_boolean(json, "cleanup", true);
    wp_json_end_object(json);
    put_model(json, base, entries);
    wp_json_end_object(json);
    return wp_json_end_document(json);
}

// transformers' BertTokenizer would replace any other template or prefix with its own.
static bool is_like_bert(const wp_tokenizer *base)
{
    const wp_template *pair = &base->templates[true];
    return wp_text_is(base->prefix, "##") && pair->text_type_ids[1] == 1 &&
           pair->specials[0].count == 1 && pair->specials[1].count == 1 &&
           pair->specials[2].count == 1;
}

static bool write_config(wp_json_writer *json, const wp_tokenizer *base)
{
    wp_json_begin_object(json);
    put_string(json, "tokenizer_class",
               is_like_bert(base) ? "BertTokenizer" : "PreTrainedTokenizerFast");
    put_boolean(json, "do_lower_case", base->settings.lower_case == WP_ON);
    put_boolean(json, "strip_accents", base->settings.strip_accents == WP_ON);
    put_boolean(json, "tokenize_chinese_chars", base->settings.split_cjk == WP_ON);
    if (base->max_length != 0) {
        wp_json_put_count(json, "model_max_length", base->max_length);
    }
    for (size_t i = 0; i < WP_SPECIAL_COUNT; i++) {
        if (base->special_ids[i] != WP_NO_ID) {
            put_token(json, SPECIAL_KEYS[i], base, base->special_ids[i]);
        }
    }
    wp_json_begin_array(wp_json_key(json, "additional_special_tokens"));
    for (int32_t id = 0; (size_t)id < wp_tokenizer_size(base); id++) {
        bool has_role = false;
        for (size_t i = 0; i < WP_SPECIAL_COUNT; i++) {
            has_role |= base->special_ids[i] == id;
        }
        if (base->is_special[id] && !has_role) {
            wp_json_put_text(json, wp_tokenizer_token(base, id));
        }
    }
    wp_json_end_array(json);
    wp_json_end_object(json);
    return wp_json_end_document(json);
}

bool wp_model_files_write(const wp_tokenizer *base, const wp_token_list *entries,
                          wp_model_files *files, wp_error *error)
{
    wp_buffer *contents = files->contents;
    wp_json_writer tokenizer = {.out = &contents[WP_FILE_TOKENIZER], .error = error, .indent = 2};
    wp_json_writer config = {
        .out = &contents[WP_FILE_TOKENIZER_CONFIG], .error = error, .indent = 2};
    return wp_buffer_append(&contents[WP_FILE_VOCAB], entries->text.data, entries->text.length,
                            error) &&
           write_tokenizer(&tokenizer, base, entries) && write_config(&config, base);
}
