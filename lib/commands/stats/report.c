#include "commands/stats/report.h"

#include "base/text.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdio.h>

enum { LISTED_WORDS = 10, LISTED_LABELS = 20, LISTED_LABELS_IN_JSON = 1000, BAR_WIDTH = 40 };

static const size_t USUAL_LENGTHS[] = {32, 64, 128, 256, 384, 512};
static const double ACCEPTED_CUT = 0.05; // The share of examples that a suggestion may cut.
static const char *const INPUT_NAMES[] = {NULL, "lines", "table", "squad"};
static const char *const NOUNS[] = {NULL, "line", "row", "question"};

// Beyond the usual lengths, each is twice the one before. The last is what the model allows.
static size_t next_length(const wp_stats_report *report, size_t length)
{
    size_t next = 2 * length;
    for (size_t i = WP_COUNT_OF(USUAL_LENGTHS); i > 0 && USUAL_LENGTHS[i - 1] > length; i--) {
        next = USUAL_LENGTHS[i - 1];
    }
    size_t last = wp_min(report->longest_allowed, WP_LONGEST_COUNTED / 2);
    return length == last ? 0 : wp_min(next, last);
}

static size_t suggested_length(const wp_stats_report *report)
{
    size_t length = next_length(report, 0);
    while (wp_counts_cost(report->counts, length).cut_examples > ACCEPTED_CUT &&
           next_length(report, length) != 0) {
        length = next_length(report, length);
    }
    return length;
}

// A bar of the histogram. The first goes up to 16, and each after it twice as far.
typedef struct bin {
    uint64_t from;
    uint64_t to;
    uint64_t examples;
} bin;

// Start from zero. It begins at the first bin that has an example.
static bool next_bin(const wp_counts *counts, bin *current)
{
    bool is_first = current->to == 0;
    do {
        if (current->to > 0 && current->to >= counts->longest) {
            return false;
        }
        *current = current->to == 0 ? (bin){0, 16, 0} : (bin){current->to + 1, 2 * current->to, 0};
        for (uint64_t length = current->from; length <= current->to; length++) {
            current->examples += counts->by_length[length];
        }
        if (current->to == WP_LONGEST_COUNTED && counts->longest > current->to) {
            current->to = counts->longest;
        }
    } while (is_first && current->examples == 0);
    return true;
}

static double ratio(uint64_t part, uint64_t whole)
{
    return whole == 0 ? 0 : (double)part / (double)whole;
}

// ---- For people

// A number with one or two decimals. printf's %f would follow a host's locale.
typedef struct decimal {
    char text[32];
} decimal;

static decimal rounded(double value, int places)
{
    uint64_t scale = places == 1 ? 10 : 100;
    uint64_t scaled = (uint64_t)(value * (double)scale + 0.5);
    decimal result;
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64 ".%0*u", scaled / scale,
                   places == 1 ? 1 : 2, (unsigned)(scaled % scale));
    return result;
}

static decimal percent(double share)
{
    return rounded(100 * share, 1);
}

static bool print_lengths(const wp_stats_report *report, wp_buffer *out, wp_error *error)
{
    const wp_counts *counts = report->counts;
    bool ok = wp_buffer_printf(out, error,
                               "\nlength before truncation, special tokens included\n  p50 %" PRIu64
                               ", p95 %" PRIu64 ", p99 %" PRIu64 ", longest %" PRIu64 ", mean %s\n",
                               wp_counts_percentile(counts, 50), wp_counts_percentile(counts, 95),
                               wp_counts_percentile(counts, 99), counts->longest,
                               rounded(ratio(counts->total_length, counts->examples), 1).text);
    for (bin each = {0}; ok && next_bin(counts, &each);) {
        double share = ratio(each.examples, counts->examples);
        int width = (int)(share * BAR_WIDTH + 0.5);
        ok = wp_buffer_printf(out, error,
                              "  %5" PRIu64 " to %-5" PRIu64 " %10" PRIu64 " %5s%%%.*s\n",
                              each.from, each.to, each.examples, percent(share).text,
                              width + (width > 0), " ########################################");
    }
    ok = ok && wp_buffer_printf(out, error, "\nmax_seq_length  %9ss cut  tokens lost  padding\n",
                                NOUNS[report->input]);
    for (size_t length = 0; ok && (length = next_length(report, length)) != 0;) {
        wp_length_cost cost = wp_counts_cost(counts, length);
        ok = wp_buffer_printf(out, error, "%14zu  %13s%%  %10s%%  %6s%%\n", length,
                              percent(cost.cut_examples).text, percent(cost.lost_tokens).text,
                              percent(cost.padding).text);
    }
    return ok;
}

// Labels are listed with their share, and words with their pieces.
static bool print_list(const wp_frequent *list, const char *title, bool has_labels, wp_buffer *out,
                       wp_error *error)
{
    size_t listed = wp_min(list->texts.count, has_labels ? LISTED_LABELS : LISTED_WORDS);
    bool ok = listed == 0 || wp_buffer_printf(out, error, "\n%s%s\n", title,
                                              list->is_pruned ? " (counts may be too low)" : "");
    for (size_t i = 0; ok && i < listed; i++) {
        const wp_frequency *item = &list->items[i];
        ok = wp_buffer_printf(out, error, "%12" PRIu64 "  ", item->count) &&
             (!has_labels || wp_buffer_printf(out, error, "%5s%%  ",
                                              percent(ratio(item->count, list->total)).text)) &&
             wp_append_printable(out, item->text.length > 0 ? item->text : wp_text_of("(empty)"),
                                 error) &&
             (item->pieces == 0 || wp_buffer_printf(out, error, " (%zu pieces)", item->pieces)) &&
             wp_buffer_append(out, "\n", 1, error);
    }
    return ok && (!has_labels || listed == list->texts.count ||
                  wp_buffer_printf(out, error, "%14sand %s%zu more\n", "",
                                   list->is_pruned ? "over " : "", list->texts.count - listed));
}

static bool print_suggestion(const wp_stats_report *report, wp_buffer *out, wp_error *error)
{
    size_t length = suggested_length(report);
    double cut = wp_counts_cost(report->counts, length).cut_examples;
    bool has_windows = report->input == WP_INPUT_SQUAD;
    return wp_buffer_printf(
        out, error, "\nSuggested: --max_seq_length=%zu, which %s %s%% of the %ss.%s\n", length,
        has_windows ? "makes several windows for" : "cuts", percent(cut).text, NOUNS[report->input],
        cut > ACCEPTED_CUT && !has_windows
            ? " To lose no text, use `classify --doc_stride` or `chunk`."
            : "");
}

bool wp_stats_print(const wp_stats_report *report, wp_buffer *out, wp_error *error)
{
    const wp_counts *counts = report->counts;
    return wp_buffer_printf(
               out, error,
               "%" PRIu64 " %s%s, %" PRIu64 " words, %" PRIu64
               " tokens: %s tokens per word, and %s%% [UNK]\n",
               counts->examples, NOUNS[report->input], wp_plural(counts->examples), counts->words,
               counts->tokens, rounded(ratio(counts->tokens, counts->words), 2).text,
               rounded(100 * ratio(counts->unknown_words.total, counts->tokens), 2).text) &&
           print_lengths(report, out, error) &&
           print_list(&counts->labels, "labels", true, out, error) &&
           print_list(&counts->unknown_words, "commonest words that become [UNK]", false, out,
                      error) &&
           print_list(&counts->split_words, "commonest words of many pieces", false, out, error) &&
           print_suggestion(report, out, error);
}

// ---- JSON

static void put_lengths(const wp_counts *counts, wp_json_writer *json)
{
    wp_json_begin_object(wp_json_key(json, "lengths"));
    wp_json_put_count(json, "p50", wp_counts_percentile(counts, 50));
    wp_json_put_count(json, "p95", wp_counts_percentile(counts, 95));
    wp_json_put_count(json, "p99", wp_counts_percentile(counts, 99));
    wp_json_put_count(json, "max", counts->longest);
    wp_json_put_double(wp_json_key(json, "mean"), ratio(counts->total_length, counts->examples));
    wp_json_begin_array(wp_json_key(json, "histogram"));
    for (bin each = {0}; next_bin(counts, &each);) {
        wp_json_begin_object(json);
        wp_json_put_count(json, "from", each.from);
        wp_json_put_count(json, "to", each.to);
        wp_json_put_count(json, "examples", each.examples);
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
    wp_json_end_object(json);
}

static void put_costs(const wp_stats_report *report, wp_json_writer *json)
{
    wp_json_begin_array(wp_json_key(json, "max_seq_lengths"));
    for (size_t length = 0; (length = next_length(report, length)) != 0;) {
        wp_length_cost cost = wp_counts_cost(report->counts, length);
        wp_json_begin_object(json);
        wp_json_put_count(json, "max_seq_length", length);
        wp_json_put_double(wp_json_key(json, "cut"), cost.cut_examples);
        wp_json_put_double(wp_json_key(json, "lost_tokens"), cost.lost_tokens);
        wp_json_put_double(wp_json_key(json, "padding"), cost.padding);
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
}

static void put_list(const wp_frequent *list, const char *key, size_t most, wp_json_writer *json)
{
    wp_json_begin_array(json);
    for (size_t i = 0; i < wp_min(list->texts.count, most); i++) {
        wp_json_begin_object(json);
        wp_json_put_text(wp_json_key(json, key), list->items[i].text);
        wp_json_put_count(json, "count", list->items[i].count);
        if (list->items[i].pieces > 0) {
            wp_json_put_count(json, "pieces", list->items[i].pieces);
        }
        wp_json_end_object(json);
    }
    wp_json_end_array(json);
}

bool wp_stats_print_json(const wp_stats_report *report, wp_buffer *out, wp_error *error)
{
    const wp_counts *counts = report->counts;
    wp_json_writer writer = {.out = out, .error = error, .indent = 2};
    wp_json_writer *json = &writer;
    wp_json_begin_object(json);
    wp_json_put_string(wp_json_key(json, "input_format"), INPUT_NAMES[report->input]);
    wp_json_put_count(json, "examples", counts->examples);
    wp_json_put_count(json, "words", counts->words);
    wp_json_put_count(json, "tokens", counts->tokens);
    wp_json_put_count(json, "unknown_tokens", counts->unknown_words.total);
    wp_json_put_double(wp_json_key(json, "tokens_per_word"), ratio(counts->tokens, counts->words));
    put_lengths(counts, json);
    put_costs(report, json);
    put_list(&counts->labels, "label", LISTED_LABELS_IN_JSON, wp_json_key(json, "labels"));
    put_list(&counts->unknown_words, "word", LISTED_WORDS, wp_json_key(json, "unknown_words"));
    put_list(&counts->split_words, "word", LISTED_WORDS, wp_json_key(json, "split_words"));
    wp_json_put_boolean(wp_json_key(json, "counts_are_exact"),
                        !counts->labels.is_pruned && !counts->unknown_words.is_pruned &&
                            !counts->split_words.is_pruned);
    wp_json_put_count(json, "suggested_max_seq_length", suggested_length(report));
    wp_json_end_object(json);
    return wp_json_end_document(json);
}
