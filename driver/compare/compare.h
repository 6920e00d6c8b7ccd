/* `mdriver A.c B.c`: did my edit help? */
#ifndef COMPARE_H
#define COMPARE_H

#include "driver/run/options.h"

/* Returns only if this run is no part of a comparison. */
void compare_named_files(struct options *options);

/* Exits with a message if an option makes sense only for one allocator. */
void compare_refuse_options(const struct options *options);

#endif
