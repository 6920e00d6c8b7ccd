/* When the bins and the classes get a larger table, and how tables get out of the way. */

enum {
    CROWDED = 4,
    BYTES_A_BIN = 2048,      /* of heap pay for one more bin. */
    CLASS_SHARE = 32,        /* A size opens a tier of classes in a heap this many times it... */
    LEAST_CLASS_HEAP = 2048, /* ...and at least this large. */
    WARINESS = 4,            /* times those, in a heap with holes, which stacks would keep apart */
    YOUNG_BYTES = 32768,
};

static uint8_t young_searches; /* that are left */

/* Until a small heap has had some use, a table would cost more room than it saves time. */
INLINE bool is_young(void)
{
    return young_searches > 0 && heap_size() < YOUNG_BYTES;
}

static char *bins_table(void)
{
    return last_bin > 0 ? bins - round_up(last_bin + 1U, 64) / 8 : NULL;
}

/* A table lasts, so it goes low, where it parts no large hole. */
static char *allocate_table(size_t size)
{
    release_deferred();
    return allocate(choose_hole(size_for(size), true), size_for(size));
}

NOINLINE void widen_bins(void)
{
    const size_t affordable = min(BINS_TO_DOUBLE + 2 + heap_size() / BYTES_A_BIN, MOST_BINS);
    const size_t count = min(bin_for(min(heap_size(), HEAP_REACH / 4) * 4) + 1, affordable);
    const bool is_worth_it = count > last_bin + 1U + last_bin / 8U && !is_young();
    char *const table = is_worth_it ? allocate_table(MOST_BINS / 8 + count * NODE) : NULL;
    char *const old = bins_table();
    crowding = 0;
    if (table)
        move_bins(table, count);
    if (table && old)
        release(old);
}

INLINE bool deserves_class(size_t size)
{
    const bool has_holes = largest_hole >= MIN_BLOCK || deferred;
    return size <= LARGEST_CLASS && size / GRANULE > top_class && !(has_holes && is_young()) &&
           heap_size() >= max(size * CLASS_SHARE, LEAST_CLASS_HEAP) * (has_holes ? WARINESS : 1);
}

NOINLINE void widen_classes(size_t size)
{
    const size_t top = (size <= 32    ? 32
                        : size <= 128 ? 128
                        : size <= 256 ? 256
                                      : LARGEST_CLASS) /
                       GRANULE;
    char *const table = allocate_table((top + 1) * (sizeof *stacks + sizeof(uint16_t)));
    char *const old = (char *)stacks;
    if (table)
        move_stacks(table, top);
    if (table && old)
        release(old);
}

static bool is_in_the_way(const char *table, size_t wanted)
{
    const size_t size = table ? size_of(table) : 0;
    return table && free_bytes_below(table) + size + free_bytes_at(table + size) >= wanted;
}

/*
 * Frees each table that parts `wanted` free bytes, and the next search or object makes it again.
 * The stacks must be empty. The map cannot go, so it slides down.
 */
NOINLINE void clear_the_way(size_t wanted)
{
    char *const classes = (char *)stacks, *const rings = bins_table(), *const map = map_table();
    if (is_in_the_way(classes, wanted)) {
        move_stacks(NULL, 0);
        release(classes);
    }
    if (is_in_the_way(rings, wanted)) {
        move_bins(heap_start + FIRST_BINS, 1);
        release(rings);
    }
    if (is_in_the_way(map, wanted) && free_bytes_below(map) >= size_of(map))
        move_map(map - free_bytes_below(map), offset_of(mapped_end));
}
