/* Unpacks archives into the scratch folder, through unzip and tar. */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include <stdint.h>

/*
 * Returns the new folder, and takes its size from `*allowance`. If the archive is at fault, returns
 * NULL and says why in `*problem`. If the machine is, exits with a message.
 */
char *archive_unpack(const char *path, uint64_t *allowance, const char **problem);

#endif
