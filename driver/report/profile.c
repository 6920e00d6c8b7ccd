/* --profile: where the time went. It samples replays of its own, so the score is not disturbed. */
#include "report.h"

enum {
    INIT = OP_REALLOC + 1, /* mm_init, as one more kind of op */
    KINDS,
    SAMPLES_A_TRACE = 8000, /* at most, roughly */
    PARTS = 20,             /* A trace is cut into so many ranges of lines. */
    LEAST_SAMPLES = 10,     /* With fewer, a line may stand out by chance. */
    MOST_ROWS = 5,
};

static const double SECONDS_IN_ALL = 0.8, LEAST_SECONDS = 0.02, SECONDS_IF_TOO_SLOW = 2;
static const double LEAST_INTERVAL = 101e-6;
static const double LEAST_SHARE = 0.01;

/* The time in one trace line, or in a range of them. */
struct range {
    const struct trace *trace;
    size_t first_op, end_op;
    double seconds;
};

struct ranges {
    struct range *list;
    size_t count;
};

struct profile {
    struct weighted_sample *samples;
    size_t count;
    double seconds; /* of one replay of each trace */
    double kind_seconds[KINDS];
    uint64_t kind_calls[KINDS];
    struct ranges traces, parts, lines;
};

/* ---- Sampling ---- */

/* The seconds that a replay should take, or 0 if it is not to be profiled. */
static double expected_seconds(const struct result *result)
{
    if (result->failure.kind == FAIL_TOO_SLOW)
        return SECONDS_IF_TOO_SLOW;
    if (!result_is_valid(result) || trace_is_huge(result->trace))
        return 0;
    return fmax(result->secs > 0 ? result->secs : result->checked_secs, 1e-9);
}

/* `whole` is the part of the trace that ran. `hits` counts the samples in each of its ops. */
static void add_ranges(struct profile *profile, struct range whole, const uint32_t hits[],
                       double seconds_a_hit)
{
    const size_t step = whole.end_op / PARTS + 1;
    for (size_t first = 0; first < whole.end_op; first += step) {
        struct range part = {whole.trace, first, first, 0};
        for (; part.end_op < first + step && part.end_op < whole.end_op; part.end_op++) {
            const size_t op = part.end_op;
            part.seconds += hits[op] * seconds_a_hit;
            profile->kind_calls[whole.trace->ops[op].kind]++;
            if (hits[op] >= LEAST_SAMPLES)
                KIT_PUSH(profile->lines.list, profile->lines.count,
                         (struct range){whole.trace, op, op + 1, hits[op] * seconds_a_hit});
        }
        if (step > 1)
            KIT_PUSH(profile->parts.list, profile->parts.count, part);
    }
    KIT_PUSH(profile->traces.list, profile->traces.count, whole);
    profile->kind_calls[INIT]++;
    profile->seconds += whole.seconds;
}

static void add_samples(struct profile *profile, const struct sampler *sampler, struct range whole)
{
    const double seconds = whole.seconds / (double)sampler->count;
    uint32_t *const hits = kit_alloc(whole.trace->count, sizeof *hits);
    for (const struct sample *at = sampler->samples; at < sampler->samples + sampler->count; at++) {
        if (at->op >= whole.trace->count || at->frames.count > MAX_FRAMES) /* A wild write. */
            continue;
        hits[at->op] += !at->in_init;
        profile->kind_seconds[at->in_init ? INIT : whole.trace->ops[at->op].kind] += seconds;
        KIT_PUSH(profile->samples, profile->count, (struct weighted_sample){*at, seconds});
    }
    add_ranges(profile, whole, hits, seconds);
    free(hits);
}

/* A fast allocator replays the trace many times, and a slow one once, at a lower rate. */
static void sample_trace(struct profile *profile, const struct options *options,
                         const struct result *result, double seconds)
{
    const struct trace *const trace = result->trace;
    struct replay_plan plan = limits_plan(options, trace);
    struct time_limits limits = limits_time(options, trace);
    if (!result_is_valid(result))
        limits.total = fmin(limits.total, SECONDS_IF_TOO_SLOW);
    plan.heap_size = result->heap_size;
    plan.seconds = fmin(seconds, limits.total / 8);
    plan.sampler = kit_alloc_shared(sizeof *plan.sampler);
    plan.sampler->interval = fmax(LEAST_INTERVAL, expected_seconds(result) / SAMPLES_A_TRACE);
    const struct result sampled = trial_run(TRIAL_TIMED, &plan, limits);

    struct range whole = {trace, 0, trace->count, result->secs > 0 ? result->secs : sampled.secs};
    if (result_has_failed(&sampled) && sampled.failure.position.run == 1) {
        whole.end_op = sampled.failure.position.op + 1;
        whole.seconds = (double)plan.sampler->count * plan.sampler->interval;
    }
    if (plan.sampler->count > 0 && plan.sampler->count <= MOST_SAMPLES && isfinite(whole.seconds))
        add_samples(profile, plan.sampler, whole);
    kit_free_shared(plan.sampler, sizeof *plan.sampler);
}

/* ---- Printing ---- */

static struct short_text spell_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 0.9995 && unit + 1 < KIT_COUNT(units); unit++)
        seconds *= 1000;
    struct short_text time;
    snprintf(time.text, sizeof time.text, "%.3g %s", seconds, units[unit]);
    return time;
}

static double percent(const struct profile *profile, double seconds)
{
    return 100 * seconds / profile->seconds;
}

static void print_share(FILE *out, const struct profile *profile, double seconds, uint64_t calls)
{
    fprintf(out, "  %5.1f%% %9s  ", percent(profile, seconds),
            seconds > 0 ? spell_time(seconds / (double)calls).text : "-");
}

static void print_kinds(FILE *out, const struct profile *profile)
{
    static const char *const names[KINDS] = {[OP_ALLOC] = "mm_malloc",
                                             [OP_FREE] = "mm_free",
                                             [OP_REALLOC] = "mm_realloc",
                                             [INIT] = "mm_init"};
    fprintf(out, "  %6s %9s  %s\n", "share", "a call", "kind of op");
    for (int kind = 0; kind < KINDS; kind++) {
        if (profile->kind_calls[kind] == 0)
            continue;
        print_share(out, profile, profile->kind_seconds[kind], profile->kind_calls[kind]);
        fprintf(out, "%s, %s\n", names[kind], text_amount(profile->kind_calls[kind], "call").text);
    }
}

static int slowest_first(const void *one, const void *other)
{
    const struct range *const a = one, *const b = other;
    return KIT_ORDER(b->seconds, a->seconds);
}

static void print_place(FILE *out, const struct range *range)
{
    const struct trace *const trace = range->trace;
    const size_t ops = range->end_op - range->first_op;
    text_put_plain(out, trace->name);
    if (ops < trace->count)
        fprintf(out, ":%" PRIu32, trace->origins[range->first_op].line);
    if (ops == 1)
        fprintf(out, "  %s", trace_spell_op(trace, range->first_op).text);
    else if (ops < trace->count)
        fprintf(out, "-%" PRIu32, trace->origins[range->end_op - 1].line);
    fputc('\n', out);
}

static void print_ranges(FILE *out, const struct profile *profile, struct ranges ranges,
                         const char *title)
{
    if (ranges.count == 0)
        return;
    qsort(ranges.list, ranges.count, sizeof *ranges.list, slowest_first);
    for (size_t i = 0; i < ranges.count && i < MOST_ROWS; i++) {
        const struct range *const range = &ranges.list[i];
        if (range->seconds < LEAST_SHARE * profile->seconds)
            break;
        if (i == 0)
            fprintf(out, "\n  %6s %9s  %s\n", "share", "an op", title);
        print_share(out, profile, range->seconds, range->end_op - range->first_op);
        print_place(out, range);
    }
}

static void print_hotspots(FILE *out, const struct profile *profile,
                           const struct allocator *allocator)
{
    struct hotspots hot = hotspots_find(profile->samples, profile->count, allocator);
    const double least = LEAST_SHARE * profile->seconds;
    if (hot.functions.count == 0)
        fprintf(out, "\n  Install %s to see functions and lines here.\n", system_symbolizer);
    else
        fprintf(out, "\n  %6s %9s  %s\n", "share", "own code", "function, with what it calls");
    for (size_t i = 0; i < hot.functions.count; i++) {
        const struct hotspot *const spot = &hot.functions.spots[i];
        if (spot->own < 2 * least && spot->total < 20 * least) /* It is small, or a go-between. */
            continue;
        fprintf(out, "  %5.1f%% %8.1f%%", percent(profile, spot->total),
                percent(profile, spot->own));
        text_put_lines(out, "  ", spot->name);
    }
    for (size_t i = 0; i < hot.lines.count && i < MOST_ROWS && hot.lines.spots[i].total >= least;
         i++) {
        fprintf(out, "%s  %5.1f%%", i == 0 ? "\n   share  line of source\n" : "",
                percent(profile, hot.lines.spots[i].total));
        text_put_lines(out, "  ", hot.lines.spots[i].name);
        text_put_lines(
            out, "              ",
            locate_source_text(hot.lines.spots[i].file, hot.lines.spots[i].line, allocator));
    }
}

static void print_profile(FILE *out, const struct profile *profile,
                          const struct allocator *allocator)
{
    fprintf(out, "\nWhere the time went: %s in %s, from %s\n", spell_time(profile->seconds).text,
            text_amount(profile->traces.count, "trace").text,
            text_amount(profile->count, "sample").text);
    for (size_t i = 0; i < profile->traces.count; i++) {
        if (profile->traces.list[i].end_op == profile->traces.list[i].trace->count)
            continue;
        fputs("  This trace was stopped, so only its start counts: ", out);
        print_place(out, &profile->traces.list[i]);
    }
    print_kinds(out, profile);
    if (profile->traces.count > 1)
        print_ranges(out, profile, profile->traces, "slowest traces");
    print_ranges(out, profile, profile->parts, "slowest ranges of lines");
    print_ranges(out, profile, profile->lines, "slowest single lines");
    print_hotspots(out, profile, allocator);
}

void profile_print(FILE *out, const struct run *run)
{
    const struct options unhurried = limits_without_budget(&run->options);
    const struct result *const results = run->results;
    const size_t count = run->suite.count;
    struct profile profile = {0};
    double expected = 0;
    for (size_t i = 0; i < count; i++)
        expected += expected_seconds(&results[i]);
    for (const struct result *result = results; result < results + count; result++)
        if (expected_seconds(result) > 0)
            sample_trace(&profile, &unhurried, result,
                         fmax(LEAST_SECONDS, SECONDS_IN_ALL * expected_seconds(result) / expected));
    if (profile.count > 0)
        print_profile(out, &profile, unhurried.allocator);
    else
        fputs("\nThere is no profile: no trace could be timed.\n", out);
}
