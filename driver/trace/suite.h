/* Which traces a run uses. */
#ifndef SUITE_H
#define SUITE_H

#include "trace.h"

struct suite {
    struct trace *traces;
    size_t count;
    char *choice; /* lines on how they were chosen and what was left out; NULL if each was named */
};

/* The traces that a config.h names. */
struct trace_list {
    const char *source; /* its path, or NULL for the kit's own */
    const char *const *names;
    size_t count;
};

/* These add traces, or exit with a message that says where they looked. */
void suite_add_named(struct suite *suite, const char *file, const char *folder_or_null);
void suite_add_list(struct suite *suite, const char *folder, struct trace_list list);
void suite_add_folder(struct suite *suite, const char *folder); /* the classic eleven, or all */

/* Whether a folder is the classic lab's. Later editions keep those names among their own. */
bool suite_is_classic(const char *folder);

/* How many of the list's traces are in a folder. */
size_t suite_count_in(const char *folder, struct trace_list list);

/* Tells workloads apart whatever their names, line ends and comments. */
char *suite_checksum(const struct suite *suite);

#endif
