/* Filling an empty stack with a batch of objects. */

enum {
    LARGEST_BATCH = 4096, /* bytes */
    DEMAND_SHARE = 4,     /* A batch is this fraction of its class's demand... */
    LEAST_DEMAND = 8,     /* ...which counts as this much more than it is. */
    MOST_DEMAND = 4096,
};

/* Flushes show that batches have been too generous, so the second and the fourth halve them. */
INLINE size_t batch_count(size_t size_class)
{
    const size_t size = size_class * GRANULE;
    const size_t spare =
        (idle_allowance() - min(idle_allowance(), idle_bytes())) >> min(flushes / 2U, 2);
    const size_t wanted = (*demand_for(size_class) + (size_t)LEAST_DEMAND) / DEMAND_SHARE * size;
    return 1 + (unsigned)min(min(wanted, spare), LARGEST_BATCH) / (unsigned)size;
}

/* Marks a boundary every `size` bytes from `first` to `last`, a word of the map at a time. */
INLINE void comb_map(const char *first, const char *last, size_t size)
{
    const uintptr_t step = size / BIT_COVERS, end = (uintptr_t)(last - GRANULE) / BIT_COVERS;
    uint64_t comb = PLAIN_BITS;
    for (size_t width = step; width < 64; width *= 2)
        comb |= comb << width;
    for (uintptr_t bit = (uintptr_t)(first - GRANULE) / BIT_COVERS; bit <= end;) {
        const uint64_t teeth = comb << bit % 64 & UINT64_MAX >> ((bit | 63) - min(bit | 63, end));
        ((eight_bytes *)map_bias)[bit / 64] |= teeth;
        bit = (bit | 63) - (uintptr_t)__builtin_clzll(teeth) + step;
    }
}

/* Cuts a used block into objects, and pushes all but the first. The last has any rest. */
INLINE void cut_batch(bool mapped, char *batch, size_t total, size_t size_class, size_t count)
{
    const size_t size = size_class * GRANULE;
    char *const last = batch + (count - 1) * size;
    forget_size(mapped, batch, total);
    if (mapped)
        comb_map(batch + size, last, size);
    else
        write_size(mapped, last, (size_t)(batch + total - last), false);
    for (char *object = batch; object != last; object += size) {
        if (!mapped)
            write_size(mapped, object, size, false);
        set_next_object(object, object + size);
    }
    set_next_object(last, stacks[size_class]);
    stacks[size_class] = batch + size;
    pushed += (uint32_t)((count - 1) * size_class);
}

/* Returns one object, or NULL if the request is to be served like a large one. */
INLINE char *refill(size_t request, size_t size_class)
{
    const size_t size = size_class * GRANULE;
    size_t count = batch_count(size_class), total = count * size;
    char *batch = find_room(size);
    if (batch) {
        count = hole_size(batch) < total ? (unsigned)hole_size(batch) / (unsigned)size : count;
        total = take(batch, count * size);
    } else {
        count_waste(request, count);
        if (outgrows_map(heap_top, total))
            extend_map(total);
        if (outgrows_map(heap_top, total) || !make_room(heap_top, total))
            return NULL;
        batch = cut_from_top(total);
    }
    *demand_for(size_class) = (uint16_t)min(*demand_for(size_class) + count, MOST_DEMAND);
    if (count > 1 && is_mapped(batch))
        cut_batch(true, batch, total, size_class, count);
    else if (count > 1)
        cut_batch(false, batch, total, size_class, count);
    return batch;
}
