/* The driver's own record of the heap: which bytes are live, and what they must hold. */
#include "replay.h"

#ifdef MM_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum {
    GRANULE = 4,   /* Payloads are aligned to this, so two never share a granule. */
    PERIOD = 8191, /* A prime, so that a copy from the wrong offset does not match by luck. */
    SPARSE_END = 1 << 16,
};

struct shadow shadow_open(const struct trace *trace, const struct block blocks[],
                          const struct heap_status *heap, bool inverted)
{
    struct shadow shadow = {heap->start, NULL, kit_alloc(2, PERIOD), blocks, trace->slots};
    if (!trace_is_huge(trace))
        shadow.claimed = kit_alloc(heap->limit / GRANULE / 64 + 1, sizeof(uint64_t));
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

static bool overlaps_none(const struct shadow *shadow, struct block block)
{
    for (const struct block *live = shadow->blocks; live < shadow->blocks + shadow->slots; live++)
        if (live->size > 0 && live->address < block.address + block.size &&
            block.address < live->address + live->size)
            return false;
    return true;
}

bool shadow_claim(const struct shadow *shadow, struct block block)
{
    return block.size == 0 || (shadow->claimed ? flip : overlaps_none)(shadow, block);
}

void shadow_unclaim(const struct shadow *shadow, struct block block)
{
    if (block.size > 0 && shadow->claimed)
        flip(shadow, block);
}

/* Each block starts at its own place in the pattern. */
static const unsigned char *pattern_at(const struct shadow *shadow, struct block block,
                                       size_t offset)
{
    enum { STRIDE = 2657 };
    return shadow->pattern + (block.born_op % PERIOD * (size_t)STRIDE + offset) % PERIOD;
}

/* A block's head is [0, head_end) and its tail [tail_start, size). Between is no pattern. */
static size_t head_end(const struct shadow *shadow, struct block block)
{
    return shadow->claimed ? block.size : KIT_MIN(block.size, SPARSE_END);
}

static size_t tail_start(const struct shadow *shadow, struct block block)
{
    return block.size - KIT_MIN(block.size - head_end(shadow, block), SPARSE_END);
}

static void fill_range(const struct shadow *shadow, struct block block, size_t from, size_t to)
{
    const unsigned char *const pattern = pattern_at(shadow, block, from);
    for (size_t at = from; at < to; at += PERIOD)
        memcpy((char *)block.address + at, pattern, KIT_MIN(to - at, PERIOD));
}

void shadow_fill(const struct shadow *shadow, struct block block, size_t kept)
{
    fill_range(shadow, block, kept, head_end(shadow, block));
    if (!shadow->claimed)
        fill_range(shadow, block, tail_start(shadow, block), block.size);
}

/* Returns SIZE_MAX if all is well. */
static size_t compare_range(const struct shadow *shadow, struct block block, size_t from, size_t to)
{
    const unsigned char *const payload = (const unsigned char *)block.address;
    const unsigned char *pattern = pattern_at(shadow, block, from);
    for (size_t at = from; at < to; at += PERIOD) {
        if (memcmp(payload + at, pattern, KIT_MIN(to - at, PERIOD)) == 0)
            continue;
        while (payload[at] == *pattern++)
            at++;
        return at;
    }
    return SIZE_MAX;
}

size_t shadow_compare(const struct shadow *shadow, struct block block, size_t from, size_t to)
{
    const size_t tail = tail_start(shadow, block);
    const size_t wrong = compare_range(shadow, block, from, KIT_MIN(to, head_end(shadow, block)));
    if (wrong < to || shadow->claimed)
        return KIT_MIN(wrong, to);
    const size_t wrong_in_tail = compare_range(shadow, block, KIT_MAX(from, tail), to);
    return KIT_MIN(wrong_in_tail, to);
}

unsigned char shadow_expected(const struct shadow *shadow, struct block block, size_t offset)
{
    return *pattern_at(shadow, block, offset);
}

void shadow_seal(const struct shadow *shadow, struct block block)
{
    ASAN_POISON_MEMORY_REGION((void *)block.address, head_end(shadow, block));
}

void shadow_unseal(const struct shadow *shadow, struct block block)
{
    ASAN_UNPOISON_MEMORY_REGION((void *)block.address, head_end(shadow, block));
}
