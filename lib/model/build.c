// Makes a tokenizer from a description and the caller's options.
#include "base/options.h"
#include "base/text.h"
#include "basic/splitter.h"
#include "matcher/builtin.h"
#include "model/find.h"
#include "model/tokenizer.h"

#include <stdlib.h>
#include <utf8proc.h>

static bool check_options(const wp_tokenizer_options *options, wp_error *error)
{
    if ((unsigned)options->dialect > WP_DIALECT_HUGGINGFACE) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "%d is no dialect", (int)options->dialect);
    }
    const wp_switch switches[] = {options->lower_case, options->strip_accents, options->split_cjk,
                                  options->split_special_tokens};
    for (size_t i = 0; i < WP_COUNT_OF(switches); i++) {
        if ((unsigned)switches[i] > WP_OFF) {
            return wp_fail(error, WP_ERROR_ARGUMENT, "%d is not WP_DEFAULT, WP_ON or WP_OFF",
                           (int)switches[i]);
        }
    }
    return options->max_word_length <= INT32_MAX ||
           wp_fail(error, WP_ERROR_ARGUMENT, "max_word_length must be below 2^31");
}

// ---- The vocabulary and the rules.

static bool freeze_tokens(wp_tokenizer *self, const wp_token_list *tokens, wp_text prefix,
                          wp_error *error)
{
    if (tokens->count == 0) {
        return wp_fail(error, WP_ERROR_DATA, "the vocabulary is empty");
    }
    bool is_like_bert = wp_text_is(prefix, "##") && !tokens->words_hold_punctuation;
    const void *builtin = is_like_bert ? wp_builtin_like(tokens) : NULL;
    if (builtin != NULL) {
        self->vocab = wp_vocab_view(builtin);
        return wp_text_equal(self->vocab.text, wp_buffer_text(&tokens->text)) ||
               wp_vocab_rename(&self->vocab, tokens, &self->image, error);
    }
    if (!wp_vocab_freeze(tokens, prefix, wp_siphash_key_random(), &self->image, error)) {
        return false;
    }
    self->vocab = wp_vocab_view(self->image);
    return true;
}

static bool set_vocab(wp_tokenizer *self, const wp_model_description *description, wp_error *error)
{
    if (description->builtin != NULL) {
        self->vocab = wp_vocab_view(description->builtin);
    } else if (!freeze_tokens(self, &description->tokens, description->prefix, error)) {
        return false;
    }
    self->prefix = description->prefix;
    return wp_keep_text(&self->texts, &self->prefix, error);
}

// As in the vocabularies of proteins and DNA. Names in brackets, such as "<pad>", do not count.
static bool has_only_capitals(const wp_vocab *vocab)
{
    bool has_capital = false;
    for (size_t id = 0; id < vocab->size; id++) {
        wp_text token = wp_vocab_token(vocab, id);
        bool is_name = token.length > 0 && (token.data[0] == '[' || token.data[0] == '<');
        for (size_t index = 0; index < token.length && !is_name;) {
            wp_char next = wp_text_char_at(token, index);
            utf8proc_category_t category = utf8proc_category((int32_t)next.code);
            if (category == UTF8PROC_CATEGORY_LL) {
                return false;
            }
            has_capital |= category == UTF8PROC_CATEGORY_LU;
            index += next.size;
        }
    }
    return has_capital;
}

// Uncased vocabularies do hold a few capitals.
static bool is_cased(const wp_vocab *vocab)
{
    for (const char *capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *capital != '\0'; capital++) {
        if (wp_vocab_id(vocab, (wp_text){capital, 1}) == WP_NO_ID) {
            return has_only_capitals(vocab);
        }
    }
    return true;
}

static bool resolve_switch(wp_switch *setting, wp_switch stated, bool otherwise)
{
    if (*setting == WP_DEFAULT) {
        *setting = stated;
    }
    if (*setting == WP_DEFAULT) {
        *setting = otherwise ? WP_ON : WP_OFF;
    }
    return *setting == WP_ON;
}

static bool set_parts(wp_tokenizer *self, const wp_model_description *description, wp_error *error)
{
    if (!description->has_parts) {
        return true;
    }
    if (self->settings.dialect == WP_DIALECT_BERT) {
        return wp_fail(error, WP_ERROR_UNSUPPORTED,
                       "the bert dialect needs a BertNormalizer and a BertPreTokenizer, and this "
                       "model has others. Use the huggingface dialect");
    }
    if ((self->parts = malloc(sizeof *self->parts)) == NULL) {
        return wp_fail_memory(error);
    }
    *self->parts = description->parts;
    wp_parts_apply_settings(self->parts, &self->settings);
    return true;
}

// Where its config is silent, a class such as BertTokenizer puts its own defaults in the place of
// what tokenizer.json says. So do we, unless that would lower-case a cased vocabulary.
static void apply_class_defaults(wp_model_description *description, bool cased)
{
    wp_tokenizer_options *stated = &description->stated;
    const wp_tokenizer_options *configured = &description->configured;
    if (description->tokenizer_class < WP_CLASS_BERT || description->has_parts) {
        return;
    }
    if (configured->lower_case == WP_DEFAULT) {
        if (cased && stated->lower_case != WP_ON) {
            return;
        }
        stated->lower_case = WP_ON;
    }
    stated->strip_accents = configured->strip_accents;
    stated->split_cjk = configured->split_cjk;
}

static void resolve_settings(wp_tokenizer *self, wp_model_description *description)
{
    enum { BERT_WORD_LENGTH = 200, HUGGINGFACE_WORD_LENGTH = 100 };
    wp_tokenizer_options *settings = &self->settings;
    const wp_tokenizer_options *stated = &description->stated;
    if (settings->dialect == WP_DIALECT_DEFAULT) {
        settings->dialect =
            stated->dialect == WP_DIALECT_DEFAULT ? WP_DIALECT_BERT : stated->dialect;
    }
    bool is_bert = settings->dialect == WP_DIALECT_BERT;
    if (settings->max_word_length == 0) {
        uint32_t of_file =
            stated->max_word_length ? stated->max_word_length : HUGGINGFACE_WORD_LENGTH;
        settings->max_word_length = is_bert ? BERT_WORD_LENGTH : of_file;
    }
    resolve_switch(&settings->split_special_tokens, stated->split_special_tokens, is_bert);

    bool cased = is_cased(&self->vocab);
    apply_class_defaults(description, cased);
    bool is_casing_given = settings->lower_case != WP_DEFAULT;
    wp_rules *rules = &self->rules;
    rules->dialect = settings->dialect;
    rules->clean = is_bert || !description->keep_controls;
    rules->lower_case = resolve_switch(&settings->lower_case, stated->lower_case, !cased);
    rules->strip_accents =
        resolve_switch(&settings->strip_accents, stated->strip_accents, rules->lower_case);
    rules->split_cjk = resolve_switch(&settings->split_cjk, stated->split_cjk, true);
    if (description->lowers_text_first && !is_casing_given) { // That leaves the accents alone.
        rules->lower_case = true;
        settings->lower_case = WP_ON;
    }
}

static bool has_accent(const wp_rules *rules, wp_text token)
{
    bool is_found = false;
    for (size_t at = 0; at < token.length && !is_found;) {
        wp_char next = wp_text_char_at(token, at);
        uint32_t parts[WP_LONGEST_DECOMPOSITION];
        size_t count = next.size > 1 ? wp_decompose(rules, next.code, parts) : 0;
        for (size_t i = 0; i < count; i++) {
            is_found |= (wp_char_classes(rules->dialect, parts[i]) & WP_CHAR_ACCENT) != 0;
        }
        at += next.size;
    }
    return is_found;
}

// A vocabulary that was made from stripped text has no accents. Of the models that have them, some
// were trained with them and some without, and a vocab.txt does not say which.
static bool check_guessed_stripping(const wp_tokenizer *self, wp_error *error)
{
    enum { TOO_MANY_FOR_STRAYS = 10 };
    bool is_built_in = self->image == NULL;
    if (!self->rules.strip_accents || is_built_in) {
        return true;
    }
    size_t count = 0;
    for (size_t id = 0; id < self->vocab.size; id++) {
        count += has_accent(&self->rules, wp_vocab_token(&self->vocab, id));
    }
    return count < TOO_MANY_FOR_STRAYS ||
           wp_fail(error, WP_ERROR_DATA,
                   "%zu entries have accents or other marks, which uncased BERT strips. Load a "
                   "folder with the model's tokenizer_config.json, or set strip_accents: false "
                   "keeps them, true strips them",
                   count);
}

static void set_limits(wp_tokenizer *self, const wp_model_description *description)
{
    enum { BERT_POSITIONS = 512 };
    wp_model_limits limits = self->limits = description->limits;
    self->max_length = limits.positions > 0 && limits.max_length > 0
                           ? wp_min(limits.positions, limits.max_length)
                           : wp_max(limits.positions, limits.max_length);
    if (description->is_built_in_by_name) {
        self->max_length = BERT_POSITIONS;
    }
}

static bool take_labels(wp_tokenizer *self, wp_model_description *description, wp_error *error)
{
    self->labels = description->labels;
    description->labels = (wp_model_labels){0};
    bool succeeded = true;
    for (size_t id = 0; id < self->labels.count && succeeded; id++) {
        succeeded = wp_keep_text(&self->texts, &self->labels.names[id], error);
    }
    return succeeded;
}

// ---- Warnings.

static bool warn_if(bool is_so, wp_tokenizer *self, const char *message, wp_error *error)
{
    return !is_so || wp_buffer_printf(&self->warning, error, "%s%s",
                                      self->warning.length > 0 ? "; " : "", message);
}

static bool set_warning(wp_tokenizer *self, const wp_model_description *description,
                        bool is_casing_given, wp_error *error)
{
    bool lowers = self->rules.lower_case;
    // A model was trained with such casing whatever its vocabulary, so only the caller can err.
    bool is_deliberate = description->has_parts || description->lowers_text_first;
    self->contradicts_casing =
        lowers == is_cased(&self->vocab) && (is_casing_given || !is_deliberate);
    wp_switch of_model = description->lowers_text_first ? WP_ON : description->stated.lower_case;
    self->overrules_model_casing = self->contradicts_casing && is_casing_given &&
                                   description->is_folder && self->settings.lower_case != of_model;
    bool transformers_lowers = description->tokenizer_class >= WP_CLASS_BERT &&
                               description->configured.lower_case == WP_DEFAULT &&
                               !description->has_parts;
    return warn_if(self->contradicts_casing && lowers, self,
                   "lower-casing is on, but the vocabulary is cased", error) &&
           warn_if(self->contradicts_casing && !lowers, self,
                   "lower-casing is off, but the vocabulary is uncased, so most words with a "
                   "capital will be unknown",
                   error) &&
           warn_if(transformers_lowers && !lowers && !is_casing_given, self,
                   "the model is cased, so text keeps its case, but transformers would lower-case "
                   "it, because no tokenizer_config.json states do_lower_case. Set do_lower_case "
                   "as it was in training",
                   error) &&
           warn_if(description->lists_never_split, self,
                   "never_split in tokenizer_config.json is ignored, as by the fast tokenizers of "
                   "transformers. To keep those words whole, make them added tokens",
                   error) &&
           warn_if(description->skips_basic_tokenizer, self,
                   "do_basic_tokenize: false in tokenizer_config.json is ignored, as by the fast "
                   "tokenizers of transformers, so text is still normalized and split at "
                   "punctuation",
                   error);
}

// ---- Special tokens and templates.

static int32_t find_special(const wp_tokenizer *self, const wp_model_description *description,
                            int which, wp_text *name)
{
    static const char *const usual_names[WP_SPECIAL_COUNT][2] = {
        {"[UNK]", "[UNK]"}, {"[CLS]", "<s>"},     {"[SEP]", "</s>"},
        {"[PAD]", "<pad>"}, {"[MASK]", "<mask>"},
    };
    const wp_specials *around = description->given[0].specials;
    if (which == WP_SPECIAL_CLS && around[0].count > 0) {
        return around[0].ids[0];
    }
    if (which == WP_SPECIAL_SEP && around[1].count > 0) {
        return around[1].ids[0];
    }
    *name = description->special_names[which];
    if (name->length == 0) {
        bool is_mpnet = description->style == WP_TEMPLATE_ROBERTA ||
                        (description->has_tokenizer_json && around[0].count > 0 &&
                         wp_text_is(wp_tokenizer_token(self, around[0].ids[0]), "<s>"));
        *name = wp_text_of(usual_names[which][is_mpnet]);
    }
    return which == WP_SPECIAL_UNK ? wp_vocab_id(&self->vocab, *name)
                                   : wp_tokenizer_id(self, *name);
}

static bool check_template(const wp_tokenizer *self, const wp_template *layout, wp_error *error)
{
    for (size_t gap = 0; gap < WP_COUNT_OF(layout->specials); gap++) {
        for (size_t i = 0; i < layout->specials[gap].count; i++) {
            int32_t id = layout->specials[gap].ids[i];
            if ((size_t)id >= wp_tokenizer_size(self)) {
                return wp_fail(error, WP_ERROR_DATA, "the template's id %d has no token", (int)id);
            }
        }
    }
    return true;
}

static bool set_specials(wp_tokenizer *self, const wp_model_description *description,
                         wp_error *error)
{
    for (int which = 0; which < WP_SPECIAL_COUNT; which++) {
        wp_text name = {0};
        self->special_ids[which] = find_special(self, description, which, &name);
        // A tokenizer.json brings its own template, or has none, as for static embeddings.
        bool is_needed = which == WP_SPECIAL_UNK ||
                         (which <= WP_SPECIAL_SEP && description->style != WP_TEMPLATE_GIVEN);
        if (self->special_ids[which] == WP_NO_ID && is_needed) {
            return wp_fail(error, WP_ERROR_DATA, "the vocabulary has no %.*s token",
                           wp_quoted_length(name), name.data);
        }
    }
    memcpy(self->templates, description->given, sizeof self->templates);
    if (description->style != WP_TEMPLATE_GIVEN) {
        wp_standard_templates(description->style == WP_TEMPLATE_ROBERTA,
                              self->special_ids[WP_SPECIAL_CLS], self->special_ids[WP_SPECIAL_SEP],
                              self->templates);
    }
    for (int pair = 0; pair < 2; pair++) {
        memcpy(self->bare_templates[pair].text_type_ids, self->templates[pair].text_type_ids,
               sizeof self->templates[pair].text_type_ids);
    }
    return check_template(self, &self->templates[0], error) &&
           check_template(self, &self->templates[1], error);
}

// BertTokenizer has these two even if the vocabulary lacks them.
static bool add_class_tokens(wp_model_description *description, wp_error *error)
{
    bool succeeded = true;
    for (int which = WP_SPECIAL_PAD; which <= WP_SPECIAL_MASK && succeeded; which++) {
        wp_added_token token = {.text = wp_text_of(which == WP_SPECIAL_PAD ? "[PAD]" : "[MASK]"),
                                .id = WP_NO_ID,
                                .special = true};
        succeeded = description->tokenizer_class != WP_CLASS_BERT ||
                    description->is_configured[which] ||
                    wp_model_description_add(description, token, error);
    }
    return succeeded;
}

// The special tokens are added tokens too, unless a tokenizer.json has its own list and no class
// adds to it.
static bool add_specials(const wp_tokenizer *self, wp_model_description *description,
                         wp_error *error)
{
    bool are_added =
        !description->has_tokenizer_json || description->tokenizer_class >= WP_CLASS_BERT;
    for (int which = 0; which < WP_SPECIAL_COUNT && are_added; which++) {
        wp_added_token token = {.text = wp_tokenizer_token(self, self->special_ids[which]),
                                .special = true};
        token.strip_left =
            which == WP_SPECIAL_MASK && (description->style == WP_TEMPLATE_ROBERTA ||
                                         description->tokenizer_class == WP_CLASS_MPNET);
        if (!wp_model_description_add(description, token, error)) {
            return false;
        }
    }
    return true;
}

// ---- Added tokens.

static int by_stated_id(const void *left_item, const void *right_item)
{
    const wp_added_token *left = *(const wp_added_token *const *)left_item;
    const wp_added_token *right = *(const wp_added_token *const *)right_item;
    if (left->id != right->id) {
        return (uint32_t)left->id < (uint32_t)right->id ? -1 : 1; // WP_NO_ID comes last.
    }
    return left < right ? -1 : left > right;
}

// Gives ids to the added tokens that the vocabulary lacks.
static bool number_new_tokens(wp_tokenizer *self, const wp_model_description *description,
                              wp_error *error)
{
    size_t count = description->added_count;
    const wp_added_token **order = calloc(count + 1, sizeof(const wp_added_token *));
    if (order == NULL) {
        return wp_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = &description->added[i];
    }
    qsort(order, count, sizeof(const wp_added_token *), by_stated_id);
    bool succeeded = true;
    for (size_t i = 0, number = 0; i < count && succeeded; i++) {
        succeeded = wp_vocab_id(&self->vocab, order[i]->text) != WP_NO_ID ||
                    wp_map_add(&self->new_tokens, order[i]->text, &number, error);
    }
    free(order);
    return succeeded;
}

typedef struct scratch {
    bool *is_seen; // By id.
    wp_splitter splitter;
    wp_normalized_text normalized;
    wp_parts_work parts;
} scratch;

static bool add_pattern(wp_tokenizer *self, wp_added_token token, scratch *work, wp_error *error)
{
    if (token.normalized && self->parts != NULL) {
        if (!wp_parts_normalize(self->parts, token.text, &work->parts, error) ||
            !wp_parts_spell(&work->parts, error)) {
            return false;
        }
        token.text = wp_buffer_text(&work->parts.bytes);
    } else if (token.normalized) {
        if (!wp_normalize_text(&work->splitter, token.text, &work->normalized, error)) {
            return false;
        }
        token.text = wp_buffer_text(&work->normalized.bytes);
    }
    wp_patterns *patterns = token.normalized ? &self->normalized_patterns : &self->raw_patterns;
    return token.text.length == 0 || (wp_keep_text(&self->texts, &token.text, error) &&
                                      wp_patterns_add(patterns, token, error));
}

static bool add_patterns(wp_tokenizer *self, const wp_model_description *description,
                         wp_error *error)
{
    scratch work = {.is_seen = calloc(wp_tokenizer_size(self), sizeof(bool))};
    work.splitter.chars =
        (wp_char_cache){self->rules, calloc(WP_BASIC_PLANE_SIZE, sizeof(uint32_t))};
    bool succeeded =
        (work.is_seen != NULL && work.splitter.chars.entries != NULL) || wp_fail_memory(error);
    for (size_t i = 0; i < description->added_count && succeeded; i++) {
        wp_added_token token = description->added[i];
        token.id = wp_tokenizer_id(self, token.text);
        token.special = self->is_special[token.id];
        token.strip_left &= !description->trim_offsets;
        token.strip_right &= !description->trim_offsets;
        succeeded = work.is_seen[token.id] || add_pattern(self, token, &work, error);
        work.is_seen[token.id] = true;
    }
    succeeded = succeeded && wp_patterns_finish(&self->raw_patterns, error) &&
                wp_patterns_finish(&self->normalized_patterns, error);
    if (self->parts == NULL) {
        wp_patterns_check_words(&self->normalized_patterns, &self->rules);
    }
    free(work.is_seen);
    free(work.splitter.chars.entries);
    wp_splitter_free(&work.splitter);
    wp_parts_work_free(&work.parts);
    wp_normalized_text_free(&work.normalized);
    return succeeded;
}

// Marks the special ones, and makes the patterns that find them all in a text.
static bool set_added_tokens(wp_tokenizer *self, const wp_model_description *description,
                             wp_error *error)
{
    self->is_special = calloc(wp_tokenizer_size(self), sizeof *self->is_special);
    if (self->is_special == NULL) {
        return wp_fail_memory(error);
    }
    bool ignore_special = self->settings.split_special_tokens == WP_ON;
    bool any_is_matched = !ignore_special;
    for (size_t i = 0; i < description->added_count; i++) {
        const wp_added_token *token = &description->added[i];
        self->is_special[wp_tokenizer_id(self, token->text)] |= token->special;
        any_is_matched |= !token->special;
    }
    self->raw_patterns.ignore_special = self->normalized_patterns.ignore_special = ignore_special;
    return !any_is_matched || add_patterns(self, description, error);
}

// ---- The whole tokenizer.

static bool assemble(wp_tokenizer *self, wp_model_description *description, wp_error *error)
{
    bool is_casing_given = self->settings.lower_case != WP_DEFAULT;
    // Any file of transformers states a dialect, and so brings that library's defaults.
    bool is_stripping_guessed = !is_casing_given && self->settings.strip_accents == WP_DEFAULT &&
                                description->stated.dialect == WP_DIALECT_DEFAULT;
    if (!set_vocab(self, description, error) || !set_parts(self, description, error)) {
        return false;
    }
    resolve_settings(self, description);
    set_limits(self, description);
    return (!is_stripping_guessed || check_guessed_stripping(self, error)) &&
           take_labels(self, description, error) &&
           set_warning(self, description, is_casing_given, error) &&
           add_class_tokens(description, error) && number_new_tokens(self, description, error) &&
           set_specials(self, description, error) && add_specials(self, description, error) &&
           set_added_tokens(self, description, error);
}

bool wp_tokenizer_build(const wp_model_files *files, const wp_tokenizer_options *options,
                        wp_tokenizer **tokenizer, wp_error *error)
{
    wp_tokenizer *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return wp_fail_memory(error);
    }
    wp_map_init(&self->texts);
    wp_map_init(&self->new_tokens);
    wp_model_description description = {0};
    bool built = wp_options_copy(&self->settings, sizeof self->settings, options, error) &&
                 check_options(&self->settings, error) &&
                 wp_model_description_read(files, &description, error) &&
                 (assemble(self, &description, error) || wp_fail_at(error, "%s", files->name.data));
    wp_model_description_free(&description);
    if (!built) {
        wp_tokenizer_free(self);
        return false;
    }
    *tokenizer = self;
    return true;
}

wp_status wp_tokenizer_load(const char *name, const wp_tokenizer_options *options,
                            wp_tokenizer **tokenizer, wp_error *error)
{
    *tokenizer = NULL;
    wp_error failure;
    wp_model_files files = {0};
    bool loaded = wp_model_files_find(name, NULL, &files, &failure) &&
                  wp_tokenizer_build(&files, options, tokenizer, &failure);
    wp_model_files_free(&files);
    return wp_conclude(loaded, &failure, error);
}

// Afterwards `content->data` is not NULL, even for an empty file.
static bool copy_content(wp_buffer *content, const void *data, size_t size, wp_error *error)
{
    return wp_buffer_reserve(content, 1, error) && wp_buffer_append(content, data, size, error);
}

wp_status wp_tokenizer_load_memory(const void *data, size_t size,
                                   const wp_tokenizer_options *options, wp_tokenizer **tokenizer,
                                   wp_error *error)
{
    *tokenizer = NULL;
    wp_error failure;
    wp_model_files files = {0};
    wp_buffer *content = &files.contents[wp_model_file_of_content((wp_text){data, size})];
    bool loaded = wp_buffer_printf(&files.name, &failure, "the vocabulary in memory") &&
                  copy_content(content, data, size, &failure) &&
                  wp_tokenizer_build(&files, options, tokenizer, &failure);
    wp_model_files_free(&files);
    return wp_conclude(loaded, &failure, error);
}

static bool copy_file(const wp_memory_file *file, wp_model_files *files, wp_error *error)
{
    for (int which = 0; which < WP_MODEL_FILE_COUNT; which++) {
        if (strcmp(file->name, wp_model_file_names[which]) == 0) {
            return files->contents[which].data == NULL
                       ? copy_content(&files->contents[which], file->data, file->size, error)
                       : wp_fail(error, WP_ERROR_ARGUMENT, "%s is given twice", file->name);
        }
    }
    return true;
}

wp_status wp_tokenizer_load_files(const wp_memory_file *files, size_t count,
                                  const wp_tokenizer_options *options, wp_tokenizer **tokenizer,
                                  wp_error *error)
{
    *tokenizer = NULL;
    wp_error failure;
    wp_model_files copies = {.is_folder = true};
    bool loaded = wp_buffer_printf(&copies.name, &failure, "the model in memory");
    for (size_t i = 0; loaded && i < count; i++) {
        loaded = copy_file(&files[i], &copies, &failure);
    }
    loaded = loaded &&
             (wp_model_files_have_vocabulary(&copies) ||
              wp_fail(&failure, WP_ERROR_NOT_FOUND,
                      "none of the model's files is named tokenizer.json or vocab.txt")) &&
             wp_tokenizer_build(&copies, options, tokenizer, &failure);
    wp_model_files_free(&copies);
    return wp_conclude(loaded, &failure, error);
}
