/* A crash's stack as functions and lines of the allocator's source. */
#ifndef LOCATE_H
#define LOCATE_H

#include <stdio.h>

#include "driver/replay/isolate.h"

/* Prints a line for each of the allocator's frames, innermost first. `program` is argv[0]. */
void locate_print(FILE *out, const struct ending *ending, const char *program, const char *source);

#endif
