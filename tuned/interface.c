/* The entry points. */

int mm_init(void);
void *mm_malloc(size_t request);
void mm_free(void *payload);
void *mm_realloc(void *payload, size_t size);
void *mm_calloc(size_t count, size_t size);
void *mm_memalign(size_t alignment, size_t size);
size_t mm_usable_size(void *payload);

int mm_init(void)
{
    caches = NULL;
    class_of = page_map = NULL;
    freed_bytes = cached_limit = mapped_pages = deferred = uncached_blocks = uncached_streak = 0;
    return open_heap(1) ? 0 : -1;
}

APART char *allocate_uncached(size_t request)
{
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    release_deferred();
    uncached_blocks++;
    if (last_bin > 0 ? request <= LARGEST_CACHED : uncached_blocks > YOUNG_BLOCKS)
        consider_tables(request);
    const size_t size = block_size_for(request);
    const bool sorts_by_size = ++uncached_streak > BUILD_UP;
    if (!sorts_by_size)
        typical_size = size;
    const bool is_small = sorts_by_size && is_unusually_small(size);
    char *const hole = find_room(size);
    char *const block = is_small ? allocate_in_back(hole, size) : allocate(hole, size);
    return block ? block : allocate_after_flushing(size);
}

/* These two start on a cache line, so that their speed does not depend on the code before them. */
__attribute__((aligned(64))) void *mm_malloc(size_t request)
{
    if (__builtin_expect(request - 1 < cached_limit, true)) {
        uint32_t *const top = &caches[class_for(request)].top;
        return __builtin_expect(*top != 0, true) ? pop(top) : refill(request);
    }
    const size_t waiting = deferred ? size_of(heap_start + deferred) - OVERHEAD : 0;
    if (request - 1 < waiting && waiting - request < ALIGNMENT)
        return pop(&deferred);
    return allocate_uncached(request);
}

__attribute__((aligned(64))) void mm_free(void *payload)
{
    char *const object = payload;
    if (!object)
        return;
    size_t size_class = slab_class_at(object), size = size_class * ALIGNMENT;
    if (size_class == 0) {
        size = size_of(object);
        size_class = block_class(size);
        if (size - OVERHEAD > cached_limit) {
            push(&deferred, object);
            return;
        }
    }
    freed_bytes += size;
    push(&caches[size_class].top, object);
}

size_t mm_usable_size(void *payload)
{
    const size_t size_class = slab_class_at(payload);
    return size_class ? class_size(size_class) : size_of(payload) - OVERHEAD;
}

/* A block that has grown may grow again, so it goes in front of any free room. */
APART void *move_object(void *payload, size_t size)
{
    char *moved = NULL;
    if (size > cached_limit) {
        const size_t old_size = block_size_for(mm_usable_size(payload));
        moved = allocate_apart(with_headroom(old_size, block_size_for(size)));
    }
    if (moved)
        uncached_blocks++;
    if (!moved)
        moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, payload, min(mm_usable_size(payload), size));
        mm_free(payload);
    }
    return moved;
}

/* A lone small block waiting elsewhere is no use to the top block, and will soon be asked for. */
HOT bool deferred_may_help(const char *top_block, size_t size)
{
    const char *const waiting = heap_start + deferred;
    return deferred && (load(waiting) || size_of(waiting) > size / SLIDE_SHARE ||
                        waiting + size_of(waiting) == top_block);
}

/* Before a block grows, what was held back may free its neighbours, or the room below the top. */
HOT char *reclaim_and_resize(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    if (size <= old_size)
        return resize(block, size);
    if (block + old_size != heap_end || deferred_may_help(block, size))
        release_deferred();
    if (block + old_size != heap_end)
        return grow_among_neighbours(block, size);
    review_if_due(size - old_size);
    return grow_top_block(block, size);
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0)
        mm_free(payload);
    if (size == 0 || size > HEAP_REACH)
        return NULL;
    void *resized = NULL;
    if (slab_class_at(payload))
        resized = size <= mm_usable_size(payload) ? payload : NULL;
    else
        resized = reclaim_and_resize(payload, block_size_for(size));
    return resized ? resized : move_object(payload, size);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / size)
        return NULL;
    void *const payload = mm_malloc(count * size);
    return payload ? memset(payload, 0, count * size) : NULL;
}

/* The alignment must be a power of two. */
void *mm_memalign(size_t alignment, size_t size)
{
    if (size == 0 || alignment > HEAP_REACH / 2 || size > HEAP_REACH - alignment)
        return NULL;
    size = block_size_for(size);
    alignment = max(alignment, ALIGNMENT);
    char *const block = allocate_on_boundary(size, size, 0, alignment);
    uncached_blocks++;
    if (!block)
        review_caches(true);
    return block ? block : allocate_on_boundary(size, size, 0, alignment);
}
