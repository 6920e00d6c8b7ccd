/* The files that grading leaves in OUT. */
#ifndef RESULTS_H
#define RESULTS_H

#include "summary.h"

/* A run: everyone in the download, and those of them who were graded. */
struct grading {
    const struct grade_request *request;
    const struct roster *roster;
    struct mark *marks;
    size_t count;
};

/* Exits with a message unless every file can be written. Other runs on this OUT then wait. */
void results_claim(const struct grading *grading);

/* Writes them all. With ONLY=, what they say about the other students stays. */
void results_save(const struct grading *grading);

#endif
