#include "tasks/classify/totals.h"

#include "base/buffer.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

void wp_label_sum_join(wp_label_sum *sum, const wp_label_sum *more)
{
    if (more->count > 0 && (sum->count == 0 || more->greatest > sum->greatest)) {
        sum->greatest = more->greatest;
    }
    sum->sum += more->sum;
    sum->count += more->count;
    sum->nonzero_count += more->nonzero_count;
}

void wp_label_sum_add(wp_label_sum *sum, double label)
{
    const wp_label_sum one = {
        .sum = label, .greatest = label, .count = 1, .nonzero_count = label != 0};
    wp_label_sum_join(sum, &one);
}

bool wp_says_total(wp_text text)
{
    static const char *const words[] = {
        "total",  "totals", "grand total", "sum",  "summe", "gesamt", "totale",
        "totaal", "suma",   "Итого",       "合計", "合计",  "总计",   "합계",
    };
    text = wp_text_strip(text);
    text.length -= text.length > 0 && text.data[text.length - 1] == ':';
    for (size_t i = 0; i < WP_COUNT_OF(words); i++) {
        if (text.length == strlen(words[i]) && strncasecmp(text.data, words[i], text.length) == 0) {
            return true;
        }
    }
    return false;
}

wp_last_row wp_judge_last_row(const wp_label_sum *above, const wp_label_sum *last, bool says_total,
                              bool has_text)
{
    enum { BEYOND_CHANCE = 10 }; // So many terms. The classes 1, 2 and 3 add up by chance.
    if (above->count < 2 || last->count == 0) {
        return WP_LAST_ROW_IS_DATA;
    }
    // Spreadsheets save decimals as they show them, rounded.
    bool is_whole = above->sum == floor(above->sum) && last->sum == floor(last->sum);
    bool is_sum = fabs(last->sum - above->sum) <= (is_whole ? 0 : 1e-3 * fabs(above->sum));
    bool stands_out = last->greatest > above->greatest;
    if (says_total) {
        if (is_sum) {
            return WP_LAST_ROW_IS_TOTAL;
        }
        return stands_out || !is_whole ? WP_LAST_ROW_IS_DOUBTFUL : WP_LAST_ROW_IS_DATA;
    }
    bool is_no_chance = !has_text || above->nonzero_count >= BEYOND_CHANCE;
    return is_sum && stands_out && is_no_chance ? WP_LAST_ROW_IS_TOTAL : WP_LAST_ROW_IS_DATA;
}
