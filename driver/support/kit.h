/* Helpers that every program of the kit uses. */
#ifndef KIT_H
#define KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KIT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { STATUS_ALLOCATOR_FAILED = 1, STATUS_BAD_INPUT = 2 };

/* Prints one line on stderr and exits with STATUS_BAD_INPUT. */
KIT_PRINTF(1) _Noreturn void kit_fatal(const char *format, ...);

/* Exits with a message if anything written to stdout was lost. */
void kit_flush_stdout(void);

/* These exit when memory runs out. kit_alloc and kit_alloc_shared return zeros. */
void *kit_alloc(size_t count, size_t size);
void *kit_resize(void *array, size_t count, size_t size);
KIT_PRINTF(1) char *kit_format(const char *format, ...);

/* Makes room for element number `count` in an array that has only ever grown through this call. */
void *kit_append(void *array, size_t count, size_t size);

/* Memory that a forked child shares with its parent. */
void *kit_alloc_shared(size_t size);
void kit_free_shared(void *memory, size_t size);

/* How many of the first `length` bytes equal `byte`, up to the first that does not. */
static inline size_t kit_count_leading(const void *bytes, size_t length, unsigned char byte)
{
    const unsigned char *const at = bytes;
    /* Bytes that each equal their neighbour are all the same, and memcmp is quick to see that. */
    if (length == 0 || (at[0] == byte && memcmp(at, at + 1, length - 1) == 0))
        return length;
    size_t count = 0;
    while (at[count] == byte)
        count++;
    return count;
}

/* Seconds on the monotonic clock, and of this thread's time on a processor. */
double kit_now(void);
double kit_cpu_now(void);

/* The next number of a seeded sequence (SplitMix64), the same on every machine. */
uint64_t kit_random(uint64_t *state);

#endif
