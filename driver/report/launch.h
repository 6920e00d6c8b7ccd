/* `mdriver FILE.c`: builds a driver around that file, and becomes it. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include "driver/run/options.h"

/* Returns only in a program that holds the allocator to run. */
void launch_named_file(const struct options *options, char *argv[]);

#endif
