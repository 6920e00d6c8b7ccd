/* Finds the allocator among a student's files, and lays it out to be built. */
#ifndef SUBMISSION_H
#define SUBMISSION_H

#include "roster.h"

struct file {
    struct item *item;
    const struct entry *entry;
    const char *own_path; /* from the top of the download */
};

struct submission {
    const struct student *student;
    const char *attempt;
    struct file *files; /* every one, ignored or not */
    size_t file_count;

    const struct file *allocator; /* NULL if there is none, or no telling which */
    bool is_ambiguous;
    const char *remark; /* why there is none, or what was passed over for it; or "" */
    const char *folder; /* where it is mm.c, with the student's other code around it */
};

/* `handout` may be NULL. */
struct submission submission_gather(const struct student *student, const struct roster *roster,
                                    const char *handout);

/* "graded", "ignored: " and the reason, or that it was there to be included or linked. */
const char *submission_fate(const struct submission *submission, const struct file *file);

#endif
