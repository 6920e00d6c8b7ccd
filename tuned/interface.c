/* The entry points, apart from mm_realloc. */

int mm_init(void);
void *mm_malloc(size_t request);
void mm_free(void *payload);
void *mm_realloc(void *payload, size_t request);
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t request);
size_t mm_usable_size(void *payload);

int mm_init(void)
{
    stacks = NULL;
    routes = NULL;
    deferred = bin_table = NULL;
    page_map = &empty_map;
    empty_map = streak = 0;
    class_count = cached_limit = bin_count = 0;
    mapped_pages = spare_bytes = 0;
    pushed = popped = largest_binned = last_dominant = 0;
    return core_init();
}

NOINLINE char *allocate_uncached(size_t request)
{
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    if (deserves_class(request))
        widen_classes(request);
    const size_t size = block_size_for(request);
    char *const block = allocate_large(find_room(size), size);
    return block ? block : allocate(find_last_room(size), size);
}

/* These two start on a cache line, so that their speed does not depend on the code before them. */
__attribute__((aligned(64))) void *mm_malloc(size_t request)
{
    if (__builtin_expect(request - 1 < cached_limit, true)) {
        const size_t size_class = route_of(request);
        return __builtin_expect(stacks[size_class] != NULL, true) ? take(size_class)
                                                                  : refill(request);
    }
    const size_t waiting = deferred ? size_of(deferred) - OVERHEAD : 0;
    if (request - 1 < waiting && waiting - request < ALIGNMENT)
        return pop(&deferred);
    return allocate_uncached(request);
}

__attribute__((aligned(64))) void mm_free(void *payload)
{
    if (payload)
        put_late(payload, class_of(payload));
}

size_t mm_usable_size(void *payload)
{
    const size_t size_class = true_class_of(payload);
    return class_size(size_class) - (is_slot_class(size_class) ? 0 : OVERHEAD);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

static char *allocate_on_boundary(char *(*find)(size_t size), size_t size, size_t alignment)
{
    char *hole = find(size);
    if (hole && gap_to_align((uintptr_t)hole, alignment) + size > free_size(hole))
        hole = find(size + alignment + MIN_BLOCK);
    return allocate_aligned(hole, size, 0, alignment);
}

/* The alignment must be a power of two. */
void *mm_memalign(size_t alignment, size_t request)
{
    if (request == 0 || alignment > HEAP_REACH / 2 || request > HEAP_REACH - alignment)
        return NULL;
    const size_t size = block_size_for(request);
    alignment = max(alignment, ALIGNMENT);
    char *const block = allocate_on_boundary(find_room_apart, size, alignment);
    return block ? block : allocate_on_boundary(find_last_room, size, alignment);
}
