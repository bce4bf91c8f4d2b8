#include "base/pipeline.h"

#include "base/buffer.h"

#include <pthread.h>
#include <stdatomic.h>

#define NO_BATCH SIZE_MAX

typedef struct run {
    const wp_pipeline *pipeline;
    pthread_mutex_t intake; // Guards `take` and the next two fields.
    size_t batches_taken;
    bool exhausted;
    pthread_mutex_t lock; // Guards changes to the fields below.
    pthread_cond_t changed;
    atomic_size_t turns[WP_MAX_PIPELINE_STEPS]; // The batch that each ordered step waits for.
    atomic_size_t first_failed;
    wp_error *error;
} run;

typedef struct worker {
    run *run;
    size_t index;
    pthread_t thread;
} worker;

// Most waits are shorter than the time it takes to wake a sleeping thread, so a thread first spins,
// for some tens of microseconds. It never yields: on a busy machine that gives the core to another
// process for a whole time slice, while a thread that sleeps runs again as soon as it is woken.
enum { TRIES_BEFORE_SLEEP = 500, PAUSES_BETWEEN_TRIES = 5 };

static void pause_briefly(void)
{
    for (int i = 0; i < PAUSES_BETWEEN_TRIES; i++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb"); // Its `yield` takes no time on most cores.
#endif
    }
}

static void record_failure(run *self, size_t batch, const wp_error *error)
{
    pthread_mutex_lock(&self->lock);
    if (batch < self->first_failed) {
        self->first_failed = batch;
        *self->error = *error;
    }
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void lock_intake(run *self)
{
    for (int i = 0; i < TRIES_BEFORE_SLEEP; i++) {
        if (pthread_mutex_trylock(&self->intake) == 0) {
            return;
        }
        pause_briefly();
    }
    pthread_mutex_lock(&self->intake);
}

static size_t take_batch(run *self, size_t index)
{
    size_t batch = NO_BATCH;
    lock_intake(self);
    if (!self->exhausted && self->first_failed == NO_BATCH) {
        wp_error error;
        if (!self->pipeline->take(self->pipeline->context, index, &self->exhausted, &error)) {
            record_failure(self, self->batches_taken, &error);
        } else if (!self->exhausted) {
            batch = self->batches_taken++;
        }
    }
    pthread_mutex_unlock(&self->intake);
    return batch;
}

static bool must_wait(run *self, size_t step, size_t batch)
{
    return self->turns[step] != batch && batch < self->first_failed;
}

static void await_turn(run *self, size_t step, size_t batch)
{
    for (int i = 0; i < TRIES_BEFORE_SLEEP; i++) {
        if (!must_wait(self, step, batch)) {
            return;
        }
        pause_briefly();
    }
    pthread_mutex_lock(&self->lock);
    while (must_wait(self, step, batch)) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
}

static void pass_turn(run *self, size_t step)
{
    pthread_mutex_lock(&self->lock);
    self->turns[step]++;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static void carry_batch(run *self, size_t index, size_t batch)
{
    const wp_pipeline_step *steps = self->pipeline->steps;
    for (size_t step = 0; step < WP_MAX_PIPELINE_STEPS && steps[step].run != NULL; step++) {
        if (steps[step].in_order) {
            await_turn(self, step, batch);
        }
        if (self->first_failed < batch) {
            return;
        }
        wp_error error;
        if (!steps[step].run(self->pipeline->context, index, &error)) {
            record_failure(self, batch, &error);
            return;
        }
        if (steps[step].in_order) {
            pass_turn(self, step);
        }
    }
}

static void *work(void *argument)
{
    const worker *self = argument;
    size_t batch = 0;
    while ((batch = take_batch(self->run, self->index)) != NO_BATCH) {
        carry_batch(self->run, self->index, batch);
    }
    return NULL;
}

// One thread needs no locks, which would be a large part of a call on a short text.
static bool run_alone(const wp_pipeline *pipeline, wp_error *error)
{
    const wp_pipeline_step *steps = pipeline->steps;
    bool done = false;
    while (pipeline->take(pipeline->context, 0, &done, error)) {
        if (done) {
            return true;
        }
        for (size_t step = 0; step < WP_MAX_PIPELINE_STEPS && steps[step].run != NULL; step++) {
            if (!steps[step].run(pipeline->context, 0, error)) {
                return false;
            }
        }
    }
    return false;
}

bool wp_pipeline_run(const wp_pipeline *pipeline, size_t threads, wp_error *error)
{
    return wp_pipeline_run_beside(pipeline, threads, NULL, error);
}

bool wp_pipeline_run_beside(const wp_pipeline *pipeline, size_t threads, const wp_chore *chore,
                            wp_error *error)
{
    if (threads <= 1 && chore == NULL) {
        return run_alone(pipeline, error);
    }
    run self = {
        .pipeline = pipeline,
        .intake = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .first_failed = NO_BATCH,
        .error = error,
    };
    worker workers[WP_MAX_THREADS];
    workers[0] = (worker){.run = &self};
    size_t started = 1;
    for (; started < wp_min(threads, WP_MAX_THREADS); started++) {
        workers[started] = (worker){.run = &self, .index = started};
        if (pthread_create(&workers[started].thread, NULL, work, &workers[started]) != 0) {
            break;
        }
    }
    if (chore != NULL) {
        chore->run(chore->context);
    }
    work(&workers[0]);
    for (size_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    pthread_cond_destroy(&self.changed);
    pthread_mutex_destroy(&self.lock);
    pthread_mutex_destroy(&self.intake);
    return self.first_failed == NO_BATCH;
}
