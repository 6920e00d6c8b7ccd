/* A crash's stack as functions and lines of the allocator's source. */
#ifndef LOCATE_H
#define LOCATE_H

#include <stdio.h>

#include "driver/replay/frames.h"
#include "driver/subject/subject.h"

/* Prints a line for each of the allocator's frames, innermost first. */
void locate_print(FILE *out, const struct frames *frames, const struct subject *subject);

/* A file's name as the user would write it. */
const char *locate_short_name(const char *file, const struct subject *subject);

#endif
