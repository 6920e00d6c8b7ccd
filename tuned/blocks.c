/* Cutting blocks out of holes and the top of the heap, and merging them back. */

INLINE size_t take_in(bool mapped, char *hole, size_t size)
{
    const size_t rest = hole_size(hole) - size;
    assert(is_edge(mapped, hole) && size <= hole_size(hole));
    unlink_hole(hole);
    if (mapped)
        set_edge(mapped, hole, false);
    if (rest < MIN_BLOCK) {
        write_size(mapped, hole, size + rest, false);
        set_edge(mapped, hole + size + rest, false);
        return size + rest;
    }
    write_size(mapped, hole, size, false);
    start_hole(mapped, hole + size);
    link_hole(hole + size, rest);
    return size;
}

/* Makes a used block at the front of a hole. Returns its size, with any rest that is no block. */
INLINE size_t take(char *hole, size_t size)
{
    return is_mapped(hole) ? take_in(true, hole, size) : take_in(false, hole, size);
}

/* There must be room for it below brk, and in the map if that is open. */
INLINE char *cut_from_top(size_t size)
{
    char *const block = heap_top;
    assert(size <= (size_t)(heap_brk - block));
    heap_top += size;
    write_size(is_mapped(block), block, size, false);
    return block;
}

INLINE void merge_in(bool mapped, char *block, char *end)
{
    assert(block >= heap_start + PREAMBLE && block < end && end <= heap_top);
    forget_size(mapped, block, (size_t)(end - block));
    if (is_edge(mapped, block)) {
        erase_boundary(mapped, block);
        block -= hole_size_below(block);
        unlink_hole(block);
    }
    if (end == heap_top) { /* Room at the top can grow to any size, so it is used last. */
        erase_boundary(mapped, end);
        heap_top = block;
        if (mapped)
            set_edge(mapped, block, false);
        return;
    }
    if (is_edge(mapped, end)) {
        erase_boundary(mapped, end);
        unlink_hole(end);
        end += hole_size(end);
    } else {
        set_edge(mapped, end, true);
    }
    start_hole(mapped, block);
    link_hole(block, (size_t)(end - block));
}

/* Frees a used block at once, merged with any holes beside it. */
NOINLINE void release(char *block)
{
    if (is_mapped(block))
        merge_in(true, block, block + size_in(true, block));
    else
        merge_in(false, block, block + size_in(false, block));
}

INLINE void stretch_top_block(char *block, size_t old_size, size_t size)
{
    const bool mapped = is_mapped(block);
    assert(block + old_size == heap_top && size <= (size_t)(heap_brk - block));
    forget_size(mapped, block, old_size);
    erase_boundary(mapped, heap_top);
    write_size(mapped, block, size, is_edge(mapped, block));
    heap_top = block + size;
}

static size_t free_bytes_below(const char *block)
{
    return is_edge(is_mapped(block), block) ? hole_size_below(block) : 0;
}

/* `end` is a used block's. */
static size_t free_bytes_at(const char *end)
{
    return end == heap_top                ? (size_t)(heap_brk - end)
           : is_edge(is_mapped(end), end) ? hole_size(end)
                                          : 0;
}

/* Makes two used blocks of one, and returns the second. */
static char *split(char *block, size_t size)
{
    const bool mapped = is_mapped(block);
    const size_t whole = size_of(block);
    forget_size(mapped, block, whole);
    write_size(mapped, block, size, is_edge(mapped, block));
    write_size(mapped, block + size, whole - size, false);
    return block + size;
}

/* Makes one used block of two. */
static void fuse(char *block, const char *next)
{
    const bool mapped = is_mapped(block);
    const size_t size = (size_t)(next - block), more = size_of(next);
    forget_size(mapped, block, size);
    forget_size(mapped, next, more);
    erase_boundary(mapped, next);
    write_size(mapped, block, size + more, is_edge(mapped, block));
}

/* Frees what a used block has beyond `size`, if that is enough to make a block. */
static char *trim_back(char *block, size_t size)
{
    if (size_of(block) - size >= MIN_BLOCK)
        release(split(block, size));
    return block;
}

/* Frees the first `skip` bytes of a used block: 0, or at least MIN_BLOCK. */
static char *trim_front(char *block, size_t skip)
{
    if (skip > 0) {
        split(block, skip);
        release(block);
    }
    return block + skip;
}
