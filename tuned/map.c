/*
 * When blocks have headers, and when a map. A header costs a whole granule for some sizes, and the
 * map a fixed share of all that it covers. So the map opens once headers have wasted more than it
 * would, and grows with the heap while that holds. Otherwise, or for a large block, it closes, and
 * new blocks have headers until it pays to open again. No block moves either way.
 *
 *   open:    | mapped blocks ......... | heap_top ... | mapped_end
 *   closed:  | mapped blocks | fence | mapped_end: blocks with headers ... | heap_top
 */

enum {
    FENCE = MIN_BLOCK, /* a used block, so that no hole lies partly in the map */
    LEAST_WASTE = 512,
    FIRST_REACH = 1024, /* beyond the top, when the map opens */
    MAP_GROWTH = 5,     /* A new map covers this fraction more than it must. */
    CLOSE_SHARE = 32, /* A block that outgrows the map closes it, if it is this much of the heap. */
};

static uint32_t waste; /* the bytes that headers have cost new objects, or would have */

INLINE bool is_map_open(void)
{
    return is_mapped(heap_top);
}

INLINE bool outgrows_map(const char *from, size_t size)
{
    return is_map_open() && size + FENCE >= (size_t)(mapped_end - from);
}

/* The map starts with the whole word that has the heap's first bits. */
static uintptr_t first_map_byte(void)
{
    return (uintptr_t)heap_start / BYTE_COVERS & -sizeof(eight_bytes);
}

static char *map_table(void)
{
    return mapped_end > heap_start + PREAMBLE ? (char *)(map_bias + first_map_byte()) : NULL;
}

/* Windows are read past the last byte. */
static size_t map_size(size_t covered)
{
    return round_up(covered / BYTE_COVERS + 4 * sizeof(eight_bytes) + WORD, GRANULE);
}

/* Maps the blocks that have headers. An edge after a used block starts a hole. */
static void map_headers(char *block)
{
    for (bool is_hole = false; block < heap_top;) {
        const bool edge = is_edge(false, block);
        is_hole = edge && !is_hole;
        const size_t size = is_hole ? hole_size(block) : size_in(false, block);
        set_bits(block, edge ? EDGE_BITS : PLAIN_BITS);
        if (!is_hole)
            write_size(true, block, size, edge);
        block += size;
    }
    set_bits(heap_top, PLAIN_BITS);
}

/* Moves the map to a new block: a hole, or if that is NULL, the top. Frees the old one. */
static void move_map(char *hole, size_t covered)
{
    char *const old = map_table(), *const old_end = mapped_end,
                *const table = hole ? hole : heap_top;
    const size_t size = map_size(covered), kept = old ? map_size(offset_of(old_end)) - WORD : 0;
    const bool opens = !is_map_open() && covered > offset_of(old_end);
    assert(covered >= offset_of(old_end));
    if (hole)
        take(hole, size);
    if (old)
        memcpy(table, old, kept);
    memset(table + kept, 0, size - WORD - kept);
    map_bias = (uintptr_t)table - first_map_byte();
    mapped_end = heap_start + covered;
    if (opens)
        map_headers(old_end);
    if (!hole)
        cut_from_top(size);
    if (old)
        release(old);
    if (old && opens)
        release(old_end - FENCE);
}

INLINE bool would_map_pay(void)
{
    return waste > heap_size() / BYTE_COVERS;
}

/* Opens the map or extends it for `size` more bytes, if that pays and the heap has room. */
NOINLINE void extend_map(size_t size)
{
    if (!would_map_pay())
        return;
    const size_t needed = offset_of(heap_top) + size + FENCE;
    const size_t addressable = -(uintptr_t)heap_start - GRANULE; /* A 32-bit heap may lie high. */
    const size_t covered = min(round_up(needed + needed / MAP_GROWTH, GRANULE), addressable);
    char *const hole = find_hole_apart(map_size(covered));
    if (hole || make_room(heap_top, map_size(covered))) {
        move_map(hole, covered);
        set_classes(top_class, 0);
    }
}

static void close_map(void)
{
    mapped_end = cut_from_top(FENCE) + FENCE;
    set_classes(top_class, WORD);
}

INLINE void count_waste(size_t request, size_t count)
{
    waste += (request - 1) % GRANULE >= GRANULE - WORD ? (uint32_t)(count * GRANULE) : 0;
}

INLINE bool should_map_open(void)
{
    return !is_map_open() && waste > LEAST_WASTE && would_map_pay();
}

/* Makes a used block of at least `size` bytes, in a hole, or if that is NULL at the top. */
NOINLINE char *allocate(char *hole, size_t size)
{
    if (hole) {
        take(hole, size);
        return hole;
    }
    if (outgrows_map(heap_top, size) && size < heap_size() / CLOSE_SHARE)
        extend_map(size);
    const bool closes = outgrows_map(heap_top, size);
    size += closes ? GRANULE : 0; /* for its header */
    if (!make_room(heap_top, size + (closes ? FENCE : 0)))
        return NULL;
    if (closes)
        close_map();
    return cut_from_top(size);
}

static void open_without_map(void)
{
    mapped_end = heap_top;
    map_bias = waste = 0;
}
