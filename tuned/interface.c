/* The entry points, apart from mm_realloc. */

/* The classic mm.h does not declare these. */
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t request);
size_t mm_usable_size(void *payload);

int mm_init(void)
{
    if (!open_heap())
        return -1;
    open_bins();
    open_stacks();
    open_without_map();
    open_large();
    return 0;
}

/* The tables of stacks and bins grow only here, so that no other step is under way. */
NOINLINE char *allocate_after_upkeep(size_t request)
{
    if (crowding > CROWDED)
        widen_bins();
    if (request <= class_limit && should_map_open()) {
        release_deferred(); /* so that the map goes low, and not above what has been freed */
        flush_stacks();
        extend_map(FIRST_REACH);
    }
    if (deserves_class(size_for(request)))
        widen_classes(size_for(request));
    return allocate_large(request, size_for(request));
}

NOINLINE char *allocate_object(size_t request, size_t size_class)
{
    char *const object =
        crowding > CROWDED || should_map_open() ? NULL : refill(request, size_class);
    return object ? object : allocate_after_upkeep(request);
}

/* A heap that only grows has nothing to merge or search, and this is quicker for knowing it. */
NOINLINE char *allocate_at_top(size_t request, size_t size)
{
    return !is_flush_due(size) && make_room(heap_top, size) ? cut_from_top(size)
                                                            : allocate_large(request, size);
}

/* These two start on a cache line, so that their speed does not depend on the code before them. */
__attribute__((aligned(64))) void *mm_malloc(size_t request)
{
    const size_t size = size_for(request), size_class = size / GRANULE;
    if (__builtin_expect(request - 1 < class_limit, true))
        return __builtin_expect(stacks[size_class] != NULL, true)
                   ? pop(size_class)
                   : allocate_object(request, size_class);
    if (request - 1 >= HEAP_REACH)
        return NULL;
    if (deferred && size_of(deferred) == size)
        return pop_deferred();
    if (size <= LARGEST_CLASS || crowding > CROWDED)
        return allocate_after_upkeep(request);
    if (is_pin(size))
        return allocate_pin(request, size);
    if (deferred || size <= largest_hole || is_map_open())
        return allocate_large(request, size);
    return size <= (size_t)(heap_brk - heap_top) ? cut_from_top(size)
                                                 : allocate_at_top(request, size);
}

INLINE void free_sized(char *block, size_t size)
{
    if (size / GRANULE <= top_class)
        push_late(block, size / GRANULE);
    else if (block + size != heap_top || is_mapped(block) || is_edge(false, block))
        defer(block);
    else
        merge_in(false, block, heap_top);
}

NOINLINE void free_long(char *block)
{
    free_sized(block, size_in(true, block));
}

__attribute__((aligned(64))) void mm_free(void *payload)
{
    if (!payload)
        return;
    if (!is_mapped(payload)) {
        free_sized(payload, size_in(false, payload));
        return;
    }
    const uint64_t window = map_window(payload);
    if (__builtin_expect((window & class_window) != 0, true))
        push_late(payload, (unsigned)__builtin_ctzll(window) / 2 + 1);
    else
        free_long(payload);
}

/* The next block's header is in this one's last word. */
size_t mm_usable_size(void *payload)
{
    return size_of(payload) - (is_mapped(payload) ? 0 : WORD);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* The alignment must be a power of two. The gap before the block is none, or room for a hole. */
void *mm_memalign(size_t alignment, size_t request)
{
    if (alignment <= GRANULE)
        return mm_malloc(request);
    if (request == 0 || alignment > HEAP_REACH / 2 || request > HEAP_REACH - 2 * alignment)
        return NULL;
    char *const block = mm_malloc(max(request, MIN_BLOCK) + alignment + MIN_BLOCK - GRANULE);
    const size_t gap = -(uintptr_t)block & (alignment - 1);
    if (!block)
        return NULL;
    char *const aligned = trim_front(block, gap > 0 && gap < MIN_BLOCK ? gap + alignment : gap);
    return trim_back(aligned, min(size_for(request), size_of(aligned)));
}
