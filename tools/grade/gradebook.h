/* A class's grades, and the files that they are written to. */
#ifndef GRADEBOOK_H
#define GRADEBOOK_H

#include <stddef.h>

enum verdict {
    VERDICT_MISSING,
    VERDICT_BUILD_FAILED,
    VERDICT_FAIL,
    VERDICT_PASS
}; /* worst first */

/* A figure that does not apply is NAN. */
struct grade {
    const char *name, *file;
    enum verdict verdict;
    const char *error; /* the first, or "" */
    const char *edition;
    double bits, correct, util, kops, index;
};

struct gradebook {
    struct grade *rows;
    size_t count;
    size_t trace_count;
    const char *checksum;
};

void gradebook_print_progress(const struct gradebook *book, size_t index);
void gradebook_save(const struct gradebook *book, const char *csv_path, const char *json_path);

#endif
