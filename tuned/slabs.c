/* Slabs of header-less slots, and the page map that tells a slot from a block. */

static size_t page_of(const char *at)
{
    return offset_of(at) / PAGE;
}

/* 0 for anything that is not in a slab. */
static size_t slab_class_at(const char *at)
{
    return page_of(at) < mapped_pages ? page_map[page_of(at)] / SLAB_PAGES : 0;
}

static struct slab *slab_of(const char *slot)
{
    const size_t last_page = page_of(slot) + page_map[page_of(slot)] % SLAB_PAGES;
    return (struct slab *)(void *)(heap_start + (last_page + 1) * PAGE - SLAB_TAIL);
}

static char *first_slot(struct slab *slab)
{
    return (char *)slab + SLAB_TAIL - (size_t)slab->pages * PAGE;
}

static uint8_t slot_count(const struct slab *slab, size_t size_class)
{
    return (uint8_t)((slab->pages * (unsigned)PAGE - SLAB_TAIL) / (unsigned)class_size(size_class));
}

static uint32_t spare_stack(const struct slab *slab)
{
    return slab->spare ? (uint32_t)offset_of(slab->node) - slab->spare : 0;
}

/* The sentinels of these lists follow those of the bins. */
static char *slabs_with_spares(size_t size_class)
{
    return bins + (BIN_COUNT + size_class - 1) * NODE;
}

static bool widen_page_map(size_t pages)
{
    if (pages <= mapped_pages)
        return true;
    pages += pages / 2;
    uint8_t *const map = (uint8_t *)allocate_apart(block_size_for(pages));
    if (!map)
        return false;
    memset(map, 0, pages);
    if (mapped_pages > 0) {
        memcpy(map, page_map, mapped_pages);
        core_free((char *)page_map);
    }
    page_map = map;
    mapped_pages = (uint32_t)pages;
    return true;
}

/* Makes a slab with about `slots` slots, all spare, or returns NULL. */
static struct slab *open_slab(size_t size_class, size_t slots)
{
    const size_t size = class_size(size_class), least = round_up(FEWEST_SLOTS * size, PAGE);
    const size_t wanted =
        min(round_up(min(slots, MOST_SLOTS) * size, PAGE), (size_t)SLAB_PAGES * PAGE);
    char *const start =
        allocate_on_boundary(least, max(least, wanted), (uintptr_t)heap_start, PAGE);
    if (!start)
        return NULL;
    const size_t pages = size_of(start) / PAGE;
    if (!widen_page_map(page_of(start) + pages)) {
        core_free(start);
        return NULL;
    }
    for (size_t page = 0; page < pages; page++)
        page_map[page_of(start) + page] = (uint8_t)(size_class * SLAB_PAGES + pages - 1 - page);
    struct slab *const slab = slab_of(start);
    *slab = (struct slab){.spare = (uint16_t)(slab->node - start), .pages = (uint8_t)pages};
    uint32_t spares = 0; /* The first slot ends up on top, where `spare` points. */
    for (size_t slot = slot_count(slab, size_class); slot-- > 0;)
        push(&spares, start + slot * size);
    link_after(slabs_with_spares(size_class), slab->node);
    return slab;
}

/* Where a slab's one lent slot is: the sum of all the slots' places, less the spare ones'. */
static size_t find_survivor(struct slab *slab, size_t size_class)
{
    const size_t count = slot_count(slab, size_class);
    size_t place = count * (count - 1) / 2 * class_size(size_class);
    for (uint32_t spares = spare_stack(slab); spares;)
        place -= (size_t)(pop(&spares) - first_slot(slab));
    return place;
}

/* Gives a slab back to the heap. A last live slot has room for a header, and becomes a block. */
static void close_slab(struct slab *slab, size_t size_class)
{
    char *const start = first_slot(slab);
    const size_t survivor = slab->lent > 0 ? find_survivor(slab, size_class) : 0;
    if (survivor > 0 && survivor < MIN_BLOCK)
        return;
    join(prev_node(slab->node), next_node(slab->node));
    memset(page_map + page_of(start), 0, slab->pages);
    if (slab->lent > 0)
        trim_back(trim_front(start, survivor), block_size_for(class_size(size_class)));
    else
        core_free(start);
}

static void return_slot(char *slot, size_t size_class)
{
    struct slab *const slab = slab_of(slot);
    if (slab->spare == 0)
        link_after(slabs_with_spares(size_class), slab->node);
    store(slot, spare_stack(slab));
    slab->spare = (uint16_t)(slab->node - slot);
    if (--slab->lent <= 1)
        close_slab(slab, size_class);
}
