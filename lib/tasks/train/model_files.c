#include "tasks/train/model_files.h"

#include "base/text.h"
#include "json/writer.h"
#include "model/config.h"
#include "model/tokenizer.h"

#include <stdio.h>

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

// ---- tokenizer_config.json

// The old model's two configs, each at the start of its object. One that is absent is empty.
typedef struct old_configs {
    wp_json tokenizer;
    wp_json model;
} old_configs;

static void open_config(wp_json *json, const wp_model_files *old, wp_model_file which,
                        wp_error *error)
{
    const wp_buffer *content = &old->contents[which];
    wp_text text = content->length > 0 ? wp_buffer_text(content) : wp_text_of("{}");
    wp_json_start(json, wp_text_without_bom(text), wp_place_start(wp_model_file_names[which]),
                  error);
}

static wp_text setting_of(wp_json *config, const char *key)
{
    wp_json_cursor root = config->cursor;
    wp_text value = wp_text_of("");
    wp_config_text(config, root, key, &value);
    config->cursor = root;
    return value;
}

static bool has_setting(wp_json *config, const char *key)
{
    wp_json_cursor root = config->cursor;
    bool has = wp_config_seek(config, root, key);
    config->cursor = root;
    return has;
}

// transformers' BertTokenizer would replace any other template, prefix or word limit with its own.
static bool is_like_bert(const wp_tokenizer *base)
{
    enum { ITS_WORD_LENGTH = 100 };
    const wp_template *pair = &base->templates[true];
    return wp_text_is(base->prefix, "##") && pair->text_type_ids[1] == 1 &&
           pair->specials[0].count == 1 && pair->specials[1].count == 1 &&
           pair->specials[2].count == 1 && base->rules.clean &&
           base->settings.max_word_length == ITS_WORD_LENGTH;
}

// The class also says which inputs the model gets. The new folder has no config.json to imply it.
static void put_class(wp_json_writer *json, const wp_tokenizer *base, old_configs *old)
{
    const char *key = "tokenizer_class";
    wp_text named = setting_of(&old->tokenizer, key);
    named = named.length > 0 ? named : setting_of(&old->model, key);
    const char *family = wp_tokenizer_family(setting_of(&old->model, "model_type"));
    if (named.length > 0) {
        wp_json_put_text(wp_json_key(json, key), named);
    } else if (family != NULL || is_like_bert(base)) {
        char name[32];
        (void)snprintf(name, sizeof name, "%sTokenizer", family != NULL ? family : "Bert");
        put_string(json, key, name);
    } else {
        put_string(json, key, "PreTrainedTokenizerFast");
        // In transformers 5, this class would give no token_type_ids.
        if (base->templates[true].text_type_ids[1] != 0 &&
            !has_setting(&old->tokenizer, "model_input_names")) {
            wp_json_put_raw(wp_json_key(json, "model_input_names"),
                            wp_text_of("[\"input_ids\", \"token_type_ids\", \"attention_mask\"]"));
        }
    }
}

// All but what is written anew, what tokenizer.json has, and the paths of the old files.
static bool is_carried_over(wp_text key)
{
    static const char *const others[] = {"tokenizer_class",
                                         "do_lower_case",
                                         "strip_accents",
                                         "tokenize_chinese_chars",
                                         "model_max_length",
                                         "max_len",
                                         "additional_special_tokens",
                                         "added_tokens_decoder",
                                         "name_or_path",
                                         "vocab_file",
                                         "tokenizer_file",
                                         "full_tokenizer_file",
                                         "special_tokens_map_file"};
    return wp_config_choose(key, others, WP_COUNT_OF(others)) == WP_COUNT_OF(others) &&
           wp_config_choose(key, wp_special_token_keys, WP_SPECIAL_COUNT) == WP_SPECIAL_COUNT;
}

static void put_other_settings(wp_json_writer *json, wp_json *config)
{
    wp_json_enter(config, WP_JSON_OBJECT);
    for (wp_text key, value; wp_json_member(config, &key) && wp_json_raw(config, &value);) {
        if (is_carried_over(key)) {
            wp_json_put_raw(wp_json_text_key(json, key), value);
        }
    }
}

static bool write_config(wp_json_writer *json, const wp_tokenizer *base, old_configs *old)
{
    wp_json_begin_object(json);
    put_class(json, base, old);
    put_boolean(json, "do_lower_case", base->settings.lower_case == WP_ON);
    put_boolean(json, "strip_accents", base->settings.strip_accents == WP_ON);
    put_boolean(json, "tokenize_chinese_chars", base->settings.split_cjk == WP_ON);
    if (base->max_length != 0) {
        wp_json_put_count(json, "model_max_length", base->max_length);
    }
    for (size_t i = 0; i < WP_SPECIAL_COUNT; i++) {
        if (base->special_ids[i] != WP_NO_ID) {
            put_token(json, wp_special_token_keys[i], base, base->special_ids[i]);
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
    put_other_settings(json, &old->tokenizer);
    wp_json_end_object(json);
    return !old->tokenizer.failed && !old->model.failed && wp_json_end_document(json);
}

bool wp_model_files_write(const wp_tokenizer *base, const wp_model_files *old,
                          const wp_token_list *entries, wp_model_files *files, wp_error *error)
{
    wp_buffer *contents = files->contents;
    wp_json_writer tokenizer = {.out = &contents[WP_FILE_TOKENIZER], .error = error, .indent = 2};
    wp_json_writer config = {
        .out = &contents[WP_FILE_TOKENIZER_CONFIG], .error = error, .indent = 2};
    old_configs configs = {0};
    open_config(&configs.tokenizer, old, WP_FILE_TOKENIZER_CONFIG, error);
    open_config(&configs.model, old, WP_FILE_MODEL_CONFIG, error);
    bool ok = wp_buffer_append(&contents[WP_FILE_VOCAB], entries->text.data, entries->text.length,
                               error) &&
              write_tokenizer(&tokenizer, base, entries) && write_config(&config, base, &configs);
    wp_json_free(&configs.tokenizer);
    wp_json_free(&configs.model);
    return ok;
}
