/* `make bench`: our two builds beside libc and its peers. Usage: bench TRACES PEERS */
#include <math.h>
#include <stdlib.h>

#include "driver/run/score.h"
#include "driver/run/workload.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "driver/support/text.h"

enum { ROUNDS = 5, MOST_ENTRANTS = 16 };
enum { DEFAULT, TUNED, LOOP, LIBC, FIRST_PEER };

struct entrant {
    const char *name;
    char *allocator; /* as bench_worker.c takes it */
    bool is_optional, is_absent;
};

static struct entrant entrants[MOST_ENTRANTS] = {
    {.name = "default", .allocator = "mm"},
    {.name = "tuned", .allocator = "mm"},
    {.name = "loop", .allocator = "loop"},
    {.name = "libc", .allocator = "libc"},
    {.name = "tcmalloc", .allocator = "libtcmalloc_minimal.so.4:tc_", .is_optional = true},
    {.name = "jemalloc", .allocator = "libjemalloc.so.2", .is_optional = true},
    {.name = "mimalloc-2", .allocator = "libmimalloc.so.2:mi_", .is_optional = true},
    {.name = "mimalloc-3", .allocator = "libmimalloc.so.3:mi_", .is_optional = true},
};
static size_t entrant_count;

/* Peers run at their best: nothing is given back to the system between replays. */
static char *const peer_settings[] = {
    "TCMALLOC_RELEASE_RATE=0",
    "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0",
    "MIMALLOC_ALLOW_DECOMMIT=0", /* up to 2.0 */
    "MIMALLOC_PURGE_DELAY=-1",   /* since 2.1 */
    NULL,
};

struct measurement {
    double nanoseconds; /* an op */
    double util, resident;
};

struct row {
    const struct trace *trace;
    bool counts_for_space, counts_for_speed;
    struct measurement of[MOST_ENTRANTS];
};

static void add_peers(char *peers)
{
    while (entrants[entrant_count].name)
        entrant_count++;
    for (char *peer = strtok(peers, " "); peer; peer = strtok(NULL, " ")) {
        if (entrant_count == MOST_ENTRANTS)
            kit_fatal("PEERS: there is no room for %s; name fewer", peer);
        const char *const file = files_name(peer), *const name = strncmp(file, "lib", 3) == 0
                                                                     ? file + 3
                                                                     : file;
        entrants[entrant_count++] = (struct entrant){
            .name = kit_format("%.*s", (int)strcspn(name, ".:"), name), .allocator = peer};
    }
}

/* Returns false if the entrant cannot run. */
static bool measure(struct row *row, size_t entrant, bool is_first_round)
{
    char *const allocator = entrants[entrant].allocator;
    char *const preload = kit_format("LD_PRELOAD=%.*s", (int)strcspn(allocator, ":"), allocator);
    struct command command = {0};
    if (entrant >= FIRST_PEER) {
        process_add_words(&command, (char *[]){"env", preload, NULL});
        process_add_words(&command, peer_settings);
    }
    process_add_word(&command, entrant == DEFAULT ? "build/bench/default" : "build/bench/tuned");
    process_add_words(
        &command, (char *[]){allocator, row->trace->path, is_first_round ? "space" : "time", NULL});
    int status;
    char *const text = process_capture(&command, entrants[entrant].is_optional, &status);
    char *rest;
    const double nanoseconds = 1e9 * strtod(text, &rest) / (double)row->trace->count;
    struct measurement *const measurement = &row->of[entrant];
    if (is_first_round) {
        measurement->util = strtod(rest, &rest);
        measurement->resident = strtod(rest, NULL);
    }
    if (is_first_round || nanoseconds < measurement->nanoseconds)
        measurement->nanoseconds = nanoseconds;
    free(text);
    free(preload);
    free(command.words);
    return status == 0;
}

/* Entrants take turns, so that a busy spell slows them all alike. */
static void measure_all(struct row rows[], size_t count)
{
    for (int round = 0; round < ROUNDS; round++) {
        fprintf(stderr, "Round %d of %d\n", round + 1, ROUNDS);
        for (struct row *row = rows; row < rows + count; row++) {
            for (size_t entrant = 0; entrant < entrant_count; entrant++) {
                if (entrants[entrant].is_absent || measure(row, entrant, round == 0))
                    continue;
                if (!entrants[entrant].is_optional || round > 0 || row > rows)
                    kit_fatal("%s fails on %s", entrants[entrant].name, row->trace->path);
                entrants[entrant].is_absent = true;
            }
        }
    }
}

static void print_traces(const struct row rows[], size_t count)
{
    puts("\nFor each trace: ns an op, and the memory made resident. Then our utilization.\n");
    for (size_t entrant = 0; entrant < entrant_count; entrant++)
        if (!entrants[entrant].is_absent)
            printf("%*s ", entrant == LOOP ? 7 : 17, entrants[entrant].name);
    printf("%8s %6s  trace\n", "default", "tuned");
    for (const struct row *row = rows; row < rows + count; row++) {
        for (size_t entrant = 0; entrant < entrant_count; entrant++) {
            if (entrants[entrant].is_absent)
                continue;
            printf("%7.1f ", row->of[entrant].nanoseconds);
            if (entrant != LOOP)
                printf("%9s ", text_bytes(row->of[entrant].resident).text);
        }
        printf("%7.1f%% %5.1f%%  ", 100 * row->of[DEFAULT].util, 100 * row->of[TUNED].util);
        text_put_lines(stdout, "", row->trace->name);
    }
}

/* The geometric mean of time and of memory over peak payload, and the plain mean of utilization. */
static struct measurement mean_of(const struct row rows[], size_t count, size_t entrant)
{
    double log_time = 0, util = 0, log_memory = 0, timed = 0, weighed = 0;
    for (const struct row *row = rows; row < rows + count; row++) {
        if (row->counts_for_speed) {
            log_time += log(row->of[entrant].nanoseconds);
            timed++;
        }
        if (row->counts_for_space) {
            util += row->of[entrant].util;
            log_memory += log(row->of[entrant].resident / (double)row->trace->peak);
            weighed++;
        }
    }
    return (struct measurement){exp(log_time / timed), util / weighed, exp(log_memory / weighed)};
}

static void print_means(const struct row rows[], size_t count)
{
    printf("\nMeans of %zu traces\n%-12s %9s %14s %19s %12s\n", count, "", "ns an op",
           "speed vs libc", "memory vs payload", "utilization");
    for (size_t entrant = 0; entrant < entrant_count; entrant++) {
        const struct measurement mean = mean_of(rows, count, entrant);
        printf("%-12s ", entrants[entrant].name);
        if (entrants[entrant].is_absent) {
            puts("not installed");
            continue;
        }
        printf("%9.2f %13.2fx", mean.nanoseconds,
               mean_of(rows, count, LIBC).nanoseconds / mean.nanoseconds);
        if (entrant != LOOP)
            printf(" %18.2fx", mean.resident);
        if (entrant <= TUNED)
            printf(" %11.2f%%", 100 * mean.util);
        putchar('\n');
    }
}

/* Gives a row to each trace that the driver would count for anything. Returns how many. */
static size_t choose_rows(struct row rows[], const struct suite *suite)
{
    struct result *const results = kit_alloc(suite->count, sizeof *results);
    for (size_t i = 0; i < suite->count; i++)
        results[i] = (struct result){.trace = &suite->traces[i],
                                     .skipped = trace_is_huge(&suite->traces[i])};
    size_t count = 0;
    for (const struct result *result = results; result < results + suite->count; result++) {
        const bool for_space = score_counts(results, suite->count, result, WEIGHT_UTIL);
        const bool for_speed = score_counts(results, suite->count, result, WEIGHT_SPEED);
        if (for_space || for_speed)
            rows[count++] = (struct row){.trace = result->trace,
                                         .counts_for_space = for_space,
                                         .counts_for_speed = for_speed};
    }
    free(results);
    return count;
}

int main(int argc, char *argv[])
{
    if (argc != 3)
        kit_fatal("Run this as: make bench [TRACES=dir] [ALIGNMENT=16] [PEERS=libraries]");
    add_peers(argv[2]);
    struct options options = {.folder = argv[1][0] ? argv[1] : NULL};
    const struct suite suite = workload_load(&options);
    struct row *const rows = kit_alloc(suite.count, sizeof *rows);
    const size_t count = choose_rows(rows, &suite);
    if (count == 0)
        kit_fatal("every trace is too large to replay");
    measure_all(rows, count);
    print_traces(rows, count);
    print_means(rows, count);
    free(rows);
    return 0;
}
