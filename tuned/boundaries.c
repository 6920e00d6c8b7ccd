/*
 * Where one block ends and the next starts. A boundary is plain, or an edge, which has a hole on
 * one side. Two holes never touch, so an edge of a used block says that its neighbour is a hole.
 *
 * From mapped_end up, a block has a header in the word before it: its size, and EDGE. Below that
 * it has none, and the map has two bits for each granule, which describe the boundary at its end.
 * A size is then the distance to the next bits that are set. A long block would need a long scan,
 * so it keeps its size among its own bits, which are otherwise zero.
 *
 * Merging is written once over these primitives. `mapped` is a constant wherever speed matters.
 */

enum { EDGE = 1 };                                     /* in a header */
enum { PLAIN_BITS = 1, LONG_BITS = 2, EDGE_BITS = 3 }; /* in the map */
enum { BYTE_COVERS = 4 * GRANULE, BIT_COVERS = GRANULE / 2 };

static char *mapped_end;   /* map.c sets both. */
static uintptr_t map_bias; /* It lets an address index the map. */

INLINE bool is_mapped(const char *at)
{
    return at < mapped_end;
}

INLINE uint8_t *map_byte(const char *granule)
{
    return (uint8_t *)(map_bias + (uintptr_t)granule / BYTE_COVERS);
}

INLINE unsigned map_shift(const char *granule)
{
    return (uintptr_t)granule / BIT_COVERS % 8 & 6;
}

/* The bits of at least 29 granules, from this one up. */
INLINE uint64_t map_window(const char *granule)
{
    return *(const eight_bytes *)map_byte(granule) >> map_shift(granule);
}

INLINE void set_bits(const char *boundary, unsigned bits)
{
    *map_byte(boundary - GRANULE) |= (uint8_t)(bits << map_shift(boundary - GRANULE));
}

INLINE void clear_bits(const char *boundary, unsigned bits)
{
    *map_byte(boundary - GRANULE) &= (uint8_t) ~(bits << map_shift(boundary - GRANULE));
}

INLINE bool is_edge(bool mapped, const char *at)
{
    return mapped ? *map_byte(at - GRANULE) >> map_shift(at - GRANULE) & 2 : load(at - WORD) & EDGE;
}

/* Makes the boundary before a used block an edge, or plain again. */
INLINE void set_edge(bool mapped, char *at, bool edge)
{
    if (!mapped)
        store(at - WORD, (load(at - WORD) & ~(size_t)EDGE) | edge);
    else if (edge)
        set_bits(at, EDGE_BITS);
    else
        clear_bits(at, EDGE_BITS ^ PLAIN_BITS);
}

/* A hole keeps its own size, so its header has none. */
INLINE void start_hole(bool mapped, char *at)
{
    if (mapped)
        set_bits(at, EDGE_BITS);
    else
        store(at - WORD, EDGE);
}

INLINE void erase_boundary(bool mapped, const char *at)
{
    if (mapped)
        clear_bits(at, EDGE_BITS);
}

/* The eight bytes of the map that follow a block's window. */
INLINE eight_bytes *second_window(const char *block)
{
    return (eight_bytes *)(map_byte(block) + sizeof(eight_bytes));
}

INLINE bool is_long(const char *block, size_t size)
{
    return size + (uintptr_t)block % BYTE_COVERS > 3 * sizeof(eight_bytes) * BYTE_COVERS;
}

/* Makes a used block from a boundary. In the map, that boundary is already `edge` or not. */
INLINE void write_size(bool mapped, char *block, size_t size, bool edge)
{
    assert(size >= MIN_BLOCK && size % GRANULE == 0 && mapped == is_mapped(block + size));
    if (!mapped) {
        store(block - WORD, size | edge);
        return;
    }
    set_bits(block + size, PLAIN_BITS);
    if (is_long(block, size))
        *second_window(block) = size | LONG_BITS;
}

INLINE void forget_size(bool mapped, const char *block, size_t size)
{
    if (mapped && is_long(block, size))
        *second_window(block) = 0;
}

INLINE size_t size_in(bool mapped, const char *block)
{
    if (!mapped)
        return load(block - WORD) & ~(size_t)EDGE;
    const uint64_t first = map_window(block);
    if (first)
        return (size_t)__builtin_ctzll(first) * BIT_COVERS + GRANULE;
    const uint64_t second = *second_window(block);
    if (second % 4 == LONG_BITS)
        return (size_t)(second - LONG_BITS);
    const size_t zeros = second ? 64 + (size_t)__builtin_ctzll(second)
                                : 128 + (size_t)__builtin_ctzll(second_window(block)[1]);
    return (zeros - map_shift(block)) * BIT_COVERS + GRANULE;
}

INLINE size_t size_of(const char *block)
{
    return size_in(is_mapped(block), block);
}
