#include "shadow.h"

#include <stdlib.h>
#include <string.h>

#include "driver/support/kit.h"

#ifdef MM_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum {
    GRANULE = 8,   /* Payloads are aligned to this, so two never share a granule. */
    PERIOD = 8191, /* A prime, so that a copy from the wrong offset does not match by luck. */
};

struct shadow shadow_open(const struct heap_status *heap, bool inverted)
{
    struct shadow shadow = {.heap_start = heap->start,
                            .claimed = kit_alloc(heap->limit / GRANULE / 64 + 1, sizeof(uint64_t)),
                            .pattern = kit_alloc(2, PERIOD)};
    uint64_t seed = 0;
    for (size_t i = 0; i < PERIOD; i++)
        shadow.pattern[i] = (unsigned char)((kit_random(&seed) % 254 + 1) ^ (inverted ? 0xff : 0));
    memcpy(shadow.pattern + PERIOD, shadow.pattern, PERIOD); /* A period can start anywhere. */
    return shadow;
}

void shadow_close(struct shadow *shadow)
{
    free(shadow->claimed);
    free(shadow->pattern);
}

/* Flips the block's bits, and returns whether all of them were clear. */
static bool flip(const struct shadow *shadow, struct block block)
{
    const size_t first = (block.address - shadow->heap_start) / GRANULE;
    const size_t last = (block.address - shadow->heap_start + block.size - 1) / GRANULE;
    uint64_t mask = UINT64_MAX << first % 64;
    uint64_t were_set = 0;
    for (size_t word = first / 64; word < last / 64; word++, mask = UINT64_MAX) {
        were_set |= shadow->claimed[word] & mask;
        shadow->claimed[word] ^= mask;
    }
    mask &= UINT64_MAX >> (63 - last % 64);
    were_set |= shadow->claimed[last / 64] & mask;
    shadow->claimed[last / 64] ^= mask;
    return were_set == 0;
}

bool shadow_claim(const struct shadow *shadow, struct block block)
{
    return block.size == 0 || flip(shadow, block);
}

void shadow_unclaim(const struct shadow *shadow, struct block block)
{
    if (block.size > 0)
        flip(shadow, block);
}

/* Each block starts at its own place in the pattern. */
static const unsigned char *pattern_at(const struct shadow *shadow, struct block block,
                                       size_t offset)
{
    enum { STRIDE = 2657 };
    return shadow->pattern + (block.born_op % PERIOD * (size_t)STRIDE + offset) % PERIOD;
}

static size_t up_to_a_period(size_t length)
{
    return length < PERIOD ? length : PERIOD;
}

void shadow_fill(const struct shadow *shadow, struct block block, size_t from)
{
    const unsigned char *const pattern = pattern_at(shadow, block, from);
    for (size_t at = from; at < block.size; at += PERIOD)
        memcpy((char *)block.address + at, pattern, up_to_a_period(block.size - at));
}

size_t shadow_compare(const struct shadow *shadow, struct block block, size_t from, size_t to)
{
    const unsigned char *const payload = (const unsigned char *)block.address;
    const unsigned char *pattern = pattern_at(shadow, block, from);
    for (size_t at = from; at < to; at += PERIOD) {
        if (memcmp(payload + at, pattern, up_to_a_period(to - at)) == 0)
            continue;
        while (payload[at] == *pattern++)
            at++;
        return at;
    }
    return to;
}

unsigned char shadow_expected(const struct shadow *shadow, struct block block, size_t offset)
{
    return *pattern_at(shadow, block, offset);
}

void shadow_seal(struct block block)
{
    ASAN_POISON_MEMORY_REGION((void *)block.address, block.size);
}

void shadow_unseal(struct block block)
{
    ASAN_UNPOISON_MEMORY_REGION((void *)block.address, block.size);
}
