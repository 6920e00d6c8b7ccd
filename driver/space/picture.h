/* The pictures of one trace, each a whole SVG image. */
#ifndef PICTURE_H
#define PICTURE_H

#include "space.h"
#include "timeline.h"

enum { WIDE = 1040, MOST_OPS_BY_BLOCK = 64 };

/* For a small trace: a row for each op, with every block drawn and labelled. */
void picture_blocks(FILE *out, const struct result *result);

/* Address against op. For a failed trace it marks the blocks involved. */
void picture_heap_map(FILE *out, const struct result *result, const struct timeline *timeline);

void picture_growth(FILE *out, const struct result *result, const struct timeline *timeline);
void picture_split(FILE *out, const struct space *space);
void picture_sizes(FILE *out, const struct trace *trace);

#endif
