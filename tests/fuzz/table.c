// CSV, TSV or JSON Lines in any encoding, for `classify`.
#include "jobs.h"

#include "input/csv.h"
#include "tasks/labels/label_list.h"

static const fuzz_flag flags[] = {
    {ALWAYS, "max_seq_length", "12"},
    {'d', "doc_stride", "3"},
    {'t', "text", "1"},
    {'T', "text_pair", "3"},
    {'l', "label", "2"},
    {'v', "label", "a,b"},
    {'L', "labels", "no,yes"},
    {'H', "header", "false"},
    {';', "separator", ";"},
    {'_', "separator", "none"},
    {'q', "quoting", "csv"},
    {'Q', "quoting", "none"},
    {'\'', "quote_char", "'"},
    {'E', "escape_char", "\\"},
    {'b', "bad_rows", "skip"},
    {'m', "multi_label", "true"},
    {'c', "label_type", "class"},
    {'f', "label_type", "float"},
    {'N', "label", "a.b"},
    {'k', "keep", "id,a"},
    {'h', "eval_fraction", "0.4"},
    {'s', "shuffle", "true"},
    {'u', "encoding", "utf-16"},
    {'e', "encoding", "shift_jis"},
    {0},
};

// Appends each field with its place in its row. False if the quotes do not conform.
static bool list_fields(wp_csv_dialect dialect, wp_text text, wp_buffer *list)
{
    wp_csv csv = {0};
    wp_error error;
    bool ok = true;
    wp_csv_start(&csv, dialect, text, wp_place_start("input"));
    while (wp_csv_has_row(&csv) && (ok = wp_csv_row(&csv, &error))) {
        for (size_t i = 0; i < csv.count; i++) {
            REQUIRE(wp_buffer_append(list, &i, sizeof i, &error) &&
                    wp_buffer_append(list, csv.fields[i].data, csv.fields[i].length, &error));
        }
    }
    wp_csv_free(&csv);
    return ok;
}

// No input is as long as a block, so the job itself never cuts one.
static void check_cut(wp_text text, wp_csv_dialect dialect)
{
    size_t cut = wp_cut_after_row(&dialect, wp_text_slice(text, 0, text.length * 2 / 3));
    wp_buffer whole = {0};
    wp_buffer halves = {0};
    bool halves_conform = list_fields(dialect, wp_text_slice(text, 0, cut), &halves) &&
                          list_fields(dialect, wp_text_slice(text, cut, text.length), &halves);
    REQUIRE(list_fields(dialect, text, &whole) == halves_conform);
    REQUIRE(wp_text_equal(wp_buffer_text(&whole), wp_buffer_text(&halves)));
    wp_buffer_free(&whole);
    wp_buffer_free(&halves);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_read_input(data, size);
    check_cut(input.body, (wp_csv_dialect){.separator = ',', .quoted = true, .quote = '"'});
    check_cut(input.body, (wp_csv_dialect){.separator = ' ', .quoted = true, .quote = '"'});
    check_cut(input.body,
              (wp_csv_dialect){.separator = ',', .quoted = true, .quote = '\'', .escape = '\\'});
    check_cut(input.body, (wp_csv_dialect){.separator = ',', .quote = '"', .escape = '\\'});
    fuzz_write_file("input", input.body);
    fuzz_convert("classify", flags, &input);
    return 0;
}
