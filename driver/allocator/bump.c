/*
 * A bump allocator, which any sound machine can build and run. It tells the machine's faults from
 * a student's. It never reuses memory, so it may fail a trace.
 */
#include <stdint.h>

#include "memlib.h"
#include "mm.h"

bool mm_init(void)
{
    return true;
}

void *mm_malloc(size_t size)
{
    void *const payload = mem_sbrk((intptr_t)(size / 16 * 16 + 16));
    return payload == (void *)-1 ? NULL : payload;
}

void mm_free(void *payload)
{
    (void)payload;
}
