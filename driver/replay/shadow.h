/* The driver's own record of the heap: which bytes are live, and what they must hold. */
#ifndef SHADOW_H
#define SHADOW_H

#include "result.h"

struct shadow {
    uintptr_t heap_start;
    uint64_t *claimed; /* a bit for every 4 bytes of heap, or NULL if the heap is sparse */
    unsigned char *pattern;
    const struct block *blocks; /* A sparse heap has few, so they are simply searched. */
    size_t slots;
};

/*
 * An inverted pattern differs in every bit, so between the two no stray write goes unseen. For a
 * huge trace the shadow is sparse: only the ends of a large block hold the pattern.
 */
struct shadow shadow_open(const struct trace *trace, const struct block blocks[],
                          const struct heap_status *heap, bool inverted);
void shadow_close(struct shadow *shadow);

/* Marks an aligned block inside the heap as live. Returns false if any of it already is. */
bool shadow_claim(const struct shadow *shadow, struct block block);
void shadow_unclaim(const struct shadow *shadow, struct block block);

/* Writes the block's pattern, which its first `kept` bytes have already. */
void shadow_fill(const struct shadow *shadow, struct block block, size_t kept);

/* The first offset in [from, to) that does not hold the pattern, or `to`. */
size_t shadow_compare(const struct shadow *shadow, struct block block, size_t from, size_t to);

unsigned char shadow_expected(const struct shadow *shadow, struct block block, size_t offset);

/* Under SANITIZE=1, makes the allocator's first touch of a sealed payload an error. */
void shadow_seal(const struct shadow *shadow, struct block block);
void shadow_unseal(const struct shadow *shadow, struct block block);

#endif
