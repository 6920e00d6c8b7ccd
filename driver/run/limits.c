/* The limits within which a trace is replayed: its heap, its alignment and its time. */
#include "run.h"

#include "config.h"

enum {
    DEFAULT_SECONDS = 60,
    CHECKER_SECONDS = 600,
    CALLS_SHARE = 60,          /* One call may take this fraction of the time limit, or a second. */
    BYTES_A_SECOND = 64 << 20, /* A call may also have to touch the whole heap. */
};

/* A course's 1 TiB must not fill the machine. */
static const uint64_t MOST_DENSE_HEAP = 2ULL << 30;

size_t limits_alignment(const struct options *options)
{
    const struct allocator *const allocator = options->allocator;
    if (allocator->alignment)
        return (size_t)allocator->alignment;
    if (options->course.alignment)
        return options->course.alignment;
    return allocator->mm->edition == MDRIVER_2016 ? 16 : ALIGNMENT;
}

/* Only from 2016 does the lab ask for 64-bit sizes. */
bool limits_skip(const struct options *options, const struct trace *trace)
{
    return trace_is_huge(trace) &&
           !(options->allocator && options->allocator->mm->edition == MDRIVER_2016 &&
             sizeof(size_t) > 4 && trace->peak <= TRACE_SPARSE_PEAK &&
             trace->count <= TRACE_SPARSE_OPS);
}

static size_t heap_limit_for(const struct course *course, const struct trace *trace)
{
    uint64_t limit =
        trace->dialect <= DIALECT_CLASSIC ? (uint64_t)MAX_HEAP : (uint64_t)MAX_HEAP_LATER_EDITIONS;
    if (trace_is_huge(trace))
        limit = 8 * trace->peak;
    else if (course->heap_limit > trace->peak)
        limit = KIT_MIN(course->heap_limit, MOST_DENSE_HEAP);
    else if (5 * trace->peak > 4 * limit)
        limit = 4 * trace->peak;
    return (size_t)KIT_MIN(limit, SIZE_MAX / 2);
}

struct replay_plan limits_plan(const struct options *options, const struct trace *trace)
{
    return (struct replay_plan){
        .trace = trace,
        .allocator = options->allocator,
        .heap_limit =
            options->heap_limit ? options->heap_limit : heap_limit_for(&options->course, trace),
        .alignment = limits_alignment(options),
        .call_checker = options->call_checker,
        .recorded_run = 1,
    };
}

static double limit_for_a_trace(const struct options *options)
{
    if (options->time_limit > 0)
        return options->time_limit;
    return options->call_checker ? CHECKER_SECONDS : DEFAULT_SECONDS;
}

double limits_budget(const struct options *options)
{
    return options->budget > 0 ? options->budget
                               : 2 * fmax(DEFAULT_SECONDS, limit_for_a_trace(options));
}

double limits_seconds_left(const struct options *options)
{
    return limits_budget(options) - isolate_seconds_spent();
}

struct time_limits limits_time(const struct options *options, const struct trace *trace)
{
    const double total = limit_for_a_trace(options);
    const double touched = fmin((double)trace->peak, TRACE_MAX_PEAK);
    return (struct time_limits){fmax(0, fmin(total, limits_seconds_left(options))),
                                fmax(1, total / CALLS_SHARE) + touched / BYTES_A_SECOND};
}

struct options limits_without_budget(const struct options *options)
{
    struct options unhurried = *options;
    unhurried.budget = INFINITY;
    return unhurried;
}
