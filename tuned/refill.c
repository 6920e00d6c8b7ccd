/* Refilling an empty stack with a batch, which grows with demand. */

enum {
    BATCH_SHARE = 6,  /* A batch is this fraction of its class's demand, */
    BUDGET_SHARE = 4, /* but no more than this one of what the stacks may still gain. */
    LARGEST_BATCH = 4096,
    SLAB_SHARE = 4,       /* A new slab is this fraction of the demand, */
    SLAB_HEAP_SHARE = 32, /* but no more than this one of the heap. */
    FEWEST_SLOTS = 8,
    MOST_DEMAND = 1024,
    SLAB_DEMAND = 2, /* Slot class n opens once its blocks' demand is n times this. */
};

static size_t share_of_demand(size_t size_class, size_t share)
{
    return *demand_for(size_class) / share * class_size(size_class);
}

/* How many bytes of blocks to supply, beyond the one that was asked for. */
static size_t batch_bytes(size_t size_class)
{
    const size_t budget = cached_allowance() - min(cached_bytes(), cached_allowance());
    return min(share_of_demand(size_class, BATCH_SHARE), min(budget / BUDGET_SHARE, LARGEST_BATCH));
}

/* Takes one of the `count` objects that have just been put on a class's stack. */
INLINE char *take_supplied(size_t size_class, size_t count)
{
    uint16_t *const demand = demand_for(size_class);
    *demand = (uint16_t)min(*demand + count, MOST_DEMAND);
    pushed += count * size_class;
    return take(size_class);
}

/* Whether small objects here would pin a range that a large block may need. */
static bool is_wide_open(const char *hole)
{
    return (hole ? free_size(hole) : room_at_top()) > heap_size() / LARGE_SHARE;
}

/* Before a wide range is cut into, idle objects get the chance to make other room. */
INLINE char *find_room_for_small(size_t size)
{
    char *const hole = find_room(size);
    if (cached_bytes() <= 2 * cached_allowance() || !is_wide_open(hole))
        return hole;
    review_stacks(true);
    return find_hole_apart(size);
}

/* ---- Blocks ---- */

/* Stacks this hole, and up to `extra` bytes of others in its bin that are just as exact a fit. */
INLINE size_t gather(char **top, char *hole, size_t extra)
{
    const size_t size = free_size(hole);
    const char *const sentinel = bin_at(bin_for(size));
    size_t count = 0;
    do {
        push(top, place(hole, 0, size));
        hole = next_node(sentinel);
    } while (++count * size <= extra && hole != sentinel && free_size(hole) == size);
    return count;
}

/* Cuts a used block into `count` and stacks them, lowest on top. That one keeps any odd bytes. */
INLINE void divide(char **top, char *first, size_t size, size_t count)
{
    char *block = first + size_of(first), *rest = NULL;
    while (--count > 0) {
        block -= size;
        write_tags(block, size, USED);
        push(&rest, block);
    }
    set_used_size(first, (size_t)(block - first));
    push(&rest, first);
    *top = rest;
}

/*
 * A batch comes from the best hole for one block, so small holes fill first. It grows the heap
 * only if one block would.
 */
INLINE char *refill_with_blocks(char *hole, size_t size_class, size_t size)
{
    const size_t extra = batch_bytes(size_class);
    if (hole && free_size(hole) == size && bin_for(size) < bin_count)
        return take_supplied(size_class, gather(&stacks[size_class], hole, extra));
    const size_t room = hole ? free_size(hole) : room_at_top();
    const size_t bytes = room < size ? size + extra : min(room, size + extra);
    const size_t count = bytes < 2 * size ? 1 : (unsigned)bytes / (unsigned)size;
    char *const first = allocate(hole, count * size);
    if (!first)
        return NULL;
    divide(&stacks[size_class], first, size, count);
    return take_supplied(size_class, count);
}

/* ---- Slots ---- */

/* The bytes in the whole pages that a hole, or else the top of the heap, has room for. */
static size_t room_for_pages(const char *hole)
{
    const size_t room = hole ? free_size(hole) : room_at_top();
    const size_t gap = gap_to_align(offset_of(hole ? hole : heap_end), PAGE);
    return room > gap ? (room - gap) / PAGE * PAGE : 0;
}

static bool add_slab(char *hole, size_t size_class, size_t least)
{
    const size_t most = min(MOST_SLOTS * class_size(size_class) / PAGE, MOST_PAGES) * PAGE;
    const size_t wanted =
        round_up(min(share_of_demand(size_class, SLAB_SHARE), heap_size() / SLAB_HEAP_SHARE), PAGE);
    const size_t room = room_for_pages(hole);
    const size_t size = max(min(min(wanted, most), room < least ? most : room), least);
    char *const start = allocate_aligned(hole, size, (uintptr_t)heap_start, PAGE);
    return start && open_slab(start, size_class);
}

/* Before a slab grows the heap or cuts into a wide range, smaller holes are filled with blocks.
 */
static char *refill_with_slots(size_t size_class, size_t block_size)
{
    const size_t least = round_up(FEWEST_SLOTS * class_size(size_class), PAGE);
    char *hole = has_spares(size_class) ? NULL : find_room_for_small(least);
    if (hole && room_for_pages(hole) < least)
        hole = find_room_apart(least + PAGE + MIN_BLOCK);
    if (!has_spares(size_class)) { /* Finding room may have returned some. */
        const bool is_costly = room_for_pages(hole) < least || is_wide_open(hole);
        const bool prefers_blocks = is_costly && find_hole_apart(block_size);
        if (prefers_blocks || !add_slab(hole, size_class, least))
            return refill_with_blocks(find_hole_apart(block_size), size_class, block_size);
    }
    return take_supplied(size_class, lend_slots(size_class));
}

/* Sends a request to slots from now on, if they would save space and it is in demand. */
static void consider_slots(size_t request, size_t block_size)
{
    const size_t size = max(round_up(request, ALIGNMENT), SMALLEST_SLOT);
    if (size < block_size && size <= LARGEST_SLOT &&
        *demand_for(block_class(block_size)) >= SLAB_DEMAND * slot_class(size))
        routes[(request - 1) / 4] = (uint8_t)slot_class(size);
}

NOINLINE char *refill(size_t request)
{
    const size_t size = block_size_for(request);
    consider_slots(request, size);
    const size_t size_class = route_of(request);
    if (has_unsorted_frees())
        sort_unsorted_frees();
    if (stacks[size_class])
        return take(size_class);
    char *const object = is_slot_class(size_class)
                             ? refill_with_slots(size_class, size)
                             : refill_with_blocks(find_room_for_small(size), size_class, size);
    return object ? object : allocate(find_last_room(size), size);
}
