/*
 * The tuned allocator. This is the one unit that is compiled, and docs/tuned.md states its bounds.
 *
 *   | preamble | block | hole | block | block | ... | block | spare room |
 *   heap_start                                      heap_top             heap_brk
 *
 * A freed block is not merged at once. A small one, an object, goes on the stack of its size class,
 * and a large one on the deferred stack. Every table is a block in the heap, made only once the
 * heap can pay for it. A request goes down this list, and stops at the first step that serves it:
 *
 *   1. pop its class's stack, or the deferred stack if the top of that fits exactly   interface.c
 *   2. merge the deferred blocks, and search the bins for a hole                      room.c
 *   3. if the heap would grow while the stacks hold too much, merge them and search   room.c
 *   4. for a huge block, slide the tables out of its way and search                   room.c
 *   5. take from the top of the heap, and extend or close the map                     map.c
 *   6. if the heap is full, let go of all that is held back, and try every hole       room.c
 */
#if !defined(DEBUG) && !defined(NDEBUG)
#define NDEBUG /* The assertions cost nothing unless you compile with -DDEBUG. */
#endif
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

team_t team = {"malloc lab kit", "The kit's tuned allocator", "tuned.c", "", ""};

#ifdef MM_TUNED /* `make POLICY=tuned` defines it, so that any other source is refused. */
#undef MM_TUNED
#endif
#if defined(LIST) || defined(FIT) || defined(ORDER) || defined(FOOTERS) || defined(PLACE) ||       \
    defined(SPLIT) || defined(CHUNK)
#error "The tuned allocator makes every choice itself, apart from LINKS"
#endif
#ifndef LINKS
#define LINKS offset
#endif
#ifndef MM_COUNT_SEARCHES /* `make compare` sets this, in a build that it does not time. */
#define MM_COUNT_SEARCHES 0
#endif
#define JOIN(prefix, value) prefix##value
#define CHOICE(prefix, flag) JOIN(prefix, flag)
#define MM_POLICY (POINTER_LINKS ? "POLICY=tuned LINKS=pointer" : "POLICY=tuned")

enum { LINKS_offset, LINKS_pointer };
enum { POINTER_LINKS = CHOICE(LINKS_, LINKS) == LINKS_pointer }; /* NOLINT(*redundant*) */

/* Read both as `static`. Hot steps are INLINE, and rare ones NOINLINE, out of their way. */
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE static __attribute__((noinline))

/* Each part uses only those before it, and sets its own variables up for mm_init. */
/* clang-format off */
#include "tuned/heap.c"
#include "tuned/boundaries.c"
#include "tuned/crumbs.c"
#include "tuned/bins.c"
#include "tuned/blocks.c"
#include "tuned/stacks.c"
#include "tuned/map.c"
#include "tuned/tables.c"
#include "tuned/room.c"
#include "tuned/large.c"
#include "tuned/refill.c"
#include "tuned/interface.c"
#include "tuned/realloc.c"
#include "tuned/check.c"
/* clang-format on */
