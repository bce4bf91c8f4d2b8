// Each test runs in an empty folder of its own.
#include "testing.h"

#include "base/system.h"
#include "base/text.h"
#include "storage/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static wp_storage *storage;
static wp_error error;
static char folder[64];

static int enter_folder(void **state)
{
    (void)state;
    (void)snprintf(folder, sizeof folder, "/tmp/wordpiece-test-XXXXXX");
    return mkdtemp(folder) == NULL || chdir(folder) != 0 || !wp_storage_new(&storage, &error);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int leave_folder(void **state)
{
    (void)state;
    wp_storage_free(storage);
    return chdir("/") != 0 || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}

static wp_sink *draft(const char *path, const char *content)
{
    wp_sink *sink = NULL;
    assert_true(wp_storage_create(storage, path, &sink, &error));
    assert_true(sink->write(sink, content, strlen(content), &error));
    return sink;
}

static void publish(wp_sink *sink)
{
    assert_true(sink->finish(sink, &error) && sink->publish(sink, &error));
    sink->close(sink);
}

static void assert_content(const char *path, const char *expected)
{
    wp_buffer content = {0};
    assert_true(wp_storage_read(storage, path, &content, &error));
    assert_true(wp_text_is(wp_buffer_text(&content), expected));
    wp_buffer_free(&content);
}

// Frees the paths.
static void assert_paths(wp_strings *paths, const char *expected)
{
    wp_buffer joined = {0};
    for (size_t i = 0; i < paths->count; i++) {
        assert_true(wp_buffer_printf(&joined, &error, "%s%s", i > 0 ? " " : "", paths->items[i]));
    }
    assert_string_equal(joined.data != NULL ? joined.data : "", expected);
    wp_buffer_free(&joined);
    wp_strings_free(paths);
}

static void assert_listing(const char *prefix, const char *expected)
{
    wp_strings names = {0};
    assert_true(wp_storage_list(storage, ".", prefix, &names, &error));
    assert_paths(&names, expected);
}

static void assert_matches(const char *pattern, const char *expected)
{
    wp_strings paths = {0};
    assert_true(wp_storage_expand(storage, pattern, &paths, &error));
    assert_paths(&paths, expected);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static void a_file_changes_only_when_published(void **state)
{
    (void)state;
    publish(draft("out", "old"));
    assert_int_equal(chmod("out", 0600), 0);
    wp_sink *dropped = draft("out", "dropped");
    wp_sink *kept = draft("out", "new");
    assert_true(dropped->finish(dropped, &error));
    assert_content("out", "old");
    assert_listing("out", "out");
    dropped->close(dropped);
    publish(kept);
    assert_content("out", "new");
    assert_listing("", "out");
    struct stat status;
    assert_int_equal(stat("out", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void a_failed_write_names_the_file_and_leaves_nothing(void **state)
{
    (void)state;
    wp_sink *sink = draft("out", "");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    bool written = sink->write(sink, "too long", 8, &error); // First short, then refused.
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(written);
    assert_string_equal(error.message, "cannot write out: File too large");
    sink->close(sink);
    assert_listing("", "");
}

static void links_are_written_through(void **state)
{
    (void)state;
    assert_true(wp_storage_make_folder(storage, "a//b/", &error));
    assert_int_equal(symlink("b/target", "a/second"), 0);
    assert_int_equal(symlink("a/second", "first"), 0);
    publish(draft("first", "made"));
    publish(draft("first", "replaced"));
    assert_content("a/b/target", "replaced");
    assert_true(wp_storage_same_file("first", "a/b/target"));

    wp_sink *sink = NULL;
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_false(wp_storage_create(storage, "loop", &sink, &error));
    assert_false(wp_storage_create(storage, "a", &sink, &error));
    assert_false(wp_storage_make_folder(storage, "first/below", &error));
}

static void a_pipe_is_kept_and_can_be_patched(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    const char *const paths[] = {"pipe", "file"};
    for (size_t i = 0; i < WP_COUNT_OF(paths); i++) {
        wp_sink *sink = NULL;
        assert_true(wp_storage_create_seekable(storage, paths[i], &sink, &error));
        assert_true(sink->write(sink, "? row", 5, &error) &&
                    sink->write_at(sink, 0, "2", 1, &error) && sink->write(sink, "s", 1, &error));
        publish(sink);
    }
    char text[16] = "";
    assert_int_equal(read(reader, text, sizeof text - 1), 6);
    assert_string_equal(text, "2 rows");
    assert_content("file", "2 rows");
    assert_int_equal(close(reader), 0);
}

static void sinks_may_outnumber_descriptors(void **state)
{
    (void)state;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max}), 0);
    wp_sink *sinks[60];
    for (size_t i = 0; i < WP_COUNT_OF(sinks); i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "shard%zu", i);
        sinks[i] = draft(name, "one");
    }
    assert_listing("shard", "");
    sinks[59]->close(sinks[59]);
    for (size_t i = 0; i < 59; i++) {
        assert_true(sinks[i]->write(sinks[i], " two", 4, &error));
        publish(sinks[i]);
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_content("shard0", "one two");
    assert_content("shard58", "one two");
    assert_listing(".", "");
}

static void patterns_match_files_in_byte_order(void **state)
{
    (void)state;
    const char *const names[] = {"b.csv", "B.csv", "a1.csv", "a[1].csv", ".hidden.csv"};
    for (size_t i = 0; i < WP_COUNT_OF(names); i++) {
        publish(draft(names[i], ""));
    }
    assert_true(wp_storage_make_folder(storage, "folder.csv", &error));
    assert_matches("*.csv", "B.csv a1.csv a[1].csv b.csv");
    assert_matches("a[1].csv", "a[1].csv");
    assert_matches("a[12].csv", "a1.csv");
    assert_matches("-", "-");
    publish(draft("folder.csv/c.txt", ""));
    assert_matches("*.csv/c.txt", "folder.csv/c.txt");
    assert_matches("./f*//../?.csv", "./folder.csv//../B.csv ./folder.csv//../b.csv");
    assert_matches("folder\\.csv/*", "folder.csv/c.txt");
    assert_matches(".*", ".hidden.csv");

    wp_strings paths = {0};
    wp_buffer content = {0};
    assert_false(wp_storage_expand(storage, "*.tsv", &paths, &error));
    assert_string_equal(error.message, "no file matches *.tsv");
    assert_false(wp_storage_read(storage, "folder.csv", &content, &error));
    assert_int_equal(error.status, WP_ERROR_NOT_FOUND);
    static const char *const not_local[] = {"s3://bucket/a", "GS://bucket/a", "gs:/bucket/a"};
    for (size_t i = 0; i < WP_COUNT_OF(not_local); i++) {
        assert_false(wp_storage_expand(storage, not_local[i], &paths, &error));
        assert_int_equal(error.status, WP_ERROR_ARGUMENT);
    }
}

static void put(const char *folder_name, const char *name, const char *content)
{
    char path[128];
    (void)snprintf(path, sizeof path, "%s/%s", folder_name, name);
    assert_true(wp_storage_make_folder(storage, folder_name, &error));
    publish(draft(path, content));
}

static void a_folder_stands_for_its_regular_files(void **state)
{
    (void)state;
    put("d[1]/sub", "a", "");
    put("elsewhere", "b", "");
    assert_int_equal(mkfifo("d[1]/pipe", 0600), 0);
    assert_int_equal(symlink("../elsewhere", "d[1]/link"), 0);
    assert_int_equal(symlink("nowhere", "d[1]/broken"), 0);
    assert_matches("d[1]", "d[1]/broken d[1]/link/b d[1]/sub/a");

    wp_strings paths = {0};
    assert_int_equal(symlink(".", "elsewhere/loop"), 0);
    assert_false(wp_storage_expand(storage, "elsewhere", &paths, &error));
    assert_int_equal(error.system_error, ELOOP);
    wp_strings_free(&paths);
}

static void the_least_quota_of_the_control_groups_holds(void **state)
{
    (void)state;
#ifdef __linux__
    assert_true(wp_cpu_quota(".") == SIZE_MAX);
    put("2/proc/self", "cgroup", "0::/pod/box/job\n");
    put("2/sys/fs/cgroup/pod/box/job", "cpu.max", "max 100000\n");
    assert_true(wp_cpu_quota("2") == SIZE_MAX);
    put("2/sys/fs/cgroup/pod/box", "cpu.max", "800000 100000\n");
    put("2/sys/fs/cgroup/pod", "cpu.max", "250000 100000\n");
    assert_int_equal(wp_cpu_quota("2"), 3);

    put("1/proc/self", "cgroup", "3:cpuset:/other\n2:cpuacct,cpu:/docker/box\n0::/\n");
    put("1/sys/fs/cgroup/cpu/other", "cpu.cfs_quota_us", "1000\n");
    put("1/sys/fs/cgroup/cpu/other", "cpu.cfs_period_us", "50000\n");
    put("1/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "-1\n");
    put("1/sys/fs/cgroup/cpu", "cpu.cfs_period_us", "50000\n");
    assert_true(wp_cpu_quota("1") == SIZE_MAX);
    put("1/sys/fs/cgroup/cpu", "cpu.cfs_quota_us", "200000\n");
    assert_int_equal(wp_cpu_quota("1"), 4);
#else
    skip();
#endif
}

static void waits_end_when_the_job_is_cancelled(void **state)
{
    (void)state;
    wp_storage_set_cancel_check(storage, always, NULL);
    wp_folder_lock first;
    wp_folder_lock second;
    assert_true(wp_storage_lock(storage, ".", &first, &error));
    assert_false(wp_storage_lock(storage, folder, &second, &error));
    assert_int_equal(error.status, WP_ERROR_CANCELLED);
    wp_storage_unlock(&first);
    assert_true(wp_storage_lock(storage, folder, &second, &error));
    wp_storage_unlock(&second);

    assert_int_equal(mkfifo("silent", 0600), 0);
    wp_buffer content = {0};
    assert_false(wp_storage_read(storage, "silent", &content, &error));
    assert_int_equal(error.status, WP_ERROR_CANCELLED);
    wp_buffer_free(&content);

    wp_sink *sink = NULL;
    assert_false(wp_storage_create(storage, "silent", &sink, &error));
    assert_int_equal(error.status, WP_ERROR_CANCELLED);

    static char more_than_fits[2 << 20];
    int reader = open("silent", O_RDONLY | O_NONBLOCK);
    sink = draft("silent", "");
    assert_false(sink->write(sink, more_than_fits, sizeof more_than_fits, &error));
    assert_int_equal(error.status, WP_ERROR_CANCELLED);
    sink->close(sink);
    assert_int_equal(close(reader), 0);
}

static void scratch_files_have_no_name(void **state)
{
    (void)state;
    publish(draft("in", "abc"));
    wp_scratch *scratch = NULL;
    wp_source *source = NULL;
    assert_int_equal(setenv("TMPDIR", "missing", 1), 0);
    assert_false(wp_scratch_new(&scratch, &error));
    assert_non_null(strstr(error.message, "TMPDIR"));
    assert_int_equal(setenv("TMPDIR", ".", 1), 0);
    assert_true(wp_scratch_new(&scratch, &error) && wp_scratch_write(scratch, 1, "2", 1, &error) &&
                wp_scratch_write(scratch, 0, "1", 1, &error));
    assert_true(wp_storage_open(storage, "in", &source, &error) &&
                wp_scratch_spool(scratch, source, &error));
    source->close(source);
    assert_listing("", "in");

    char text[16] = "";
    size_t count = 0;
    assert_true(wp_scratch_open(scratch, "spooled", &source, &error) &&
                wp_source_fill(source, text, sizeof text, &count, &error));
    assert_string_equal(text, "12abc");
    assert_false(wp_scratch_read(scratch, 3, text, 3, &error));
    source->close(source);
    wp_scratch_free(scratch);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_changes_only_when_published),
        IN_FOLDER(a_failed_write_names_the_file_and_leaves_nothing),
        IN_FOLDER(links_are_written_through),
        IN_FOLDER(a_pipe_is_kept_and_can_be_patched),
        IN_FOLDER(sinks_may_outnumber_descriptors),
        IN_FOLDER(patterns_match_files_in_byte_order),
        IN_FOLDER(a_folder_stands_for_its_regular_files),
        IN_FOLDER(the_least_quota_of_the_control_groups_holds),
        IN_FOLDER(waits_end_when_the_job_is_cancelled),
        IN_FOLDER(scratch_files_have_no_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
