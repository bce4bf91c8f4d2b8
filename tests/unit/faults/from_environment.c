// Linked into a copy of the command. $FAULT_KIND and $FAULT_NUMBER are its plan, and with
// $FAULT_NO_UNNAMED_FILES it has no O_TMPFILE. Its last line on standard error is a tally.
#include "inject.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const KIND_NAMES[] = {
    [FAULT_NONE] = "none",       [FAULT_MEMORY] = "memory",
    [FAULT_DISK] = "disk",       [FAULT_MEMORY_FOR_GOOD] = "memory_for_good",
    [FAULT_SIGINT] = "sigint",   [FAULT_SIGKILL] = "sigkill",
    [FAULT_TRICKLE] = "trickle",
};

static int files_at_start;

static int count_open_files(void)
{
    enum { MOST_FILES = 64 };
    int count = 0;
    for (int number = 0; number < MOST_FILES; number++) {
        count += fcntl(number, F_GETFD) >= 0;
    }
    return count;
}

static void print_tally(void)
{
    size_t chances = fault_end();
    (void)fprintf(stderr, "tally: %zu chances, %zu pages and %d files leaked\n", chances,
                  fault_mapped_pages(), count_open_files() - files_at_start);
}

__attribute__((constructor)) static void plan_from_environment(void)
{
    const char *name = getenv("FAULT_KIND");
    const char *number = getenv("FAULT_NUMBER");
    if (name == NULL || number == NULL || atexit(print_tally) != 0) {
        abort();
    }
    if (getenv("FAULT_NO_UNNAMED_FILES") != NULL) {
        fault_refuse_unnamed_files();
    }
    files_at_start = count_open_files();
    for (size_t kind = 0; kind < sizeof KIND_NAMES / sizeof *KIND_NAMES; kind++) {
        if (strcmp(name, KIND_NAMES[kind]) == 0) {
            fault_plan((fault_kind)kind, strtoul(number, NULL, 10));
            return;
        }
    }
    abort();
}
