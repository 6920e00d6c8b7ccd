/* Refilling an empty cache, with slots or with blocks. */

/* Lends all the spare slots of one slab to the cache. Returns the first, or NULL. */
static char *refill_with_slots(size_t size_class)
{
    struct cache *const cache = &caches[size_class];
    char *const list = slabs_with_spares(size_class);
    struct slab *const slab = next_node(list) != list ? (struct slab *)(void *)next_node(list)
                                                      : open_slab(size_class, batch_for(cache));
    if (!slab)
        return NULL;
    join(list, next_node(slab->node));
    cache->top = spare_stack(slab);
    cache->demand += (uint32_t)(slot_count(slab, size_class) - slab->lent);
    slab->spare = 0;
    slab->lent = slot_count(slab, size_class);
    return pop(&cache->top);
}

/* Cuts a batch from the best hole for one block, so small holes fill first. */
static char *refill_with_blocks(size_t size_class)
{
    struct cache *const cache = &caches[size_class];
    const size_t size = class_size(size_class);
    char *const hole = find_room(size);
    const size_t room = hole ? min(free_size(hole), LARGEST_BATCH) : LARGEST_BATCH;
    size_t count = batch_for(cache);
    if (count * size > room)
        count = (uint32_t)room / (uint32_t)size;
    char *const first = hole ? place(hole, 0, count * size) : extend_heap(count * size);
    if (!first)
        return NULL;
    char *block = first + size_of(first);
    uint32_t top = 0;
    for (size_t i = 1; i < count; i++) {
        block -= size;
        write_tags(block, size, USED);
        push(&top, block);
    }
    set_used_size(first, (size_t)(block - first)); /* It keeps any odd bytes. */
    *cache = (struct cache){top, cache->demand + (uint32_t)count};
    return first;
}

/* Sends the requests that a slot serves better than a block to slabs, if they are in demand. */
static void consider_slabs(size_t request)
{
    const size_t slot_size = round_up(request, ALIGNMENT), size_class = slot_size / ALIGNMENT;
    if (!is_slab_class(size_class) || caches[class_for(request)].demand < SLAB_DEMAND * size_class)
        return;
    if (block_size_for(request) > slot_size)
        for (size_t size = slot_size; size > slot_size - ALIGNMENT; size -= 4)
            if (block_size_for(size) > slot_size)
                class_of[(size - 1) / 4] = (uint8_t)size_class;
}

APART char *refill(size_t request)
{
    if (!is_slab_class(class_for(request)))
        consider_slabs(request);
    const size_t size_class = class_for(request);
    char *const object =
        is_slab_class(size_class) ? refill_with_slots(size_class) : refill_with_blocks(size_class);
    return object ? object : allocate_after_flushing(block_size_for(request));
}
