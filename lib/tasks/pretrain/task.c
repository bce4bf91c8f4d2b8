#include "tasks/pretrain/task.h"

#include "tasks/pretrain/groups.h"
#include "tasks/pretrain/pack.h"
#include "tasks/pretrain/plan.h"

enum {
    // Rows do not cross batches, so about one row in 450 of 512 tokens ends early.
    PACKED_BATCH_SIZE = 1 << 20,
    // This bounds the memory. Writing is most of the work, and all threads share it.
    GROUPS_AT_ONCE = 3,
};

typedef struct converter {
    wp_job *job;
    const wp_pretraining_settings *chosen;
    wp_group_reader reader;
    size_t packed_room;
} converter;

typedef struct worker {
    wp_group group;
    wp_documents corpus;
    wp_pretraining_plan plan;
} worker;

static void release(void *own)
{
    worker *self = own;
    wp_buffer_free(&self->group.text);
    wp_documents_free(&self->corpus);
    wp_pretraining_plan_free(&self->plan);
}

static bool read_group(void *context, void *own, wp_reading *reading, wp_error *error)
{
    wp_group_reader *reader = &((converter *)context)->reader;
    worker *self = own;
    return wp_group_read(reader, &self->group, &reading->ended, error);
}

static bool refuse_one_document(wp_error *error)
{
    return wp_fail(error, WP_ERROR_DATA,
                   "the corpus is one document, so no second text can come from another: put a "
                   "blank line between documents, with --split_sentences if its lines are "
                   "paragraphs; give --text=1 --separator=none --noheader if each line is a "
                   "document; or give --pack for rows without next sentences");
}

// A first text that fills its record has no room for what follows it, and gets a random second one.
static bool check_labels(const converter *self, const wp_pretraining_plan *plan, wp_error *error)
{
    enum { ENOUGH_TO_JUDGE = 200, USUAL_LENGTH = 128, TOO_MANY_PERCENT = 80 };
    size_t percent = plan->count < ENOUGH_TO_JUDGE ? 0 : 100 * plan->random_count / plan->count;
    if (percent < TOO_MANY_PERCENT) {
        return true;
    }
    wp_error_set(error, WP_ERROR_DATA, 0,
                 "%zu%% of the next-sentence labels are \"random\", as sentences are too long or "
                 "documents too short: %sraise --max_seq_length, or give --pack for rows without "
                 "such labels",
                 percent,
                 self->reader.source.splits ? ""
                                            : "give --split_sentences if lines are paragraphs, ");
    // In shorter records than usual, ordinary sentences do that too, as they do in the script.
    if (plan->masking->max_seq_length >= USUAL_LENGTH) {
        return false;
    }
    wp_job_warn(self->job, "%s", error->message);
    return true;
}

static bool mask_group(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                       wp_error *error)
{
    const converter *shared = context;
    const wp_pretraining_settings *chosen = shared->chosen;
    worker *self = own;
    wp_text text = wp_buffer_text(&self->group.text);
    // Where there are groups, the other threads have their own.
    bool ok =
        chosen->group_size == 0
            ? wp_documents_tokenize_in_parallel(&self->corpus, text, encoder, shared->job, error)
            : wp_documents_tokenize(&self->corpus, text, encoder, shared->job, error);
    if (!ok) {
        return false;
    }
    if (self->corpus.documents.count == 1) {
        return refuse_one_document(error);
    }
    wp_buffer_free(&self->group.text); // Before the plan takes its memory.
    self->plan.masking = &chosen->masking;
    self->plan.corpus = &self->corpus;
    self->plan.shuffle = chosen->output.shuffle;
    self->plan.job = shared->job;
    self->plan.progress_size = chosen->group_size == 0 ? text.length : 0;
    if (!wp_pretraining_plan_draw(&self->plan, chosen->output.seed + self->group.number, error)) {
        return false;
    }
    // The first group stands for all: the answer comes early, and is the same however work is
    // shared.
    if (self->group.number == 0 && !check_labels(shared, &self->plan, error)) {
        return false;
    }
    samples->planned = wp_pretraining_samples(&self->plan);
    samples->tally.examples = self->corpus.documents.count;
    wp_documents_tally(&self->corpus, samples->schema, &samples->tally);
    return true;
}

static bool pack_group(void *context, void *own, wp_encoder *encoder, wp_samples *samples,
                       wp_error *error)
{
    const converter *shared = context;
    worker *self = own;
    if (!wp_documents_tokenize(&self->corpus, wp_buffer_text(&self->group.text), encoder,
                               shared->job, error) ||
        !wp_pack(&self->corpus, shared->packed_room, samples, error)) {
        return false;
    }
    samples->tally.examples = self->corpus.sentences.count;
    wp_documents_tally(&self->corpus, samples->schema, &samples->tally);
    return true;
}

static void describe(void *context, wp_manifest_part part, wp_json_writer *writer)
{
    const converter *self = context;
    const wp_pretraining_settings *chosen = self->chosen;
    const wp_masking *masking = &chosen->masking;
    if (part == WP_MANIFEST_SETTINGS) {
        wp_json_put_boolean(wp_json_key(writer, "pack"), chosen->pack);
        wp_json_put_boolean(wp_json_key(writer, "split_sentences"), self->reader.source.splits);
    }
    if (chosen->pack || part == WP_MANIFEST_TOP) {
        return;
    }
    wp_json_put_count(writer, "max_predictions_per_seq", masking->max_predictions_per_seq);
    if (part == WP_MANIFEST_SETTINGS) {
        wp_json_put_double(wp_json_key(writer, "masked_lm_prob"), masking->masked_lm_prob);
        wp_json_put_boolean(wp_json_key(writer, "do_whole_word_mask"), masking->do_whole_word_mask);
        wp_json_put_double(wp_json_key(writer, "short_seq_prob"), masking->short_seq_prob);
        wp_json_put_count(writer, "dupe_factor", masking->dupe_factor);
        wp_json_put_double(wp_json_key(writer, "group_size"), chosen->group_size);
    }
}

static bool prepare_packing(converter *self, const wp_tokenizer *tokenizer, wp_task *task,
                            wp_error *error)
{
    size_t length = self->chosen->masking.max_seq_length;
    self->reader.size = PACKED_BATCH_SIZE;
    task->schema = (wp_schema){
        .tokenizer = tokenizer, .max_seq_length = length, .columns = {WP_TOKEN_COLUMNS}};
    task->noun = "sentence";
    task->convert = pack_group;
    return wp_find_room(wp_tokenizer_template(tokenizer, false), length, 1, &self->packed_room,
                        error);
}

static bool prepare_masking(converter *self, wp_masking *masking, const wp_tokenizer *tokenizer,
                            wp_task *task, wp_error *error)
{
    if (!wp_group_size_in_bytes(self->chosen->group_size, &self->reader.size, error) ||
        !wp_masking_prepare(masking, tokenizer, error)) {
        return false;
    }
    task->schema = wp_masking_schema(masking, tokenizer);
    task->noun = "document";
    task->most_workers = GROUPS_AT_ONCE;
    task->plans = true;
    task->convert = mask_group;
    return true;
}

bool wp_pretraining_run(wp_job *job, wp_pretraining_settings *chosen, const wp_tokenizer *tokenizer,
                        wp_conversion *conversion, wp_error *error)
{
    bool splits = chosen->split_sentences == WP_DEFAULT ? chosen->input.text != NULL
                                                        : chosen->split_sentences == WP_ON;
    converter self = {
        .job = job,
        .chosen = chosen,
        .reader.source = {.splits = splits, .is_for_pairs = !chosen->pack},
    };
    wp_task task = {
        .split = WP_SPLIT_TRAIN,
        .ignores_truncation = true,
        .context = &self,
        .worker_size = sizeof(worker),
        .read = read_group,
        .release = release,
        .describe = describe,
    };
    bool ok = (chosen->pack ? prepare_packing(&self, tokenizer, &task, error)
                            : prepare_masking(&self, &chosen->masking, tokenizer, &task, error)) &&
              wp_corpus_source_open(&self.reader.source, job, &chosen->input,
                                    wp_conversion_inputs(conversion, WP_SPLIT_TRAIN), error) &&
              wp_conversion_run(conversion, &task, error) &&
              wp_conversion_publish(conversion, error);
    size_t predictions = chosen->masking.max_predictions_per_seq;
    if (ok && !chosen->pack && predictions != WP_SCRIPT_PREDICTIONS) {
        wp_job_summarize(job, "max_predictions_per_seq: %zu, which the trainer must be told",
                         predictions);
    }
    wp_group_reader_close(&self.reader);
    wp_masking_free(&chosen->masking);
    return ok;
}
