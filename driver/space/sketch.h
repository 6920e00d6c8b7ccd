/* The heap as one line of text, such as |..168..[0:24].<3:100>..3944..| */
#ifndef SKETCH_H
#define SKETCH_H

#include <stdio.h>

#include "order.h"

extern const char sketch_key[];

/* Draws as many blocks as fit around `focus`, an offset. `ids` is by slot. */
void sketch_print(FILE *out, const struct history_walk *walk, const struct order *order,
                  const int32_t ids[], size_t focus);

#endif
