/* The heap checker. Each check may rely on those before it, so a broken heap cannot crash it. */

bool mm_checkheap(int line);

/* The holes that the heap walk finds, less those that the rings hold. */
struct census {
    size_t count, address_sum;
};

static bool holds(bool truth, const char *invariant, const void *where)
{
    if (!truth)
        fprintf(stderr, "mm_checkheap: %s, at %p (heap offset %td)\n", invariant, where,
                (const char *)where - heap_start);
    return truth;
}

static bool could_be_block(const char *at)
{
    return at >= heap_start + PREAMBLE && at < heap_top && offset_of(at) % GRANULE == 0;
}

/* Only a long block's size may lie in the map between its two boundaries. */
static bool has_no_stray_bits(const char *block, size_t size, bool is_hole)
{
    for (const char *at = block; at < block + size - GRANULE; at += GRANULE) {
        const size_t byte = (size_t)(map_byte(at) - map_byte(block));
        if (map_window(at) % 4 != 0 && (is_hole || byte / sizeof(eight_bytes) != 1))
            return false;
    }
    return map_window(block + size - GRANULE) & PLAIN_BITS;
}

static bool check_block(const char *block, size_t size, bool is_hole)
{
    const char *const end = block + size;
    return holds(size >= MIN_BLOCK && size % GRANULE == 0,
                 "a block's size is too small or misaligned", block) &&
           holds(size <= (size_t)(heap_top - block) - is_hole, "a block runs past the top",
                 block) &&
           holds(!is_mapped(block) || has_no_stray_bits(block, size, is_hole),
                 "the map is wrong about a block", block) &&
           holds(!is_hole || is_edge(is_mapped(end), end), "a hole does not end at an edge",
                 block) &&
           holds(!is_hole || hole_size_below(end) == size, "a hole's footer is wrong", block);
}

static bool check_blocks(struct census *census)
{
    bool is_hole = false;
    size_t size;
    for (const char *block = heap_start + PREAMBLE; block < heap_top; block += size) {
        is_hole = !is_hole && is_edge(is_mapped(block), block);
        size = is_hole ? hole_size(block) : size_of(block);
        if (!check_block(block, size, is_hole))
            return false;
        const bool is_linked = is_hole && (!is_crumb(block) || offset_of(block) < UINT32_MAX);
        census->count += is_linked;
        census->address_sum += is_linked ? offset_of(block) : 0;
    }
    return true;
}

/* A ring whose every link is returned cannot loop without passing its sentinel. */
static bool check_bin(size_t bin, struct census *census)
{
    for (const char *node = ring_of(bin), *hole;; node = hole) {
        hole = next_node(node);
        if (!holds(hole == ring_of(bin) || could_be_block(hole), "a next link leaves the heap",
                   node) ||
            !holds(prev_node(hole) == node, "a next link is not matched by a prev link", node))
            return false;
        if (hole == ring_of(bin))
            return true;
        if (!holds(bin_of(hole_size(hole)) == bin, "a hole is in the wrong bin", hole) ||
            !holds(*bitmap_word(bin) >> bin % 64 & 1, "the bitmap is wrong about a bin", hole) ||
            !holds(hole_size(hole) <= largest_hole, "largest_hole is too small", hole))
            return false;
        census->count--;
        census->address_sum -= offset_of(hole);
    }
}

static bool check_rings(struct census *census)
{
    for (size_t bin = 0; bin <= last_bin; bin++)
        if (!check_bin(bin, census))
            return false;
    for (size_t link = CRUMB, next; (next = crumb_links(link)[0]) != CRUMB; link = next) {
        if (!holds(could_be_block(heap_start + next - CRUMB) && crumb_links(next)[1] == link,
                   "a crumb's link is wrong", crumb_links(link)))
            return false;
        census->count--;
        census->address_sum -= next - CRUMB;
    }
    return holds(census->count == 0 && census->address_sum == 0,
                 "the rings do not hold exactly the holes", heap_start);
}

/* Class 0 stands for the deferred stack. A batch's last object may have a granule to spare. */
static bool check_stack(const char *object, size_t size_class, uint32_t *granules)
{
    for (size_t count = 0; object; object = next_object(object), *granules += (uint32_t)size_class)
        if (!holds(could_be_block(object) &&
                       (size_class == 0 || size_of(object) - size_class * GRANULE < MIN_BLOCK),
                   "a stack holds an object that is not of its class", object) ||
            !holds(++count <= heap_size() / MIN_BLOCK && object != late_object,
                   "a stack loops, as after a double free", object))
            return false;
    return true;
}

static bool check_stacks(void)
{
    uint32_t granules = (uint32_t)(late_stack - stacks);
    for (size_t size_class = 1; size_class <= top_class; size_class++)
        if (!check_stack(stacks[size_class], size_class, &granules))
            return false;
    return check_stack(deferred, 0, &granules) &&
           holds(granules == pushed - popped, "the count of idle bytes is wrong", heap_start);
}

/* Returns true if the heap is sound. If not, it says which invariant broke, and where. */
bool mm_checkheap(int line)
{
    struct census census = {0};
    const bool is_sound = holds(heap_brk == (char *)mem_heap_hi() + 1 && heap_top <= heap_brk,
                                "brk is not where we left it", heap_brk) &&
                          check_blocks(&census) && check_rings(&census) && check_stacks();
    if (!is_sound)
        fprintf(stderr, "mm_checkheap: called for line %d\n", line);
    return is_sound;
}
