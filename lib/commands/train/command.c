// `train`: a corpus to a vocabulary.
#include "matcher/token_list.h"
#include "tasks/train/task.h"

typedef wp_train_settings settings;

static const wp_flag VOCABULARY_FLAGS[] = {
    {"vocab_size", WP_FLAG_SIZE, offsetof(settings, training.size), .least = 1,
     .most = WP_MAX_VOCAB_SIZE, .is_common = true,
     .help = "The number of entries, or with --extend of new ones."},
    {"extend", WP_FLAG_TEXT, offsetof(settings, filter.tokenizer.vocab_file), .value = "MODEL",
     .is_common = true,
     .help = "Add to this model's vocabulary, and keep its ids. It takes what --vocab_file does."},
    {"special_tokens", WP_FLAG_TEXT, offsetof(settings, special_tokens), .value = "A,B,...",
     .help = "The first entries. Those of BERT's five that are not listed come before them."},
    {"reserved_tokens", WP_FLAG_SIZE, offsetof(settings, reserved_tokens), .most = 1000000,
     .help = "Add so many entries from [unused0] on, to be renamed later."},
    {"limit_alphabet", WP_FLAG_SIZE, offsetof(settings, training.limit_alphabet), .least = 1,
     .help = "Keep only so many of the commonest characters. The default is all."},
    {"do_lower_case", WP_FLAG_SWITCH, offsetof(settings, filter.tokenizer.do_lower_case),
     .help = "Lower-case the text, as by default."},
    {"strip_accents", WP_FLAG_SWITCH, offsetof(settings, filter.tokenizer.strip_accents),
     .help = "Remove accents and other marks, as uncased BERT does. By default they stay."},
    {"split_cjk", WP_FLAG_SWITCH, offsetof(settings, filter.tokenizer.split_cjk),
     .aliases = {"tokenize_chinese_chars"},
     .help = "Make each CJK ideograph a word, as by default."},
    {"memory", WP_FLAG_SIZE, offsetof(settings, training.memory), .initial = "1024",
     .least = WP_MIB_FOR_A_THREAD, .most = 1 << 16, .value = "MIB",
     .help = "Stay within this much memory, by forgetting the rarest words."},
    {0},
};

static const wp_flag FILE_FLAGS[] = {
    {"output_dir", WP_FLAG_TEXT, offsetof(settings, output_dir), .value = "DIR", .is_common = true,
     .help = "The folder for vocab.txt, tokenizer.json and tokenizer_config.json."},
    {"overwrite", WP_FLAG_BOOL, offsetof(settings, overwrite),
     .help = "Write into a folder that holds a model, in place of its tokenizer."},
    {"word_counts", WP_FLAG_BOOL, offsetof(settings, word_counts),
     .help = "Each line is a word, a tab and its count, in place of running text."},
    {0},
};

static bool run(wp_job *job, void *given, wp_error *error)
{
    const settings *chosen = given;
    if (chosen->training.size == 0) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "give --vocab_size, such as BERT's 30522");
    }
    if (chosen->word_counts && chosen->filter.text != NULL) {
        return wp_fail(error, WP_ERROR_ARGUMENT, "--word_counts does not go with --text");
    }
    return wp_train_run(job, chosen, error);
}

const wp_command wp_train_command = {
    .name = "train",
    .summary = "Make a vocabulary for a corpus, or add to one",
    .operands = "[FILE...]",
    .description = "Chooses the entries that save the most tokens, and writes them as a model's "
                   "folder. The result is the same in every run, on any number of threads.",
    .example =
        "wordpiece train --vocab_size=30522 --output_dir=vocab 'corpus/*.txt'\n"
        "wordpiece train --extend=bert-base-uncased --vocab_size=2000 --output_dir=vocab \\\n"
        "    --text=abstract papers.jsonl",
    .settings_size = sizeof(settings),
    .groups =
        {
            {"Vocabulary", VOCABULARY_FLAGS, 0},
            {"Input and output", FILE_FLAGS, 0},
            {NULL, wp_text_column_flags, offsetof(settings, filter)},
            {NULL, wp_table_flags, offsetof(settings, filter.table)},
        },
    .run = run,
};
