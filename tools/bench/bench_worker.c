/*
 * Measures one allocator on one trace for `make bench` and `make cliffs`, in a process of its own
 * so that a peer can be preloaded. Usage: worker ALLOCATOR TRACE space|time
 *
 * ALLOCATOR is mm, loop, libc, or a preloaded library as LIBRARY[:PREFIX], where PREFIX comes
 * before the names of its malloc, free and realloc. It prints the fastest replay in seconds, then
 * the utilization, the bytes made resident and the heap's size. Those three need `space`, and only
 * mm has a utilization and a heap; they are otherwise 0.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "driver/run/score.h"
#include "driver/run/terms.h"
#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "memlib.h"

enum { HEAP_LIMIT = 2000 << 20 }; /* Peers have none, so ours is as large as 32 bits allow. */

static const double MOST_SECONDS = 0.02, SECONDS_AN_OP = 4e-6; /* to look for a faster replay */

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

/* A library that does not define a name would otherwise pass off libc's function as its own. */
static void *find_function(const char *peer, const char *name)
{
    const int length = (int)strcspn(peer, ":");
    char *const library = kit_format("%.*s", length, peer);
    char *const symbol = kit_format("%s%s", peer + length + (peer[length] == ':'), name);
    void *const handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    void *const function = handle ? dlsym(handle, symbol) : NULL;
    Dl_info home, libc_home;
    if (!function || !dladdr(function, &home) ||
        !dladdr(dlsym(RTLD_DEFAULT, "fopen"), &libc_home) || home.dli_fbase == libc_home.dli_fbase)
        kit_fatal("%s is not loaded, or has no %s of its own", library, symbol);
    free(library);
    free(symbol);
    return function;
}

static struct subject choose_subject(const char *name)
{
    if (strcmp(name, "mm") == 0)
        return subject_mm;
    struct subject subject = *subject_libc();
    if (strcmp(name, "loop") == 0) {
        subject.allocate = give_nothing;
        subject.release = take_nothing;
        subject.resize = resize_nothing;
    } else if (strcmp(name, "libc") != 0) {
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
    if (argc != 4)
        kit_fatal("Run this through make bench");
    const struct subject subject = choose_subject(argv[1]);
    const struct trace trace = trace_read(argv[2]);
    const struct options options = {.subject = &subject, .heap_limit = HEAP_LIMIT};
    struct replay_plan plan = terms_plan(&options, &trace);
    plan.seconds = fmin(MOST_SECONDS, (double)trace.count * SECONDS_AN_OP);
    plan.stop_after_first_run = true;
    const bool wants_space = strcmp(argv[3], "space") == 0 && strcmp(argv[1], "loop") != 0;
    if (wants_space && strcmp(argv[1], "mm") == 0)
        plan.heap_size = run_or_exit(TRIAL_CHECKED, &plan).heap_size;
    const size_t resident = wants_space ? measure_memory(&plan) : 0;
    const double util = score_util(&(struct result){.trace = &trace, .heap_size = plan.heap_size});
    printf("%g %g %zu %zu\n", run_or_exit(TRIAL_TIMED, &plan).secs, util, resident, plan.heap_size);
    return 0;
}
