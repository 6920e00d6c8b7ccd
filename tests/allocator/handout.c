/* A stand-in for a handout's driver and memlib. It prints a hash of where the blocks went. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifndef EDITION
#define EDITION 0 /* the kit's own source, with the kit's own headers */
#endif
#if EDITION == 2002 || EDITION == 2013
typedef int increment;
#else
typedef intptr_t increment;
#endif
#if EDITION == 2016
bool mm_init(void);
#else
int mm_init(void);
#endif
void *mm_malloc(size_t size);
void mm_free(void *payload);
void *mm_realloc(void *payload, size_t size);
void *mm_calloc(size_t count, size_t size);

#define EXPECT(truth) ((truth) ? (void)0 : (printf("expected %s\n", #truth), exit(1)))

static char *heap;
static size_t granted, sbrk_calls, bytes_copied, bytes_filled;

void *mem_heap_lo(void)
{
    return heap;
}

void *mem_heap_hi(void)
{
    return heap + granted - 1;
}

void *mem_sbrk(increment size)
{
    sbrk_calls++;
    granted += (size_t)size;
    return heap + granted - size;
}

#ifdef EMULATED
void *mem_memcpy(void *to, const void *from, size_t length)
{
    EXPECT((char *)to + length <= (const char *)from || (const char *)from + length <= (char *)to);
    bytes_copied += length;
    return memcpy(to, from, length);
}

void *mem_memset(void *to, int byte, size_t length)
{
    bytes_filled += length;
    return memset(to, byte, length);
}
#endif

static uint32_t churn(void)
{
    enum { PLACES = 300 };
    static unsigned char *blocks[PLACES];
    static size_t sizes[PLACES];
    uint32_t dice = 1, hash = 0;
    for (int op = 0; op < 6000; op++) {
        dice = dice * 1664525 + 1013904223;
        const size_t at = (dice >> 8) % PLACES, size = 1 + (dice >> 17) % (op % 5 ? 64 : 3000);
        if (op % 3 == 0) {
            mm_free(blocks[at]);
            blocks[at] = NULL;
            sizes[at] = 0;
        }
        blocks[at] = op % 6 == 0 ? mm_calloc(size, 1) : mm_realloc(blocks[at], size);
        for (size_t i = 0; i < size; i++) {
            EXPECT(i >= sizes[at] || blocks[at][i] == (at + i) % 251);
            blocks[at][i] = (unsigned char)((at + i) % 251);
        }
        sizes[at] = size;
        hash = hash * 31 + (uint32_t)((char *)blocks[at] - heap);
    }
    return hash;
}

int main(int argc, char *argv[])
{
    const size_t giant = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    heap = mmap(NULL, giant + (1 << 26), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (heap == MAP_FAILED)
        return 77; /* a skip */
    EXPECT(mm_init() == (EDITION == 2016));
    printf("%08x\n", churn());
#ifdef EMULATED
    EXPECT(bytes_copied > 0 && bytes_filled > 0);
#endif
    sbrk_calls = 0;
    EXPECT(!giant || (mm_malloc(giant) && granted > giant && sbrk_calls == 1));
    return 0;
}
