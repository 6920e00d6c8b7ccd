/*
 * Finding a hole. mm.c puts every new hole on its one list, which here is the inbox. A search first
 * sorts the inbox into bins, so a hole that merges again before then is never sorted at all. A heap
 * with few holes has no bins, and a hole too large for any bin stays in the inbox.
 */

enum {
    BINS_A_DOUBLING = 8,
    MOST_BINS = 256, /* for holes of up to 256 GiB */
    BITMAP_SIZE = MOST_BINS / 8,
    CROWD = 16,           /* More holes than this are worth a table of bins... */
    LARGE_HEAP = 1 << 18, /* ...and in a heap of this size, any are. */
    FEW_PROBES = 8,       /* of a request's own bin, before it cuts up a larger hole */
    MANY_PROBES = 32,     /* and before it grows the heap */
};

/* The sentinels follow a bitmap. A clear bit means an empty bin; a set one is only a hint. */
static char *bin_table;
static uint16_t bin_count;
static size_t largest_binned; /* No hole in a bin is larger. */

static char *inbox(void)
{
    return sentinel_of(0);
}

/* Bins are 16 bytes wide, until that is less than a doubling's share. */
static size_t bin_for(size_t size)
{
    const int top_bit = 63 ^ __builtin_clzll(size | (size_t)BINS_A_DOUBLING * 16);
    const size_t width_bit = (size_t)(top_bit - __builtin_ctz(BINS_A_DOUBLING));
    return (width_bit - 4) * BINS_A_DOUBLING + (size >> width_bit);
}

static char *bin_at(size_t bin)
{
    return bin_table + bin * NODE;
}

static uint64_t *bitmap_word(size_t bin)
{
    return (uint64_t *)(void *)(bin_table - BITMAP_SIZE) + bin / 64;
}

static uint64_t bit(size_t index)
{
    return (uint64_t)1 << index % 64;
}

/* ---- Searching the bins ---- */

/* The first hole of the first bin from this one up that has any. */
INLINE char *first_hole_from(size_t bin)
{
    while (bin < bin_count) {
        const uint64_t hints = *bitmap_word(bin) >> bin % 64;
        if (!hints) {
            bin = (bin | 63) + 1;
            continue;
        }
        bin += (size_t)__builtin_ctzll(hints);
        if (next_node(bin_at(bin)) != bin_at(bin))
            return next_node(bin_at(bin));
        *bitmap_word(bin) &= ~bit(bin);
    }
    return NULL;
}

/* Holes that are too small go to the back, so no fit stays buried behind them. */
static char *probe_bin(char *sentinel, size_t size, size_t probes)
{
    char *hole = next_node(sentinel);
    for (; hole != sentinel && free_size(hole) < size && probes > 0; probes--) {
        blocks_examined += MM_COUNT_SEARCHES;
        hole = next_node(hole);
    }
    if (hole == sentinel)
        return NULL;
    list_remove(sentinel);
    link_after(prev_node(hole), sentinel);
    return free_size(hole) >= size ? hole : NULL;
}

/* `other` may be NULL. */
static char *smaller_hole(char *hole, char *other)
{
    return other && free_size(other) <= free_size(hole) ? other : hole;
}

/* The first hole in the request's own bin is too small. */
NOINLINE char *search_further(size_t size, char *fallback)
{
    char *const larger = first_hole_from(bin_for(size) + 1);
    char *const other = larger ? smaller_hole(larger, fallback) : fallback;
    char *const own = probe_bin(bin_at(bin_for(size)), size, other ? FEW_PROBES : MANY_PROBES);
    return own ? smaller_hole(own, other) : other;
}

/* Returns `fallback`, which fits or is NULL, unless the bins have a better fit. */
INLINE char *search_bins_for(size_t size, char *fallback)
{
    if (size > largest_binned)
        return fallback;
    char *const hole = first_hole_from(bin_for(size));
    if (!hole) {
        largest_binned = size - 1;
        return fallback;
    }
    return free_size(hole) >= size ? smaller_hole(hole, fallback) : search_further(size, fallback);
}

static char *search_everywhere(size_t size)
{
    return search_bins_for(size, search(next_node(inbox()), inbox(), size));
}

/* ---- Filling the bins ---- */

/* Bins the inbox's holes from this one on. Returns how many have no bin. */
INLINE size_t sort_inbox(char *from)
{
    size_t left = 0;
    const char *const end = inbox();
    for (char *hole = from, *next; hole != end; hole = next) {
        const size_t size = free_size(hole), bin = bin_for(size);
        next = next_node(hole);
        if (bin >= bin_count) {
            left++;
            continue;
        }
        list_remove(hole);
        link_after(prev_node(bin_at(bin)), hole); /* The oldest go first; the rest may yet merge. */
        *bitmap_word(bin) |= bit(bin);
        largest_binned = max(largest_binned, size);
    }
    return left;
}

/* Puts every hole back in the inbox. */
static void drop_bins(void)
{
    for (size_t bin = 0; bin < bin_count; bin++) {
        char *const last = prev_node(bin_at(bin));
        join(prev_node(inbox()), bin_at(bin));
        join(last, inbox());
        list_remove(bin_at(bin));
    }
    if (bin_count > 0)
        core_free(bin_table - BITMAP_SIZE);
    largest_binned = bin_count = 0;
}

/* Makes bins enough for a heap of twice the size, if there is room for them. */
static void widen_bins(void)
{
    const size_t count = min(bin_for(heap_size()) + BINS_A_DOUBLING, MOST_BINS);
    const size_t size = block_size_for(BITMAP_SIZE + count * NODE);
    char *const block = count > bin_count ? allocate(search_everywhere(size), size) : NULL;
    if (!block)
        return;
    drop_bins();
    bin_table = (char *)memset(block, 0, BITMAP_SIZE) + BITMAP_SIZE;
    bin_count = (uint16_t)count;
    for (size_t bin = 0; bin < count; bin++)
        join(bin_at(bin), bin_at(bin));
    sort_inbox(next_node(inbox()));
}

/* ---- The search ---- */

NOINLINE char *search_with_leftovers(size_t size, size_t leftovers)
{
    if (leftovers > CROWD || bin_count > 0 || heap_size() > LARGE_HEAP)
        widen_bins();
    return search_everywhere(size);
}

/*
 * Returns a hole of at least `size` bytes, or NULL. It may miss one in the request's own bin. The
 * newest hole is left unsorted, since it is often what remains of the last one used.
 */
INLINE char *find_hole(size_t size)
{
    searches += MM_COUNT_SEARCHES;
    char *const newest = next_node(inbox());
    if (newest == inbox())
        return search_bins_for(size, NULL);
    const size_t leftovers = sort_inbox(next_node(newest));
    if (leftovers > 0)
        return search_with_leftovers(size, leftovers);
    return search_bins_for(size, free_size(newest) >= size ? newest : NULL);
}

/* The same, as one shared copy for the rare paths. */
NOINLINE char *find_hole_apart(size_t size)
{
    return find_hole(size);
}

/* The same, but it misses none. */
static char *find_any_hole(size_t size)
{
    char *const hole = find_hole_apart(size);
    if (hole || bin_for(size) >= bin_count)
        return hole;
    return probe_bin(bin_at(bin_for(size)), size, SIZE_MAX);
}
