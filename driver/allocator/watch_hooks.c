/*
 * In a watched build, the compiler calls one of these before each load and store. gcc does so for
 * its thread sanitizer, and clang for its coverage, but the library of neither is linked.
 */
#include "allocator.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* Only the compiler calls them. */

#define REPORT(address, size, is_store)                                                            \
    (mdriver_hooks.on_access ? mdriver_hooks.on_access((uintptr_t)(address), size, is_store,       \
                                                       __builtin_frame_address(0))                 \
                             : (void)0)

#define HOOK(name, size, is_store)                                                                 \
    void name(const void *address)                                                                 \
    {                                                                                              \
        REPORT(address, size, is_store);                                                           \
    }

#define HOOKS_FOR(size)                                                                            \
    HOOK(__tsan_read##size, size, false)                                                           \
    HOOK(__tsan_write##size, size, true)                                                           \
    HOOK(__tsan_unaligned_read##size, size, false)                                                 \
    HOOK(__tsan_unaligned_write##size, size, true)                                                 \
    HOOK(__sanitizer_cov_load##size, size, false)                                                  \
    HOOK(__sanitizer_cov_store##size, size, true)

HOOKS_FOR(1)
HOOKS_FOR(2)
HOOKS_FOR(4)
HOOKS_FOR(8)
HOOKS_FOR(16)

void __tsan_read_range(const void *address, size_t size)
{
    REPORT(address, size, false);
}

void __tsan_write_range(const void *address, size_t size)
{
    REPORT(address, size, true);
}

void __tsan_init(void)
{
}

/* build.sh renames the allocator's calls to these. They are weak, since it may have its own. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COPY(name)                                                                                 \
    __attribute__((weak)) void *mdriver_##name(void *to, const void *from, size_t size)            \
    {                                                                                              \
        REPORT(from, size, false);                                                                 \
        REPORT(to, size, true);                                                                    \
        return memmove(to, from, size);                                                            \
    }

#define FILL(name)                                                                                 \
    __attribute__((weak)) void *mdriver_##name(void *to, int byte, size_t size)                    \
    {                                                                                              \
        REPORT(to, size, true);                                                                    \
        return memset(to, byte, size);                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

COPY(memcpy)
COPY(memmove)
COPY(mem_memcpy)
COPY(mm_memcpy)
FILL(memset)
FILL(mem_memset)
FILL(mm_memset)

uint64_t mem_read(const void *from, size_t size);
void mem_write(void *to, uint64_t value, size_t size);

__attribute__((weak)) uint64_t mdriver_mem_read(const void *from, size_t size)
{
    REPORT(from, size, false);
    return mem_read(from, size);
}

__attribute__((weak)) void mdriver_mem_write(void *to, uint64_t value, size_t size)
{
    REPORT(to, size, true);
    mem_write(to, value, size);
}
