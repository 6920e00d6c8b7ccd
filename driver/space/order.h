/* The live blocks of a history walk in address order, so that a block's neighbours can be found. */
#ifndef ORDER_H
#define ORDER_H

#include "history.h"

/* A treap: a search tree by offset, kept shallow by being a heap by a hash of the slot. */
struct order {
    struct order_node *nodes; /* by slot */
    uint32_t root;
};

enum side { BELOW, ABOVE };

struct order order_begin(const struct history_walk *walk); /* with the blocks live at this moment */
void order_follow(struct order *order, const struct history_walk *walk); /* after history_next */
void order_end(struct order *order);

/* The slot of the nearest block that starts below `offset`, or at or above it, or NULL_SLOT. */
uint32_t order_next(const struct order *order, size_t offset, enum side side);

#endif
