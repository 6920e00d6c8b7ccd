/* Memory, clocks, checksums, and the way out after an error. */
#include "support.h"

#include <sys/mman.h>

#ifdef MM_SANITIZE
/* Have the sanitizers abort, so that their findings are placed like any other crash. We leak by
 * design. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "abort_on_error=1:detect_leaks=0:handle_segv=0:print_legend=0";
}

const char *__ubsan_default_options(void);
const char *__ubsan_default_options(void)
{
    return "abort_on_error=1";
}
#endif

void kit_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(STATUS_BAD_INPUT);
}

void kit_flush_stdout(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        kit_fatal("cannot write the results to standard output");
}

static void *or_exit(void *memory)
{
    if (!memory)
        kit_fatal("this machine is out of memory");
    return memory;
}

void *kit_alloc(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size));
}

void *kit_resize(void *array, size_t count, size_t size)
{
    return or_exit(count <= SIZE_MAX / size ? realloc(array, count * size) : NULL);
}

void *kit_append(void *array, size_t count, size_t size)
{
    const bool is_full = (count & (count - 1)) == 0; /* The capacity is a power of two. */
    return is_full ? kit_resize(array, count ? 2 * count : 1, size) : array;
}

char *kit_format(const char *format, ...)
{
    va_list arguments;
    char *text;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

void *kit_alloc_shared(size_t size)
{
    void *const memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    return or_exit(memory == MAP_FAILED ? NULL : memory);
}

void kit_free_shared(void *memory, size_t size)
{
    munmap(memory, size);
}

double kit_now(void)
{
    static time_t first_second; /* Small values keep their nanoseconds in a double. */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now); /* On macOS the plain one ticks in microseconds. */
    if (first_second == 0)
        first_second = now.tv_sec;
    return (double)(now.tv_sec - first_second) + (double)now.tv_nsec * 1e-9;
}

double kit_cpu_now(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

uint64_t kit_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

uint64_t kit_mix(uint64_t sum, uint64_t value)
{
    sum ^= value;
    return kit_random(&sum);
}

uint64_t kit_hash(uint64_t sum, const void *bytes, size_t length)
{
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        sum = kit_mix(sum, word);
    }
    memcpy(&word, (const char *)bytes + at, length - at);
    return kit_mix(kit_mix(sum, word), length);
}
