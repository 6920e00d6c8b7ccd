/*
 * mm_realloc. A large block is resized where it is, if it can be. An object always moves to its new
 * class: trimmed in place, each would leave a hole that is just too small for the next.
 */

enum {
    HEADROOM_SHARE = 8, /* A block that is copied to grow gains at least this fraction. */
    SLIDE_SHARE = 64,   /* The top block slides down only to gain this fraction of its size... */
    LEAST_SLIDE = 1024, /* ...and this much besides. */
};

/* Without headroom, blocks that grow in turn by small steps would be copied at every step. */
static size_t with_headroom(size_t old_size, size_t size)
{
    return max(size, round_up(old_size + old_size / HEADROOM_SHARE, GRANULE));
}

/* Grows a block using only its neighbours, or returns NULL and changes nothing. */
static char *grow_among_neighbours(char *block, size_t old_size, size_t size)
{
    const size_t usable = mm_usable_size(block), roomy = with_headroom(old_size, size);
    const size_t below = free_bytes_below(block), above = free_bytes_at(block + old_size);
    if (old_size + above < size && below + old_size + above < roomy)
        return NULL;
    if (above > 0)
        fuse(block, allocate(block + old_size, above));
    if (old_size + above >= size)
        return trim_back(block, size);
    fuse(allocate(block - below, below), block);
    return trim_back(memmove(block - below, block, usable), roomy);
}

/*
 * Moves the top block into the hole below it, or past a fence if it would outgrow the map. It
 * leaves a margin for other requests, which would otherwise land above it and box it in.
 */
NOINLINE char *move_top_block(char *block, size_t size)
{
    const size_t usable = mm_usable_size(block), below = free_bytes_below(block);
    const size_t margin = min(below / 2, size / SLIDE_SHARE / 2 + 64) & -(size_t)MIN_BLOCK;
    const bool closes = outgrows_map(block - below, margin + size);
    const size_t skip = margin + (closes ? FENCE : 0);
    size += closes ? GRANULE : 0;
    if (!make_room(block - below, skip + size))
        return NULL;
    release(block);
    memmove(heap_top + skip, block, usable);
    if (closes)
        close_map();
    return trim_front(cut_from_top(margin + size), margin);
}

/* Returns NULL if the block should move elsewhere. */
static char *resize(char *block, size_t old_size, size_t size)
{
    release_deferred();
    const bool is_top = block + old_size == heap_top;
    if (size < old_size) /* One that shrinks by half leaves its place whole for the next. */
        return size > old_size / 2 || !find_hole_apart(size) ? trim_back(block, size) : NULL;
    if (!is_top)
        return grow_among_neighbours(block, old_size, size);
    const size_t worthwhile = size / SLIDE_SHARE + LEAST_SLIDE;
    if (is_flush_due(size - old_size) || find_hole_apart(worthwhile)) {
        flush_stacks();
        clear_the_way(worthwhile);
    }
    if (free_bytes_below(block) >= worthwhile || outgrows_map(block, size))
        return move_top_block(block, size);
    if (!make_room(block, size))
        return NULL;
    stretch_top_block(block, old_size, size);
    return block;
}

NOINLINE void *reallocate(char *block, size_t request, size_t old_size)
{
    const size_t size = size_for(request), usable = mm_usable_size(block);
    const size_t classed = (size_t)top_class * GRANULE;
    char *moved = NULL;
    if (size > classed && (old_size > classed || size > LARGEST_CLASS) &&
        (moved = resize(block, old_size, size)))
        return moved;
    if (size > max(old_size, LARGEST_CLASS))
        moved = mm_malloc(with_headroom(old_size, size) - header_size);
    if (!moved && !(moved = mm_malloc(request)))
        return request <= usable ? block : NULL;
    memcpy(moved, block, min(usable, request));
    mm_free(block);
    return moved;
}

NOINLINE void *move_object(char *object, size_t old_size, size_t size)
{
    char *const moved = pop(size / GRANULE);
    memcpy(moved, object, min(old_size, size) - header_size);
    push_late(object, old_size / GRANULE);
    return moved;
}

NOINLINE void *grow_at_top(char *block, size_t request, size_t old_size, size_t size)
{
    if (outgrows_map(block, size) || !make_room(block, size))
        return reallocate(block, request, old_size);
    stretch_top_block(block, old_size, size);
    return block;
}

void *mm_realloc(void *payload, size_t request)
{
    char *const block = payload;
    if (!block)
        return mm_malloc(request);
    if (request - 1 >= HEAP_REACH) {
        mm_free(request == 0 ? block : NULL);
        return NULL;
    }
    const size_t size = size_for(request), old_size = size_of(block);
    if (old_size - size <= size / HEADROOM_SHARE)
        return block;
    if (max(size, old_size) / GRANULE <= top_class && stacks[size / GRANULE] &&
        is_mapped(block) == is_map_open())
        return move_object(block, old_size, size);
    /* The top block looks at the rest of the heap only about eight times as it doubles. */
    if (block + old_size != heap_top || size < max(old_size, LARGEST_CLASS) ||
        (size ^ old_size) > size / 8)
        return reallocate(block, request, old_size);
    if (is_mapped(block) || size > (size_t)(heap_brk - block))
        return grow_at_top(block, request, old_size, size);
    stretch_top_block(block, old_size, size);
    return block;
}
