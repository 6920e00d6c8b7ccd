/* A class's grades, as grades.json and grades.csv hold them. */
#ifndef GRADEBOOK_H
#define GRADEBOOK_H

#include "driver/support/output.h"

/* Scripts rely on this order, so a new column goes at the end. */
enum column {
    COLUMN_NAME,
    COLUMN_VERDICT,
    COLUMN_PERFIDX,
    COLUMN_UTIL,
    COLUMN_KOPS,
    COLUMN_CORRECT,
    COLUMN_TRACES,
    COLUMN_EDITION,
    COLUMN_BITS,
    COLUMN_FIRST_ERROR,
    COLUMN_TRACE_CHECKSUM,
    COLUMN_FILE,
    COLUMN_FAILURE,
    COLUMN_HINT,
    COLUMN_WARNINGS,
    COLUMN_RULES,
    COLUMN_PENALTY,
    COLUMN_SKIPPED,
    COLUMN_ATTEMPT,
    COLUMN_SUBMITTERS,
    COLUMN_REMARK,
    COLUMN_FORMULA,
    COLUMN_NOTES,
    COLUMN_COUNT
};

/* Each column uses one of the two. What does not apply is "" or NAN. */
struct row {
    const char *text[COLUMN_COUNT];
    double number[COLUMN_COUNT];
};

struct gradebook {
    struct row *rows;
    size_t count;
};

extern const struct output_kind gradebook_csv_kind, gradebook_json_kind;

struct row gradebook_blank_row(void);
bool gradebook_passes(const struct row *row);
size_t gradebook_count_passes(const struct gradebook *book);
void gradebook_add(struct gradebook *book, const struct row *row);

/* Exits with a message unless the file is a gradebook. Columns that it lacks are left blank. */
struct gradebook gradebook_load(const char *json_path);

void gradebook_put_csv(FILE *out, const struct gradebook *book);
void gradebook_put_json(FILE *out, const struct gradebook *book);

#endif
