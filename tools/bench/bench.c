/* `make bench`: our two builds beside glibc and any installed peers. Usage: bench TRACES */
#include <math.h>
#include <stdlib.h>

#include "driver/run/workload.h"
#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "driver/support/text.h"

#define SECONDS_A_ROUND "0.04"
enum { ROUNDS = 5 };

/* Peers run at their best: nothing is given back to the system between replays. */
static const struct entrant {
    const char *name;
    char *command[6];
} entrants[] = {
    {"default", {"build/bench/default", "mm"}},
    {"tuned", {"build/bench/tuned", "mm"}},
    {"loop", {"build/bench/tuned", "loop"}},
    {"libc", {"build/bench/tuned", "libc"}},
    {"tcmalloc",
     {"env", "LD_PRELOAD=libtcmalloc_minimal.so.4", "TCMALLOC_RELEASE_RATE=0", "build/bench/tuned",
      "tc_"}},
    {"jemalloc",
     {"env", "LD_PRELOAD=libjemalloc.so.2",
      "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0", "build/bench/tuned",
      "jemalloc"}},
    {"mimalloc",
     {"env", "LD_PRELOAD=libmimalloc.so", "MIMALLOC_PURGE_DELAY=-1", "build/bench/tuned", "mi_"}},
};

enum { DEFAULT, TUNED, LOOP, LIBC, FIRST_PEER, ENTRANTS = KIT_COUNT(entrants) };

struct measurement {
    double nanoseconds; /* an op */
    double util, resident;
};

struct row {
    const struct trace *trace;
    struct measurement of[ENTRANTS];
};

/* Returns false if the entrant cannot run. */
static bool measure(struct row *row, size_t entrant, bool is_first_round)
{
    struct command command = {0};
    process_add_words(&command, entrants[entrant].command);
    process_add_words(&command, (char *[]){row->trace->path, SECONDS_A_ROUND,
                                           is_first_round ? "space" : "time", NULL});
    int status;
    char *const text = process_capture(&command, true, &status);
    char *rest;
    const double nanoseconds = 1e9 * strtod(text, &rest) / (double)row->trace->count;
    struct measurement *const measurement = &row->of[entrant];
    if (is_first_round) {
        measurement->util = (double)row->trace->peak / strtod(rest, &rest);
        measurement->resident = strtod(rest, NULL);
    }
    if (is_first_round || nanoseconds < measurement->nanoseconds)
        measurement->nanoseconds = nanoseconds;
    free(text);
    free(command.words);
    return status == 0;
}

/* Entrants take turns, so that a busy spell slows them all alike. */
static void measure_all(struct row rows[], size_t count, bool absent[])
{
    for (int round = 0; round < ROUNDS; round++) {
        fprintf(stderr, "Round %d of %d\n", round + 1, ROUNDS);
        for (struct row *row = rows; row < rows + count; row++) {
            for (size_t entrant = 0; entrant < ENTRANTS; entrant++) {
                if (absent[entrant] || measure(row, entrant, round == 0))
                    continue;
                if (entrant < FIRST_PEER || round > 0 || row > rows)
                    kit_fatal("%s fails on %s", entrants[entrant].name, row->trace->path);
                absent[entrant] = true;
            }
        }
    }
}

static void print_traces(const struct row rows[], size_t count, const bool absent[])
{
    puts("\nFor each trace: ns an op, and the memory made resident. Then our utilization.\n");
    for (size_t entrant = 0; entrant < ENTRANTS; entrant++)
        if (!absent[entrant])
            printf("%*s ", entrant == LOOP ? 7 : 17, entrants[entrant].name);
    printf("%8s %6s  trace\n", "default", "tuned");
    for (const struct row *row = rows; row < rows + count; row++) {
        for (size_t entrant = 0; entrant < ENTRANTS; entrant++) {
            if (!absent[entrant])
                printf("%7.1f ", row->of[entrant].nanoseconds);
            if (!absent[entrant] && entrant != LOOP)
                printf("%9s ", text_bytes(row->of[entrant].resident).text);
        }
        printf("%7.1f%% %5.1f%%  ", 100 * row->of[DEFAULT].util, 100 * row->of[TUNED].util);
        text_put_lines(stdout, "", row->trace->name);
    }
}

/* The geometric mean of time and of memory over peak payload, and the plain mean of utilization. */
static struct measurement mean_of(const struct row rows[], size_t count, size_t entrant)
{
    double log_time = 0, util = 0, log_memory = 0;
    for (const struct row *row = rows; row < rows + count; row++) {
        log_time += log(row->of[entrant].nanoseconds);
        util += row->of[entrant].util;
        log_memory += log(row->of[entrant].resident / (double)row->trace->peak);
    }
    const double traces = (double)count;
    return (struct measurement){exp(log_time / traces), util / traces, exp(log_memory / traces)};
}

static void print_means(const struct row rows[], size_t count, const bool absent[])
{
    printf("\nMeans of %zu traces\n%-9s %9s %14s %19s %12s\n", count, "", "ns an op",
           "speed vs libc", "memory vs payload", "utilization");
    for (size_t entrant = 0; entrant < ENTRANTS; entrant++) {
        const struct measurement mean = mean_of(rows, count, entrant);
        printf("%-9s ", entrants[entrant].name);
        if (absent[entrant]) {
            puts("not installed");
            continue;
        }
        printf("%9.2f %13.2fx", mean.nanoseconds,
               mean_of(rows, count, LIBC).nanoseconds / mean.nanoseconds);
        if (entrant != LOOP)
            printf(" %18.2fx", mean.resident);
        if (entrant <= TUNED)
            printf(" %11.1f%%", 100 * mean.util);
        putchar('\n');
    }
}

int main(int argc, char *argv[])
{
    if (argc != 2)
        kit_fatal("Run this as: make bench [TRACES=dir] [ALIGNMENT=16]");
    struct options options = {.folder = argv[1][0] ? argv[1] : NULL};
    const struct suite suite = workload_load(&options);
    struct row *const rows = kit_alloc(suite.count, sizeof *rows);
    size_t count = 0;
    for (const struct trace *trace = suite.traces; trace < suite.traces + suite.count; trace++)
        if (trace->weight != WEIGHT_NONE && !trace_is_huge(trace))
            rows[count++].trace = trace;
    if (count == 0)
        kit_fatal("every trace is too large to replay");
    bool absent[ENTRANTS] = {false};
    measure_all(rows, count, absent);
    print_traces(rows, count, absent);
    print_means(rows, count, absent);
    free(rows);
    return 0;
}
