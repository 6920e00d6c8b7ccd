/* The heap as one line of text, such as |..168..[0:24].<3:100>..3944..| */
#include "space.h"

enum { WIDTH = 56 }; /* No block is added once the line is this long. */

const char sketch_key[] =
    "[id:size] is a live payload, ..N.. a gap of N bytes, . a gap of up to 16, "
    "and <> marks the op's place.";

struct piece {
    char text[48];
};

struct sketch {
    const struct history_walk *walk;
    const int32_t *ids;
    size_t focus;
};

static struct piece draw_block(const struct sketch *sketch, uint32_t slot)
{
    const struct extent block = sketch->walk->live[slot];
    const char *const ends = sketch->focus - block.offset < block.size ? "<>" : "[]";
    struct piece drawn;
    snprintf(drawn.text, sizeof drawn.text, "%c%" PRId32 ":%zu%c", ends[0], sketch->ids[slot],
             block.size, ends[1]);
    return drawn;
}

/* NULL_SLOT stands for either end of the heap. */
static struct piece draw_gap(const struct sketch *sketch, uint32_t below, uint32_t above)
{
    const struct history_walk *const walk = sketch->walk;
    const size_t start = extent_end(walk->live[below]);
    const size_t size = (above == NULL_SLOT ? walk->heap_size : walk->live[above].offset) - start;
    const bool is_focus = sketch->focus - start < size;
    struct piece drawn = {{size > 0 ? '.' : '\0'}};
    if (is_focus || size > TAG_ROOM)
        snprintf(drawn.text, sizeof drawn.text, is_focus ? "<..%zu..>" : "..%zu..", size);
    return drawn;
}

/* Takes a block from each side in turn. `beyond` ends as the first on each that is not drawn. */
static void spread(const struct sketch *sketch, const struct order *order, uint32_t beyond[2])
{
    size_t width = 0;
    for (enum side side = ABOVE; width < WIDTH && (beyond[BELOW] || beyond[ABOVE]); side = !side) {
        const uint32_t slot = beyond[side];
        if (slot == NULL_SLOT)
            continue;
        const struct extent block = sketch->walk->live[slot];
        beyond[side] = order_next(order, side == BELOW ? block.offset : extent_end(block), side);
        const struct piece gap = side == BELOW ? draw_gap(sketch, beyond[side], slot)
                                               : draw_gap(sketch, slot, beyond[side]);
        width += strlen(draw_block(sketch, slot).text) + strlen(gap.text);
    }
}

void sketch_print(FILE *out, const struct history_walk *walk, const struct order *order,
                  const int32_t ids[], size_t focus)
{
    const struct sketch sketch = {walk, ids, focus};
    const size_t centre = focus < walk->heap_size ? focus : walk->heap_size;
    uint32_t beyond[2] = {order_next(order, centre, BELOW), order_next(order, centre, ABOVE)};
    spread(&sketch, order, beyond);
    fputc(beyond[BELOW] == NULL_SLOT ? '|' : '~', out);
    for (uint32_t below = beyond[BELOW];;) {
        const uint32_t slot = order_next(order, extent_end(walk->live[below]), ABOVE);
        fputs(draw_gap(&sketch, below, slot).text, out);
        if (slot == beyond[ABOVE])
            break;
        fputs(draw_block(&sketch, slot).text, out);
        below = slot;
    }
    fputc(beyond[ABOVE] == NULL_SLOT ? '|' : '~', out);
}
