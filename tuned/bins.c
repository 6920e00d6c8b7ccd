/*
 * Finding a hole. Holes wait in FIFO rings, eight to each doubling of size, and the last ring takes
 * all that are larger. A heap starts with one, in its preamble.
 *
 *   hole:   | next | prev | size | ... | size | the next block's header |
 *   table:  | bitmap of the rings that may have a hole, from the right | sentinels ... |
 */

enum {
    BINS_TO_DOUBLE = 8,
    MOST_BINS = 192,
    FEW_PROBES = 4,   /* of a request's own bin, if a larger bin has a hole... */
    MANY_PROBES = 32, /* ...and if none has */
};

static char *bins;
static size_t largest_hole; /* None is larger, though this one may have gone. */
static uint8_t last_bin;
static uint8_t crowding; /* how many searches have met several holes in the last bin */
__attribute__((unused)) static uint64_t searches, blocks_examined; /* for `make compare` */

INLINE char *next_node(const char *node)
{
    return POINTER_LINKS ? (char *)load(node) : heap_start + load(node);
}

INLINE char *prev_node(const char *node)
{
    return next_node(node + WORD);
}

INLINE void join(char *node, char *next)
{
    store(node, POINTER_LINKS ? (size_t)next : offset_of(next));
    store(next + WORD, POINTER_LINKS ? (size_t)node : offset_of(node));
}

INLINE size_t hole_size(const char *hole)
{
    return is_crumb(hole) ? MIN_BLOCK : load(hole + NODE);
}

INLINE size_t hole_size_below(const char *edge)
{
    return is_crumb(edge - NODE) ? MIN_BLOCK : load(edge - NODE);
}

/* A float's exponent and first three bits are such a scale, and are quicker to get than a log. */
INLINE size_t bin_for(size_t size)
{
    enum { FIRST = 16 * BINS_TO_DOUBLE, FIRST_AS_BIN = (127 + 7) * BINS_TO_DOUBLE };
    const union {
        float value;
        uint32_t bits;
    } scaled = {(float)(intptr_t)(size + FIRST)};
    return (scaled.bits >> 20) - FIRST_AS_BIN;
}

INLINE size_t bin_of(size_t size)
{
    return min(bin_for(size), last_bin);
}

INLINE char *ring_of(size_t bin)
{
    return bins + bin * NODE;
}

INLINE eight_bytes *bitmap_word(size_t bin)
{
    return (eight_bytes *)(void *)bins - 1 - bin / 64;
}

INLINE void link_hole(char *hole, size_t size)
{
    assert(size >= MIN_BLOCK && size % GRANULE == 0);
    if (HAS_CRUMBS && size == MIN_BLOCK) {
        link_crumb(hole);
        return;
    }
    const size_t bin = bin_of(size);
    *bitmap_word(bin) |= (uint64_t)1 << bin % 64;
    largest_hole = max(largest_hole, size);
    join(prev_node(ring_of(bin)), hole);
    join(hole, ring_of(bin));
    store(hole + NODE, size);
    store(hole + size - NODE, size);
}

INLINE void unlink_hole(const char *hole)
{
    if (is_crumb(hole))
        unlink_crumb(hole);
    else
        join(prev_node(hole), next_node(hole));
}

/* The oldest hole of the first bin from this one that has any. Only here is a bit cleared. */
INLINE char *first_hole_from(size_t bin)
{
    while (bin <= last_bin) {
        const uint64_t later = *bitmap_word(bin) >> bin % 64;
        if (!later) {
            bin = (bin | 63) + 1;
            continue;
        }
        bin += (size_t)__builtin_ctzll(later);
        if (next_node(ring_of(bin)) != ring_of(bin))
            return next_node(ring_of(bin));
        *bitmap_word(bin) &= ~((uint64_t)1 << bin % 64);
    }
    return NULL;
}

/* Tries a request's own bin. The holes that it passes go to the back, so no fit stays buried. */
NOINLINE char *probe(size_t size)
{
    char *const larger = first_hole_from(bin_of(size) + 1), *const ring = ring_of(bin_of(size));
    char *hole = next_node(ring);
    for (int left = larger ? FEW_PROBES : MANY_PROBES;
         left > 0 && hole != ring && hole_size(hole) < size; left--) {
        hole = next_node(hole);
        blocks_examined += MM_COUNT_SEARCHES;
    }
    if (hole == ring) {
        largest_hole = larger ? largest_hole : size - 1;
        return larger;
    }
    unlink_hole(ring);
    join(prev_node(hole), ring);
    join(ring, hole);
    return hole_size(hole) >= size ? hole : larger;
}

/* Returns a hole of at least `size` bytes, still linked, or NULL. */
INLINE char *find_hole(size_t size)
{
    searches += MM_COUNT_SEARCHES;
    if (size == MIN_BLOCK && next_crumb(heap_start))
        return next_crumb(heap_start);
    if (size > largest_hole)
        return NULL;
    char *const hole = first_hole_from(bin_of(size));
    if (!hole) {
        largest_hole = size - 1;
        return NULL;
    }
    blocks_examined += MM_COUNT_SEARCHES;
    if (prev_node(hole) == ring_of(last_bin) && next_node(hole) != ring_of(last_bin))
        crowding++;
    return hole_size(hole) >= size ? hole : probe(size);
}

NOINLINE char *find_hole_apart(size_t size)
{
    return find_hole(size);
}

/* Of the oldest few holes that fit in each bin, the lowest or else the smallest. */
NOINLINE char *choose_hole(size_t size, bool lowest)
{
    char *best = find_hole_apart(size);
    for (size_t bin = bin_of(size); best && bin <= last_bin; bin++) {
        char *hole = next_node(ring_of(bin));
        for (int left = lowest ? FEW_PROBES : MANY_PROBES; left > 0 && hole != ring_of(bin);
             left--, hole = next_node(hole))
            if (hole_size(hole) >= size &&
                (lowest ? hole < best : hole_size(hole) < hole_size(best)))
                best = hole;
    }
    return best;
}

/* Moves every hole to `count` bins in a new table. Rings that keep their meaning move whole. */
static void move_bins(char *table, size_t count)
{
    char *const old_bins = bins;
    const size_t old_count = old_bins ? last_bin + 1U : 0;
    bins = table + round_up(count, 64) / 8;
    last_bin = (uint8_t)(count - 1);
    crowding = 0;
    for (size_t bin = 0; bin < count; bin++) {
        *bitmap_word(bin) = UINT64_MAX >> (63 - bin % 64);
        join(ring_of(bin), ring_of(bin));
    }
    for (size_t bin = 0; bin < old_count; bin++) {
        char *const ring = old_bins + bin * NODE;
        if (bin + 1 < min(old_count, count) && next_node(ring) != ring) {
            join(ring_of(bin), next_node(ring));
            join(prev_node(ring), ring_of(bin));
            continue;
        }
        for (char *hole = next_node(ring), *next; hole != ring; hole = next) {
            next = next_node(hole);
            link_hole(hole, hole_size(hole));
        }
    }
}

static void open_bins(void)
{
    bins = NULL;
    searches = blocks_examined = largest_hole = 0;
    join_crumbs(CRUMB, CRUMB);
    move_bins(heap_start + FIRST_BINS, 1);
}
