/* The heap checker: mm.c's checks of blocks and lists, and then the slabs and the caches. */

bool mm_checkheap(int line);

struct slab_census {
    size_t slab_pages, slabs_with_spares;
};

static bool check_if_slab(char *start, struct slab_census *census)
{
    const size_t size_class = slab_class_at(start), pages = size_of(start) / PAGE;
    if (size_class == 0)
        return true;
    bool is_mapped = offset_of(start) % PAGE == 0 && is_used(start) && is_slab_class(size_class) &&
                     pages > 0 && page_of(start) + pages <= mapped_pages;
    for (size_t page = 0; is_mapped && page < pages; page++)
        is_mapped = page_map[page_of(start) + page] == size_class * SLAB_PAGES + pages - 1 - page;
    if (!holds(is_mapped && slab_of(start)->pages == pages, "the page map and a slab disagree",
               start))
        return false;
    const struct slab *const slab = slab_of(start);
    size_t slots = slab->lent;
    for (uint32_t rest = spare_stack(slab); rest && slots <= slot_count(slab, size_class);
         slots++) {
        const size_t place = rest - offset_of(start);
        if (!holds(place < pages * PAGE && place % class_size(size_class) == 0,
                   "a spare slot is outside its slab", start))
            return false;
        pop(&rest);
    }
    census->slab_pages += pages;
    census->slabs_with_spares += slab->spare != 0;
    return holds(slots == slot_count(slab, size_class) && slab->lent > 0,
                 "a slab's slots do not add up", start);
}

/* Class 0 is the deferred stack. A slot whose slab has closed is a block in a slots' cache. */
static bool belongs_on_stack(char *object, size_t size_class)
{
    if (slab_class_at(object))
        return slab_class_at(object) == size_class &&
               (size_t)(object - first_slot(slab_of(object))) % class_size(size_class) == 0;
    return is_used(object) &&
           (is_slab_class(size_class) ? size_of(object) > class_size(size_class)
                                      : size_of(object) == class_size(size_class));
}

static bool check_stack(uint32_t rest, size_t size_class)
{
    for (size_t count = 0; rest; pop(&rest)) {
        char *const object = heap_start + rest;
        if (!holds(could_be_block(object) && belongs_on_stack(object, size_class),
                   "a cache holds an object that is not of its class", object) ||
            !holds(++count <= heap_size() / ALIGNMENT, "a cache loops, as after a double free",
                   object))
            return false;
    }
    return true;
}

static bool check_slab_list(size_t size_class, struct slab_census *census)
{
    const char *const list = slabs_with_spares(size_class);
    for (const char *node = list; check_link(node, list); census->slabs_with_spares--) {
        node = next_node(node);
        if (node == list)
            return true;
        if (!holds(slab_class_at(node) == size_class && slab_of(node)->node == node &&
                       slab_of(node)->spare,
                   "a listed slab has no spare slot of its class", node))
            return false;
    }
    return false;
}

static bool check_small_objects(struct slab_census *census)
{
    for (char *block = first_block; block < heap_end; block += size_of(block))
        if (!check_if_slab(block, census))
            return false;
    for (size_t size_class = 1; size_class < class_count(cached_limit); size_class++)
        if (!check_stack(caches[size_class].top, size_class) ||
            (is_slab_class(size_class) && !check_slab_list(size_class, census)))
            return false;
    for (size_t page = 0; page < mapped_pages; page++)
        census->slab_pages -= page_map[page] != 0;
    return check_stack(deferred, 0) &&
           holds(census->slab_pages == 0, "the page map marks a page that is in no slab",
                 page_map) &&
           holds(census->slabs_with_spares == 0, "a slab with a spare slot is not listed", bins);
}

/* Returns true if the heap is sound. If not, it says which invariant broke, and where. */
bool mm_checkheap(int line)
{
    struct slab_census census = {0};
    const bool is_sound = check_structure() && check_small_objects(&census);
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
