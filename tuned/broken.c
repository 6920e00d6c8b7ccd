/*
 * Broken slabs, which stop a few survivors from pinning whole slabs. Each spare slot is cut out and
 * given to mm.c. Each run of live slots is left as one used block, with its header in the end of
 * the gap below it. So a run costs no more than one header, and the gaps serve any size.
 *
 *   | hole ....... | header | slot | slot | hole ... | header | struct slab |
 *
 * The tail counts as one more slot, and keeps a bitmap of those that have not been cut out. Once no
 * two of them touch, each is an ordinary block, and the slab is forgotten.
 */

/* In a run's header: its first slot is dead, but is too small to be a hole until the next one is.
 */
enum { DEAD_LEADER = 4 };

static uint64_t uncut_slots(const struct slab *slab)
{
    uint64_t uncut;
    memcpy(&uncut, slab->node, sizeof uncut);
    return uncut;
}

static void set_uncut_slots(struct slab *slab, uint64_t uncut)
{
    memcpy(slab->node, &uncut, sizeof uncut);
}

static size_t index_of(struct slab *slab, const char *slot)
{
    return (unsigned)(slot - first_slot(slab)) / slab->slot_size;
}

/* Ends the run below the slot, starts a new one above it, and frees what lies between. */
static void cut_out(struct slab *slab, char *slot)
{
    const size_t size = slab->slot_size, index = index_of(slab, slot);
    uint64_t uncut = uncut_slots(slab);
    const uint64_t cut_below = ~uncut & (bit(index) - 1);
    const size_t first = cut_below ? (size_t)(64 - __builtin_clzll(cut_below)) : 0;
    const bool has_follower = uncut & bit(index + 1);
    char *const run = slot - (index - first) * size;
    if (slot == run && has_follower && size < MIN_BLOCK) {
        store(run - WORD, header_of(run) | DEAD_LEADER);
        return;
    }
    const bool leads = slot == run || (slot == run + size && header_of(run) & DEAD_LEADER);
    if (has_follower)
        split(run, (size_t)(slot + size - run));
    if (leads)
        core_free(run);
    else
        trim_back(run, block_size_for((size_t)(slot - run)));
    set_uncut_slots(slab, uncut & ~bit(index) & ~(leads ? bit(first) : 0));
}

/* A dead leader has no next slot to wait for if only the tail follows it, so they go together. */
static void forget_if_scattered(struct slab *slab)
{
    const size_t size = slab->slot_size, count = slot_count(slab, size);
    const uint64_t uncut = uncut_slots(slab), touching = uncut & uncut >> 1;
    char *const tail = first_slot(slab) + count * size;
    if (touching && !(touching == bit(count - 1) && header_of(tail - size) & DEAD_LEADER))
        return;
    remap(slab, UNSORTED, 0);
    core_free(touching ? tail - size : tail);
}

static void break_slab(struct slab *slab, size_t size_class)
{
    const size_t size = class_size(size_class), count = slot_count(slab, size);
    char *spares = spare_stack(slab);
    spare_bytes -= (uint32_t)((count - slab->lent) * size);
    list_remove(slab->node);
    remap(slab, size_class, UNSORTED);
    slab->slot_size = (uint16_t)size;
    set_uncut_slots(slab, bit(count) | (bit(count) - 1));
    while (spares)
        cut_out(slab, pop(&spares));
    forget_if_scattered(slab);
}

/* An unsorted free is a slot of a broken slab, or a block that has since been made in one of its
 * gaps. */
static bool is_uncut_slot(const char *unsorted)
{
    struct slab *const slab = slab_of(unsorted);
    const size_t index = index_of(slab, unsorted);
    return unsorted == first_slot(slab) + index * slab->slot_size && uncut_slots(slab) & bit(index);
}

static void release_uncut_slot(char *slot)
{
    struct slab *const slab = slab_of(slot);
    cut_out(slab, slot);
    forget_if_scattered(slab);
}

/* The class that an object would have if no slab were broken. */
INLINE size_t true_class_of(const char *object)
{
    const size_t size_class = class_of(object);
    if (size_class != UNSORTED)
        return size_class;
    return is_uncut_slot(object) ? slot_class(slab_of(object)->slot_size)
                                 : block_class(size_of(object));
}

static bool has_unsorted_frees(void)
{
    return stacks[UNSORTED] || parked()->stack == &stacks[UNSORTED];
}

/* mm_free has no time to tell such frees apart, so they reach their own stacks later. */
NOINLINE void sort_unsorted_frees(void)
{
    if (parked()->stack == &stacks[UNSORTED]) {
        push(parked()->stack, parked()->object);
        park_nothing();
    }
    while (stacks[UNSORTED]) {
        char *const unsorted = take(UNSORTED);
        put(unsorted, true_class_of(unsorted));
    }
}
