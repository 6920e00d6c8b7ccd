/* Builds and runs the submissions, and tells a student's fault from the machine's. */
#ifndef MARKING_H
#define MARKING_H

#include "driver/support/json_read.h"
#include "request.h"
#include "submission.h"

/* What came of one allocator at one word size. */
struct outcome {
    const char *driver; /* its path, which the messages have in them */
    bool built;
    const char *log;                 /* the compiler's messages */
    const struct json_value *result; /* the driver's; NULL if there is none */
    const char *last_words;          /* how a driver ended that gave none */
};

struct mark {
    struct submission submission;
    struct outcome outcome; /* the one that counts */
    bool needs_32_bits;     /* It did better there than at 64. */
    bool missed_32_bits;    /* It might have, but this machine cannot build that way. */
};

/*
 * Fills in each mark that has an allocator, and calls `announce` for every mark in turn. Exits with
 * a message if the machine is at fault.
 */
void marking_run(const struct grade_request *request, struct mark marks[], size_t count,
                 void (*announce)(const struct grade_request *, const struct mark *, size_t number,
                                  size_t count));

/* The first trace of a result that failed, or NULL. */
const struct json_value *marking_first_failed(const struct json_value *result);

#endif
