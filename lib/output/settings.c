#include "output/settings.h"

#include "output/formats.h"

#define OUTPUT(field) offsetof(wp_output_settings, field)

const wp_flag wp_output_flags[] = {
    {"output_dir", WP_FLAG_TEXT, OUTPUT(output_dir), .value = "FOLDER", .is_common = true,
     .help = "Where to write, locally or under gs://. It is made if it is missing."},
    {"format", WP_FLAG_CHOICE, OUTPUT(format), .choices = WP_FORMAT_CHOICES, .initial = "tfrecord",
     .is_common = true, .help = "The kind of file to write."},
    {"compression", WP_FLAG_CHOICE, OUTPUT(compression), .choices = "none|gzip|zlib",
     .initial = "none",
     .help = "How to compress tfrecord or jsonl. Parquet takes gzip in place of Snappy."},
    {"names", WP_FLAG_CHOICE, OUTPUT(names_flag), .choices = WP_NAMES_CHOICES, .least = 1,
     .help = "Name the features as this library's models do. The default is huggingface for "
             "parquet and jsonl, otherwise bert."},
    {"padding", WP_FLAG_BOOL, OUTPUT(padding), .initial = "true",
     .help = "Pad each record to --max_seq_length. npy needs that."},
    {"num_shards", WP_FLAG_SIZE, OUTPUT(num_shards), .least = 1, .most = 99999,
     .help = "Deal the records out to this many files, in turn."},
    {"pad_to_batch", WP_FLAG_SIZE, OUTPUT(pad_to_batch), .least = 1, .most = 1 << 20,
     .help = "Fill the last evaluation batch of this size with all-zero records."},
    {"shuffle", WP_FLAG_BOOL, OUTPUT(shuffle), .initial = "true",
     .help = "Shuffle the training examples, as Python's random.Random(seed).shuffle does."},
    {"seed", WP_FLAG_SEED, OUTPUT(seed), .aliases = {"random_seed"}, .initial = "12345",
     .most = SIZE_MAX / 2, .help = "The seed of all that is random."},
    {"shuffle_memory", WP_FLAG_SIZE, OUTPUT(shuffle_memory), .initial = "1024", .value = "MIB",
     .most = SIZE_MAX >> 21,
     .help = "The MiB of tokens that a shuffle keeps in memory. The rest waits in $TMPDIR."},
    {"strict", WP_FLAG_BOOL, OUTPUT(strict),
     .help = "Stop at the first example that would be listed in the report."},
    {"overwrite", WP_FLAG_BOOL, OUTPUT(overwrite),
     .help = "Replace files that no earlier run wrote, and write beside splits that disagree."},
    {0},
};

wp_output_names wp_output_names_of(const wp_output_settings *settings)
{
    return settings->names_flag == 0 ? wp_format_of(settings)->default_names
                                     : (wp_output_names)(settings->names_flag - 1);
}

const char *wp_split_name(wp_split split)
{
    static const char *const names[WP_SPLIT_COUNT] = {"train", "eval", "predict"};
    return names[split];
}

#define SPLIT(split, field) ((split) * sizeof(wp_split_choice) + offsetof(wp_split_choice, field))

const wp_flag wp_qa_split_flags[] = {
    {"train_file", WP_FLAG_PATHS, SPLIT(WP_SPLIT_TRAIN, files), .is_common = true,
     .help = "Questions with answers, for train.tf_record. It may be a glob, and may be repeated."},
    {"do_train", WP_FLAG_SWITCH, SPLIT(WP_SPLIT_TRAIN, wanted),
     .help = "Whether to convert --train_file, as by default."},
    {"predict_file", WP_FLAG_PATHS, SPLIT(WP_SPLIT_EVAL, files), .is_common = true,
     .help = "Questions to answer, for eval.tf_record."},
    {"do_predict", WP_FLAG_SWITCH, SPLIT(WP_SPLIT_EVAL, wanted),
     .help = "Whether to convert --predict_file, as by default."},
    {0},
};

const wp_flag wp_classifier_split_flags[] = {
    {"train_file", WP_FLAG_PATHS, SPLIT(WP_SPLIT_TRAIN, files), .is_common = true,
     .help = "Rows with labels, for train.tf_record. It may be a glob, and may be repeated."},
    {"do_train", WP_FLAG_SWITCH, SPLIT(WP_SPLIT_TRAIN, wanted),
     .help = "Whether to convert --train_file, as by default."},
    {"eval_file", WP_FLAG_PATHS, SPLIT(WP_SPLIT_EVAL, files), .is_common = true,
     .help = "Rows with labels, for eval.tf_record."},
    {"do_eval", WP_FLAG_SWITCH, SPLIT(WP_SPLIT_EVAL, wanted),
     .help = "Whether to convert --eval_file, as by default."},
    {"predict_file", WP_FLAG_PATHS, SPLIT(WP_SPLIT_PREDICT, files), .is_common = true,
     .help = "Rows that need no label, for predict.tf_record."},
    {"do_predict", WP_FLAG_SWITCH, SPLIT(WP_SPLIT_PREDICT, wanted),
     .help = "Whether to convert --predict_file, as by default."},
    {0},
};

const char *wp_split_flag_name(const wp_flag *flags, wp_split split, wp_flag_type type)
{
    for (; flags->name != NULL; flags++) {
        if (flags->type == type && flags->offset / sizeof(wp_split_choice) == split) {
            return flags->name;
        }
    }
    return NULL;
}
