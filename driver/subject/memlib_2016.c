/*
 * The names that the 2016 and later handouts add to memlib. They have a file of their own so that
 * the linker leaves them out when an older allocator uses the same names for something else.
 */
#include <stdio.h>
#include <string.h>

#include "memlib.h"

void *mem_memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length); /* The handout's version survives an overlapping copy down. */
}

void *mem_memset(void *to, int byte, size_t length)
{
    return memset(to, byte, length);
}

uint64_t mem_read(const void *from, size_t length)
{
    uint64_t value = 0;
    memcpy(&value, from, length < sizeof value ? length : sizeof value);
    return value;
}

void mem_write(void *to, uint64_t value, size_t length)
{
    memcpy(to, &value, length < sizeof value ? length : sizeof value);
}

void hprobe(void *payload, int offset, size_t count)
{
    const unsigned char *const start = (unsigned char *)payload + offset;
    printf("Bytes from %p:", (const void *)start);
    for (size_t i = 0; i < count; i++)
        printf(" %02x", start[i]);
    putchar('\n');
}

void *mm_sbrk(intptr_t increment)
{
    return mem_sbrk(increment);
}

void *mm_heap_lo(void)
{
    return mem_heap_lo();
}

void *mm_heap_hi(void)
{
    return mem_heap_hi();
}

size_t mm_heapsize(void)
{
    return mem_heapsize();
}

size_t mm_pagesize(void)
{
    return mem_pagesize();
}

void *mm_memcpy(void *to, const void *from, size_t length)
{
    return mem_memcpy(to, from, length);
}

void *mm_memset(void *to, int byte, size_t length)
{
    return mem_memset(to, byte, length);
}
