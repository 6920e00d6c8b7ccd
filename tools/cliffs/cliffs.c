/*
 * `make cliffs`: runs the `mixed` and `copied` workloads of each seed, and shows those on which
 * tuned falls furthest behind segregated best fit in space, and libc in time. The arguments are as
 * for mdriver.
 */
#include "driver/compare/compare.h"

enum { BEST_FIT, TUNED };
enum { SMALLEST_HEAP = 64 << 10, SHOWN = 5, CLIFF_POINTS = 10 };

struct workload {
    size_t number;          /* twice the seed, and one more for `copied` */
    double best_fit, tuned; /* utilization, in percent */
    double times_libc;
};

/* Returns the trace's path. `habits` gets any description of it. */
static const char *generate(const char *folder, size_t number, const char **habits)
{
    const char *const pattern = number % 2 ? "copied" : "mixed";
    const char *const seed = kit_format("%zu", number / 2);
    const char *const path = kit_format("%s/%s-%s.rep", folder, pattern, seed);
    const struct child mmtrace = child_run((struct child){
        .command = WORDS("./mmtrace", "generate", pattern, "--seed", seed, "-o", path)});
    if (mmtrace.status != 0)
        kit_fatal("%s%s cannot be made.", mmtrace.output, path);
    *habits = mmtrace.output;
    return path;
}

/* Adds the traces of each seed, and returns the number of the first. */
static size_t generate_all(struct words *files, const char *seeds)
{
    const struct words ends = words_split(seeds, "-");
    if (ends.count != 2)
        kit_fatal("SEEDS=%s is not a range such as 1-200", seeds);
    const size_t first = (size_t)text_to_size("SEEDS", ends.list[0], 1, INT32_MAX - 1);
    const uint64_t last = text_to_size("SEEDS", ends.list[1], first, INT32_MAX - 1);
    const char *const folder = cleanup_scratch_path("workloads"), *habits;
    files_make_folder(folder);
    for (size_t number = 2 * first; number / 2 <= last; number++)
        words_add(files, generate(folder, number, &habits));
    return 2 * first;
}

static int by_space(const void *one, const void *other)
{
    const struct workload *const a = one, *const b = other;
    return KIT_ORDER(a->tuned - a->best_fit, b->tuned - b->best_fit);
}

static int by_time(const void *one, const void *other)
{
    const struct workload *const a = one, *const b = other;
    return KIT_ORDER(a->times_libc, b->times_libc);
}

static void show_worst(const char *title, struct workload workloads[], size_t count,
                       int (*order)(const void *, const void *))
{
    printf("\n%s\n", title);
    qsort(workloads, count, sizeof *workloads, order);
    for (const struct workload *one = workloads; one < workloads + KIT_MIN(count, SHOWN); one++) {
        const char *habits, *const path = generate("build/cliffs", one->number, &habits);
        printf("\n%s: %.1f%% against %.1f%%, at %.2fx libc\n%s", path, one->tuned, one->best_fit,
               one->times_libc, habits);
    }
}

static void report(const struct run *best_fit, const struct run *tuned, size_t first)
{
    bool *const counts = kit_alloc(tuned->suite.count, sizeof *counts);
    struct workload *workloads = NULL;
    size_t count = 0, behind = 0, slower = 0;
    for (size_t i = 0; i < tuned->suite.count; i++) {
        const struct run one = run_of_one(tuned, i);
        const struct workload workload = {first + i, 100 * score_util(&best_fit->results[i]),
                                          100 * score_util(one.results),
                                          score_run(&one).times_libc};
        counts[i] = best_fit->results[i].heap_size >= SMALLEST_HEAP;
        if (!counts[i])
            continue;
        KIT_PUSH(workloads, count, workload);
        behind += workload.best_fit - workload.tuned > CLIFF_POINTS;
        slower += workload.times_libc < 1;
    }
    if (count == 0)
        kit_fatal("No seed in that range gives a heap of %d bytes", SMALLEST_HEAP);
    show_worst("Furthest behind segregated best fit, in space", workloads, count, by_space);
    show_worst("Furthest behind libc, in time", workloads, count, by_time);
    const struct score score = score_part(tuned, counts);
    printf("\n%zu workloads. Space: %+.1f points on average, and over %d behind on %zu. "
           "Time: %.2fx libc, and slower on %zu.\n",
           count, 100 * (score.util - score_part(best_fit, counts).util), CLIFF_POINTS, behind,
           score.times_libc, slower);
}

int main(int argc, char *argv[])
{
    files_suggest_kit(realpath(".", NULL));
    struct options options = options_parse(argc, argv);
    options.time_libc = true;
    const char *const seeds = getenv("KIT_SEEDS");
    const size_t first = generate_all(&options.files, seeds && *seeds ? seeds : "1-100");
    struct comparison comparison = {&options, 1, LONG_TURN / 2, INFINITY, .is_benchmark = true};
    comparison_add(&comparison, (struct candidate){
                                    "best fit", .settings = WORDS("LIST=segregated", "FIT=best")});
    comparison_add(&comparison, (struct candidate){"tuned", .settings = WORDS("POLICY=tuned")});
    comparison_run(&comparison);
    report(&comparison.candidates[BEST_FIT].run, &comparison.candidates[TUNED].run, first);
    kit_flush_stdout();
    return 0;
}
