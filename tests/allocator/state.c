/* Whatever the allocator's variables held before mm_init, they hold the same after it. */
#ifndef SOURCE /* tests/lib/matrix.sh names the source, and every variable that nm finds in it. */
#define SOURCE "mm.c"
#define VARIABLES VARIABLE(heap_start)
#endif
#include SOURCE

#define VARIABLE(name) {#name, &(name), sizeof(name)},

static const struct variable {
    const char *name;
    void *at;
    size_t size;
} variables[] = {VARIABLES}; /* NOLINT(bugprone-sizeof-expression) */

enum { VARIABLE_COUNT = sizeof variables / sizeof *variables };

static char test_heap[1 << 20];
static size_t test_heap_size;

void *mem_heap_lo(void)
{
    return test_heap;
}

void *mem_heap_hi(void)
{
    return test_heap + test_heap_size - 1;
}

void *mem_sbrk(intptr_t increment)
{
    test_heap_size += (size_t)increment;
    return test_heap + test_heap_size - increment;
}

static bool init_over(int junk)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        memset(variables[i].at, junk, variables[i].size);
    test_heap_size = 0;
    return mm_init() == 0;
}

int main(void)
{
    static char clean[VARIABLE_COUNT][4096];
    bool is_reset = init_over(0);
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        memcpy(clean[i], variables[i].at, min(variables[i].size, sizeof *clean));
    is_reset &= init_over(0xff);
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const bool is_same =
            memcmp(clean[i], variables[i].at, min(variables[i].size, sizeof *clean)) == 0;
        printf("%s %s\n", variables[i].name, is_same ? "is reset" : "keeps its old value");
        is_reset &= is_same;
    }
    return !is_reset;
}
