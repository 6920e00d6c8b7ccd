/* Size classes, the stack of freed objects that each has, and the map that tells slots from blocks.
 */

/*
 * A class is a size in half-ALIGNMENTs. Even classes are blocks, and one more is the slot of that
 * size. So a block's header, shifted right, is its class, and a page's entry is laid out to match:
 *
 *   header:  | size | 0 | flags                       |
 *   entry:   | size | 1 | pages to the slab's last    |    or 0 outside slabs
 */
enum {
    STEP = ALIGNMENT / 2,
    UNSORTED = 1, /* the class of whatever lies in a broken slab's pages: slots of no size */
    PAGE = 8192 / ALIGNMENT,
    SMALLEST_SLOT = MIN_BLOCK - ALIGNMENT > 16 ? MIN_BLOCK - ALIGNMENT : 16,
    LARGEST_SLOT = 128,
    LARGEST_CACHED = 528,
    RINGS_SIZE = LARGEST_SLOT / ALIGNMENT * NODE,
};

_Static_assert(LARGEST_SLOT + ALIGNMENT <= 256, "A page's entry is one byte");
_Static_assert(LARGEST_CACHED / STEP < 255, "A route is one byte");

static char **stacks; /* by class; linked through each object's first bytes */
static uint16_t class_count;
static uint8_t *routes;       /* the class that serves a request, by (request - 1) / 4 */
static uint16_t cached_limit; /* the largest request with a route; 0 at first */
static char *deferred;        /* one more stack, for blocks that are too large to have a class */

/* Sums of the classes of all that joined and left `stacks`. One total would chain every call. */
static size_t pushed, popped;

static uint8_t *page_map; /* It ends with a 0, which stands for every page after the last. */
static uint32_t mapped_pages;
static uint8_t empty_map;

static size_t heap_size(void)
{
    return offset_of(heap_brk);
}

static size_t cached_bytes(void)
{
    return (pushed - popped) * STEP;
}

static bool is_slot_class(size_t size_class)
{
    return size_class % 2;
}

static size_t class_size(size_t size_class)
{
    return size_class / 2 * ALIGNMENT;
}

static size_t block_class(size_t size)
{
    return size / STEP;
}

static size_t slot_class(size_t size)
{
    return size / STEP + 1;
}

static size_t route_of(size_t request)
{
    return routes[(request - 1) / 4];
}

/* How many objects a class has been supplied with and has kept. These counts follow the stacks. */
static uint16_t *demand_for(size_t size_class)
{
    return (uint16_t *)(void *)(stacks + class_count) + size_class;
}

/* The object that was freed last, and the stack that it is for. It lies before the slabs' rings. */
struct parked {
    char *object, **stack;
};

static struct parked *parked(void)
{
    return (struct parked *)(void *)((char *)stacks - RINGS_SIZE) - 1;
}

/* Class 0 has no objects, so its stack can stand for both, and no free has to test for none. */
static void park_nothing(void)
{
    *parked() = (struct parked){(char *)stacks, stacks};
}

static char *next_object(const char *object)
{
    char *next;
    memcpy(&next, object, sizeof next);
    return next;
}

static void push(char **top, char *object)
{
    char *const next = *top;
    memcpy(object, &next, sizeof next);
    *top = object;
}

static char *pop(char **top)
{
    char *const object = *top;
    *top = next_object(object);
    return object;
}

INLINE void put(char *object, size_t size_class)
{
    if (size_class < class_count) {
        pushed += size_class;
        push(&stacks[size_class], object);
    } else {
        push(&deferred, object);
    }
}

/*
 * Pushes one call late. A stack's address takes a while to work out, and the next malloc's loads
 * would have to wait for it. By the next free it is long known.
 */
INLINE void put_late(char *object, size_t size_class)
{
    if (size_class >= class_count) {
        push(&deferred, object);
        return;
    }
    const struct parked last = *parked();
    *parked() = (struct parked){object, &stacks[size_class]};
    pushed += size_class;
    push(last.stack, last.object);
}

INLINE char *take(size_t size_class)
{
    popped += size_class;
    return pop(&stacks[size_class]);
}

static size_t page_of(const char *at)
{
    return offset_of(at) / PAGE;
}

static size_t entry_at(const char *at)
{
    return page_map[min(page_of(at), mapped_pages)];
}

/* Slots and blocks come in no order that a processor can predict, so this chooses by a mask. */
INLINE size_t class_of(const char *object)
{
    const size_t entry = entry_at(object), if_block = -(size_t)(entry == 0);
    return (entry | (header_of(object) & if_block)) / STEP;
}
