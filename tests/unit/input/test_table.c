#include "input/table.h"
#include "trickle.h"

typedef struct host {
    wp_text bytes;
    trickle pass;
    size_t passes_to_the_end;
} host;

static bool open_pass(void *context, wp_source **source, wp_error *error)
{
    (void)error;
    host *self = context;
    self->passes_to_the_end += self->pass.source.read != NULL && self->pass.left.length == 0;
    self->pass = trickle_of(self->bytes, 5000);
    *source = &self->pass.source;
    return true;
}

// Lists the first two columns, each cell as a letter for its kind and then its text.
static bool list_cells(host *from, wp_table_options options, wp_buffer *list, wp_error *error)
{
    wp_byte_stream stream = {"in", open_pass, from};
    wp_selection selection = {(size_t[]){0, 1}, 2, .allows_nested = true};
    wp_table table = {0};
    wp_table_batch batch = {0};
    options.has_header = true;
    bool ok = wp_table_open_stream(&table, &stream, &options, error);
    for (bool ended = false; ok && !ended;) {
        ok = wp_table_read(&table, 16, &batch, &ended, error) &&
             wp_table_parse(&table, &selection, &batch, error);
        for (size_t i = 0; ok && i < 2 * batch.row_count; i++) {
            wp_cell cell = batch.cells[i];
            ok = wp_buffer_printf(list, error, "%c:%.*s|", "A0TNBL"[cell.kind],
                                  (int)cell.text.length, cell.text.data);
        }
    }
    wp_table_batch_free(&batch);
    wp_table_close(&table);
    return ok;
}

static void check_cells(const char *bytes, wp_table_options options, const char *expected)
{
    wp_buffer list = {0};
    wp_error error;
    bool ok = list_cells(&(host){.bytes = wp_text_of(bytes)}, options, &list, &error);
    assert_string_equal(ok ? list.data : error.message, expected);
    wp_buffer_free(&list);
}

static void cells_know_their_kind(void **state)
{
    (void)state;
    check_cells("{\"a\": \"null\", \"b\": 1.5}\n{\"a\": null, \"b\": NaN}\n"
                "\xEF\xBB\xBF{\"a\": [1, {}], \"b\": true}\n{\"b\": {}}",
                (wp_table_options){0}, "T:null|N:1.5|0:|0:|L:[1, {}]|B:true|A:|L:{}|");
    check_cells("a,\n1,\n2\n", (wp_table_options){.separator = ','}, "T:1|T:|T:2|0:|");
}

static void a_quote_may_follow_spaces_or_a_bom(void **state)
{
    (void)state;
    check_cells("a,b\n5\" disk, \"x,\nand a long line\"\n\xEF\xBB\xBF\"a\",b\n c,d\r\n",
                (wp_table_options){0}, "T:5\" disk|T:x,\nand a long line|T: c|T:d|");
}

static void a_table_guesses_no_encoding(void **state)
{
    (void)state;
    wp_table_options western = {.input.encoding = "CP1252"};
    check_cells("a,b\ncaf\xE9,1\n", western, "T:café|T:1|");
    check_cells("a,b\nx\x81,1\n", western,
                "in, line 2, column 2: this is not CP1252; mend the file, or name its encoding "
                "with --encoding");
}

static void commas_need_no_pass_for_their_quoting(void **state)
{
    (void)state;
    wp_buffer text = {0};
    wp_buffer list = {0};
    wp_error error;
    for (int i = 0; i < 40000; i++) {
        append(&text, i == 0 ? "a,b\n" : "\"é\",1\n");
    }
    host from = {.bytes = wp_buffer_text(&text)};
    assert_true(list_cells(&from, (wp_table_options){0}, &list, &error));
    assert_int_equal(from.passes_to_the_end, 0);
    wp_buffer_free(&list);
    wp_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_know_their_kind),
        cmocka_unit_test(a_quote_may_follow_spaces_or_a_bom),
        cmocka_unit_test(a_table_guesses_no_encoding),
        cmocka_unit_test(commas_need_no_pass_for_their_quoting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
