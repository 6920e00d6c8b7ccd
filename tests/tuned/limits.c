/* A program for libmm.so, about very large blocks and limits. Its argument names the test. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

static const size_t MIB = 1 << 20;

static void test_large(void)
{
    const size_t size = 5000 * MIB;
    char *const large = malloc(size);
    assert(large);
    large[0] = large[size - 1] = 1;
    char *small[5000]; /* Most lie above the large block. */
    for (size_t i = 0; i < 5000; i++)
        small[i] = memset(malloc(32), (int)i, 32);
    for (size_t i = 0; i < 5000; i++) {
        assert(small[i][0] == (char)i && small[i][31] == (char)i);
        free(small[i]);
    }
    assert(large[0] == 1 && large[size - 1] == 1);
    free(large);
}

static void test_calloc(void)
{
    for (int turn = 0; turn < 2; turn++) { /* The second gets the first one's place. */
        char *const huge = calloc(2000, MIB);
        assert(huge && huge[1000 * MIB] == 0);
        huge[1000 * MIB] = 1;
        free(huge);
    }
    struct rusage usage;
    assert(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 200000);
}

/* Each block starts on what the last one dirtied, and ends on memory that is new. */
static void test_calloc_zeroes(void)
{
    for (size_t size = 1001; size < 70 * MIB; size += size + 7) {
        char *const block = calloc(1, size);
        assert(block && block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        free(memset(block, 1, size));
    }
}

static void test_exhaust(void)
{
    errno = 0;
    assert(!malloc(3000 * MIB) && errno == ENOMEM);
    void *const own = mmap(NULL, 600 * MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    assert(own != MAP_FAILED && munmap(own, 600 * MIB) == 0); /* The failure used up nothing. */
    void *chain = NULL;
    size_t count = 0;
    for (void **link; (link = malloc(MIB)); chain = link, count++)
        *link = chain;
    assert(count > 500 && count < 1500 && errno == ENOMEM && !realloc(chain, 100 * MIB));
    free(chain);
    assert(malloc(MIB) == chain);
}

int main(int argc, char *argv[])
{
    assert(argc == 2);
    if (strcmp(argv[1], "large") == 0) {
        test_large();
    } else if (strcmp(argv[1], "exhaust") == 0) {
        test_exhaust();
    } else {
        test_calloc_zeroes();
        test_calloc();
    }
    return 0;
}
