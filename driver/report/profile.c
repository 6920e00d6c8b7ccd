/* --profile: where the time went. It samples replays of its own, so the score is not disturbed. */
#include "report.h"

#include <dlfcn.h>

enum {
    SAMPLES_A_TRACE = 8000, /* at most, roughly */
    PARTS = 20,             /* A trace is cut into so many ranges of lines. */
    LEAST_SAMPLES = 10,     /* With fewer, a line may stand out by chance. */
    MOST_ROWS = 5,
    MOST_CALLERS = 2,
    LARGEST_LIBRARY_FUNCTION = 4096,
};

static const double SECONDS_IN_ALL = 0.8, LEAST_SECONDS = 0.02, SECONDS_IF_TOO_SLOW = 2;
static const double LEAST_INTERVAL = 101e-6;
static const double LEAST_SHARE = 0.01;

/* ---- Sums by name. Seconds are those of one replay of every trace. ---- */

struct tally {
    struct entry {
        const char *name, *source;
        double total, own; /* with what it calls, and in its own code */
        size_t ops, samples;
        const struct sample *last; /* so that recursion counts once */
    } * entries;
    size_t count;
    struct idmap index_of_name; /* by hash, from 1 */
};

struct profile {
    const struct allocator *allocator;
    double seconds;
    size_t samples;
    struct tally kinds, traces, ranges, ops, functions, lines;
    struct words stopped; /* traces that were too slow to finish */
};

static struct entry *entry_for(struct tally *tally, const char *name)
{
    uint32_t *const index = idmap_at(&tally->index_of_name, kit_hash(0, name, strlen(name)));
    if (*index == 0) {
        KIT_PUSH(tally->entries, tally->count, (struct entry){.name = name});
        *index = (uint32_t)tally->count;
    }
    return &tally->entries[*index - 1];
}

static struct entry *charge(struct tally *tally, const char *name, const struct sample *sample,
                            double seconds)
{
    struct entry *const entry = entry_for(tally, name);
    entry->total += entry->last == sample ? 0 : seconds;
    entry->last = sample;
    entry->samples++;
    return entry;
}

/* ---- By place in the trace ---- */

static const char *name_range(const struct trace *trace, size_t first, size_t end)
{
    const char *const start = kit_format("%s:%" PRIu32, trace->name, trace->origins[first].line);
    return end == first + 1 ? kit_format("%s  %s", start, trace_spell_op(trace, first))
                            : kit_format("%s-%" PRIu32, start, trace->origins[end - 1].line);
}

/* `end` is how many of the trace's ops ran. */
static void charge_op(struct profile *profile, const struct trace *trace, size_t end,
                      const struct sample *sample, double seconds)
{
    const size_t step = end / PARTS + 1, first = sample->op / step * step,
                 last = KIT_MIN(first + step, end);
    charge(&profile->traces, trace->name, sample, seconds)->ops = end;
    charge(&profile->kinds, sample->in_init ? "mm_init" : trace_function_of(trace, sample->op),
           sample, seconds);
    if (sample->in_init)
        return;
    if (step > 1)
        charge(&profile->ranges, name_range(trace, first, last), sample, seconds)->ops =
            last - first;
    charge(&profile->ops, name_range(trace, sample->op, sample->op + 1), sample, seconds)->ops = 1;
}

/* ---- By place in the source ---- */

/* A library's fast versions of memcpy and the like have no public names, but dlsym finds them. */
static const char *name_library_function(uintptr_t pc, const struct allocator *allocator)
{
    Dl_info info;
    if (dladdr((void *)pc, &info) && info.dli_sname)
        return info.dli_sname;
    char *rest = kit_format("%s memcpy memset", allocator->calls);
    const char *nearest = "the C library";
    uintptr_t least = LARGEST_LIBRARY_FUNCTION;
    for (const char *name; (name = strsep(&rest, " "));) {
        const uintptr_t distance = pc - (uintptr_t)dlsym(RTLD_DEFAULT, name);
        nearest = distance < least ? name : nearest;
        least = KIT_MIN(distance, least);
    }
    return nearest;
}

/* A line in a helper such as get_size says little without the functions that it works for. */
static char *name_line(const struct stack *stack, const char *callee)
{
    const struct source_place *const places = stack->places;
    FILE *const out = text_open();
    fprintf(out, "%s:%ld in %s", places[0].file, places[0].line, places[0].function);
    for (size_t i = 1, callers = 0; i < stack->count && callers < MOST_CALLERS; i++) {
        if (strcmp(places[i].function, places[i - 1].function) == 0)
            continue;
        fprintf(out, " < %s", places[i].function);
        callers++;
    }
    if (callee)
        fprintf(out, ", calling %s", callee);
    return text_close(out);
}

static void charge_source(struct profile *profile, const struct sample *sample, double seconds)
{
    const struct allocator *const allocator = profile->allocator;
    const struct stack stack = locate_stack(&sample->frames, allocator);
    const bool is_in_library =
        !system_code_has(allocator->code, sample->pc) && !frames_is_trusted(sample->pc);
    const char *const callee =
        is_in_library ? name_library_function(sample->pc, allocator) : stack.callee;
    if (stack.count == 0) {
        charge(&profile->functions, is_in_library ? callee : "the driver's loop", sample, seconds)
            ->own += seconds;
        return;
    }
    const char *const innermost = stack.places[0].function;
    charge(&profile->functions,
           callee ? kit_format("%s, called from %s", callee, innermost) : innermost, sample,
           seconds)
        ->own += seconds;
    for (size_t i = 0; i < stack.count; i++)
        charge(&profile->functions, stack.places[i].function, sample, seconds);
    struct entry *const line = charge(&profile->lines, name_line(&stack, callee), sample, seconds);
    line->source = line->source ? line->source : locate_source_text(stack.places[0], allocator);
}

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

static void add_samples(struct profile *profile, const struct sampler *sampler,
                        const struct trace *trace, size_t end, double seconds)
{
    const struct sample *const samples = sampler->samples;
    for (size_t i = 0; i < sampler->count; i++)
        locate_ask(&samples[i].frames);
    const bool has_source = locate_answer(profile->allocator);
    for (size_t i = 0; i < sampler->count; i++) {
        if (samples[i].op >= end) /* A wild write. */
            continue;
        charge_op(profile, trace, end, &samples[i], seconds / (double)sampler->count);
        if (has_source)
            charge_source(profile, &samples[i], seconds / (double)sampler->count);
    }
    entry_for(&profile->kinds, "mm_init")->ops++;
    for (size_t op = 0; op < end; op++)
        entry_for(&profile->kinds, trace_function_of(trace, op))->ops++;
    profile->seconds += seconds;
    profile->samples += sampler->count;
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
    struct sampler *const sampler = plan.sampler = kit_alloc_shared(sizeof *plan.sampler);
    sampler->interval = fmax(LEAST_INTERVAL, expected_seconds(result) / SAMPLES_A_TRACE);
    const struct result sampled = trial_run(TRIAL_TIMED, &plan, limits);

    const bool was_stopped = result_has_failed(&sampled) && sampled.failure.position.run == 1;
    const size_t end = was_stopped ? sampled.failure.position.op + 1 : trace->count;
    const double taken = was_stopped        ? (double)sampler->count * sampler->interval
                         : result->secs > 0 ? result->secs
                                            : sampled.secs;
    if (sampler->count == 0 || sampler->count > MOST_SAMPLES || !isfinite(taken))
        return;
    add_samples(profile, sampler, trace, end, taken);
    if (end < trace->count)
        words_add(&profile->stopped, name_range(trace, 0, end));
}

/* ---- Printing ---- */

static const char *spell_time(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds < 0.9995 && unit + 1 < KIT_COUNT(units); unit++)
        seconds *= 1000;
    return seconds > 0 ? kit_format("%.3g %s", seconds, units[unit]) : "-";
}

static int greatest_first(const void *one, const void *other)
{
    const struct entry *const a = one, *const b = other;
    return a->total != b->total ? KIT_ORDER(b->total, a->total) : KIT_ORDER(a->own, b->own);
}

static bool is_shown(const struct profile *profile, const struct tally *tally, size_t rank)
{
    const struct entry *const entry = &tally->entries[rank];
    const double least = LEAST_SHARE * profile->seconds;
    if (tally == &profile->functions) /* The rest are small, or go-betweens. */
        return entry->own >= 2 * least || entry->total >= 20 * least;
    return tally == &profile->kinds ||
           (rank < MOST_ROWS && entry->total >= least &&
            (tally != &profile->ops || entry->samples >= LEAST_SAMPLES));
}

static void print_tally(FILE *out, const struct profile *profile, const struct tally *tally,
                        const char *heading)
{
    if (tally->count > 0)
        qsort(tally->entries, tally->count, sizeof *tally->entries, greatest_first);
    for (size_t rank = 0, shown = 0; rank < tally->count; rank++) {
        const struct entry *const entry = &tally->entries[rank];
        if (!is_shown(profile, tally, rank))
            continue;
        fprintf(out, "%s  %5.1f%%", shown++ ? "" : heading, 100 * entry->total / profile->seconds);
        if (entry->ops > 0)
            fprintf(out, " %9s", spell_time(entry->total / (double)entry->ops));
        else if (tally == &profile->functions)
            fprintf(out, " %8.1f%%", 100 * entry->own / profile->seconds);
        text_put_lines(out, "  ",
                       tally == &profile->kinds
                           ? kit_format("%s, %s", entry->name, text_amount(entry->ops, "call"))
                           : entry->name);
        text_put_lines(out, "              ", entry->source ? entry->source : "");
    }
}

void profile_print(FILE *out, const struct run *run)
{
    const struct options unhurried = limits_without_budget(&run->options);
    const struct result *const end = run->results + run->suite.count;
    struct profile profile = {.allocator = unhurried.allocator};
    double expected = 0;
    for (const struct result *result = run->results; result < end; result++)
        expected += expected_seconds(result);
    for (const struct result *result = run->results; result < end; result++)
        if (expected_seconds(result) > 0)
            sample_trace(&profile, &unhurried, result,
                         fmax(LEAST_SECONDS, SECONDS_IN_ALL * expected_seconds(result) / expected));
    if (profile.samples == 0) {
        fputs("\nThere is no profile: no trace could be timed.\n", out);
        return;
    }
    fprintf(out, "\nWhere the time went: %s in %s, from %s\n", spell_time(profile.seconds),
            text_amount(profile.traces.count, "trace"), text_amount(profile.samples, "sample"));
    text_put_lines(out, "  This trace was stopped, so only its start counts: ",
                   words_join(profile.stopped, "\n"));
    print_tally(out, &profile, &profile.kinds, "   share    a call  kind of op\n");
    if (profile.traces.count > 1)
        print_tally(out, &profile, &profile.traces, "\n   share     an op  slowest traces\n");
    print_tally(out, &profile, &profile.ranges, "\n   share     an op  slowest ranges of lines\n");
    print_tally(out, &profile, &profile.ops, "\n   share     an op  slowest single lines\n");
    if (profile.functions.count == 0)
        fprintf(out, "\n  Install %s to see functions and lines here.\n", system_symbolizer);
    print_tally(out, &profile, &profile.functions,
                "\n   share  own code  function, with what it calls\n");
    print_tally(out, &profile, &profile.lines, "\n   share  line of source\n");
}
