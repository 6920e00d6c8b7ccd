/*
 * The one place that writes files. An output appears whole or not at all. It replaces only an empty
 * file or an earlier output of its own kind, and never an input of the run.
 */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output_kind {
    const char *name; /* as in "it is not an earlier NAME" */

    /* A file is of this kind if `recognise` says so. With none, it must start as a pattern does. */
    bool (*recognise)(const char *path, const struct output_kind *kind);
    const char *patterns[2]; /* for fnmatch */
};

struct output {
    FILE *stream;
    char *path;
    char *draft; /* where the text goes until it is whole; NULL for a device or a pipe */
};

/* Says that the run reads this file. */
void output_protect(const char *path);

/* These exit with a message if the file cannot or must not be written. Claim before any long work.
 */
void output_claim(const char *path, const struct output_kind *kind);
struct output output_open(const char *path, const struct output_kind *kind);
void output_commit(struct output *output);

#endif
