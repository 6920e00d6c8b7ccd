/*
 * The bytes that are known to be free: they held a payload, and now are not in or beside one. Any
 * other gap may be the allocator's own tables.
 */
#include "space.h"

enum { GRANULE = 4, WORD_BITS = 64, WORD_BYTES = GRANULE * WORD_BITS };

/* The bits of one word that stand for the bytes [start, end). */
static uint64_t mask_of(size_t word, size_t start, size_t end)
{
    const uint64_t from =
        word > start / WORD_BYTES ? UINT64_MAX : UINT64_MAX << start / GRANULE % WORD_BITS;
    return word < end / WORD_BYTES ? from : from & ~(UINT64_MAX << end / GRANULE % WORD_BITS);
}

static void mark(struct pass *pass, size_t start, size_t end, bool is_free)
{
    for (size_t word = start / WORD_BYTES; word <= end / WORD_BYTES; word++) {
        const uint64_t changes =
            mask_of(word, start, end) & (is_free ? ~pass->bits[word] : pass->bits[word]);
        const uint64_t bytes = (uint64_t)__builtin_popcountll(changes) * GRANULE;
        pass->bits[word] ^= changes;
        pass->freed_bytes = is_free ? pass->freed_bytes + bytes : pass->freed_bytes - bytes;
    }
}

struct pass pass_begin(const struct result *result, size_t ops)
{
    const size_t words = (history_final_size(result) + TAG_ROOM) / WORD_BYTES + 1;
    struct pass pass = {history_begin(result), kit_alloc(words, sizeof(uint64_t)), 0};
    while (pass.walk.done < ops)
        pass_next(&pass);
    return pass;
}

bool pass_next(struct pass *pass)
{
    if (!history_next(&pass->walk))
        return false;
    const struct extent removed = pass->walk.removed, added = pass->walk.added;
    if (removed.size > 0)
        mark(pass, removed.offset, extent_end(removed) + removed.slack + GRANULE - 1, true);
    if (added.size > 0)
        mark(pass, added.offset > TAG_ROOM ? added.offset - TAG_ROOM : 0,
             extent_end(added) + added.slack + TAG_ROOM, false);
    return true;
}

void pass_end(struct pass *pass)
{
    history_end(&pass->walk);
    free(pass->bits);
}

struct extent pass_freed_within(const struct pass *pass, struct extent gap)
{
    struct extent span = {0};
    for (size_t word = gap.offset / WORD_BYTES; word <= extent_end(gap) / WORD_BYTES; word++) {
        const uint64_t bits = pass->bits[word] & mask_of(word, gap.offset, extent_end(gap));
        if (bits == 0)
            continue;
        if (span.size == 0)
            span.offset = word * WORD_BYTES + (size_t)__builtin_ctzll(bits) * GRANULE;
        span.size = (word + 1) * WORD_BYTES - (size_t)__builtin_clzll(bits) * GRANULE - span.offset;
    }
    return span;
}
