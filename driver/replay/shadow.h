/* The driver's own record of the heap: which bytes are live, and what they must hold. */
#ifndef SHADOW_H
#define SHADOW_H

#include "result.h"

struct shadow {
    uintptr_t heap_start;
    uint64_t *claimed; /* a bit for every 8 bytes of heap */
    unsigned char *pattern;
};

/* An inverted pattern differs in every bit, so between the two no stray write goes unseen. */
struct shadow shadow_open(const struct heap_status *heap, bool inverted);
void shadow_close(struct shadow *shadow);

/* Marks an aligned block inside the heap as live. Returns false if any of it already is. */
bool shadow_claim(const struct shadow *shadow, struct block block);
void shadow_unclaim(const struct shadow *shadow, struct block block);

/* Writes the block's pattern from `from` to its end. */
void shadow_fill(const struct shadow *shadow, struct block block, size_t from);

/* The first offset in [from, to) that does not hold the pattern, or `to`. */
size_t shadow_compare(const struct shadow *shadow, struct block block, size_t from, size_t to);

unsigned char shadow_expected(const struct shadow *shadow, struct block block, size_t offset);

/* Under SANITIZE=1, makes the allocator's first touch of a sealed payload an error. */
void shadow_seal(struct block block);
void shadow_unseal(struct block block);

#endif
