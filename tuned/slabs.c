/*
 * Slabs. A header can cost a whole ALIGNMENT of padding: 32 bytes become 48. Such objects do better
 * as header-less slots in a slab, which to mm.c is an ordinary used block of whole pages.
 *
 *   | header | slot | slot | ... | slot | struct slab |
 *            ^ a page boundary
 */

enum {
    SLAB_TAIL = MIN_BLOCK,          /* struct slab, and the next block's header */
    MOST_PAGES = STEP,              /* what a page's entry can count */
    MOST_SLOTS = 64,                /* with the tail, so that a broken slab has a bit for each */
    MOST_MAPPED = INT32_MAX / PAGE, /* The map stays small: objects above 2 GiB have headers. */
};

struct slab {
    char node[NODE]; /* links to its class's other slabs with a spare slot; once broken, a bitmap */
    union {
        uint16_t spare;     /* how far below this the first spare slot is, or 0 */
        uint16_t slot_size; /* once broken */
    };
    uint8_t lent, pages; /* Slots that are live or cached are lent. */
};

_Static_assert(sizeof(struct slab) + WORD <= SLAB_TAIL, "The tail has room for the next header");

static uint32_t spare_bytes; /* in all the spare slots */

/* The sentinels of these rings lie before the stacks. */
static char *slabs_with_spares(size_t size_class)
{
    return (char *)stacks - size_class / 2 * NODE;
}

static struct slab *slab_of(const char *slot)
{
    const size_t last_page = page_of(slot) + page_map[page_of(slot)] % STEP;
    return (struct slab *)(void *)(heap_start + (last_page + 1) * PAGE - SLAB_TAIL);
}

static char *first_slot(struct slab *slab)
{
    return (char *)slab + SLAB_TAIL - (size_t)slab->pages * PAGE;
}

static size_t slot_count(const struct slab *slab, size_t slot_size)
{
    return (slab->pages * (unsigned)PAGE - SLAB_TAIL) / (unsigned)slot_size;
}

static bool has_spares(size_t size_class)
{
    return next_node(slabs_with_spares(size_class)) != slabs_with_spares(size_class);
}

static char *spare_stack(struct slab *slab)
{
    return slab->spare ? (char *)slab - slab->spare : NULL;
}

/*
 * Changes a slab's pages from one class to another. Class 0 is no slab. A new slab takes its pages
 * whatever they said, since it may lie in a broken slab's gap; that one then leaves them alone.
 */
static void remap(struct slab *slab, size_t from, size_t to)
{
    uint8_t *const last = page_map + page_of(slab->node);
    for (size_t back = 0; back < slab->pages; back++)
        if (from == 0 || *(last - back) == from * STEP + back)
            *(last - back) = to ? (uint8_t)(to * STEP + back) : 0;
}

static bool widen_page_map(size_t pages)
{
    if (pages > MOST_MAPPED)
        return false;
    if (pages <= mapped_pages)
        return true;
    const size_t size = block_size_for(pages + pages / 2 + 1);
    uint8_t *const map = (uint8_t *)allocate(find_hole_apart(size), size);
    if (!map)
        return false;
    memset(map, 0, size - OVERHEAD);
    if (mapped_pages > 0) {
        memcpy(map, page_map, mapped_pages);
        core_free(page_map);
    }
    page_map = map;
    mapped_pages = (uint32_t)(size - OVERHEAD - 1);
    return true;
}

/* Makes a slab of a used block of whole pages, with every slot spare. Else frees the block. */
static bool open_slab(char *start, size_t size_class)
{
    const size_t pages = size_of(start) / PAGE, size = class_size(size_class);
    if (!widen_page_map(page_of(start) + pages)) {
        core_free(start);
        return false;
    }
    struct slab *const slab = (struct slab *)(void *)(start + pages * PAGE - SLAB_TAIL);
    *slab = (struct slab){.spare = (uint16_t)((char *)slab - start), .pages = (uint8_t)pages};
    remap(slab, 0, size_class);
    const size_t bytes = slot_count(slab, size) * size;
    char *spares = NULL; /* The first slot ends up on top, where `spare` points. */
    for (char *end = start + bytes; end > start; end -= size) {
        store(end - WORD,
              0); /* class_of reads this, and a handout may check that it was written. */
        push(&spares, end - size);
    }
    link_after(slabs_with_spares(size_class), slab->node);
    spare_bytes += (uint32_t)bytes;
    return true;
}

/* Moves all the spare slots of one slab to their class's empty stack. Returns how many. */
static size_t lend_slots(size_t size_class)
{
    const size_t size = class_size(size_class);
    struct slab *const slab = (struct slab *)(void *)next_node(slabs_with_spares(size_class));
    const size_t count = slot_count(slab, size) - slab->lent;
    list_remove(slab->node);
    stacks[size_class] = spare_stack(slab);
    slab->spare = 0;
    slab->lent = (uint8_t)(slab->lent + count);
    spare_bytes -= (uint32_t)(count * size);
    return count;
}

/* A slab whose last slot comes back is freed. */
INLINE void return_slot(char *slot, size_t size_class)
{
    const size_t size = class_size(size_class);
    struct slab *const slab = slab_of(slot);
    char *spares = spare_stack(slab);
    if (!spares)
        link_after(slabs_with_spares(size_class), slab->node);
    push(&spares, slot);
    slab->spare = (uint16_t)((char *)slab - slot);
    spare_bytes += (uint32_t)size;
    if (--slab->lent > 0)
        return;
    spare_bytes -= (uint32_t)(slot_count(slab, size) * size);
    list_remove(slab->node);
    remap(slab, size_class, 0);
    core_free(first_slot(slab));
}
