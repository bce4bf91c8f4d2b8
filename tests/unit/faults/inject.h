// Makes the system fail on cue. Each call that a fault could strike is a chance, counted from 1.
#ifndef WP_TESTS_FAULTS_INJECT_H
#define WP_TESTS_FAULTS_INJECT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum fault_kind {
    FAULT_NONE,
    // A chance is an allocation, also within libc and zlib, a mapping or a new thread.
    FAULT_MEMORY,
    FAULT_MEMORY_FOR_GOOD, // All later ones fail too.
    // A chance is a call that opens, reads, writes, syncs, names or removes a file.
    FAULT_DISK,
    FAULT_SIGINT,
    FAULT_SIGKILL,
    // Every other read, write, open and sync gets EINTR. The rest move at most `number` bytes.
    FAULT_TRICKLE,
} fault_kind;

// Call it while there is one thread. With `number` 0, chances are only counted.
void fault_plan(fault_kind kind, size_t number);

// Ends the plan, and returns how many chances there were.
size_t fault_end(void);

// Refuses O_TMPFILE from now on, as NFS does.
void fault_refuse_unnamed_files(void);

// The pages that are mapped and not yet unmapped. Leak checkers do not see them.
size_t fault_mapped_pages(void);

#endif
