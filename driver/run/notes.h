/* What a user should know about a run before believing its score. */
#ifndef NOTES_H
#define NOTES_H

#include "options.h"

/* Adds to the course's notes whatever does not match between it, the allocator and the folder. */
void notes_add(struct options *options);

#endif
