/* The constants, the state, and the size classes with their stacks. */

enum {
    PAGE = 512,
    SLAB_PAGES = 8, /* at most */
    SLAB_TAIL = 16, /* struct slab, and the next block's header */
    FEWEST_SLOTS = 8,
    MOST_SLOTS = 64, /* Two long-lived slots keep a whole slab, so slabs stay small. */
    SLAB_CLASSES = 128 / ALIGNMENT,
    SLAB_DEMAND = 4, /* Class n gets slabs once its demand is n times this. */

    LARGEST_CACHED = 1024,
    LARGEST_BATCH = 4096,
    BATCH_SHARE = 8,    /* A batch, and what a cache may keep, is this fraction of the demand. */
    DECAY_SHARE = 16,   /* Each review forgets this fraction of the demand. */
    REVIEW_SHARE = 32,  /* A review is due once this fraction of the heap has been freed. */
    CACHED_SHARE = 128, /* A size gets a cache once it is under this fraction of the heap. */

    YOUNG_BLOCKS = 8, /* A heap with no more blocks than this needs no tables. */
    BUILD_UP = 64,    /* After this many uncached requests with no free, placement sorts by size. */
};

_Static_assert(LARGEST_BATCH >= 2 * LARGEST_CACHED, "A batch has room for any cached block");
_Static_assert((SLAB_CLASSES + 1) * SLAB_PAGES <= 256, "A page's entry is one byte");
_Static_assert(SLAB_CLASSES + LARGEST_CACHED / ALIGNMENT + 2 < 256, "A class is one byte");

struct cache {
    uint32_t top;    /* a stack, linked by offsets, that ends with 0 */
    uint32_t demand; /* objects supplied and not flushed, with older ones fading */
};

struct slab {
    char node[NODE];     /* links to its class's other slabs that have a spare slot */
    uint16_t spare;      /* how far below this the first spare slot is, or 0 */
    uint8_t lent, pages; /* Slots that are live or cached are lent. */
};

static struct cache *caches;  /* by class */
static uint8_t *class_of;     /* by (request - 1) / 4 */
static uint32_t cached_limit; /* the largest request with a class; 0 at first */
static uint8_t *page_map;
static uint32_t mapped_pages;
static uint32_t deferred;
static size_t freed_bytes;                        /* into caches, since the last review */
static uint32_t uncached_blocks, uncached_streak; /* how many are out; how many since a free */

static size_t heap_size(void)
{
    return offset_of(heap_brk);
}

static bool is_slab_class(size_t size_class)
{
    return size_class <= SLAB_CLASSES;
}

static size_t class_size(size_t size_class)
{
    return (is_slab_class(size_class) ? size_class : size_class - SLAB_CLASSES) * ALIGNMENT;
}

static size_t block_class(size_t size)
{
    return SLAB_CLASSES + size / ALIGNMENT;
}

static size_t class_count(size_t limit)
{
    return limit > 0 ? block_class(limit + OVERHEAD) + 1 : 0;
}

static void push(uint32_t *top, char *object)
{
    /* NOLINTNEXTLINE(*NullDereference): no object has a class before `caches` is made. */
    store(object, *top);
    *top = (uint32_t)offset_of(object);
}

static char *pop(uint32_t *top)
{
    char *const object = heap_start + *top;
    *top = (uint32_t)load(object);
    return object;
}

static size_t class_for(size_t request)
{
    return class_of[(request - 1) / 4];
}
