/*
 * Where the heap's space went, worked out from the addresses that the allocator returned and with
 * no knowledge of its blocks.
 */
#ifndef SPACE_H
#define SPACE_H

#include <stdio.h>

#include "driver/replay/result.h"

enum space_part { SPACE_PAYLOAD, SPACE_TAGS, SPACE_HOLES, SPACE_OTHER, SPACE_END, SPACE_PARTS };
enum { SPACE_TOP = 3 };

/* Why a block that moved could have stayed. */
enum needless_move { DID_NOT_GROW, HAD_ROOM_ABOVE, WAS_LAST, NEEDLESS_KINDS };

extern const char *const space_part_names[SPACE_PARTS];

/* Things of one size: holes, other gaps, or requests that grew the heap. */
struct space_group {
    uint64_t size, count, bytes;
    size_t example;      /* the offset of a hole, or the op of a request */
    size_t below, above; /* the sizes of the live blocks beside that hole */
    uint32_t unlike;     /* how many of the holes lie between other sizes */
    size_t tenant;       /* the size of the last block freed over its middle, or 0 */
    size_t largest_hole; /* at the moment of that request */
};

/* Calls to mm_realloc that changed or kept the size of a live block. */
struct space_reallocs {
    uint64_t count, moved, bytes_copied;
    struct space_needless {
        uint64_t count;
        size_t first_op;
    } needless[NEEDLESS_KINDS];
};

/* The final heap, as it was used when the most bytes were live. */
struct space {
    size_t peak_op;
    size_t heap_size, grown_after_peak;
    size_t reach; /* where the highest payload ever ended */
    uint64_t parts[SPACE_PARTS];
    uint64_t block_count, hole_count;
    struct space_group holes[SPACE_TOP];  /* those that hold the most bytes */
    struct space_group others[SPACE_TOP]; /* the same of the gaps that are not known to be free */

    /* Requests that grew the heap although enough freed bytes lay unused, and stayed so. */
    uint64_t growth_count, growth_bytes;
    struct space_group growths[SPACE_TOP];

    struct space_reallocs reallocs;
};

/* The result must have a history. */
struct space space_analyse(const struct result *result);

double space_share(const struct space *space, uint64_t bytes); /* as a percentage of the heap */
void space_print_split(FILE *out, const struct space *space);
char *space_describe(const struct space *space, const struct trace *trace);

#endif
