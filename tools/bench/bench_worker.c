/*
 * Measures one allocator on one trace for `make bench`, in a process of its own so that a peer can
 * be preloaded. Usage: worker ALLOCATOR TRACE SECONDS space|time
 *
 * ALLOCATOR is mm, loop, libc, jemalloc, or the prefix of a preloaded peer's malloc, such as tc_ or
 * mi_. It prints the fastest replay in seconds. With `space` it adds the size of the heap (mm only)
 * and the bytes made resident; these are otherwise 0.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "driver/run/terms.h"
#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "driver/support/text.h"
#include "memlib.h"

/* ---- The bare loop: an allocator that does nothing ---- */

static void *give_nothing(size_t size)
{
    static char nothing;
    (void)size;
    return &nothing;
}

static void take_nothing(void *payload)
{
    (void)payload;
}

static void *resize_nothing(void *payload, size_t size)
{
    (void)payload;
    return give_nothing(size);
}

static void *find_function(const char *prefix, const char *name)
{
    char *const symbol = kit_format("%s%s", prefix, name);
    void *const function = dlsym(RTLD_DEFAULT, symbol);
    if (!function)
        kit_fatal("%s is not loaded", symbol);
    free(symbol);
    return function;
}

static struct subject choose_subject(const char *name)
{
    struct subject subject = strcmp(name, "mm") == 0 ? subject_mm : *subject_libc();
    if (strcmp(name, "loop") == 0) {
        subject.allocate = give_nothing;
        subject.release = take_nothing;
        subject.resize = resize_nothing;
    } else if (strcmp(name, "jemalloc") == 0) {
        find_function("", "mallctl"); /* It has no prefix, and simply replaces malloc. */
    } else if (text_ends_with(name, "_")) {
        *(void **)&subject.allocate = find_function(name, "malloc");
        *(void **)&subject.release = find_function(name, "free");
        *(void **)&subject.resize = find_function(name, "realloc");
    }
    return subject;
}

/* ---- Memory: the pages that one replay touches, counted by their faults ---- */

static long faults_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void touch_pages(volatile char *payload, size_t size, size_t page)
{
    for (size_t at = 0; at < size; at += page)
        payload[at] = 1;
    if (size > 0)
        payload[size - 1] = 1;
}

static size_t replay_touching(const struct replay_plan *plan)
{
    const struct subject *const subject = plan->subject;
    const struct trace *const trace = plan->trace;
    const size_t page = mem_pagesize(), table_size = trace->slots * sizeof(void *);
    void **const payloads = kit_alloc_shared(table_size); /* not from the allocator under test */
    struct heap_status heap;
    memset(payloads, 0, table_size);
    memlib_open(plan->heap_limit, 0, &heap);

    const long before = faults_so_far();
    subject->init();
    for (const struct op *op = trace->ops; op < trace->ops + trace->count; op++) {
        void **const payload = &payloads[op->slot];
        if (op->kind == OP_FREE)
            subject->release(*payload);
        else
            *payload = op->kind == OP_ALLOC ? subject->allocate(op->size)
                                            : subject->resize(*payload, op->size);
        touch_pages(*payload, *payload ? op->size : 0, page);
    }
    return (size_t)(faults_so_far() - before) * page;
}

/* After a fork every first write to a page faults, even in memory that the peer already had. */
static size_t measure_memory(const struct replay_plan *plan)
{
    size_t *const resident = kit_alloc_shared(sizeof *resident);
    const pid_t child = fork();
    if (child == 0) {
#ifdef __linux__
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* One fault must be one page. */
#endif
        *resident = replay_touching(plan);
        _exit(0);
    }
    process_wait(child);
    return *resident;
}

static struct result run_or_exit(enum trial_kind kind, const struct replay_plan *plan)
{
    const struct result result =
        trial_run(kind, plan, terms_limits(&(struct options){0}, plan->trace));
    if (result_has_failed(&result))
        kit_fatal("%s: the allocator fails; mdriver will say how", plan->trace->path);
    return result;
}

int main(int argc, char *argv[])
{
    if (argc != 5)
        kit_fatal("Run this through make bench");
    const struct subject subject = choose_subject(argv[1]);
    const struct trace trace = trace_read(argv[2]);
    struct replay_plan plan = terms_plan(&(struct options){.subject = &subject}, &trace);
    plan.seconds = text_to_number("SECONDS", argv[3], 0, 60);
    plan.stop_after_first_run = true;
    const bool wants_space = strcmp(argv[4], "space") == 0 && strcmp(argv[1], "loop") != 0;
    if (wants_space && strcmp(argv[1], "mm") == 0)
        plan.heap_size = run_or_exit(TRIAL_CHECKED, &plan).heap_size;
    const size_t resident = wants_space ? measure_memory(&plan) : 0;
    printf("%g %zu %zu\n", run_or_exit(TRIAL_TIMED, &plan).secs, plan.heap_size, resident);
    return 0;
}
