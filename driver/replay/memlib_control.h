/* The driver's side of memlib.c. An allocator never sees these calls. */
#ifndef MEMLIB_CONTROL_H
#define MEMLIB_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The heap's state, kept where the driver can still read it after a crash. */
struct heap_status {
    uintptr_t start;
    size_t size;
    size_t limit;
    size_t high_water;   /* the largest size before any mem_reset_brk */
    intptr_t refused;    /* the last increment that mem_sbrk refused, or 0 */
    uintptr_t trampled;  /* the first byte found changed past brk, or 0 */
    bool machine_failed; /* The system refused memory, which is not the allocator's fault. */
};

static inline size_t memlib_high_water(const struct heap_status *status)
{
    return status->size > status->high_water ? status->size : status->high_water;
}

/* Maps an empty heap, at `address` if that is free, and keeps `status` up to date. */
void memlib_open(size_t limit, uintptr_t address, struct heap_status *status);

/*
 * Empties the heap and guards it from now on: new memory holds `fresh_byte` unless the heap is
 * sparse, the rest of brk's page holds a canary, and the pages on either side fault.
 */
void memlib_guard(unsigned char fresh_byte, bool is_sparse);

/* Whether the canary is whole. If it is not, the status says where. */
bool memlib_canary_intact(void);

/* Whether these bytes are a copy of the canary. */
bool memlib_is_canary(const void *bytes, size_t length);

/* Touches the first `size` bytes, so that no page fault lands in a timing. */
void memlib_prefault(size_t size);

#endif
