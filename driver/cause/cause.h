/*
 * From a failure to the line that broke the heap. origin.c goes back to the call that first went
 * wrong, the clues_ files look inside that call, and blame.c picks a function from the stack.
 */
#ifndef CAUSE_H
#define CAUSE_H

#include "driver/diagnose/diagnose.h"

/* ---- blame.c ---- */

/* Accessors are always passed over. Of the rest of the stack, a rule picks: */
enum blame_rule {
    BLAME_ITSELF, /* the innermost, even if other traces have cleared it */
    BLAME_INNERMOST,
    BLAME_CALLER,
    BLAME_ENTRY, /* mm_malloc or mm_realloc, which turn a request into a size */
    BLAME_OUTERMOST,
    BLAME_IF_OUTERMOST /* Any other is named, but was as likely handed a bad pointer. */
};

struct blame {
    struct source_place place;     /* Its function is "" if there is none. */
    struct source_place neighbour; /* where the access itself was made, or else the caller */
    bool is_innermost;
    size_t depth;
};

struct blame blame_access(const struct image *image, const struct access *access,
                          enum blame_rule rule);

/* Of the function that made this access: its first, and the first after it has returned. */
const struct access *blame_start(const struct image *image, const struct access *access);
const struct access *blame_return(const struct image *image, const struct access *access);

/* Whether that function was given the middle of a free block to link, which is no fault of its. */
bool blame_was_misled(struct image *image, const struct access *access);

/* ---- origin.c ---- */

struct origin {
    size_t call;
    struct fault fault; /* as that call left it */
    bool has_fault;
};

/* The call since which a fault has been there, given that it is when `seen` returns. */
struct origin origin_of_fault(struct image *image, struct fault fault, size_t seen);

/* Goes back while a call met an older fault. With `meets_all`, this one need not have read it. */
struct origin origin_trace_back(struct image *image, size_t call, bool meets_all);

/* The first of the faults in the tags that a call has made by this moment. */
struct origin origin_of_unsound(struct image *image, size_t call, const struct access *moment);

/* The store since which the fault has been there, or for FAULT_KINDS, any such fault. Or NULL. */
const struct access *origin_store(struct image *image, struct origin origin);

/* ---- the clues_ files ---- */

/* A clue that does not fit gives one with no `fact`. One with no `access` blames nobody. */
struct clue {
    const char *fact;
    const struct access *access;
    const char *verb; /* what the function that made that access did */
    enum blame_rule rule;
    const struct access *other; /* that bears on it, or NULL */
    const char *other_verb;
    const struct access *seen; /* from when it shows, if that is not `other` or else `access` */
};

enum { AMPLE_TAGS = 32 }; /* bytes, with padding */

#define NO_CLUE ((struct clue){0})
#define WAS_READ "It was read"

static inline struct clue clue_at(const char *fact, const struct access *access, const char *verb,
                                  enum blame_rule rule)
{
    return (struct clue){fact, access, verb, .rule = rule};
}

static inline struct clue clue_with(struct clue clue, const char *verb, const struct access *other)
{
    clue.other = other;
    clue.other_verb = verb;
    return clue;
}

struct clue clue_of_whole_call(const struct image *image, size_t call, const char *fact);
struct clue clue_of_choice(struct image *image, size_t call);
struct clue clue_of_placing(struct image *image, size_t call);
struct clue clue_of_prologue(struct image *image);
struct clue clue_of_stray_root(struct image *image, size_t call);
struct clue clue_of_listing_twice(struct image *image, size_t call);
struct clue clue_of_unlinker(const struct image *image, size_t header, const struct access *moment,
                             const char *fact);
struct clue clue_of_small_block(struct image *image, const struct access *store);
struct clue clue_of_broken_tags(struct image *image, size_t call);
struct clue clue_of_fault(struct image *image, struct origin origin);
struct clue clue_of_unwritten_word(struct image *image, size_t call);
struct clue clue_of_bad_value(struct image *image, size_t call);
struct clue clue_of_stale_global(struct image *image);
struct clue clue_of_exhaustion(struct image *image, size_t call);
struct clue clue_of_failure(struct image *image, size_t call);

/* ---- cause.c ---- */

/* Watches the allocator, and gives the soonest failure, if there is one, its cause. */
void cause_find(const struct run *run);

#endif
