/* Output files that appear whole or not at all, so that a failure never costs the old file. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdio.h>

struct output {
    FILE *stream;
    char *path;
    char *draft; /* where the text goes until it is whole; NULL for a device or a pipe */
};

/* These exit with a message if the file cannot be written. */
struct output output_open(const char *path);
void output_commit(struct output *output);

/* Tells, before any long work, whether output_open would succeed. */
void output_require_writable(const char *path);

#endif
