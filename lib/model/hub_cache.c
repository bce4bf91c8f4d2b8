#include "model/hub_cache.h"

#include "base/system.h"
#include "base/text.h"
#include "model/config.h"

enum { LONGEST_PATH = 4096 };

// ---- The cache's place.

// The name in a leading $NAME or ${NAME}, and in `*size` the length of that.
static wp_text leading_variable(const char *text, size_t *size)
{
    if (text[0] != '$') {
        return (wp_text){0};
    }
    bool has_brace = text[1] == '{';
    const char *name = text + 1 + has_brace;
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    *size = length + (has_brace ? strlen("${}") : strlen("$"));
    return (wp_text){name, has_brace && name[length] != '}' ? 0 : length};
}

// No shell expands the tilde or the variables of an .env file, so huggingface_hub does. One that
// is not set stays as it is.
static bool append_expanded(wp_buffer *path, const char *text, wp_error *error)
{
    char value[LONGEST_PATH];
    bool succeeded = true;
    bool is_in_home = text[0] == '~' && (text[1] == '\0' || text[1] == '/');
    if (is_in_home && wp_get_variable(WP_HOME_VARIABLE, value, sizeof value)) {
        succeeded = wp_buffer_printf(path, error, "%s", value);
        text++;
    }
    for (size_t size = 0; succeeded && text[0] != '\0'; text += size) {
        wp_text variable = leading_variable(text, &size);
        char name[LONGEST_PATH];
        if (variable.length > 0) {
            memcpy(name, variable.data, variable.length);
            name[variable.length] = '\0';
        }
        if (variable.length > 0 && wp_get_variable(name, value, sizeof value)) {
            succeeded = wp_buffer_printf(path, error, "%s", value);
        } else {
            succeeded = wp_buffer_printf(path, error, "%c", text[0]);
            size = 1;
        }
    }
    return succeeded;
}

static bool append_default_cache(wp_buffer *path, wp_error *error)
{
    static const struct {
        const char *variable;
        const char *below;
    } roots[] = {
        {"HF_HUB_CACHE", ""},
        {"HUGGINGFACE_HUB_CACHE", ""},
        {"HF_HOME", "/hub"},
        {"XDG_CACHE_HOME", "/huggingface/hub"},
    };
    char root[LONGEST_PATH];
    for (size_t i = 0; i < WP_COUNT_OF(roots); i++) {
        if (wp_get_variable(roots[i].variable, root, sizeof root)) {
            return append_expanded(path, root, error) &&
                   wp_buffer_printf(path, error, "%s", roots[i].below);
        }
    }
    return append_expanded(path, "~/.cache/huggingface/hub", error);
}

static bool model_folder(const wp_hub_model *model, wp_buffer *path, wp_error *error)
{
    int owner_length = (int)strcspn(model->id, "/");
    bool has_owner = model->id[owner_length] == '/';
    return (model->cache != NULL ? wp_buffer_printf(path, error, "%s", model->cache)
                                 : append_default_cache(path, error)) &&
           wp_buffer_printf(path, error, "/models--%.*s%s%s", owner_length, model->id,
                            has_owner ? "--" : "", model->id + owner_length + has_owner);
}

// ---- Choosing a snapshot.

typedef struct search {
    const wp_hub_model *model;
    wp_buffer folder; // The model's.
    wp_buffer commit; // Of the snapshot that `files` come from.
    wp_model_files *files;
    wp_error *error;
} search;

// `tree` is "snapshots" or ".no_exist".
static bool folder_of_commit(const search *self, const char *tree, const char *commit,
                             wp_buffer *path)
{
    const char *subfolder = self->model->subfolder;
    path->length = 0;
    return wp_buffer_printf(path, self->error, "%s/%s/%s", self->folder.data, tree, commit) &&
           (subfolder == NULL || wp_buffer_printf(path, self->error, "/%s", subfolder));
}

static bool read_snapshot(const search *self, const char *commit, wp_model_files *files)
{
    return folder_of_commit(self, "snapshots", commit, &files->name) &&
           wp_model_files_try_folder(NULL, files, self->error);
}

static bool try_snapshot(search *self, wp_text commit)
{
    self->commit.length = 0;
    return wp_buffer_printf(&self->commit, self->error, "%.*s", wp_quoted_length(commit),
                            commit.data) &&
           read_snapshot(self, self->commit.data, self->files);
}

// One that is no branch or tag is taken for a commit.
static bool try_revision(search *self, const char *revision)
{
    wp_buffer path = {0};
    wp_buffer commit = {0};
    bool succeeded =
        wp_buffer_printf(&path, self->error, "%s/refs/%s", self->folder.data, revision) &&
        wp_read_if_there(NULL, path.data, &commit, self->error) &&
        try_snapshot(self, commit.data != NULL ? wp_text_strip(wp_buffer_text(&commit))
                                               : wp_text_of(revision));
    wp_buffer_free(&path);
    wp_buffer_free(&commit);
    return succeeded;
}

// Takes the snapshot if it has a vocabulary, which no other may then have.
static bool consider_snapshot(void *context, const char *commit)
{
    search *self = context;
    if (commit[0] == '.') {
        return true;
    }
    if (!wp_model_files_have_vocabulary(self->files)) {
        return try_snapshot(self, wp_text_of(commit));
    }
    wp_model_files other = {0};
    bool succeeded = read_snapshot(self, commit, &other) &&
                     (!wp_model_files_have_vocabulary(&other) ||
                      wp_fail(self->error, WP_ERROR_NOT_FOUND,
                              "the Hugging Face cache has several revisions of this model, and not "
                              "its main branch. Name one of the folders in %s/snapshots",
                              self->folder.data));
    wp_model_files_free(&other);
    return succeeded;
}

// A download by commit or by tag leaves no reference to the main branch.
static bool try_only_revision(search *self)
{
    wp_buffer path = {0};
    bool succeeded = wp_buffer_printf(&path, self->error, "%s/snapshots", self->folder.data) &&
                     wp_visit_folder(path.data, consider_snapshot, self);
    wp_buffer_free(&path);
    return succeeded;
}

static bool find_snapshot(search *self)
{
    if (self->model->revision != NULL) {
        return try_revision(self, self->model->revision);
    }
    return try_revision(self, "main") &&
           (wp_model_files_have_vocabulary(self->files) || try_only_revision(self));
}

// ---- Whether it is all there.

static bool is_other_name(void *wanted, const char *name)
{
    return strcmp(name, wanted) != 0;
}

static bool holds(const wp_buffer *folder, const char *name)
{
    return !wp_visit_folder(folder->data, is_other_name, (void *)name);
}

// Such as "BertModel", where one with a head is "BertForMaskedLM".
static bool is_bare_encoder(wp_text config)
{
    wp_error ignored; // Reading the model reports a damaged file.
    wp_json json = {0};
    wp_json_start(&json, wp_text_without_bom(config), wp_place_start(""), &ignored);
    wp_text name = {0};
    if (wp_config_seek(&json, json.cursor, "architectures") &&
        wp_json_enter(&json, WP_JSON_ARRAY) && wp_json_element(&json)) {
        wp_json_string(&json, &name);
    }
    size_t ending = strlen("Model");
    bool is_bare = name.length > ending &&
                   wp_text_is(wp_text_slice(name, name.length - ending, name.length), "Model");
    wp_json_free(&json);
    return is_bare;
}

// transformers never asks for sentence_bert_config.json, so most caches neither have it nor mark
// it. To need it of every model would refuse them all.
static bool may_be_sentence_model(const char *id, const wp_model_files *files)
{
    return wp_text_starts_with(wp_text_of(id), wp_text_of("sentence-transformers/")) ||
           holds(&files->name, "modules.json") ||
           is_bare_encoder(wp_buffer_text(&files->contents[WP_FILE_MODEL_CONFIG]));
}

// NULL if there is none. The other files of a tokenizer come in one download with its config.
static const char *missing_file(const char *id, const wp_model_files *files, const wp_buffer *marks)
{
    static const wp_model_file needed[] = {WP_FILE_TOKENIZER_CONFIG, WP_FILE_MODEL_CONFIG,
                                           WP_FILE_SENTENCE_CONFIG};
    for (size_t i = 0; i < WP_COUNT_OF(needed); i++) {
        const char *name = wp_model_file_names[needed[i]];
        bool is_known = files->contents[needed[i]].data != NULL || holds(marks, name);
        if (!is_known &&
            (needed[i] != WP_FILE_SENTENCE_CONFIG || may_be_sentence_model(id, files))) {
            return name;
        }
    }
    return NULL;
}

static bool check_snapshot(const search *self)
{
    wp_buffer marks = {0};
    wp_buffer top = {0};
    bool succeeded = folder_of_commit(self, ".no_exist", self->commit.data, &marks) &&
                     wp_buffer_printf(&top, self->error, "%s/snapshots/%s", self->folder.data,
                                      self->commit.data);
    const char *missing = succeeded ? missing_file(self->model->id, self->files, &marks) : NULL;
    // A download of the whole model leaves no marks. It alone fetches this file, which all have.
    if (missing != NULL && !holds(&top, ".gitattributes")) {
        succeeded = wp_fail(self->error, WP_ERROR_NOT_FOUND,
                            "%s: the Hugging Face cache has only part of this model, without %s. "
                            "Run `hf download %s`, or name the folder %s to use it as it is",
                            self->model->id, missing, self->model->id, self->files->name.data);
    }
    wp_buffer_free(&marks);
    wp_buffer_free(&top);
    return succeeded;
}

bool wp_could_be_hub_id(const char *name)
{
    enum { LONGEST_ID = 200 };
    return strlen(name) <= LONGEST_ID && name[0] != '/' && name[0] != '.' &&
           strchr(name, '/') == strrchr(name, '/');
}

bool wp_hub_cache_try(const wp_hub_model *model, wp_model_files *files, wp_error *error)
{
    if (!wp_could_be_hub_id(model->id)) {
        return true;
    }
    search self = {.model = model, .files = files, .error = error};
    bool succeeded = model_folder(model, &self.folder, error) && find_snapshot(&self) &&
                     (!wp_model_files_have_vocabulary(files) || check_snapshot(&self));
    wp_buffer_free(&self.folder);
    wp_buffer_free(&self.commit);
    return succeeded;
}
