/* Placing a block that has no class. */

enum {
    BUILD_UP = 64,      /* requests with no free */
    DOMINANT_SHARE = 8, /* A block is dominant if it is this fraction of the heap. */
    STEP_SHARE = 16,    /* It is growing if it is larger than the last by under this fraction. */
};

static size_t last_dominant;

/*
 * A buffer that grows by malloc, copy and free has two copies at a time. If those touch, the next
 * does not fit in the lower one's place, and takes a third. So it leaves room below for two steps,
 * and for a batch of the small objects that come between them.
 */
NOINLINE char *allocate_dominant(char *hole, size_t size)
{
    const size_t step = size - last_dominant;
    const bool is_growing = size > last_dominant && step < size / STEP_SHARE;
    last_dominant = size;
    const size_t gap = 2 * step + min(round_up(size / STEP_SHARE, MIN_BLOCK), LARGEST_BATCH);
    char *const block = !hole && is_growing ? extend_heap(gap + size) : NULL;
    return block ? trim_front(block, gap) : allocate(hole, size);
}

/* Keeping kinds apart pays while a program builds something up, and otherwise spoils best fit. */
INLINE char *allocate_large(char *hole, size_t size)
{
    if (size > SMALL_HEAP && size > heap_size() / DOMINANT_SHARE)
        return allocate_dominant(hole, size);
    if (streak == BUILD_UP)
        return allocate_by_kind(hole, size);
    streak++;
    typical_size = size;
    return allocate(hole, size);
}
