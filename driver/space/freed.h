/*
 * The bytes that are known to be free: they held a payload, and now are not in or beside one. Any
 * other gap may be the allocator's own tables.
 */
#ifndef FREED_H
#define FREED_H

#include "history.h"

enum { TAG_ROOM = 16 }; /* so many bytes beside a payload may be its tags and padding */

struct freed {
    uint64_t *bits; /* one for every 4 bytes */
    uint64_t bytes;
};

struct freed freed_begin(const struct result *result);
void freed_follow(struct freed *freed, const struct history_walk *walk); /* after history_next */
void freed_end(struct freed *freed);

/* From the first to the last such byte in `gap`. */
struct extent freed_within(const struct freed *freed, struct extent gap);

#endif
