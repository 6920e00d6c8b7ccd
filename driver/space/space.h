/*
 * Where the heap's space went, worked out from the addresses that the allocator returned and with
 * no knowledge of its blocks.
 */
#ifndef SPACE_H
#define SPACE_H

#include <stdio.h>

#include "driver/replay/result.h"

enum space_part { SPACE_PAYLOAD, SPACE_TAGS, SPACE_HOLES, SPACE_END, SPACE_PARTS };
enum { SPACE_TOP = 3 };

extern const char *const space_part_names[SPACE_PARTS];

/* Things of one size: holes, or requests that grew the heap. */
struct space_group {
    uint64_t size, count, bytes;
    size_t example;        /* the offset of a hole, or the op of a request */
    uint32_t below, above; /* the sizes of the live blocks beside that hole */
    uint32_t unlike;       /* how many of the holes lie between other sizes */
    uint32_t tenant;       /* the size of the last block freed in it, or 0 */
};

/* The final heap, as it was used when the most bytes were live. */
struct space {
    size_t peak_op;
    size_t heap_size, grown_after_peak;
    uint64_t parts[SPACE_PARTS];
    uint64_t hole_count;
    struct space_group holes[SPACE_TOP]; /* those that hold the most bytes */

    /* Requests that grew the heap although it had enough free bytes. */
    uint64_t growth_count, growth_bytes;
    struct space_group growths[SPACE_TOP];
};

/* The result must have a history. */
struct space space_analyse(const struct result *result);

double space_share(const struct space *space, uint64_t bytes); /* as a percentage of the heap */
void space_print_split(FILE *out, const struct space *space);
char *space_describe(const struct space *space, const struct trace *trace);

#endif
