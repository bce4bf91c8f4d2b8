// The two reports of `stats`: for people, and as JSON.
#ifndef WP_COMMANDS_STATS_REPORT_H
#define WP_COMMANDS_STATS_REPORT_H

#include "base/buffer.h"
#include "commands/stats/counts.h"
#include "input/formats.h"

typedef struct wp_stats_report {
    const wp_counts *counts; // Of at least one example, with its lists sorted.
    wp_input_format input;   // Lines, a table or SQuAD.
    size_t longest_allowed;  // By the model.
} wp_stats_report;

bool wp_stats_print(const wp_stats_report *report, wp_buffer *out, wp_error *error);
bool wp_stats_print_json(const wp_stats_report *report, wp_buffer *out, wp_error *error);

#endif
