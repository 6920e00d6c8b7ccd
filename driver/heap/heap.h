/* A replay's heap at any moment: the program's blocks, and if it was watched, the allocator's. */
#ifndef HEAP_H
#define HEAP_H

#include "driver/run/run.h"

/* ---- history.c ---- */

enum { TAG_ROOM = 16 }; /* so many bytes beside a payload may be its tags and padding */

struct extent {
    size_t offset; /* from the heap's start */
    size_t size;   /* 0 for no block */
    size_t slack;  /* what its header says it has besides, if that is more than tags would take */
};

static inline size_t extent_end(struct extent extent)
{
    return extent.offset + extent.size;
}

struct history_walk {
    const struct result *result;
    size_t done;                  /* how many ops have happened */
    struct extent *live;          /* by slot */
    struct extent removed, added; /* by the last op; a realloc does both */
    uint64_t live_bytes;
    size_t heap_size;
    size_t header; /* which of a step's tags, or past them if neither is one */
};

struct history_walk history_begin(const struct result *result);
bool history_next(struct history_walk *walk);
void history_end(struct history_walk *walk);

/* The heap's size after a call. One that failed has no step, but may have grown the heap. */
size_t history_heap_after(const struct result *result, size_t call);
size_t history_final_size(const struct result *result); /* after the last step */

/* The live blocks, lowest first, in a new array that an empty one ends. */
struct extent *history_sorted(const struct history_walk *walk);

/* ---- layout.c and survey.c. A block is known by the offset of its header. ---- */

enum fault_kind {
    FAULT_GAP,       /* The sizes lead to no header, with live blocks still to come. */
    FAULT_OVERRUN,   /* A block ends past brk. */
    FAULT_ODD_SIZE,  /* It would leave the next payload unaligned. */
    FAULT_TOO_SMALL, /* for its live payload */
    FAULT_COVERS,    /* another block's live payload */
    FAULT_LIVE_FREE,
    FAULT_SHORT, /* The sizes stop before brk. */

    /* These harm only a call that reads their word. */
    FAULT_FREE_FOOTER,
    FAULT_USED_FOOTER,
    FAULT_EPILOGUE,
    FAULT_PREVIOUS_BIT,
    FAULT_NEXT_LINK,
    FAULT_PREVIOUS_LINK,
    FAULT_BACK_LINK,
    FAULT_CYCLE,
    FAULT_STRAY_ROOT, /* It leads to no block. */
    FAULT_USED_ROOT,
    FAULT_UNLISTED,

    /* These only waste space. */
    FAULT_LEAKED,
    FAULT_SLACK,
    FAULT_UNMERGED,
    FAULT_KINDS
};

struct fault {
    enum fault_kind kind;
    uintptr_t word; /* the address of what is wrong */
    size_t block, size;
    size_t other;   /* another size or block, as the kind requires */
    bool is_learnt; /* Its rule was seen to hold, and is not just assumed. */
};

/* How the allocator describes its blocks. Offsets are from a header, and 0 where there is none. */
struct layout {
    size_t payload;       /* 0 if no layout could be learnt */
    size_t tag;           /* the width of a header or a footer */
    uint32_t mask, extra; /* A block's size is `(header & mask) + extra`. */
    uint32_t used_bit;    /* bit 0 of a used block's header */
    uint32_t after_used;  /* bit 1 of the header after a used block */
    size_t first, lowest; /* the first block, and the first that is no prologue */
    size_t next, previous;
    uint32_t bias;      /* A link is the low 32 bits of this plus a block. */
    struct idmap votes; /* for each rule: how much more often it held than not */
};

static inline size_t layout_size(const struct layout *layout, uint64_t tag)
{
    return (size_t)(tag & layout->mask) + layout->extra;
}

static inline bool layout_is_used(const struct layout *layout, uint64_t tag)
{
    return (tag & 1) == layout->used_bit;
}

struct block_tags {
    size_t header, size;
    bool is_used;
    size_t payload; /* how many bytes of it are live */
    size_t list;    /* the first that reaches it, from 1 */
};

struct survey {
    struct block_tags *blocks;
    size_t count;
    struct fault *faults;
    size_t fault_count;
};

/* ---- image.c ---- */

/* A moment is the access that is about to happen. Call 0 is mm_init, and op N is call N + 1. */
struct image {
    const struct trace *trace;
    struct allocator allocator; /* as it was built to be watched */
    enum watching watching;
    struct result result;
    struct watch *watch;
    uintptr_t start;
    size_t alignment;
    size_t calls, end;            /* how many began, and were wanted */
    const struct access **starts; /* of each, and then the end */
    uintptr_t *fixed;             /* the words ever stored to that are in no block, up to a 0 */
    bool only_reallocs_fail; /* Several traces with no realloc pass, and none of those fails. */
    struct layout layout;
    struct image *tutor; /* of a trace that got further, to learn the layout from too, or NULL */

    const struct access *moment;
    size_t heap_size;
    struct idmap writers; /* by word: the number of its last store, from 1 */
    struct history_walk walk;
    struct extent *live; /* sorted */
};

/*
 * Replays `end` calls of the run in which `like` happened, on the same kind of heap, and learns the
 * layout. Returns NULL if the allocator cannot be watched, or if no watched build fails there too.
 */
struct image *image_take(const struct run *run, const struct trace *trace,
                         const struct failure *like, size_t end);
void image_close(struct image *image);

/* Goes to a moment within a call, when the op's own block is not live, or to the call's end. */
void image_seek(struct image *image, const struct access *moment, size_t call);
void image_seek_end(struct image *image, size_t call);
void image_move(struct image *image, const struct access *moment); /* for reading words only */

static inline const struct access *image_first(const struct image *image, size_t call)
{
    return image->starts[call];
}

static inline const struct access *image_end(const struct image *image, size_t call)
{
    return image->starts[call + 1];
}

/* Call 0 is mm_init, which is no op. */
static inline bool image_call_is(const struct image *image, size_t call, enum op_kind kind)
{
    return call > 0 && image->trace->ops[call - 1].kind == kind;
}

static inline bool image_is_in_heap(const struct image *image, const struct access *access)
{
    return access->address - image->start < access->heap_size;
}

/* The last access of that kind in a call to any of these bytes, or NULL. */
const struct access *image_last(const struct image *image, size_t call, enum access_kind kind,
                                uintptr_t address, size_t size);

/* The next access to a word, if it is of that kind. */
const struct access *image_next(const struct access *from, const struct access *end, uintptr_t word,
                                enum access_kind kind);

/* NULL unless the call read this word before it wrote it. */
const struct access *image_first_load(const struct image *image, size_t call, uintptr_t word);

/* The allocator's store that this one overwrote, or NULL. */
const struct access *image_overwritten(const struct image *image, const struct access *store);

/* The last store to a word, the program's too, or NULL. */
const struct access *image_writer(struct image *image, uintptr_t word);

/* Returns false unless the allocator wrote that word last. */
bool image_read(struct image *image, uintptr_t word, uint32_t *value);

bool image_is_global(const struct image *image, uintptr_t address); /* of the allocator's */
const char *image_name_word(const struct image *image, uintptr_t address);

void layout_learn(struct image *image);

/* The blocks at this moment, and the learnt rules that they break. */
struct survey survey_take(struct image *image);
void survey_free(struct survey survey);

/* The same with a layout on trial. Every rule gets its votes, and there are no faults. */
struct survey survey_vote(struct image *image, struct layout *layout);
int32_t survey_votes(struct layout *layout, enum fault_kind kind);

/* The block that holds this offset, or that starts there, or NULL. */
struct block_tags *survey_find(const struct survey *survey, size_t offset);
struct block_tags *survey_block_at(const struct survey *survey, size_t header);

/* The block that a link or a root leads to, or NULL. */
struct block_tags *survey_follow(struct image *image, const struct survey *survey, uintptr_t word);

/* One sentence, as of this moment. */
char *survey_describe(struct image *image, struct fault fault);
const char *survey_name(const struct image *image, size_t header); /* "block at offset 16" */

#endif
