#include "commands/inspect/file_name.h"

#include "base/text.h"
#include "output/settings.h"

static bool take_prefix(wp_text *rest, const char *prefix)
{
    bool is_there = wp_text_starts_with(*rest, wp_text_of(prefix));
    *rest = wp_text_slice(*rest, is_there ? strlen(prefix) : 0, rest->length);
    return is_there;
}

// `rest` follows the split and its dot.
static void find_format(wp_output_name *name, wp_text rest)
{
    wp_text stem = {rest.data, strcspn(rest.data, "-.")};
    wp_text shard = {stem.data + stem.length, strcspn(stem.data + stem.length, ".")};
    wp_text ending = wp_text_of(shard.data + shard.length);
    if (wp_text_is(stem, "tf_record") && (shard.length > 0 || ending.length == 0)) {
        name->format = "tfrecord";
    } else if (wp_text_is(stem, "jsonl") ||
               (wp_text_is(stem, "records") && take_prefix(&ending, ".jsonl"))) {
        name->format = "jsonl";
    } else if (wp_text_is(rest, "parquet") ||
               (wp_text_is(stem, "records") && wp_text_is(ending, ".parquet"))) {
        name->format = "parquet";
    } else if (wp_text_is(ending, wp_text_is(stem, "kept") ? ".jsonl" : ".npy")) {
        name->format = "npy";
        name->feature = stem;
        name->shard = shard;
    }
}

wp_output_name wp_output_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    size_t start = slash != NULL ? (size_t)(slash + 1 - path) : 0;
    wp_output_name name = {{path, start}, .feature = wp_text_of("input_ids"), .shard = {"", 0}};
    for (wp_split split = 0; name.format == NULL && split < WP_SPLIT_COUNT; split++) {
        wp_text rest = wp_text_of(path + start);
        if (take_prefix(&rest, wp_split_name(split)) && take_prefix(&rest, ".")) {
            find_format(&name, rest);
        }
        name.split = name.format != NULL ? wp_split_name(split) : NULL;
    }
    return name;
}
