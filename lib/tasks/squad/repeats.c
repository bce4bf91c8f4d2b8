#include "tasks/squad/repeats.h"

#include "base/text.h"

void wp_repeats_init(wp_repeats *repeats)
{
    *repeats = (wp_repeats){.lock = PTHREAD_MUTEX_INITIALIZER};
    wp_map_init(&repeats->ids);
}

void wp_repeats_free(wp_repeats *repeats)
{
    wp_map_free(&repeats->ids);
    pthread_mutex_destroy(&repeats->lock);
}

static bool add_id(wp_repeats *self, wp_text id, wp_error *error)
{
    size_t known = self->ids.count;
    size_t number = 0;
    if (!wp_map_add(&self->ids, id, &number, error)) {
        return false;
    }
    if (number < known) {
        wp_text repeated = wp_map_key(&self->ids, number);
        if (self->count++ == 0 || wp_text_compare(repeated, self->least) < 0) {
            self->least = repeated;
        }
    }
    return true;
}

bool wp_repeats_add(wp_repeats *repeats, const wp_squad_batch *batch, wp_error *error)
{
    bool ok = true;
    pthread_mutex_lock(&repeats->lock);
    for (size_t i = 0; ok && i < batch->question_count; i++) {
        const wp_squad_question *question = &batch->questions[i];
        ok = !wp_squad_has_own_id(question) || add_id(repeats, question->id, error);
    }
    pthread_mutex_unlock(&repeats->lock);
    return ok;
}

bool wp_repeats_refuse(const wp_repeats *repeats, const char *path, wp_error *error)
{
    return repeats->count == 0 ||
           wp_fail(
               error, WP_ERROR_DATA,
               "%s: the id \"%.*s\" is repeated (%zu repeat%s in all), and predictions are kept "
               "by id; give each question its own, or give none",
               path, wp_quoted_length(repeats->least), repeats->least.data, repeats->count,
               wp_plural(repeats->count));
}
