/* What build.sh puts in every module beside the allocator: memlib, and the ways out. */
#include "memlib.c"

/* For timing, the handout's own memlib.c is linked too, and takes the place of these. */
#pragma weak mem_init
#pragma weak mem_deinit
#pragma weak mem_reset_brk
#pragma weak mem_sbrk
#pragma weak mem_heap_lo
#pragma weak mem_heap_hi
#pragma weak mem_heapsize
#pragma weak mem_pagesize

struct hooks mdriver_hooks;

/*
 * The allocator is built to call these in place of libc's, which would not let us see where it was
 * called from.
 */
_Noreturn void mdriver_exit(int status);
_Noreturn void mdriver_abort(void);
_Noreturn void mdriver_assert_fail(const char *claim, const char *file, unsigned line,
                                   const char *function);

static void note_end(const void *frame)
{
    if (mdriver_hooks.on_end)
        mdriver_hooks.on_end(frame);
}

void mdriver_exit(int status)
{
    note_end(__builtin_frame_address(0));
    exit(status);
}

void mdriver_abort(void)
{
    note_end(__builtin_frame_address(0));
    abort();
}

void mdriver_assert_fail(const char *claim, const char *file, unsigned line, const char *function)
{
    note_end(__builtin_frame_address(0));
    fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, claim);
    abort();
}

/* The names that 2016 adds to memlib. An older allocator may use them for something else. */
#define WEAK __attribute__((weak))

WEAK void *mem_memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length); /* The handout's version survives an overlapping copy down. */
}

WEAK void *mem_memset(void *to, int byte, size_t length)
{
    return memset(to, byte, length);
}

WEAK uint64_t mem_read(const void *from, size_t length)
{
    uint64_t value = 0;
    memcpy(&value, from, KIT_MIN(length, sizeof value));
    return value;
}

WEAK void mem_write(void *to, uint64_t value, size_t length)
{
    memcpy(to, &value, KIT_MIN(length, sizeof value));
}

WEAK void hprobe(void *payload, int offset, size_t count)
{
    const unsigned char *const start = (unsigned char *)payload + offset;
    printf("Bytes from %p:", (const void *)start);
    for (size_t i = 0; i < count; i++)
        printf(" %02x", start[i]);
    putchar('\n');
}

/* Penn State calls them mm_sbrk and so on. */
#define ALSO_AS_MM(type, name, parameters, arguments)                                              \
    WEAK type mm_##name parameters                                                                 \
    {                                                                                              \
        return mem_##name arguments;                                                               \
    }
ALSO_AS_MM(void *, sbrk, (intptr_t increment), (increment))
ALSO_AS_MM(void *, heap_lo, (void), ())
ALSO_AS_MM(void *, heap_hi, (void), ())
ALSO_AS_MM(size_t, heapsize, (void), ())
ALSO_AS_MM(size_t, pagesize, (void), ())
ALSO_AS_MM(void *, memcpy, (void *to, const void *from, size_t length), (to, from, length))
ALSO_AS_MM(void *, memset, (void *to, int byte, size_t length), (to, byte, length))
