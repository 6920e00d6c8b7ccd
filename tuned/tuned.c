/*
 * The tuned allocator: mm.c's segregated best fit, under caches and slabs. This file is the one
 * unit that is compiled. It includes mm.c, whose entry points it renames, and then its own parts.
 *
 * Caches. A freed object goes on a stack for its size, still marked used, and malloc pops it again.
 * An empty stack is refilled with a batch that grows with demand. Stacks that hold too much are
 * flushed to the free lists, but only when the heap would otherwise grow. Blocks too large for a
 * cache wait on one stack, `deferred`, until a request of another size needs the room.
 *
 * Slabs. A header can cost a whole ALIGNMENT of padding: 32 bytes become 48. Once such a size is in
 * demand, its objects become header-less slots in a slab, an ordinary block of whole pages.
 *
 *   | header | slot | slot | ... | slot | struct slab |
 *            ^ a page boundary
 *
 * The page map has a byte for each page. It is 0 outside slabs, and otherwise gives the slots'
 * class and the number of pages to the slab's last.
 *
 * Classes 1 to SLAB_CLASSES are slots, and those above are blocks. Every table is a block in the
 * heap, made only when the heap is large enough to pay for it.
 */
#if defined(LIST) || defined(FIT) || defined(ORDER) || defined(LINKS) || defined(FOOTERS) ||       \
    defined(PLACE)
#error "The tuned allocator makes every choice itself: compile it without policy flags"
#endif
#undef MM_TUNED /* `make POLICY=tuned` defines it, so that any other source is refused. */
#define LIST segregated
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
#define MM_POLICY "POLICY=tuned"

/* Each part uses only those before it, apart from search.c's call to reclaim. */
/* clang-format off */
#include "tuned/classes.c"
#include "tuned/search.c"
#include "tuned/slabs.c"
#include "tuned/reclaim.c"
#include "tuned/refill.c"
#include "tuned/tables.c"
#include "tuned/interface.c"
#include "tuned/check.c"
/* clang-format on */
