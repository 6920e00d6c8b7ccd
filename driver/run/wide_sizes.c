#include "wide_sizes.h"

#include "driver/support/kit.h"
#include "terms.h"

static const uint64_t WIDE_SIZE = 5ULL << 30;

static struct trace wide_trace(void)
{
    const struct request requests[] = {{OP_ALLOC, 0, WIDE_SIZE, 1},
                                       {OP_ALLOC, 1, WIDE_SIZE, 2},
                                       {OP_FREE, 0, 0, 3},
                                       {OP_FREE, 1, 0, 4}};
    struct trace_builder builder = trace_begin("64-bit sizes", DIALECT_2016);
    for (size_t i = 0; i < KIT_COUNT(requests); i++)
        trace_add(&builder, requests[i]);
    return trace_finish(&builder);
}

static bool fails_on(const struct options *options, const struct trace *trace)
{
    struct options terms = *options;
    terms.heap_limit = 0;
    struct replay_plan plan = terms_plan(&terms, trace);
    plan.call_checker = false;
    plan.stop_after_first_run = true;
    const struct result result = trial_run(TRIAL_CHECKED, &plan, terms_limits(options, trace));
    return result_has_failed(&result);
}

double wide_sizes_penalty(struct options *options)
{
    struct course *const course = &options->course;
    if (course->emulator_points == 0 || options->files.count > 0)
        return 0;
    struct trace trace = wide_trace();
    const bool fails = !terms_skip(options, &trace) && fails_on(options, &trace);
    trace_free(&trace);
    course_add_note(course, kit_format("%s the course's emulator, which is worth %g points.",
                                       fails ? "It cannot serve a block of 5 GiB, so it would fail"
                                             : "Assumed that it passes",
                                       course->emulator_points));
    return fails ? course->emulator_points : 0;
}
