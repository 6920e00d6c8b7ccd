/* Placing a block that has no class. Two habits would leave holes that are no use to anything. */

enum {
    DOMINANT_SHARE = 32,   /* A block is dominant if it is this fraction of the heap... */
    LEAST_DOMINANT = 2048, /* ...and this large. */
    STEP_SHARE = 16,       /* It is growing if it is larger than the last by under this fraction. */
    LOW_SEARCHES = 8,
    BUILD_UP = 64,  /* requests with no free */
    GAP_SHARE = 32, /* of the heap */
};

static uint32_t last_dominant, last_rest; /* its size, and what it left free below it */
static bool is_growing;
static uint8_t streak, last_bin_asked;

/* Makes a used block at the back of a hole, or at the top with a gap below it. */
static char *allocate_at_back(char *hole, size_t gap, size_t size)
{
    gap = hole ? hole_size(hole) - size : gap & -(size_t)GRANULE;
    char *const block = allocate(hole, gap + size);
    return block && gap >= MIN_BLOCK ? trim_front(block, gap) : block;
}

/*
 * A buffer that grows by malloc, copy and free leaves holes that are just too small for it, and a
 * small block between two of those would keep them apart. So small blocks go low, and the buffer
 * goes at the back of its hole, or above a gap that lets the next copy fit below it.
 */
NOINLINE char *allocate_dominant(size_t size)
{
    const size_t step = size - min(size, last_dominant), wanted = 2 * step + idle_allowance() / 2;
    const bool is_near = max(size, last_dominant) - min(size, last_dominant) < size / STEP_SHARE;
    const size_t gap = round_up(wanted - min(wanted, last_rest), MIN_BLOCK);
    char *const hole = reclaim(size);
    is_growing = is_near && (step > 0 || is_growing);
    last_dominant = (uint32_t)size;
    last_rest = hole ? (uint32_t)(hole_size(hole) - size) : 0;
    low_searches = is_growing ? LOW_SEARCHES : 0;
    young_searches = 0; /* Tables that came later could land above this block, and box it in. */
    return is_growing ? allocate_at_back(hole, gap, size) : allocate(hole, size);
}

/*
 * While a program builds something up, a block that is under half the last would pin that kind's
 * holes apart. So such blocks fill a gap from its back, and the others from its front.
 */
INLINE bool is_pin(size_t size)
{
    const size_t bin = min(bin_for(size), UINT8_MAX), before = last_bin_asked;
    last_bin_asked = (uint8_t)bin;
    streak = deferred ? 0 : (uint8_t)min(streak + 1U, BUILD_UP);
    return streak == BUILD_UP && bin + BINS_TO_DOUBLE < before;
}

NOINLINE char *allocate_pin(size_t request, size_t size)
{
    char *const block = allocate_at_back(find_room(size), heap_size() / GAP_SHARE, size);
    return block ? block : allocate_in_full_heap(request);
}

/* Steps 2 to 6, for one block. */
NOINLINE char *allocate_large(size_t request, size_t size)
{
    char *block;
    if (size > LEAST_DOMINANT && size > heap_size() / DOMINANT_SHARE &&
        (size != last_dominant || is_growing)) {
        block = allocate_dominant(size);
    } else if ((block = find_room(size))) {
        take(block, size);
    } else {
        block =
            !is_map_open() && make_room(heap_top, size) ? cut_from_top(size) : allocate(NULL, size);
    }
    return block ? block : allocate_in_full_heap(request);
}

static void open_large(void)
{
    last_dominant = last_rest = streak = last_bin_asked = low_searches = 0;
    is_growing = false;
    young_searches = UINT8_MAX;
}
