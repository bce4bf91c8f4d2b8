#include "jobs.h"

#include "base/file.h"
#include "commands/commands.h"
#include "json/parser.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static wp_buffer folder;

typedef void file_visitor(const char *path);

// Shows each file to `visit`, unless that is NULL, and returns their number.
static size_t visit_files(const char *parent, file_visitor *visit)
{
    DIR *listing = opendir(parent);
    size_t count = 0;
    for (const struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            char path[512];
            (void)snprintf(path, sizeof path, "%s/%s", parent, entry->d_name);
            count++;
            if (visit != NULL) {
                visit(path);
            }
        }
    }
    REQUIRE(listing == NULL || closedir(listing) == 0);
    return count;
}

static void remove_file(const char *path)
{
    REQUIRE(remove(path) == 0);
}

static void remove_folder(void)
{
    visit_files(folder.data, remove_file);
    remove_file(folder.data);
    wp_buffer_free(&folder);
}

static void enter_folder(void)
{
    const char *parent = getenv("TMPDIR");
    wp_error error;
    REQUIRE(wp_buffer_printf(&folder, &error, "%s/fuzz-XXXXXX", parent ? parent : "/tmp"));
    REQUIRE(mkdtemp(folder.data) != NULL && chdir(folder.data) == 0);
    REQUIRE(atexit(remove_folder) == 0);
}

void fuzz_write_file(const char *name, wp_text content)
{
    if (folder.data == NULL) {
        enter_folder();
    }
    FILE *file = fopen(name, "wb");
    REQUIRE(file != NULL);
    REQUIRE(content.length == 0 || fwrite(content.data, content.length, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
}

static void require_json(wp_text text)
{
    fuzz_require_printable(text, "\n");
    wp_json json = {0};
    wp_error error;
    wp_json_start(&json, text, wp_place_start("output"), &error);
    while (wp_json_peek(&json) != WP_JSON_END) {
        REQUIRE(wp_json_skip(&json));
    }
    wp_json_free(&json);
}

static void check_line(void *context, const char *line)
{
    (void)context;
    fuzz_require_printable(wp_text_of(line), "");
}

static bool collect(void *context, const void *data, size_t size, wp_error *error)
{
    return wp_buffer_append(context, data, size, error);
}

static void set_flags(wp_job *job, const fuzz_flag *flags, const fuzz_input *input)
{
    wp_error error;
    for (const fuzz_flag *flag = flags; flag != NULL && flag->value != NULL; flag++) {
        if (flag->letter == ALWAYS || fuzz_has_switch(input, flag->letter)) {
            // Two switches may name one column, and the second is then refused.
            REQUIRE(flag->name == NULL ? wp_job_add_operand(job, flag->value, &error)
                                       : wp_job_set(job, flag->name, flag->value, &error) ||
                                             wp_job_given(job, flag->name) != NULL);
        }
    }
}

static bool prints_json(const wp_job *job, const char *command)
{
    const char *format = wp_job_given(job, "format");
    return strcmp(command, "score") == 0 || wp_job_given(job, "json") != NULL ||
           (format != NULL && strcmp(format, "jsonl") == 0);
}

static bool run_job(const char *command, const fuzz_flag *common, const fuzz_flag *own,
                    const fuzz_input *input)
{
    wp_buffer printed = {0};
    wp_host host = {&printed, check_line, check_line, .write = collect};
    wp_job *job = NULL;
    wp_error error;
    REQUIRE(wp_job_new(wp_command_find(command), &host, &job, &error));
    REQUIRE(wp_job_set(job, "threads", "1", &error));
    set_flags(job, common, input);
    set_flags(job, own, input);
    bool succeeded = wp_job_run(job, &error);
    if (!succeeded) {
        fuzz_require_clear(&error);
    } else if (prints_json(job, command)) {
        require_json(wp_buffer_text(&printed));
    }
    fuzz_require_printable(wp_buffer_text(&printed), "\n");
    wp_job_free(job);
    wp_buffer_free(&printed);
    return succeeded;
}

static void check_output(const char *path)
{
    if (fnmatch("*.tf_record*", path, 0) == 0) {
        const fuzz_flag flags[] = {{ALWAYS, "strict", "true"}, {ALWAYS, NULL, path}, {0}};
        REQUIRE(run_job("inspect", NULL, flags, NULL));
    } else if (fnmatch("*.json", path, 0) == 0 || fnmatch("*.jsonl", path, 0) == 0) {
        wp_buffer content = {0};
        wp_error error;
        REQUIRE(wp_read_file(path, SIZE_MAX, &content, &error));
        require_json(wp_buffer_text(&content));
        wp_buffer_free(&content);
    }
}

static void finish_run(bool succeeded)
{
    size_t count = visit_files("out", check_output);
    REQUIRE(succeeded || count == 0);
    visit_files("out", remove_file);
}

void fuzz_run(const char *command, const fuzz_flag *flags, const fuzz_input *input)
{
    finish_run(run_job(command, NULL, flags, input));
}

void fuzz_convert(const char *command, const fuzz_flag *flags, const fuzz_input *input)
{
    const fuzz_flag common[] = {
        {ALWAYS, fuzz_has_switch(input, 'p') ? "predict_file" : "train_file", "input"},
        {ALWAYS, "output_dir", "out"},
        {'j', "format", "jsonl"},
        {'n', "format", "npy"},
        {'z', "compression", "gzip"},
        {'3', "num_shards", "3"},
        {'4', "pad_to_batch", "4"},
        {'!', "strict", "true"},
        {'h', "dialect", "huggingface"},
        {0},
    };
    finish_run(run_job(command, common, flags, input));
}
