// Tables of flags. The command's parser, its help, its manual page, its completions and Python's
// keywords all come from them.
#ifndef WP_JOB_FLAGS_H
#define WP_JOB_FLAGS_H

#include "base/error.h"

// Each comment gives the type of the field that the flag sets.
typedef enum wp_flag_type {
    WP_FLAG_TEXT,        // const char *
    WP_FLAG_COLUMN,      // const char *: a second use is an error, since it would drop a column.
    WP_FLAG_PATHS,       // wp_strings: each use of the flag adds one, with globs not yet expanded.
    WP_FLAG_BOOL,        // bool
    WP_FLAG_SWITCH,      // wp_switch, which is WP_DEFAULT until the flag is given.
    WP_FLAG_SIZE,        // size_t, from `least` to `most`.
    WP_FLAG_SEED,        // The same, but a sign is ignored, as Python's generator ignores it.
    WP_FLAG_NUMBER,      // double, finite.
    WP_FLAG_CHOICE,      // An enum: `least` plus the value's place in `choices`.
    WP_FLAG_UNUSED,      // None: it takes any value, so that another program's command line runs.
    WP_FLAG_UNUSED_BOOL, // None: the same for a boolean.
} wp_flag_type;

enum { WP_MAX_FLAG_ALIASES = 2 };

typedef struct wp_flag {
    const char *name; // With underscores, and no dashes in front.
    wp_flag_type type;
    uint32_t offset;     // Of the field, in the group's struct.
    const char *help;    // One short sentence. Unused flags need none.
    const char *initial; // The default, as a user would type it. With none, the field is zero.
    const char *value;   // What help calls the value, if not TEXT, COLUMN, FILE, N or X.
    const char *choices; // Such as "ids|tokens|jsonl".
    size_t least;
    size_t most;                                  // 0 for no bound.
    const char *aliases[WP_MAX_FLAG_ALIASES + 1]; // Other names, up to the first NULL.
    bool is_common;                               // Most runs need it, so help lists it first.
} wp_flag;

// Flags that fill in one struct, which may be a part of a command's settings.
typedef struct wp_flag_group {
    const char *title;    // For help, such as "Windows". NULL continues the group before.
    const wp_flag *flags; // Up to the first without a name.
    size_t offset;        // Of the struct, in the settings.
} wp_flag_group;

bool wp_flag_is_boolean(const wp_flag *flag);
bool wp_flag_is_unused(const wp_flag *flag);

// Such as "FILE" or "ids|tokens".
const char *wp_flag_value_name(const wp_flag *flag);

// Whether `name` is the flag's name or one of its aliases. Dashes and underscores are alike.
bool wp_flag_is_named(const wp_flag *flag, wp_text name);

// Checks `value` and stores it in `field`. A WP_FLAG_TEXT borrows it.
bool wp_flag_store(const wp_flag *flag, const char *value, void *field, wp_error *error);

// Finds the name that a mistyped one was most likely meant to be. Start with only `typed` set.
typedef struct wp_suggestion {
    wp_text typed;
    const char *best; // NULL while nothing is near enough.
    size_t distance;
} wp_suggestion;

void wp_suggestion_consider(wp_suggestion *suggestion, const char *candidate);

#endif
