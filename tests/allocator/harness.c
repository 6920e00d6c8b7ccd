/*
 * Runs every test of one build of mm.c. It prints the policy that the build is seen to follow, and
 * then a hash of its placements, for tests/policies.sh to judge.
 */
#include "harness.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver/support/support.h"

enum { JUNK = 0xb7, MOST_JUNK = 1 << 20 };

static const size_t RESERVED = (size_t)(sizeof(size_t) > 4 ? 11ULL << 29 : 1ULL << 30);

struct heap_rules heap_rules;
size_t refusals;

static char *reservation;
static size_t granted;
static uint64_t refusal_seed;

void harness_fail(const char *what, const char *file, int line)
{
    print_complaint();
    printf("%s:%d: expected %s\n", file, line, what);
    exit(1);
}

void *mem_heap_lo(void)
{
    return reservation + heap_rules.start_offset;
}

void *mem_heap_hi(void)
{
    return (char *)mem_heap_lo() + granted - 1;
}

size_t mem_heapsize(void)
{
    return granted;
}

void *mem_sbrk(intptr_t increment)
{
    EXPECT(increment >= 0 && increment <= INT_MAX); /* The classic one takes an int. */
    const size_t limit = heap_rules.limit ? heap_rules.limit : RESERVED - heap_rules.start_offset;
    if ((size_t)increment > limit - granted ||
        (heap_rules.refuse_in && kit_random(&refusal_seed) % heap_rules.refuse_in == 0)) {
        refusals++;
        return (void *)-1;
    }
    char *const old_brk = (char *)mem_heap_lo() + granted;
    granted += (size_t)increment;
    return memset(old_brk, JUNK, increment < MOST_JUNK ? (size_t)increment : MOST_JUNK);
}

void start_over(struct heap_rules rules)
{
    heap_rules = (struct heap_rules){.start_offset = rules.start_offset};
    granted = 0;
    EXPECT(mm_init() == 0);
    heap_rules = rules;
}

static void test_failing_init(void)
{
    heap_rules = (struct heap_rules){.limit = 1};
    granted = 0;
    EXPECT(mm_init() < 0);
}

int main(int argc, char *argv[])
{
    const uint64_t seeds = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    reservation =
        mmap(NULL, RESERVED, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    EXPECT(reservation != MAP_FAILED);
    test_failing_init();
    test_edges();
    for (uint64_t seed = 1; seed <= seeds; seed++)
        test_model(seed, true);
    test_build();
    printf("%016" PRIx64 "\n", test_model(0, false));
    return 0;
}
