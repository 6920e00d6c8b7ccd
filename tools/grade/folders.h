/* Places to write. These exit with a message if there is none. */
#ifndef FOLDERS_H
#define FOLDERS_H

#include <stdint.h>

void folders_make(const char *path); /* and those above it */
void folders_require_scratch_room(uint64_t bytes);

#endif
