#include "mm.h"

static int init_heap(void);

/* An emulated heap must be copied and filled through these. A handout with no emulator lacks them. */
__attribute__((weak)) void *mem_memcpy(void *to, const void *from, size_t length);
__attribute__((weak)) void *mem_memset(void *to, int byte, size_t length);

static void *copy_bytes(void *to, const void *from, size_t length)
{
    return mem_memcpy ? mem_memcpy(to, from, length) : memcpy(to, from, length);
}

static void *fill_bytes(void *to, int byte, size_t length)
{
    return mem_memset ? mem_memset(to, byte, length) : memset(to, byte, length);
}

/* There is no mem_memmove, so this copies in pieces that do not overlap. */
static void *move_bytes(void *destination, const void *source, size_t length)
{
    char *const to = destination;
    const char *const from = source;
    const size_t distance = (size_t)(to < from ? from - to : to - from);
    for (size_t left = length, piece; distance > 0 && left > 0; left -= piece) {
        piece = left < distance ? left : distance;
        const size_t at = to < from ? length - left : left - piece;
        copy_bytes(to + at, from + at, piece);
    }
    return destination;
}

#undef memcpy
#undef memset
#undef memmove
#define memcpy copy_bytes
#define memset fill_bytes
#define memmove move_bytes
