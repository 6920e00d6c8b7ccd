/* A hash table from 64-bit keys to 32-bit values. Start with a zeroed one. */
#ifndef IDMAP_H
#define IDMAP_H

#include <stddef.h>
#include <stdint.h>

struct idmap {
    struct idmap_entry *entries;
    size_t count;
    unsigned bits; /* there are 2^bits entries */
};

/* The value of `key`, which starts as 0. The pointer is good until the next call. */
uint32_t *idmap_at(struct idmap *map, uint64_t key);

void idmap_free(struct idmap *map);

#endif
