/*
 * mm_realloc. A large block is resized where it is, by mm.c. An object that will have a class
 * always moves to it: trimmed in place, each would leave a hole that is just too small for the
 * next.
 */

/* A block that has grown may grow again, so it gets headroom. */
NOINLINE void *move_object(char *object, size_t request)
{
    const size_t usable = mm_usable_size(object);
    if (request <= usable && usable - request < ALIGNMENT + request / HEADROOM_SHARE)
        return object;
    char *moved = NULL;
    if (request > cached_limit && !deserves_class(request)) {
        const size_t roomy = with_headroom(block_size_for(usable), block_size_for(request));
        moved = allocate(find_room_apart(roomy), roomy);
    }
    if (!moved)
        moved = mm_malloc(request);
    if (!moved)
        return request <= usable ? object : NULL;
    memcpy(moved, object, min(usable, request));
    mm_free(object);
    return moved;
}

/* A lone small block waiting elsewhere is no use to the top block, and will soon be asked for. */
INLINE bool deferred_may_help(const char *top_block, size_t size)
{
    return deferred && (next_object(deferred) || size_of(deferred) > size / SLIDE_SHARE ||
                        deferred + size_of(deferred) == top_block);
}

/* A block that shrinks by half moves if there is a hole, and leaves its place whole for the next.
 */
NOINLINE char *shrink(char *block, size_t size)
{
    release_deferred();
    return size <= size_of(block) / 2 && find_hole_apart(size) ? NULL : resize(block, size);
}

/* Before a block grows, what was held back may free its neighbours, or make a hole for it. */
INLINE char *reclaim_and_resize(char *block, size_t size)
{
    const size_t old_size = size_of(block);
    if (size <= old_size)
        return shrink(block, size);
    if (block + old_size != heap_end || deferred_may_help(block, size))
        release_deferred();
    if (block + old_size != heap_end)
        return grow_among_neighbours(block, size);
    if (should_reclaim(size - old_size))
        return reclaim(size) ? NULL : resize(block, size); /* A new table may now lie above it. */
    return grow_top_block(block, size);
}

void *mm_realloc(void *payload, size_t request)
{
    if (!payload)
        return mm_malloc(request);
    if (request == 0)
        mm_free(payload);
    if (request == 0 || request > HEAP_REACH)
        return NULL;
    const bool may_stay = request > cached_limit && !entry_at(payload);
    char *const resized = may_stay ? reclaim_and_resize(payload, block_size_for(request)) : NULL;
    return resized ? resized : move_object(payload, request);
}
