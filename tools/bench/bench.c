/* `make bench`: our two builds beside libc and its peers. The arguments are as for mdriver. */
#include "driver/compare/compare.h"

#include <dlfcn.h>
#include <sys/resource.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* A peer's realloc that calls malloc must get its own, and not libc's. Sanitizers forbid that. */
#if !defined(RTLD_DEEPBIND) || defined(MM_SANITIZE)
#undef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

enum { ROUNDS = 5, PLUGS = 100000 };
enum { DEFAULT, TUNED, LOOP, LIBC };
enum { HEAP_LIMIT = 2000 << 20 }; /* Peers have none, so ours is as large as 32 bits allow. */

/* ---- The bare loop, and the peers ---- */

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

static void add_ready(struct comparison *comparison, const char *label, void *(*allocate)(size_t),
                      void (*release)(void *), void *(*resize)(void *, size_t))
{
    struct mdriver_adapter *const mm = kit_alloc(1, sizeof *mm);
    struct allocator *const allocator = kit_alloc(1, sizeof *allocator);
    *mm = (struct mdriver_adapter){allocator_libc()->mm->init, allocate, release, .resize = resize};
    allocator->mm = mm;
    release(allocate(1)); /* A peer sets itself up at its first call, which is no trace's cost. */
    comparison_add(comparison, (struct candidate){label, .ready = allocator});
}

/* A library that does not define a name would otherwise pass off libc's function as its own. */
static void *find_function(void *library, const char *peer, const char *name)
{
    const char *const colon = strchr(peer, ':');
    void *const function = dlsym(library, kit_format("%s%s", colon ? colon + 1 : "", name));
    Dl_info home, libc_home;
    if (!function || !dladdr(function, &home) || !dladdr(dlsym(library, "getpid"), &libc_home) ||
        home.dli_fbase == libc_home.dli_fbase)
        kit_fatal("%s has no %s of its own", peer, name);
    return function;
}

/* A peer is LIBRARY[:PREFIX]. Returns false if it cannot be loaded. */
static bool add_peer(struct comparison *comparison, const char *label, const char *peer)
{
    void *const library =
        dlopen(kit_format("%.*s", (int)strcspn(peer, ":"), peer), RTLD_NOW | RTLD_DEEPBIND);
    if (!library)
        return false;
    void *const allocate = find_function(library, peer, "malloc");
    add_ready(comparison, label, allocate, find_function(library, peer, "free"),
              find_function(library, peer, "realloc"));
    return true;
}

/* Returns the usual peers that are not installed. */
static struct words add_peers(struct comparison *comparison, struct words named)
{
    static const char *const usual[][2] = {{"tcmalloc", "libtcmalloc_minimal.so.4:tc_"},
                                           {"jemalloc", "libjemalloc.so.2"},
                                           {"mimalloc-2", "libmimalloc.so.2:mi_"},
                                           {"mimalloc-3", "libmimalloc.so.3:mi_"}};
    struct words absent = {0};
    for (size_t i = 0; i < KIT_COUNT(usual); i++)
        if (!add_peer(comparison, usual[i][0], usual[i][1]))
            words_add(&absent, usual[i][0]);
    for (size_t i = 0; i < named.count; i++) {
        const char *name = files_name(named.list[i]);
        name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
        if (!add_peer(comparison, kit_format("%.*s", (int)strcspn(name, ".:"), name),
                      named.list[i]))
            kit_fatal("PEERS: %s", dlerror());
    }
    return absent;
}

/* ---- Memory: the pages that one replay touches, counted by their faults ---- */

static double replay_touching(const struct allocator *allocator, const struct trace *trace)
{
    const struct mdriver_adapter *const mm = allocator->mm;
    const size_t page = (size_t)getpagesize(), table_size = trace->slots * sizeof(void *);
    void **const payloads = memset(kit_alloc_shared(table_size), 0, table_size); /* faulted in */
    struct heap_status heap;
    struct rusage before, after;
    if (allocator->memlib)
        allocator->memlib->open(HEAP_LIMIT, 0, &heap);
    getrusage(RUSAGE_SELF, &before);
    mm->init();
    for (const struct op *op = trace->ops; op < trace->ops + trace->count; op++) {
        if (op->kind == OP_FREE) {
            mm->release(payloads[op->slot]);
            continue;
        }
        volatile char *const payload = payloads[op->slot] =
            op->kind == OP_ALLOC ? mm->allocate(op->size)
                                 : mm->resize(payloads[op->slot], op->size);
        for (size_t at = 0; op->size > 0 && at < op->size + page; at += page)
            payload[KIT_MIN(at, op->size - 1)] = 1;
    }
    getrusage(RUSAGE_SELF, &after);
    return (double)(after.ru_minflt - before.ru_minflt) * (double)page;
}

/* After a fork every first write to a page faults, even in memory that the peer already had. */
static void measure_memory(const struct run *run, size_t index, double *resident)
{
    const pid_t child = cleanup_fork(SIGKILL);
    if (child == 0) {
#ifdef __linux__
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* One fault must be one page. */
#endif
        *resident = replay_touching(run->options.allocator, &run->suite.traces[index]);
        _exit(0);
    }
    if (cleanup_wait(child) != 0)
        kit_fatal("%s: an allocator fails when its blocks are used", run->suite.traces[index].path);
}

/* ---- Tables. `resident` has the bytes for each candidate on each trace. ---- */

static void print_traces(const struct comparison *comparison, double *const resident[])
{
    struct table table = {.corner = "trace"};
    for (size_t trace = 0; trace < comparison->suite.count; trace++) {
        if (!comparison_scores(comparison, trace))
            continue;
        table_start_row(&table, comparison->suite.traces[trace].name);
        for (size_t i = 0; i < comparison->count; i++) {
            const struct run one = run_of_one(&comparison->candidates[i].run, trace);
            const struct score score = score_run(&one);
            table_section(&table, comparison->candidates[i].label);
            table_add(&table, "ns", text_figure("%4.1f", 1e6 / score.kops[MEAN_GEOMETRIC]));
            if (i != LOOP)
                table_add(&table, "memory", text_bytes(resident[i][trace]));
            if (i <= TUNED)
                table_add(&table, "util", text_figure("%.1f%%", 100 * score.util));
        }
    }
    puts("\nFor each trace: ns an op, the memory made resident, and our utilization.\n");
    table_print(&table);
}

/* The geometric mean, over the traces that count for utilization. */
static double memory_over_payload(const struct run *run, const double resident[])
{
    double log_sum = 0, count = 0;
    for (size_t i = 0; i < run->suite.count; i++) {
        if (score_counts(run, i, WEIGHT_UTIL)) {
            log_sum += log(resident[i] / (double)run->suite.traces[i].peak);
            count++;
        }
    }
    return exp(log_sum / count);
}

static void print_means(const struct comparison *comparison, double *const resident[])
{
    const double libc_kops = score_run(&comparison->candidates[LIBC].run).kops[MEAN_GEOMETRIC];
    struct table table = {.corner = "allocator"};
    for (size_t i = 0; i < comparison->count; i++) {
        const struct run *const run = &comparison->candidates[i].run;
        const struct score score = score_run(run);
        table_start_row(&table, comparison->candidates[i].label);
        table_section(&table, kit_format("means of %s", text_amount(score.valid, "trace")));
        table_add(&table, "ns an op", text_figure("%.2f", 1e6 / score.kops[MEAN_GEOMETRIC]));
        table_add(&table, "speed vs libc",
                  text_figure("%.2fx", score.kops[MEAN_GEOMETRIC] / libc_kops));
        table_add(&table, "memory vs payload",
                  text_figure("%.2fx", i == LOOP ? NAN : memory_over_payload(run, resident[i])));
        table_add(&table, "utilization", text_figure("%.2f%%", i > TUNED ? NAN : 100 * score.util));
    }
    putchar('\n');
    table_print(&table);
}

int main(int argc, char *argv[])
{
    files_suggest_kit(realpath(".", NULL));
    struct options options = options_parse(argc, argv);
    options.heap_limit = HEAP_LIMIT;
    struct comparison comparison = {&options, ROUNDS, LONG_TURN, INFINITY, .is_benchmark = true};
    comparison_add(&comparison, (struct candidate){.label = "default"});
    comparison_add(&comparison, (struct candidate){"tuned", .settings = WORDS("POLICY=tuned")});
    add_ready(&comparison, "loop", give_nothing, take_nothing, resize_nothing);
    comparison_add(&comparison, (struct candidate){"libc", .ready = allocator_libc()});
    const char *const peers = getenv("KIT_PEERS");
    const struct words absent = add_peers(&comparison, words_split(peers ? peers : "", " "));
    comparison_run(&comparison);

    /* Our own use has left holes all over libc's heap, and each would cost it a page. */
    for (int i = 0; i < PLUGS; i++)
        kit_alloc(1, 1);
    double **const resident = kit_alloc(comparison.count, sizeof *resident);
    for (size_t i = 0; i < comparison.count; i++) {
        resident[i] = kit_alloc_shared(comparison.suite.count * sizeof **resident);
        for (size_t trace = 0; i != LOOP && trace < comparison.suite.count; trace++)
            if (comparison_scores(&comparison, trace))
                measure_memory(&comparison.candidates[i].run, trace, &resident[i][trace]);
    }
    print_traces(&comparison, resident);
    print_means(&comparison, resident);
    text_put_lines(stdout, "Not installed: ", words_join(absent, ", "));
    kit_flush_stdout();
    return 0;
}
