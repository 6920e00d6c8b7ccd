/* Finding room in the free lists, with a bounded search. */

/* A search looks at a few holes in a bin, or at more if the heap must otherwise grow. */
enum { FEW_BLOCKS = 8, MANY_BLOCKS = 64 };

HOT char *best_within(size_t bin, size_t size, size_t patience)
{
    char *best = NULL;
    size_t best_size = SIZE_MAX;
    const char *const sentinel = sentinel_of(bin);
    for (char *hole = first_in(bin); hole != sentinel && patience-- > 0; hole = next_node(hole)) {
        const size_t found = free_size(hole);
        blocks_examined += MM_COUNT_SEARCHES;
        if (found == size)
            return hole;
        if (found < size || found >= best_size)
            continue;
        best = hole;
        best_size = found;
        patience = min(patience, FEW_BLOCKS);
    }
    return best;
}

HOT char *find_good_fit(size_t size)
{
    if (size > largest_free)
        return find_fit(size);
    searches += MM_COUNT_SEARCHES;
    char *hole = NULL;
    for (uint64_t left = filled_bins & UINT64_MAX << bin_of(size); left && !hole;) {
        const size_t bin = (size_t)__builtin_ctzll(left);
        left &= left - 1;
        hole = best_within(bin, size, left ? FEW_BLOCKS : MANY_BLOCKS);
    }
    if (!hole)
        largest_free = size - 1; /* only a good guess, since the search gave up early */
    return hole;
}

/* Lets go of freed blocks that were held back, and says whether there were any. */
HOT bool reclaim(size_t size);

HOT char *find_room(size_t size)
{
    char *const hole = find_good_fit(size);
    return !hole && reclaim(size) ? find_good_fit(size) : hole;
}

/* One shared copy, for the rare paths. */
APART char *allocate_apart(size_t size)
{
    return allocate(find_room(size), size);
}

/* A block aligned relative to `origin`, of `size` bytes or, to fit in a hole, down to `least`. */
static char *allocate_on_boundary(size_t least, size_t size, uintptr_t origin, size_t alignment)
{
    char *hole = find_room(least);
    if (hole && gap_to_align((uintptr_t)hole - origin, alignment) + least > size_of(hole))
        hole = find_room(least + alignment + MIN_BLOCK);
    if (hole) {
        const size_t gap = gap_to_align((uintptr_t)hole - origin, alignment);
        least = max(least, min(size, (size_of(hole) - gap) & -alignment));
    }
    return allocate_aligned(hole, hole ? least : size, origin, alignment);
}
