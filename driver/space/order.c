/* The live blocks of a history walk in address order, so that a block's neighbours can be found. */
#include "space.h"

struct order_node {
    size_t offset;
    uint32_t child[2]; /* by side */
};

static uint64_t priority(uint64_t slot)
{
    return kit_random(&slot);
}

static uint32_t *link_towards(const struct order *order, uint32_t slot, size_t offset)
{
    return &order->nodes[slot].child[offset > order->nodes[slot].offset];
}

/* The new node takes the place of the first with a lower priority, and splits its subtree. */
static void insert(struct order *order, uint32_t slot, size_t offset)
{
    uint32_t *link = &order->root;
    while (*link != NULL_SLOT && priority(*link) > priority(slot))
        link = link_towards(order, *link, offset);
    uint32_t *ends[2] = {&order->nodes[slot].child[BELOW], &order->nodes[slot].child[ABOVE]};
    for (uint32_t rest = *link; rest != NULL_SLOT;) {
        const enum side side = order->nodes[rest].offset > offset ? ABOVE : BELOW;
        *ends[side] = rest;
        ends[side] = link_towards(order, rest, offset);
        rest = *ends[side];
    }
    *ends[BELOW] = *ends[ABOVE] = NULL_SLOT;
    order->nodes[slot].offset = offset;
    *link = slot;
}

/* The node's two subtrees are zipped into one. */
static void erase(struct order *order, uint32_t slot)
{
    const struct order_node node = order->nodes[slot];
    uint32_t *link = &order->root;
    while (*link != slot)
        link = link_towards(order, *link, node.offset);
    uint32_t rest[2] = {node.child[BELOW], node.child[ABOVE]};
    while (rest[BELOW] != NULL_SLOT && rest[ABOVE] != NULL_SLOT) {
        const enum side side = priority(rest[ABOVE]) > priority(rest[BELOW]) ? ABOVE : BELOW;
        *link = rest[side];
        link = link_towards(order, rest[side], node.offset);
        rest[side] = *link;
    }
    *link = rest[rest[BELOW] == NULL_SLOT];
}

struct order order_begin(const struct history_walk *walk)
{
    const uint32_t slots = walk->result->trace->slots;
    struct order order = {.nodes = kit_alloc(slots, sizeof *order.nodes)};
    for (uint32_t slot = 0; slot < slots; slot++)
        if (walk->live[slot].size > 0)
            insert(&order, slot, walk->live[slot].offset);
    return order;
}

void order_follow(struct order *order, const struct history_walk *walk)
{
    const uint32_t slot = walk->result->trace->ops[walk->done - 1].slot;
    if (walk->removed.size > 0)
        erase(order, slot);
    if (walk->added.size > 0)
        insert(order, slot, walk->added.offset);
}

void order_end(struct order *order)
{
    free(order->nodes);
}

uint32_t order_next(const struct order *order, size_t offset, enum side side)
{
    uint32_t nearest = NULL_SLOT;
    for (uint32_t slot = order->root; slot != NULL_SLOT;) {
        const struct order_node *const node = &order->nodes[slot];
        const bool is_on_that_side = side == ABOVE ? node->offset >= offset : node->offset < offset;
        nearest = is_on_that_side ? slot : nearest;
        slot = node->child[is_on_that_side ? !side : side];
    }
    return nearest;
}
