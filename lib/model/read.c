// Reads a model's files into a description. A tokenizer.json or a vocab.txt comes first, and the
// small JSON files that transformers saves beside it then refine it.
#include "base/text.h"
#include "matcher/builtin.h"
#include "model/config.h"

#include <stdio.h>
#include <stdlib.h>

// WP_NO_ID for a key that is no number.
static int32_t id_of_key(wp_text key)
{
    int32_t id = 0;
    for (size_t i = 0; i < key.length; i++) {
        if (key.data[i] < '0' || key.data[i] > '9' || id >= WP_MAX_VOCAB_SIZE) {
            return WP_NO_ID;
        }
        id = id * 10 + (key.data[i] - '0');
    }
    return id;
}

static wp_text add_special_token(wp_json *json, wp_model_description *description)
{
    wp_added_token token = wp_config_added_token(json, true);
    token.id = WP_NO_ID;
    wp_config_add_token(json, description, token);
    return token.text;
}

// transformers 4 gives extra special tokens names, and 5 may only list them.
static void read_extra_tokens(wp_json *json, wp_model_description *description)
{
    bool is_named = wp_json_peek(json) == WP_JSON_OBJECT;
    wp_json_enter(json, is_named ? WP_JSON_OBJECT : WP_JSON_ARRAY);
    for (wp_text key; is_named ? wp_json_member(json, &key) : wp_json_element(json);) {
        if (!wp_json_skip_null(json)) {
            add_special_token(json, description);
        }
    }
}

static bool has_member(wp_json *json, wp_json_cursor object, const char *key)
{
    return wp_config_seek(json, object, key) || wp_json_peek(json) == WP_JSON_NULL;
}

// As in transformers, the last file to name a special token decides. But the unknown token of a
// tokenizer.json is part of its model.
static void read_special_tokens(wp_json *json, wp_json_cursor root,
                                wp_model_description *description)
{
    for (size_t which = 0; which < WP_COUNT_OF(wp_special_token_keys); which++) {
        const char *key = wp_special_token_keys[which];
        if (which < WP_SPECIAL_COUNT) {
            description->is_configured[which] |= has_member(json, root, key);
        }
        bool is_fixed = which == WP_SPECIAL_UNK && description->has_tokenizer_json &&
                        description->special_names[which].length > 0;
        if (!wp_config_seek(json, root, key)) {
            continue;
        }
        wp_text name = add_special_token(json, description);
        if (which < WP_SPECIAL_COUNT && !is_fixed && !json->failed) {
            wp_config_require(json, wp_keep_text(&description->texts, &name, json->error));
            description->special_names[which] = name;
        }
    }
    static const char *const lists[] = {"additional_special_tokens", "extra_special_tokens",
                                        "model_specific_special_tokens"};
    for (size_t i = 0; i < WP_COUNT_OF(lists); i++) {
        if (wp_config_seek(json, root, lists[i])) {
            read_extra_tokens(json, description);
        }
    }
}

// These classes keep a vocab.txt too, but split text by a dictionary, by BPE or by amino acid. Such
// a folder would load, and give ids that its model never saw.
static void refuse_other_algorithms(wp_json *json, wp_json_cursor root)
{
    static const char *const classes[] = {"BertJapanese", "Bertweet", "CpmAnt",
                                          "Esm",          "Phobert",  "RoFormer"};
    wp_text name = {0};
    wp_config_text(json, root, "tokenizer_class", &name);
    for (size_t i = 0; i < WP_COUNT_OF(classes); i++) {
        if (wp_text_starts_with(name, wp_text_of(classes[i]))) {
            wp_config_refuse(json, "the tokenizer_class", name);
        }
    }
}

// Whether it is the family's model_type, such as "bert", or its class, such as "BertTokenizerFast".
static bool is_of_family(wp_text name, const char *family)
{
    size_t length = strlen(family);
    size_t same = 0;
    while (same < wp_min(length, name.length) &&
           (name.data[same] | 0x20) == (family[same] | 0x20)) {
        same++; // Letters, in either case.
    }
    return same == length &&
           (name.length == length ||
            wp_text_starts_with(wp_text_slice(name, length, name.length), wp_text_of("Tokenizer")));
}

const char *wp_tokenizer_family(wp_text name)
{
    static const char *const families[] = {"Bert",       "ConvBert", "DistilBert",
                                           "Electra",    "LayoutLM", "Lxmert",
                                           "MobileBert", "MPNet",    "SqueezeBert"};
    for (size_t i = 0; i < WP_COUNT_OF(families); i++) {
        if (is_of_family(name, families[i])) {
            return families[i];
        }
    }
    return NULL;
}

static wp_tokenizer_class class_named(wp_text name)
{
    if (wp_tokenizer_family(name) != NULL) {
        return is_of_family(name, "MPNet") ? WP_CLASS_MPNET : WP_CLASS_BERT;
    }
    return is_of_family(name, "PreTrained") || wp_text_is(name, "TokenizersBackend")
               ? WP_CLASS_GENERIC
               : WP_CLASS_UNKNOWN;
}

// Without a tokenizer.json, only the name of the class or the model tells of MPNet's template.
static void read_class(wp_json *json, wp_json_cursor root, const char *key,
                       wp_model_description *description)
{
    wp_text name = {0};
    wp_config_text(json, root, key, &name);
    if (!description->has_tokenizer_json && class_named(name) == WP_CLASS_MPNET) {
        description->style = WP_TEMPLATE_ROBERTA;
    }
    if (!description->names_class && name.length > 0) {
        refuse_other_algorithms(json, root);
        description->tokenizer_class = class_named(name);
        description->names_class = true;
    }
}

// Whatever is no plausible number states no limit. transformers writes 1e30 for none.
static void read_limit(wp_json *json, wp_json_cursor root, const char *key, size_t *limit)
{
    double value = 0;
    if (wp_config_seek(json, root, key) && wp_json_peek(json) == WP_JSON_NUMBER &&
        wp_json_double(json, &value) && value >= 1 && value < INT32_MAX) {
        *limit = (size_t)value;
    }
}

static void read_model_limits(wp_json *json, wp_json_cursor root, wp_model_limits *limits)
{
    enum { SKIPPED_POSITIONS = 2 };
    // These count positions from past the id of the padding token.
    static const char *const skipping[] = {"mpnet", "roberta", "xlm-roberta", "longformer"};
    read_limit(json, root, "vocab_size", &limits->vocab_size);
    read_limit(json, root, "max_position_embeddings", &limits->positions);
    wp_text type = {0};
    wp_config_text(json, root, "model_type", &type);
    if (wp_config_choose(type, skipping, WP_COUNT_OF(skipping)) < WP_COUNT_OF(skipping) &&
        limits->positions > SKIPPED_POSITIONS) {
        limits->positions -= SKIPPED_POSITIONS;
    }
}

// Only the slow tokenizers of transformers 4 heed these two.
static void read_slow_settings(wp_json *json, wp_json_cursor root,
                               wp_model_description *description)
{
    description->lists_never_split = wp_config_seek(json, root, "never_split") &&
                                     wp_json_peek(json) == WP_JSON_ARRAY &&
                                     wp_json_enter(json, WP_JSON_ARRAY) && wp_json_element(json);
    bool is_on = true;
    description->skips_basic_tokenizer = wp_config_seek(json, root, "do_basic_tokenize") &&
                                         wp_json_peek(json) == WP_JSON_BOOLEAN &&
                                         wp_json_boolean(json, &is_on) && !is_on;
}

static void read_tokenizer_config(wp_json *json, wp_model_description *description)
{
    wp_json_cursor root = json->cursor;
    read_class(json, root, "tokenizer_class", description);
    wp_config_switch(json, root, "do_lower_case", &description->configured.lower_case);
    wp_config_switch(json, root, "strip_accents", &description->configured.strip_accents);
    wp_config_switch(json, root, "tokenize_chinese_chars", &description->configured.split_cjk);
    wp_config_switch(json, root, "split_special_tokens", &description->stated.split_special_tokens);
    read_slow_settings(json, root, description);
    read_limit(json, root, "max_len", &description->limits.max_length);
    read_limit(json, root, "model_max_length", &description->limits.max_length);
    if (wp_config_seek(json, root, "added_tokens_decoder")) {
        description->lists_added_tokens = true;
        wp_json_enter(json, WP_JSON_OBJECT);
        for (wp_text key; wp_json_member(json, &key);) {
            wp_added_token token = wp_config_added_token(json, false);
            token.id = id_of_key(key);
            if (token.id == WP_NO_ID) {
                wp_json_fail(json, "\"%.*s\" is no id", wp_quoted_length(key), key.data);
            }
            wp_config_add_token(json, description, token);
        }
    }
    read_special_tokens(json, root, description);
}

static size_t count_members(wp_json *json)
{
    size_t count = 0;
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key) && wp_json_skip(json);) {
        count++;
    }
    return count;
}

static bool architecture_ends_in(wp_json *json, wp_json_cursor root, const char *word)
{
    wp_text name = {0};
    if (wp_config_seek(json, root, "architectures") && wp_json_peek(json) == WP_JSON_ARRAY &&
        wp_json_enter(json, WP_JSON_ARRAY) && wp_json_element(json) &&
        wp_json_peek(json) == WP_JSON_STRING) {
        wp_json_string(json, &name);
    }
    size_t ending = strlen(word);
    return name.length > ending &&
           wp_text_is(wp_text_slice(name, name.length - ending, name.length), word);
}

// transformers saves no id2label for its default of two classes. Early versions saved only a count.
static void make_up_labels(wp_json *json, wp_json_cursor root, wp_model_description *description)
{
    enum { MOST_LABELS = 1 << 16 };
    int64_t count = 2;
    if (wp_config_seek(json, root, "num_labels") && wp_json_peek(json) == WP_JSON_NUMBER) {
        wp_text text;
        count = wp_json_scalar(json, &text) ? id_of_key(text) : 0;
    }
    if (count <= 0 || count > MOST_LABELS) {
        return;
    }
    wp_text *names = description->labels.names = calloc((size_t)count, sizeof *names);
    bool ok = names != NULL || wp_fail_memory(json->error);
    for (int id = 0; ok && id < count; id++) {
        char name[32];
        (void)snprintf(name, sizeof name, "LABEL_%d", id);
        names[id] = wp_text_of(name);
        ok = wp_keep_text(&description->texts, &names[id], json->error);
    }
    description->labels.count = ok ? (size_t)count : 0;
    wp_config_require(json, ok);
}

// The keys come in any order: transformers sorts them as text. Labels change no token, so an
// id2label that is not one name for each id is passed over, and the vocabulary still loads.
static void read_labels(wp_json *json, wp_json_cursor root, wp_model_description *description)
{
    if (wp_json_peek(json) != WP_JSON_OBJECT) {
        return;
    }
    size_t count = count_members(json);
    wp_text *names = description->labels.names = calloc(count + 1, sizeof *names);
    if (names == NULL) {
        wp_config_require(json, wp_fail_memory(json->error));
        return;
    }
    wp_config_seek(json, root, "id2label");
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text key; wp_json_member(json, &key);) {
        size_t id = (size_t)id_of_key(key);
        wp_json_type type = wp_json_peek(json);
        bool is_name = type == WP_JSON_STRING || type == WP_JSON_NUMBER || type == WP_JSON_BOOLEAN;
        if (id >= count || names[id].data != NULL || !is_name) {
            return;
        }
        wp_config_require(json, wp_json_scalar(json, &names[id]) &&
                                    wp_keep_text(&description->texts, &names[id], json->error));
    }
    description->labels.count = count;
}

static void read_model_config(wp_json *json, wp_model_description *description)
{
    wp_json_cursor root = json->cursor;
    read_class(json, root, "tokenizer_class", description);
    read_class(json, root, "model_type", description);
    read_model_limits(json, root, &description->limits);
    if (wp_config_seek(json, root, "id2label")) {
        read_labels(json, root, description);
        // Embedding models such as BGE keep a lone LABEL_0, but have no head that gives a score.
        if (description->labels.count == 1 && architecture_ends_in(json, root, "Model")) {
            description->labels.count = 0;
        }
    } else if (architecture_ends_in(json, root, "Classification")) {
        make_up_labels(json, root, description);
    }
}

// sentence-transformers puts its length in the place of model_max_length, be that more or less.
static void read_sentence_config(wp_json *json, wp_model_description *description)
{
    wp_json_cursor root = json->cursor;
    read_limit(json, root, "max_seq_length", &description->limits.max_length);
    wp_config_flag(json, root, "do_lower_case", &description->lowers_text_first);
}

static void read_added_tokens(wp_json *json, wp_model_description *description)
{
    wp_json_enter(json, WP_JSON_OBJECT);
    for (wp_text text; wp_json_member(json, &text);) {
        wp_config_add_token(
            json, description,
            (wp_added_token){.text = text, .id = wp_config_id(json), .normalized = true});
    }
}

static void read_document(wp_json *json, wp_model_file which, wp_model_description *description)
{
    if (which == WP_FILE_TOKENIZER) {
        wp_read_tokenizer_json(json, description);
    } else if (which == WP_FILE_TOKENIZER_CONFIG) {
        read_tokenizer_config(json, description);
    } else if (which == WP_FILE_MODEL_CONFIG) {
        read_model_config(json, description);
    } else if (which == WP_FILE_BERT_CONFIG) {
        read_model_limits(json, json->cursor, &description->limits);
    } else if (which == WP_FILE_SENTENCE_CONFIG) {
        read_sentence_config(json, description);
    } else if (description->lists_added_tokens) {
        return; // transformers then ignores the two files that remain.
    } else if (which == WP_FILE_SPECIAL_TOKENS_MAP) {
        read_special_tokens(json, json->cursor, description);
    } else {
        read_added_tokens(json, description);
    }
}

static bool read_json_file(wp_model_file which, wp_text content, const char *path,
                           wp_model_description *description, wp_error *error)
{
    content = wp_text_without_bom(content);
    if (!wp_check_utf8(content, error)) {
        return wp_fail_at(error, "%s", path);
    }
    wp_json json = {0};
    wp_json_start(&json, content, wp_place_start(path), error);
    wp_json_cursor root = json.cursor;
    if (wp_json_skip(&json) && wp_json_finish(&json)) {
        json.cursor = root;
        read_document(&json, which, description);
    }
    bool succeeded = !json.failed;
    wp_json_free(&json);
    return succeeded;
}

bool wp_read_bert_config(wp_text content, const char *path, wp_model_limits *limits,
                         wp_error *error)
{
    wp_model_description description = {0};
    if (!read_json_file(WP_FILE_BERT_CONFIG, content, path, &description, error)) {
        return false;
    }
    *limits = description.limits;
    return true;
}

static bool read_vocab_txt(wp_text content, const char *path, wp_model_description *description,
                           wp_error *error)
{
    description->builtin = wp_builtin_with_text(content);
    return description->builtin != NULL ||
           wp_read_vocab_txt(content, &description->tokens, error) || wp_fail_at(error, "%s", path);
}

static bool read_file(const wp_model_files *files, wp_model_file which,
                      wp_model_description *description, wp_error *error)
{
    wp_text content = wp_buffer_text(&files->contents[which]);
    wp_buffer path = {0};
    bool succeeded = wp_model_file_path(files, which, &path, error);
    if (succeeded && which == WP_FILE_VOCAB) {
        succeeded = read_vocab_txt(content, path.data, description, error);
    } else if (succeeded && which == WP_FILE_BERT_CONFIG) {
        // It changes no id, so a damaged one does not keep the vocabulary from loading.
        succeeded = files->contents[WP_FILE_MODEL_CONFIG].data != NULL ||
                    wp_read_bert_config(content, path.data, &description->limits, error) ||
                    error->status != WP_ERROR_MEMORY;
    } else if (succeeded) {
        description->stated.dialect = WP_DIALECT_HUGGINGFACE;
        succeeded = read_json_file(which, content, path.data, description, error);
    }
    wp_buffer_free(&path);
    return succeeded;
}

static void overrule(wp_switch *setting, wp_switch other)
{
    *setting = other == WP_DEFAULT ? *setting : other;
}

// tokenizer_config.json sets up the BertNormalizer of any class but the generic one.
static void apply_configured_switches(wp_model_description *description)
{
    if (description->tokenizer_class != WP_CLASS_GENERIC || !description->has_tokenizer_json) {
        overrule(&description->stated.lower_case, description->configured.lower_case);
        overrule(&description->stated.strip_accents, description->configured.strip_accents);
        overrule(&description->stated.split_cjk, description->configured.split_cjk);
    }
}

bool wp_model_description_read(const wp_model_files *files, wp_model_description *description,
                               wp_error *error)
{
    *description =
        (wp_model_description){.prefix = wp_text_of("##"), .is_folder = files->is_folder};
    wp_map_init(&description->texts);
    description->has_tokenizer_json = files->contents[WP_FILE_TOKENIZER].data != NULL;
    if (!description->has_tokenizer_json && files->contents[WP_FILE_VOCAB].data == NULL) {
        description->builtin = wp_builtin_named(files->name.data);
        description->is_built_in_by_name = true;
        return description->builtin != NULL ||
               wp_fail(error, WP_ERROR_NOT_FOUND, "%s: no vocabulary", files->name.data);
    }
    for (int which = description->has_tokenizer_json ? WP_FILE_TOKENIZER : WP_FILE_VOCAB;
         which < WP_MODEL_FILE_COUNT; which++) {
        if (files->contents[which].data != NULL &&
            !read_file(files, (wp_model_file)which, description, error)) {
            return false;
        }
    }
    apply_configured_switches(description);
    description->tokens.words_hold_punctuation = description->has_parts;
    return true;
}
