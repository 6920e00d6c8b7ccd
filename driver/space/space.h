/* Where the heap's space went: its history, the sums, and the pictures. */
#ifndef SPACE_H
#define SPACE_H

#include "driver/cause/cause.h"

/* ---- freed.c ---- */

/* A walk that also knows which bytes are free. */
struct pass {
    struct history_walk walk;
    uint64_t *bits; /* one for every 4 bytes */
    uint64_t freed_bytes;
};

struct pass pass_begin(const struct result *result, size_t ops); /* once so many have happened */
bool pass_next(struct pass *pass);
void pass_end(struct pass *pass);

/* From the first to the last free byte in `gap`. */
struct extent pass_freed_within(const struct pass *pass, struct extent gap);

/* ---- order.c ---- */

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

/* ---- sketch.c ---- */

extern const char sketch_key[];

/* Draws as many blocks as fit around `focus`, an offset. `ids` is by slot. */
void sketch_print(FILE *out, const struct history_walk *walk, const struct order *order,
                  const int32_t ids[], size_t focus);

/* ---- inside.c ---- */

extern const char inside_key[];

/* Whole lines. The blocks are those around `focus`, an offset. */
void inside_print(FILE *out, const char *indent, struct image *image, size_t call, size_t focus);

/* ---- space.c ---- */

enum space_part {
    SPACE_PAYLOAD,
    SPACE_TAGS,
    SPACE_SLACK,
    SPACE_HOLES,
    SPACE_OTHER,
    SPACE_END,
    SPACE_PARTS
};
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

/*
 * The final heap, as it was used when the most bytes were live. If much of it was added later, the
 * waste is shared out as it stood at the last growth, which is what made the heap so large.
 */
struct space {
    size_t peak_op, split_op;
    size_t heap_size;
    size_t reach; /* where the highest payload ever ended */
    uint64_t parts[SPACE_PARTS];
    uint64_t live_bytes, block_count, hole_count; /* at the split */
    struct extent slackest;                       /* the block with the most slack... */
    size_t slackest_op;                           /* ...and the op that returned it */
    struct space_group holes[SPACE_TOP];          /* those that hold the most bytes */
    struct space_group others[SPACE_TOP]; /* the same of the gaps that are not known to be free */

    /* Requests that grew the heap although enough freed bytes lay unused, and stayed so. */
    uint64_t growth_count, growth_bytes;
    struct space_group growths[SPACE_TOP];

    struct space_reallocs reallocs;
};

/* The result must have a history. */
struct space space_analyse(const struct result *result);

double space_share(const struct space *space, uint64_t bytes); /* as a percentage of the heap */
void space_print(const struct run *run);                       /* --space */
char *space_describe(const struct space *space, const struct trace *trace);

/* ---- timeline.c ---- */

enum { TIMELINE_COLUMNS = 240, TIMELINE_ROWS = 128 };

/* A run of consecutive ops. */
struct column {
    size_t first_op, end_op;
    uint64_t most_live;
    size_t heap_size; /* after its last op */
    double
        live[TIMELINE_ROWS]; /* the live bytes in each band of addresses, averaged over its ops */
};

struct timeline {
    struct column columns[TIMELINE_COLUMNS];
    size_t column_count;
    size_t row_bytes;
};

/* The result must have a history. The caller frees the timeline. */
struct timeline *timeline_build(const struct result *result);

/* ---- picture.c ---- */

enum { WIDE = 1040, MOST_OPS_BY_BLOCK = 64 };

/* For a small trace: a row for each op, with every block labelled. `image` may be NULL. */
void picture_blocks(FILE *out, const struct result *result, struct image *image);

/* Address against op. For a failed trace it marks the blocks involved. */
void picture_heap_map(FILE *out, const struct result *result, const struct timeline *timeline);

void picture_growth(FILE *out, const struct result *result, const struct timeline *timeline);
void picture_split(FILE *out, const struct space *space);
void picture_sizes(FILE *out, const struct trace *trace);

#endif
