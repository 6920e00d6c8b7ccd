/* Making the bins and the caches, once the heap is large enough to pay for them. */

/* Moves the free blocks from the one list that the heap starts with into bins. */
static void open_bins(void)
{
    const size_t size = (size_t)(BIN_COUNT + SLAB_CLASSES) * NODE;
    char *const table = allocate_apart(block_size_for(size));
    if (!table)
        return;
    for (char *sentinel = table; sentinel < table + size; sentinel += NODE)
        join(sentinel, sentinel);
    char *const old_list = bins;
    bins = table;
    last_bin = BIN_COUNT - 1;
    filled_bins = 0;
    for (char *block = next_node(old_list), *next; block != old_list; block = next) {
        next = next_node(block);
        list_insert(block, size_of(block));
    }
}

static void widen_caches(size_t request)
{
    size_t limit = 64;
    while (limit < request)
        limit *= 2;
    limit = block_size_for(limit) - OVERHEAD;
    const size_t caches_size = class_count(limit) * sizeof *caches;
    char *const table = allocate_apart(block_size_for(caches_size + limit / 4));
    if (!table)
        return;
    uint8_t *const classes = (uint8_t *)table + caches_size;
    memset(table, 0, caches_size);
    for (size_t i = cached_limit / 4; i < limit / 4; i++)
        classes[i] = (uint8_t)block_class(block_size_for(4 * i + 4));
    if (cached_limit > 0) {
        memcpy(table, caches, class_count(cached_limit) * sizeof *caches);
        memcpy(classes, class_of, cached_limit / 4);
        core_free((char *)caches);
    }
    caches = (struct cache *)(void *)table;
    class_of = classes;
    cached_limit = (uint32_t)limit;
}

static bool has_many_holes(void)
{
    const char *node = next_node(bins);
    for (size_t count = 0; node != bins && count < YOUNG_BLOCKS; count++)
        node = next_node(node);
    return node != bins;
}

APART void consider_tables(size_t request)
{
    const bool wants_cache = request <= min(LARGEST_CACHED, heap_size() / CACHED_SHARE);
    if (last_bin == 0 && (wants_cache || has_many_holes()))
        open_bins();
    if (last_bin > 0 && wants_cache)
        widen_caches(request);
}
