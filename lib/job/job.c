#include "job/job.h"

#include "base/cpu.h"
#include "base/pipeline.h"
#include "base/text.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct run_settings {
    size_t threads;
    bool quiet;
    const char *billing_project;
} run_settings;

// The job itself keeps these. The unused ones are the logging flags of BERT's scripts.
static const wp_flag run_flags[] = {
    {"threads", WP_FLAG_SIZE, offsetof(run_settings, threads),
     .help = "The default is all the CPUs that the process may use. The output is the same."},
    {"quiet", WP_FLAG_BOOL, offsetof(run_settings, quiet),
     .help = "Print no progress and no summary. Warnings and errors remain."},
    {"billing_project", WP_FLAG_TEXT, offsetof(run_settings, billing_project), .value = "PROJECT",
     .help = "The project that pays for requests to a requester-pays gs:// bucket."},
    {.name = "logtostderr", .type = WP_FLAG_UNUSED_BOOL},
    {.name = "alsologtostderr", .type = WP_FLAG_UNUSED_BOOL},
    {.name = "log_dir", .type = WP_FLAG_UNUSED},
    {.name = "stderrthreshold", .type = WP_FLAG_UNUSED},
    {.name = "verbosity", .type = WP_FLAG_UNUSED},
    {0},
};

// A flag as the host gave it.
typedef struct given_flag {
    const wp_flag *flag;
    char *value;
} given_flag;

struct wp_job {
    const wp_command *command;
    wp_host host;
    pthread_mutex_t host_lock;
    void *settings;
    run_settings run;
    given_flag *given;
    size_t given_count;
    size_t given_capacity;
    wp_strings operands;
    wp_storage *storage;
    double start_time;
};

const wp_flag_group *wp_command_group(const wp_command *command, wp_flag_cursor at)
{
    static const wp_flag_group running = {.title = "Running", .flags = run_flags};
    return at.group < WP_MAX_FLAG_GROUPS ? &command->groups[at.group] : &running;
}

bool wp_command_next_flag(const wp_command *command, wp_flag_cursor *at)
{
    for (; at->group <= WP_MAX_FLAG_GROUPS; at->group++, at->flag = NULL) {
        at->flag = at->flag == NULL ? wp_command_group(command, *at)->flags : at->flag + 1;
        if (at->flag != NULL && at->flag->name != NULL) {
            return true;
        }
    }
    return false;
}

static wp_flag_cursor find_flag(const wp_command *command, wp_text name)
{
    wp_flag_cursor at = {0};
    while (wp_command_next_flag(command, &at) && !wp_flag_is_named(at.flag, name)) {
    }
    return at;
}

static void *field_of(wp_job *job, wp_flag_cursor at)
{
    if (at.group == WP_MAX_FLAG_GROUPS) {
        return (char *)&job->run + at.flag->offset;
    }
    return (char *)job->settings + job->command->groups[at.group].offset + at.flag->offset;
}

const wp_flag *wp_command_flag(const wp_command *command, wp_text name)
{
    return find_flag(command, name).flag;
}

const char *wp_command_default(const wp_command *command, const wp_flag *flag)
{
    for (size_t i = 0; i < WP_MAX_FLAG_DEFAULTS && command->defaults[i].name != NULL; i++) {
        if (strcmp(command->defaults[i].name, flag->name) == 0) {
            return command->defaults[i].value;
        }
    }
    return flag->initial;
}

static bool set_defaults(wp_job *job, wp_error *error)
{
    for (wp_flag_cursor at = {0}; wp_command_next_flag(job->command, &at);) {
        const char *value = wp_command_default(job->command, at.flag);
        if (value != NULL && !wp_flag_store(at.flag, value, field_of(job, at), error)) {
            return false;
        }
    }
    return true;
}

static bool is_cancelled(void *context)
{
    wp_job *job = context;
    pthread_mutex_lock(&job->host_lock);
    bool cancelled = job->host.cancelled != NULL && job->host.cancelled(job->host.context);
    pthread_mutex_unlock(&job->host_lock);
    return cancelled;
}

bool wp_job_new(const wp_command *command, const wp_host *host, wp_job **job, wp_error *error)
{
    wp_job *self = malloc(sizeof *self);
    void *settings = calloc(1, wp_max(command->settings_size, 1));
    *job = NULL;
    if (self == NULL || settings == NULL) {
        free(self);
        free(settings);
        return wp_fail_memory(error);
    }
    *self = (wp_job){
        .command = command,
        .host = *host,
        .host_lock = PTHREAD_MUTEX_INITIALIZER,
        .settings = settings,
    };
    if (!set_defaults(self, error) || !wp_storage_new(&self->storage, error)) {
        wp_job_free(self);
        return false;
    }
    wp_storage_set_cancel_check(self->storage, is_cancelled, self);
    wp_storage_set_arrow_host(self->storage, host->arrow);
    *job = self;
    return true;
}

void wp_job_free(wp_job *job)
{
    if (job == NULL) {
        return;
    }
    for (wp_flag_cursor at = {0}; wp_command_next_flag(job->command, &at);) {
        if (at.flag->type == WP_FLAG_PATHS) {
            wp_strings_free(field_of(job, at));
        }
    }
    for (size_t i = 0; i < job->given_count; i++) {
        free(job->given[i].value);
    }
    free(job->given);
    wp_strings_free(&job->operands);
    wp_storage_free(job->storage);
    pthread_mutex_destroy(&job->host_lock);
    free(job->settings);
    free(job);
}

// Our flag for one of transformers' scripts, or NULL. The nearest spelling would mislead: their
// --stride is not our --doc_stride.
static const char *translate_flag(const wp_command *command, const char *name)
{
    static const struct {
        wp_flag theirs;
        const char *ours;
    } pairs[] = {
        {{.name = "stride"}, "doc_overlap"},
        {{.name = "validation_file", .aliases = {"dev_file"}}, "eval_file"},
        {{.name = "validation_file", .aliases = {"dev_file"}}, "predict_file"},
        {{.name = "test_file", .aliases = {"eval_file"}}, "predict_file"},
        {{.name = "model_name_or_path", .aliases = {"tokenizer_name"}}, "vocab_file"},
        {{.name = "max_length"}, "max_seq_length"},
    };
    for (size_t i = 0; i < WP_COUNT_OF(pairs); i++) {
        if (wp_flag_is_named(&pairs[i].theirs, wp_text_of(name)) &&
            wp_command_flag(command, wp_text_of(pairs[i].ours)) != NULL) {
            return pairs[i].ours;
        }
    }
    return NULL;
}

static const char *nearest_flag(const wp_command *command, const char *name)
{
    wp_suggestion suggestion = {.typed = wp_text_of(name)};
    for (wp_flag_cursor at = {0}; wp_command_next_flag(command, &at);) {
        wp_suggestion_consider(&suggestion, at.flag->name);
        for (const char *const *alias = at.flag->aliases; *alias != NULL; alias++) {
            wp_suggestion_consider(&suggestion, *alias);
        }
    }
    return suggestion.best;
}

static bool refuse_unknown_flag(const wp_command *command, const char *name, wp_error *error)
{
    const char *meant = translate_flag(command, name);
    meant = meant != NULL ? meant : nearest_flag(command, name);
    if (meant == NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "%s has no flag --%.80s", command->name, name);
    }
    return wp_fail(error, WP_ERROR_ARGUMENT, "%s has no flag --%s; did you mean --%s?",
                   command->name, name, meant);
}

bool wp_job_set(wp_job *job, const char *name, const char *value, wp_error *error)
{
    wp_flag_cursor at = find_flag(job->command, wp_text_of(name));
    if (at.flag == NULL) {
        return refuse_unknown_flag(job->command, name, error);
    }
    const char *earlier = wp_job_given(job, name);
    if (at.flag->type == WP_FLAG_COLUMN && earlier != NULL && strcmp(earlier, value) != 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT,
                       "--%s is given twice, as \"%.80s\" and as \"%.80s\"; give it once, as "
                       "--%s=%s",
                       at.flag->name, earlier, value, at.flag->name, wp_flag_value_name(at.flag));
    }
    if (!WP_RESERVE(job->given, job->given_capacity, job->given_count + 1, error)) {
        return false;
    }
    char *copy = strdup(value);
    if (copy == NULL) {
        return wp_fail_memory(error);
    }
    wp_flag as_typed = *at.flag; // So that an error names the alias that was used.
    as_typed.name = name;
    if (!wp_flag_store(&as_typed, copy, field_of(job, at), error)) {
        free(copy);
        return false;
    }
    job->given[job->given_count++] = (given_flag){at.flag, copy};
    return true;
}

// It names the first flag that takes files.
static bool refuse_operand(const wp_command *command, const char *operand, wp_error *error)
{
    for (wp_flag_cursor at = {0}; wp_command_next_flag(command, &at);) {
        if (at.flag->type == WP_FLAG_PATHS) {
            return wp_fail(error, WP_ERROR_ARGUMENT,
                           "%s takes only flags, such as --%s=%.200s; for several files, repeat "
                           "the flag or quote a glob",
                           command->name, at.flag->name, operand);
        }
    }
    return wp_fail(error, WP_ERROR_ARGUMENT, "%s takes only flags, not \"%.200s\"", command->name,
                   operand);
}

bool wp_job_add_operand(wp_job *job, const char *operand, wp_error *error)
{
    return job->command->operands != NULL
               ? wp_strings_add(&job->operands, wp_text_of(operand), error)
               : refuse_operand(job->command, operand, error);
}

static bool name_unused_flags(wp_job *job, wp_error *error)
{
    wp_buffer names = {0};
    bool ok = true;
    for (wp_flag_cursor at = {0}; ok && wp_command_next_flag(job->command, &at);) {
        if (wp_flag_is_unused(at.flag) && wp_job_given(job, at.flag->name) != NULL) {
            ok = wp_buffer_printf(&names, error, " --%s", at.flag->name);
        }
    }
    if (ok && names.length > 0) {
        wp_job_summarize(job, "Unused flags, which do not affect the output:%s", names.data);
    }
    wp_buffer_free(&names);
    return ok;
}

bool wp_job_run(wp_job *job, wp_error *error)
{
    job->start_time = wp_clock_seconds();
    size_t threads = job->run.threads != 0 ? job->run.threads : wp_cpu_count();
    job->run.threads = wp_min(threads, WP_MAX_THREADS);
    wp_storage_set_billing_project(job->storage, job->run.billing_project);
    return name_unused_flags(job, error) && job->command->run(job, job->settings, error);
}

wp_storage *wp_job_storage(const wp_job *job)
{
    return job->storage;
}

const wp_strings *wp_job_operands(const wp_job *job)
{
    return &job->operands;
}

const wp_share *wp_job_share(const wp_job *job)
{
    return job->host.share;
}

bool wp_job_expand(const wp_job *job, const wp_strings *patterns, wp_strings *paths,
                   wp_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < patterns->count; i++) {
        ok = wp_storage_expand(job->storage, patterns->items[i], paths, error);
    }
    return ok;
}

size_t wp_job_threads(const wp_job *job)
{
    return job->run.threads;
}

const char *wp_job_given(const wp_job *job, const char *name)
{
    for (size_t i = job->given_count; i-- > 0;) {
        if (wp_flag_is_named(job->given[i].flag, wp_text_of(name))) {
            return job->given[i].value;
        }
    }
    return NULL;
}

double wp_job_seconds(const wp_job *job)
{
    return wp_clock_seconds() - job->start_time;
}

static void say(wp_job *job, void (*listener)(void *, const char *), const char *format,
                va_list arguments)
{
    if (listener == NULL) {
        return;
    }
    wp_error printable; // Its message is escaped as we need.
    char line[sizeof printable.message] = "";
    (void)vsnprintf(line, sizeof line, format, arguments);
    wp_error_set(&printable, WP_OK, 0, "%s", line);
    pthread_mutex_lock(&job->host_lock);
    listener(job->host.context, printable.message);
    pthread_mutex_unlock(&job->host_lock);
}

void wp_job_warn(wp_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(job, job->host.warn, format, arguments);
    va_end(arguments);
}

void wp_job_warn_of_given(wp_job *job, const wp_flag *flags, const char *reason)
{
    for (const wp_flag *flag = flags; flag->name != NULL; flag++) {
        if (wp_job_given(job, flag->name) != NULL) {
            wp_job_warn(job, "--%s is not used, because %s", flag->name, reason);
        }
    }
}

void wp_job_relay(wp_job *job, const char *warning)
{
    if (warning != NULL) {
        wp_job_warn(job, "%s", warning);
    }
}

void wp_job_summarize(wp_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(job, job->run.quiet ? NULL : job->host.summarize, format, arguments);
    va_end(arguments);
}

void wp_job_disclose(wp_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(job, job->run.quiet ? job->host.warn : job->host.summarize, format, arguments);
    va_end(arguments);
}

bool wp_job_continue(wp_job *job, wp_error *error)
{
    return !is_cancelled(job) || wp_fail(error, WP_ERROR_CANCELLED, "interrupted");
}

bool wp_job_progress(wp_job *job, const char *label, uint64_t done, uint64_t total, wp_error *error)
{
    if (job->host.progress != NULL && !job->run.quiet) {
        pthread_mutex_lock(&job->host_lock);
        job->host.progress(job->host.context, label, done, total);
        pthread_mutex_unlock(&job->host_lock);
    }
    return wp_job_continue(job, error);
}

bool wp_job_write(wp_job *job, const void *data, size_t size, wp_error *error)
{
    pthread_mutex_lock(&job->host_lock);
    bool ok = size == 0 || job->host.write == NULL ||
              job->host.write(job->host.context, data, size, error);
    pthread_mutex_unlock(&job->host_lock);
    return ok;
}

bool wp_job_manifest(wp_job *job, const char *split, wp_text json, wp_error *error)
{
    pthread_mutex_lock(&job->host_lock);
    bool ok =
        job->host.manifest == NULL || job->host.manifest(job->host.context, split, json, error);
    pthread_mutex_unlock(&job->host_lock);
    return ok;
}
