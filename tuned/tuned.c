/*
 * The tuned allocator: mm.c's blocks and merging, under a faster search, stacks of freed objects
 * and slabs. This file is the one unit that is compiled. It includes mm.c, whose entry points it
 * renames, and then its own parts. docs/tuned.md explains the design and states its bounds.
 *
 * A freed object goes on a stack for its size, still marked used, and malloc pops it again. Merging
 * waits until the heap would otherwise grow. Every table is a block in the heap, made only when the
 * heap is large enough to pay for it.
 */
#if defined(LIST) || defined(FIT) || defined(ORDER) || defined(FOOTERS) || defined(PLACE) ||       \
    defined(SPLIT) || defined(CHUNK)
#error "The tuned allocator makes every choice itself, apart from LINKS"
#endif
#undef MM_TUNED /* `make POLICY=tuned` defines it, so that any other source is refused. */
#define FIT best

#include <stdbool.h>
#include <stddef.h>

/* Declared static first, mm.c's entry points stay private, and those not called are dropped. */
#define CORE static __attribute__((unused))
CORE int core_init(void);
CORE void *core_malloc(size_t request);
CORE void core_free(void *payload);
CORE void *core_realloc(void *payload, size_t request);
CORE void *core_calloc(size_t count, size_t size);
CORE void *core_memalign(size_t alignment, size_t request);
CORE size_t core_usable_size(void *payload);
CORE bool core_checkheap(int line);

#define mm_init core_init
#define mm_malloc core_malloc
#define mm_free core_free
#define mm_realloc core_realloc
#define mm_calloc core_calloc
#define mm_memalign core_memalign
#define mm_usable_size core_usable_size
#define mm_checkheap core_checkheap
#include "mm.c"
#undef mm_init
#undef mm_malloc
#undef mm_free
#undef mm_realloc
#undef mm_calloc
#undef mm_memalign
#undef mm_usable_size
#undef mm_checkheap

#undef MM_POLICY
#define MM_POLICY (POINTER_LINKS ? "POLICY=tuned LINKS=pointer" : "POLICY=tuned")

/* Each part uses only those before it. */
/* clang-format off */
#include "tuned/classes.c"
#include "tuned/bins.c"
#include "tuned/slabs.c"
#include "tuned/broken.c"
#include "tuned/table.c"
#include "tuned/reclaim.c"
#include "tuned/refill.c"
#include "tuned/large.c"
#include "tuned/interface.c"
#include "tuned/realloc.c"
#include "tuned/check.c"
/* clang-format on */
