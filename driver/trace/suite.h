/* Which traces a run uses. */
#ifndef SUITE_H
#define SUITE_H

#include "trace.h"

struct suite {
    struct trace *traces;
    size_t count;
    char *choice; /* a sentence on how they were chosen, or NULL when the user named each */
};

/*
 * Reads `files` if there are any, else the traces in `folder` if that is not NULL, else the default
 * traces. `program` is argv[0]. Exits with a message that says where it looked if any is missing.
 */
struct suite suite_load(char *const files[], size_t file_count, const char *folder,
                        const char *program);

/* Whether a trace counts in a mean: it has weight, or none of the suite has. */
bool suite_is_scored(const struct suite *suite, const struct trace *trace);

/* Tells workloads apart whatever their names, line ends and comments. */
char *suite_checksum(const struct suite *suite);

#endif
