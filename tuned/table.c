/*
 * The classes' table is one block in the heap, widened as the heap comes to pay for it.
 *
 *   | parked object | rings of slabs with spares | stacks | demands | routes |
 */

enum {
    TABLE_SHARE = 256,     /* A size gets a class once it is under this fraction of the heap. */
    SMALL_HEAP = 12 << 10, /* A heap smaller than this has no classes, */
    YOUNG_BLOCKS = 8,      /* nor has one with so few blocks. */
    PARKED_SIZE = sizeof(struct parked),
};

static bool is_young(void)
{
    const char *block = first_block();
    for (size_t count = 0; count < YOUNG_BLOCKS && block != heap_end; count++)
        block += size_of(block);
    return block == heap_end;
}

INLINE bool deserves_class(size_t request)
{
    return request <= LARGEST_CACHED - OVERHEAD && request <= heap_size() / TABLE_SHARE &&
           (class_count > 0 || (heap_size() >= SMALL_HEAP && !is_young()));
}

/* Gives a ring a new sentinel. With no old one, the ring is empty. */
static void move_ring(char *old_sentinel, char *sentinel)
{
    if (old_sentinel) {
        link_after(old_sentinel, sentinel);
        list_remove(old_sentinel);
    } else {
        join(sentinel, sentinel);
    }
}

NOINLINE void widen_classes(size_t request)
{
    size_t largest = 64;
    while (largest < request)
        largest *= 2;
    largest = min(block_size_for(largest), LARGEST_CACHED);
    const size_t count = slot_class(largest) + 1, limit = largest - OVERHEAD;
    const size_t by_class_size = count * (sizeof *stacks + sizeof(uint16_t));
    const size_t size = block_size_for(PARKED_SIZE + RINGS_SIZE + by_class_size + limit / 4);
    char *const block = allocate(find_hole_apart(size), size);
    if (!block)
        return;
    char *const table = block + PARKED_SIZE;
    char *const old_table = class_count > 0 ? (char *)stacks - RINGS_SIZE : NULL;
    char **const new_stacks = (char **)(void *)(table + RINGS_SIZE);
    uint8_t *const new_routes = (uint8_t *)memset(new_stacks, 0, by_class_size) + by_class_size;
    for (size_t at = 0; at < RINGS_SIZE; at += NODE)
        move_ring(old_table ? old_table + at : NULL, table + at);
    for (size_t i = cached_limit / 4; i < limit / 4; i++)
        new_routes[i] = (uint8_t)block_class(block_size_for(4 * i + 4));
    if (old_table) {
        push(parked()->stack, parked()->object);
        memcpy(new_stacks, stacks, class_count * sizeof *stacks);
        memcpy(new_stacks + count, demand_for(0), class_count * sizeof(uint16_t));
        memcpy(new_routes, routes, cached_limit / 4);
        core_free(parked());
    }
    stacks = new_stacks;
    park_nothing();
    routes = new_routes;
    class_count = (uint16_t)count;
    cached_limit = (uint16_t)limit;
}

/* Frees this table and the page map, unless there is a slab. The stacks must be empty. */
static void drop_classes(void)
{
    for (size_t page = 0; page < mapped_pages; page++)
        if (page_map[page])
            return;
    if (mapped_pages > 0)
        core_free(page_map);
    if (class_count > 0)
        core_free(parked());
    page_map = &empty_map;
    mapped_pages = class_count = cached_limit = 0;
}
