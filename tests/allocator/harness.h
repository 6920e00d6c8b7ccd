/* What the allocator's tests share. They are linked with one build of mm.c, in white_box.c. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stdbool.h>
#include <stdint.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

#define EXPECT(truth) ((truth) ? (void)0 : harness_fail(#truth, __FILE__, __LINE__))
_Noreturn void harness_fail(const char *what, const char *file, int line);

/* A heap of its own, which can refuse at random and start misaligned. */
struct heap_rules {
    size_t limit;       /* 0 for all that is reserved: over 5 GiB at 64 bits */
    unsigned refuse_in; /* mem_sbrk refuses one call in this many; 0 for none */
    size_t start_offset;
};

extern struct heap_rules heap_rules;
extern size_t refusals;

/* Empties the heap and calls mm_init. */
void start_over(struct heap_rules rules);

/* From the white_box.c that is linked in: this folder's, or that of tests/tuned. */
extern const bool has_wide_words, is_tight;
extern const size_t split_flag, chunk_flag, model_phases;
uint64_t examined_so_far(void);
void print_complaint(void); /* what the checker last found wrong */
void expect_no_leaks(void); /* once every block has been freed */
void test_build(void);      /* Its last line of output is the policy that it saw. */

void test_copy_to_grow(void);
void test_edges(void);
uint64_t test_model(uint64_t seed, bool with_hazards); /* returns a hash of where blocks went */
void print_observed_policy(void);

#endif
