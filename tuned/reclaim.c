/* Letting go of what is held back, so that the heap grows only when it must. */

/* Each of these is a fraction of the heap. */
enum {
    CACHED_SHARE = 28, /* The heap grows only while the stacks hold no more than this, */
    SPARE_SHARE = 16,  /* and spare slots no more than this. */
    LARGE_SHARE = 16,  /* To grow by this much, every stack is emptied. */
    HUGE_SHARE = 2,    /* To grow by this much, even the tables get out of the way. */
};

enum {
    KEPT_SHARE = 12, /* A review lets a stack keep this fraction of its class's demand. */
    FADE_SHARE = 16, /* It forgets this fraction of the demand for what lies idle. */
    WAY_SHARE = 8,   /* Three tables part a range into four, so one lies in this much of it. */
    SMALLEST_HUGE = 2 * MOST_PAGES * PAGE, /* so that no refill drops the table that it is using */
};

static uint8_t streak; /* requests without a class since such a block was last released */

INLINE void release_deferred(void)
{
    for (; deferred; streak = 0)
        coalesce(pop(&deferred));
}

/* A slots' stack may hold blocks too, and a slab may have been broken or forgotten meanwhile. */
INLINE void release(char *object, size_t size_class)
{
    const size_t page_class = is_slot_class(size_class) ? entry_at(object) / STEP : 0;
    if (page_class > UNSORTED)
        return_slot(object, page_class);
    else if (page_class == UNSORTED && is_uncut_slot(object))
        release_uncut_slot(object);
    else
        coalesce(object);
}

/* It does not join its stack, which a refill that is under way takes to be empty. */
static void release_parked(void)
{
    if (class_count == 0 || parked()->stack == stacks)
        return;
    const size_t size_class = (size_t)(parked()->stack - stacks);
    release(parked()->object, size_class);
    popped += size_class;
    park_nothing();
}

static void flush(size_t size_class)
{
    size_t count = 0;
    for (char *rest = stacks[size_class]; rest; count++)
        release(pop(&rest), size_class);
    stacks[size_class] = NULL;
    popped += count * size_class;
    uint16_t *const demand = demand_for(size_class);
    *demand = (uint16_t)(*demand - min(count, *demand));
}

static bool has_surplus(size_t size_class)
{
    const char *rest = stacks[size_class];
    for (size_t kept = *demand_for(size_class) / KEPT_SHARE; rest && kept > 0; kept--)
        rest = next_object(rest);
    return rest != NULL;
}

NOINLINE void review_stacks(bool flushes_all)
{
    release_parked();
    for (size_t size_class = block_class(ALIGNMENT); size_class < class_count; size_class++) {
        if (!stacks[size_class])
            continue;
        if (flushes_all || has_surplus(size_class))
            flush(size_class);
        uint16_t *const demand = demand_for(size_class);
        *demand = (uint16_t)(*demand * (FADE_SHARE - 1) / FADE_SHARE);
    }
}

/* Breaks the emptiest slabs first, until spare slots take no more than `allowed` bytes. */
NOINLINE void break_slabs(size_t allowed)
{
    for (size_t eighths_lent = 1; spare_bytes > allowed; eighths_lent *= 2) {
        for (size_t size = SMALLEST_SLOT; size <= LARGEST_SLOT; size += ALIGNMENT) {
            const char *const ring = slabs_with_spares(slot_class(size));
            for (char *node = next_node(ring), *next; node != ring; node = next) {
                struct slab *const slab = (struct slab *)(void *)node;
                next = next_node(node);
                if (slab->lent * size * 8 <= eighths_lent * slab->pages * PAGE)
                    break_slab(slab, slot_class(size));
            }
        }
    }
}

static size_t room_at_top(void)
{
    return (size_t)(heap_brk - heap_end);
}

static size_t cached_allowance(void)
{
    return heap_size() / CACHED_SHARE;
}

static bool has_too_many_spares(void)
{
    return spare_bytes > heap_size() / SPARE_SHARE;
}

static bool is_huge(size_t size)
{
    return size > heap_size() / HUGE_SHARE && size > SMALLEST_HUGE;
}

/* Whether taking `size` bytes from the top would grow the heap while too much is held back. */
INLINE bool should_reclaim(size_t size)
{
    return class_count > 0 && size > room_at_top() &&
           (cached_bytes() > cached_allowance() || has_unsorted_frees() || has_too_many_spares() ||
            size > heap_size() / LARGE_SHARE);
}

/* Whether a table's block lies in enough free space that its going may make room for `size`. */
static bool is_in_the_way(const char *table, size_t size)
{
    const char *const above = table + size_of(table);
    const size_t room = free_bytes_below(table) + size_of(table) +
                        (above == heap_end ? room_at_top()
                         : is_used(above)  ? 0
                                           : free_size(above));
    return room >= min(size, heap_size()) / WAY_SHARE;
}

/* Rebuilding the tables takes a pass over every hole, so they go only if that may help. */
static bool are_tables_in_the_way(size_t size)
{
    return (bin_count > 0 && is_in_the_way(bin_table - BITMAP_SIZE, size)) ||
           (class_count > 0 && is_in_the_way((char *)parked(), size)) ||
           (mapped_pages > 0 && is_in_the_way((char *)page_map, size));
}

/* The last resort: it holds nothing back, and passes over no hole. */
NOINLINE char *find_last_room(size_t size)
{
    if (class_count > 0)
        sort_unsorted_frees();
    release_deferred();
    review_stacks(true);
    break_slabs(0);
    char *const hole = find_any_hole(size);
    if (hole || !are_tables_in_the_way(size))
        return hole;
    drop_classes();
    drop_bins();
    return search_everywhere(size);
}

/* Takes ever stronger steps, until there is a hole or little is held back. */
NOINLINE char *reclaim(size_t size)
{
    sort_unsorted_frees();
    release_deferred();
    if (!should_reclaim(size)) /* It was only the unsorted frees. */
        return find_hole_apart(size);
    review_stacks(size > heap_size() / LARGE_SHARE);
    if (cached_bytes() > cached_allowance() / 4 * 3 || has_too_many_spares())
        review_stacks(true);
    char *const hole = find_hole_apart(size);
    if (hole || size <= room_at_top())
        return hole;
    if (is_huge(size))
        return find_last_room(size);
    if (!has_too_many_spares())
        return NULL;
    break_slabs(heap_size() / SPARE_SHARE / 2);
    return find_hole_apart(size);
}

/* Returns a hole for `size` bytes, or NULL if they should come from the top of the heap. */
INLINE char *find_room(size_t size)
{
    release_deferred();
    char *const hole = find_hole(size);
    return !hole && should_reclaim(size) ? reclaim(size) : hole;
}

NOINLINE char *find_room_apart(size_t size)
{
    return find_room(size);
}
