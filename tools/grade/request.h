/* mmgrade's command line: whom to grade, on what terms, and where the grades go. */
#ifndef REQUEST_H
#define REQUEST_H

#include "driver/run/options.h"
#include "driver/trace/suite.h"

struct grade_request {
    const char *download, *out;
    const char *only; /* NULL for the whole class */

    struct options options; /* Its switches and settings serve every student. */
    struct suite suite;
};

/* Exits after -h, or with a message if an option, the handout or a trace is wrong. */
struct grade_request request_read(int argc, char *argv[]);

#endif
