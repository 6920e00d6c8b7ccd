/* Finding room for a block that no stack can serve, so that the heap grows only when it must. */

enum {
    HUGE_SHARE = 4,     /* A block is huge if it is this fraction of the heap... */
    LEAST_HUGE = 16384, /* ...and this large. */
};

static uint8_t low_searches; /* So many more are to keep out of a growing buffer's way. */

/* For a large growth, even a few idle objects may be what keeps a hole from forming. */
INLINE bool is_flush_due(size_t growth)
{
    return growth > (size_t)(heap_brk - heap_top) &&
           (idle_bytes() > idle_allowance() ||
            (growth > 4 * idle_allowance() && idle_bytes() > (size_t)2 * GRANULE));
}

NOINLINE char *reclaim(size_t size)
{
    release_deferred();
    char *const hole = find_hole_apart(size);
    if (hole || !is_flush_due(size))
        return hole;
    flush_stacks();
    if (size > max(heap_size() / HUGE_SHARE, LEAST_HUGE) && !find_hole_apart(size))
        clear_the_way(size / 4);
    return find_hole_apart(size);
}

/* A young heap has few holes, so it can afford to merge at once and take the best fit. */
NOINLINE char *find_room_while_young(size_t size)
{
    young_searches--;
    if (deferred) /* Idle objects would keep its neighbours apart. */
        flush_stacks();
    return reclaim(size) ? choose_hole(size, false) : NULL;
}

/* Returns a hole, or NULL for the top. A run of one size may be wanted again, so it merges last. */
INLINE char *find_room(size_t size)
{
    if (is_young())
        return find_room_while_young(size);
    while (deferred &&
           !(next_object(deferred) && size_of(next_object(deferred)) == size_of(deferred)))
        release(pop_deferred());
    char *const hole = low_searches && low_searches-- ? choose_hole(size, true) : find_hole(size);
    return hole || !(deferred || is_flush_due(size)) ? hole : reclaim(size);
}

/* A search that passes over nothing. A hole in the map needs no room for a header. */
static char *allocate_in_any_hole(size_t request)
{
    const size_t bare = max(round_up(request, GRANULE), MIN_BLOCK);
    for (char *crumb = heap_start; bare == MIN_BLOCK && (crumb = next_crumb(crumb));)
        if (is_mapped(crumb) || request <= WORD)
            return allocate(crumb, bare);
    for (size_t bin = bin_of(bare); bin <= last_bin && bare <= largest_hole; bin++)
        for (char *hole = next_node(ring_of(bin)); hole != ring_of(bin); hole = next_node(hole))
            if (hole_size(hole) >= (is_mapped(hole) ? bare : size_for(request)))
                return allocate(hole, is_mapped(hole) ? bare : size_for(request));
    return NULL;
}

NOINLINE char *allocate_in_full_heap(size_t request)
{
    release_deferred();
    flush_stacks();
    char *block = allocate_in_any_hole(request);
    if (!block)
        clear_the_way(min(request, heap_size()) / 4);
    block = block ? block : allocate_in_any_hole(request);
    return block ? block : allocate(NULL, size_for(request));
}
