/* The heap checker. As in mm.c, each check may rely on those before it. */

bool mm_checkheap(int line);

/* ---- Holes ---- */

static bool check_holes_on(const char *sentinel, size_t bin, struct census *census)
{
    for (const char *node = sentinel; check_link(node, sentinel); node = next_node(node)) {
        const char *const hole = next_node(node);
        if (hole == sentinel)
            return true;
        census->count--;
        census->address_sum -= offset_of(hole);
        if (!holds(!is_used(hole), "a used block is on a free list", hole))
            return false;
        if (sentinel != inbox() &&
            !(holds(bin_for(size_of(hole)) == bin, "a block is in the wrong bin", hole) &&
              holds(*bitmap_word(bin) & bit(bin), "the bitmap is wrong about a bin", sentinel) &&
              holds(size_of(hole) <= largest_binned, "largest_binned is too small", hole)))
            return false;
    }
    return false;
}

static bool check_holes(struct census *census)
{
    for (size_t bin = 0; bin < bin_count; bin++)
        if (!check_holes_on(bin_at(bin), bin, census))
            return false;
    return check_holes_on(inbox(), 0, census) &&
           holds(census->count == 0 && census->address_sum == 0,
                 "the lists do not hold exactly the free blocks", inbox());
}

/* ---- Slabs ---- */

/* What the page map leads to, less what the rings and the running total say. */
struct slab_census {
    size_t with_spares, spare_bytes;
};

static bool is_slot_of(struct slab *slab, size_t size, const char *slot)
{
    const size_t place = (size_t)(slot - first_slot(slab));
    return place < slot_count(slab, size) * size && place % size == 0;
}

static bool check_whole_slab(struct slab *slab, size_t size, struct slab_census *census)
{
    char *const start = first_slot(slab);
    bool is_mapped = is_used(start) && size_of(start) / PAGE == slab->pages;
    for (size_t back = 0; back < slab->pages; back++)
        is_mapped &= entry_at((char *)slab - back * PAGE) == slot_class(size) * STEP + back;
    if (!holds(is_mapped, "the page map and a slab disagree", start))
        return false;
    size_t spares = 0;
    for (char *rest = spare_stack(slab); rest && spares <= MOST_SLOTS; pop(&rest), spares++)
        if (!holds(is_slot_of(slab, size, rest), "a spare slot is outside its slab", start))
            return false;
    census->with_spares += spares > 0;
    census->spare_bytes += spares * size;
    return holds(spares + slab->lent == slot_count(slab, size) && slab->lent > 0,
                 "a slab's slots do not add up", start);
}

static bool check_broken_slab(struct slab *slab)
{
    const size_t size = slab->slot_size;
    const uint64_t uncut = uncut_slots(slab);
    if (!holds(size >= SMALLEST_SLOT && uncut >> slot_count(slab, size) % 64 == 1 &&
                   uncut & uncut >> 1,
               "a broken slab's bitmap is wrong", slab))
        return false;
    for (uint64_t leaders = uncut & ~(uncut << 1); leaders; leaders &= leaders - 1) {
        const size_t first = (size_t)__builtin_ctzll(leaders);
        const size_t followers = (size_t)__builtin_ctzll(~(uncut >> first >> 1));
        const char *const run = first_slot(slab) + first * size;
        if (!holds(is_used(run) && size_of(run) > followers * size,
                   "a run of slots is not a used block", run))
            return false;
    }
    return true;
}

static bool check_page(size_t page, struct slab_census *census)
{
    const char *const at = heap_start + page * PAGE;
    const size_t size_class = page_map[page] / STEP, back = page_map[page] % STEP;
    struct slab *const slab = slab_of(at);
    if (!holds(is_slot_class(size_class) && could_be_block(slab->node) &&
                   entry_at(slab->node) == size_class * STEP && back < slab->pages &&
                   could_be_block(first_slot(slab)),
               "the page map marks a page that is in no slab", at))
        return false;
    return back > 0 ||
           (size_class == UNSORTED ? check_broken_slab(slab)
                                   : check_whole_slab(slab, class_size(size_class), census));
}

static bool check_slab_ring(size_t size_class, struct slab_census *census)
{
    const char *const ring = slabs_with_spares(size_class);
    for (const char *node = ring; check_link(node, ring); census->with_spares--) {
        node = next_node(node);
        if (node == ring)
            return true;
        if (!holds(entry_at(node) == size_class * STEP && slab_of(node)->node == node &&
                       slab_of(node)->spare,
                   "a listed slab has no spare slot of its class", node))
            return false;
    }
    return false;
}

static bool check_slabs(void)
{
    struct slab_census census = {0};
    for (size_t page = 0; page < mapped_pages; page++)
        if (page_map[page] && !check_page(page, &census))
            return false;
    for (size_t size = SMALLEST_SLOT; class_count > 0 && size <= LARGEST_SLOT; size += ALIGNMENT)
        if (!check_slab_ring(slot_class(size), &census))
            return false;
    return holds(census.with_spares == 0, "a slab with a spare slot is not listed", heap_start) &&
           holds(census.spare_bytes == spare_bytes, "spare_bytes is wrong", heap_start);
}

/* ---- Stacks ---- */

/* Class 0 stands for the deferred stack. A slots' stack may hold any block that is large enough. */
static bool belongs_on_stack(char *object, size_t size_class)
{
    const size_t page_class = entry_at(object) / STEP;
    if (page_class > UNSORTED)
        return page_class == size_class &&
               is_slot_of(slab_of(object), class_size(size_class), object);
    if (page_class == UNSORTED && is_uncut_slot(object))
        return size_class == UNSORTED || size_class == slot_class(slab_of(object)->slot_size);
    if (size_class == 0 || is_slot_class(size_class))
        return is_used(object) && size_of(object) > class_size(size_class);
    return is_used(object) && size_of(object) == class_size(size_class);
}

static bool check_stack(char *rest, size_t size_class, size_t *steps)
{
    for (size_t count = 0; rest; pop(&rest), *steps += size_class)
        if (!holds(could_be_block(rest) && belongs_on_stack(rest, size_class),
                   "a stack holds an object that is not of its class", rest) ||
            !holds(++count <= heap_size() / ALIGNMENT &&
                       (class_count == 0 || rest != parked()->object),
                   "a stack loops, as after a double free", rest))
            return false;
    return true;
}

static bool check_stacks(void)
{
    size_t steps = 0;
    for (size_t size_class = UNSORTED; size_class < class_count; size_class++)
        if (!check_stack(stacks[size_class], size_class, &steps))
            return false;
    const size_t waiting = class_count > 0 ? (size_t)(parked()->stack - stacks) : 0;
    if (waiting > 0 && !holds(waiting < class_count && could_be_block(parked()->object) &&
                                  belongs_on_stack(parked()->object, waiting),
                              "the parked object is not of its class", parked()))
        return false;
    steps += waiting;
    return check_stack(deferred, 0, &steps) &&
           holds(steps * STEP == cached_bytes(), "the count of cached bytes is wrong", heap_start);
}

/* Returns true if the heap is sound. If not, it says which invariant broke, and where. */
bool mm_checkheap(int line)
{
    struct census census = {0};
    const bool is_sound = check_ends() && check_blocks(&census) && check_holes(&census) &&
                          check_slabs() && check_stacks();
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
