/* The heap's extent, and the words that are kept in it. */

_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "ALIGNMENT is 8 or 16");

enum {
    WORD = POINTER_LINKS ? sizeof(void *) : sizeof(uint32_t), /* a header, a size or a link */
    NODE = 2 * WORD,                                          /* a pair of links */
    GRANULE = NODE > ALIGNMENT ? NODE : ALIGNMENT,            /* Every size is a multiple of it. */
    MIN_BLOCK = 16,
    FIRST_BINS = 8, /* The preamble has the crumbs' sentinel, then one bin and the first header. */
    PREAMBLE = (FIRST_BINS + 8 + NODE + WORD + GRANULE - 1) / GRANULE * GRANULE,
    SPARE_SHARE = 2048, /* The heap grows by this fraction of itself more than it must. */
};

/* The largest heap. It stops 64 KiB short of what a word holds, so rounding up never wraps. */
static const size_t HEAP_REACH =
    (POINTER_LINKS || sizeof(size_t) == 4 ? SIZE_MAX / 2 : UINT32_MAX) - 0xffff;

static char *heap_start, *heap_top, *heap_brk; /* as in the picture; blocks.c moves the top */

/* may_alias lets these read and write bytes that have had any other type. */
typedef uint32_t __attribute__((may_alias)) narrow_word;
typedef size_t __attribute__((may_alias)) wide_word;
typedef uint64_t __attribute__((may_alias, aligned(1))) eight_bytes;

INLINE size_t min(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE size_t max(size_t a, size_t b)
{
    return a > b ? a : b;
}

INLINE size_t round_up(size_t size, size_t power_of_two)
{
    return (size + power_of_two - 1) & ~(power_of_two - 1);
}

INLINE size_t load(const void *at)
{
    return POINTER_LINKS ? *(const wide_word *)at : *(const narrow_word *)at;
}

INLINE void store(void *at, size_t value)
{
    if (POINTER_LINKS)
        *(wide_word *)at = value;
    else
        *(narrow_word *)at = (uint32_t)value;
}

INLINE size_t offset_of(const char *at)
{
    return (size_t)(at - heap_start);
}

INLINE size_t heap_size(void)
{
    return offset_of(heap_brk);
}

typedef int sbrk_step; /* what this edition's mem_sbrk takes */
static const size_t LARGEST_STEP = (size_t)1 << (8 * sizeof(sbrk_step) - 2);

/* Asks for exactly what is missing, in as many steps as that takes. */
NOINLINE bool make_exact_room(const char *from, size_t size)
{
    while (size > (size_t)(heap_brk - from)) {
        const size_t step = min(size - (size_t)(heap_brk - from), LARGEST_STEP);
        if (size > HEAP_REACH - offset_of(from) || mem_sbrk((sbrk_step)step) == (void *)-1)
            return false;
        heap_brk += step;
    }
    return true;
}

/* Makes sure of `size` bytes between `from` and brk. Asking for a little more saves calls. */
INLINE bool make_room(const char *from, size_t size)
{
    const size_t room = (size_t)(heap_brk - from);
    const size_t step = size - room + (heap_size() / SPARE_SHARE & -(size_t)GRANULE);
    if (size <= room)
        return true;
    if ((size | heap_size()) >= LARGEST_STEP || mem_sbrk((sbrk_step)step) == (void *)-1)
        return make_exact_room(from, size);
    heap_brk += step;
    return true;
}

static bool open_heap(void)
{
    const size_t padding = -(uintptr_t)mem_heap_lo() % GRANULE;
    char *const start = mem_sbrk((sbrk_step)(padding + PREAMBLE));
    if (start == (void *)-1)
        return false;
    heap_start = start + padding;
    heap_top = heap_brk = heap_start + PREAMBLE;
    return true;
}
