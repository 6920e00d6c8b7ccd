/*
 * Freed blocks that still count as used. A class is a size in granules.
 *
 *   table:  | a stack for each class | the demand for each |
 */

enum {
    LARGEST_CLASS = 528, /* No object is long. */
    IDLE_SHARE = 64,  /* The heap grows only while the stacks hold no more than this fraction... */
    IDLE_BYTES = 384, /* ...and this much besides. */
    FADE_SHARE = 4,   /* A flush forgets this fraction of a class's demand. */
};

typedef char *__attribute__((may_alias, aligned(4))) object_link;

static object_link *stacks; /* Class 0 has no objects. */
static uint8_t top_class;
static uint8_t header_size;     /* that new blocks have: WORD, or 0 while the map is open */
static uint16_t class_limit;    /* the largest request that has a class */
static uint64_t class_window;   /* the bits of a block's window that end one that has a class */
static uint32_t pushed, popped; /* in granules; two counts, so that a pop never waits for a push */
static uint8_t flushes;
static object_link *late_stack;
static char *late_object, *deferred;

INLINE size_t size_for(size_t request)
{
    const size_t size = round_up(request + header_size, GRANULE);
    return GRANULE < MIN_BLOCK ? max(size, MIN_BLOCK) : size;
}

static void set_classes(size_t top, size_t header)
{
    top_class = (uint8_t)top;
    header_size = (uint8_t)header;
    class_limit = (uint16_t)(top > 0 ? top * GRANULE - header : 0);
    class_window = top < 32 ? ((uint64_t)1 << 2 * top) - 1 : UINT64_MAX;
}

INLINE uint16_t *demand_for(size_t size_class)
{
    return (uint16_t *)(void *)(stacks + top_class + 1) + size_class;
}

INLINE char *next_object(const char *object)
{
    return *(const object_link *)(const void *)object;
}

INLINE void set_next_object(char *object, char *next)
{
    *(object_link *)(void *)object = next;
}

INLINE char *pop(size_t size_class)
{
    char *const object = stacks[size_class];
    stacks[size_class] = next_object(object);
    popped += (uint32_t)size_class;
    return object;
}

/*
 * Parks an object, and pushes the one that was parked before. By then its stack's address is long
 * known, so no later load has to wait for it. With none parked, class 0 is pushed on itself.
 */
INLINE void push_late(char *object, size_t size_class)
{
    object_link *const stack = late_stack;
    char *const parked = late_object;
    late_stack = stacks + size_class;
    late_object = object;
    pushed += (uint32_t)size_class;
    set_next_object(parked, *stack);
    *stack = parked;
}

INLINE size_t idle_bytes(void)
{
    return (size_t)(pushed - popped) * GRANULE;
}

INLINE size_t idle_allowance(void)
{
    return heap_size() / IDLE_SHARE + IDLE_BYTES;
}

/* Objects that were freed in address order, up or down, merge as one. Returns the next. */
INLINE char *merge_run(bool mapped, char *low, size_t size)
{
    char *high = low + (GRANULE < MIN_BLOCK ? size_in(mapped, low) : size),
         *next = next_object(low);
    for (; next && next + size == low; low = next, next = next_object(next))
        erase_boundary(mapped, low);
    for (; next == high; next = next_object(next)) {
        erase_boundary(mapped, high);
        high += GRANULE < MIN_BLOCK ? size_in(mapped, next) : size;
    }
    merge_in(mapped, low, high);
    return next;
}

NOINLINE void flush_stacks(void)
{
    if (top_class > 0)
        push_late((char *)stacks, 0);
    for (size_t size_class = 1; size_class <= top_class; size_class++) {
        if (!stacks[size_class])
            continue;
        for (char *rest = stacks[size_class]; rest;)
            rest = is_mapped(rest) ? merge_run(true, rest, size_class * GRANULE)
                                   : merge_run(false, rest, size_class * GRANULE);
        stacks[size_class] = NULL;
        *demand_for(size_class) =
            (uint16_t)(*demand_for(size_class) * (FADE_SHARE - 1) / FADE_SHARE);
    }
    flushes = (uint8_t)min(flushes + min(idle_bytes(), 1), UINT8_MAX);
    pushed = popped = 0;
}

/* Moves the stacks to a new table. To have fewer classes, they must be empty. */
static void move_stacks(char *table, size_t new_top)
{
    object_link *const moved = (object_link *)(void *)table;
    if (top_class > 0)
        push_late((char *)stacks, 0);
    for (size_t size_class = 0; table && size_class <= new_top; size_class++) {
        const bool is_old = size_class > 0 && size_class <= top_class;
        moved[size_class] = is_old ? stacks[size_class] : NULL;
        ((uint16_t *)(void *)(moved + new_top + 1))[size_class] =
            is_old ? *demand_for(size_class) : 0;
    }
    late_stack = stacks = moved;
    late_object = table;
    set_classes(new_top, header_size);
}

/* ---- Blocks that have no class wait on one stack, for a request of the same size ---- */

INLINE void defer(char *block)
{
    set_next_object(block, deferred);
    deferred = block;
}

INLINE char *pop_deferred(void)
{
    char *const block = deferred;
    deferred = next_object(block);
    return block;
}

NOINLINE void release_deferred(void)
{
    while (deferred)
        release(pop_deferred());
}

static void open_stacks(void)
{
    deferred = NULL;
    pushed = popped = flushes = 0;
    set_classes(0, WORD);
    move_stacks(NULL, 0);
}
