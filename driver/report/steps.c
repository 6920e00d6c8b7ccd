/* --steps: a trace op by op, with what the allocator printed and the heap after each. */
#include "report.h"

enum {
    SHORT_TRACE = 40, /* Unless lines are chosen, a longer trace is shown in part: */
    CALLS_IN_PART = 20,
};

#define UNDER "        "

/* Call 0 is mm_init, and op N is call N + 1. */
struct span {
    size_t first, end;
};

struct stepper {
    FILE *out;
    const struct run *whole;
    const struct options *options;
    const struct result *result;   /* the verdict */
    const struct failure *problem; /* its failure, or else its warning, or NULL */
    struct replay_plan plan;
    struct result replayed; /* the replay that is shown... */
    size_t end;             /* ...and the first call that it did not come to */
    struct history_walk walk;
    struct order order;
    int32_t *ids;        /* by slot */
    struct image *image; /* with --inside */
};

/* Running out of time is no one op's fault. */
static const struct failure *problem_of(const struct result *result)
{
    const struct failure *const problem = result_problem(result);
    const enum failure_kind kind = problem->kind;
    return kind == FAIL_NONE || kind == FAIL_TOO_SLOW || kind == FAIL_OVER_BUDGET ? NULL : problem;
}

/* A timed run keeps no record, so the first checked run stands in for it. */
static unsigned run_of(const struct failure *problem)
{
    return problem && !problem->timed && problem->position.run > 1 ? 2 : 1;
}

/* ---- One call ---- */

/* Returns false if the op never gave a result that passed its checks. */
static bool advance(struct stepper *stepper)
{
    const struct trace *const trace = stepper->result->trace;
    const size_t op = stepper->walk.done;
    if (!history_next(&stepper->walk))
        return false;
    stepper->ids[trace->ops[op].slot] = trace->origins[op].id;
    return true;
}

/* Takes the walk through a call. Returns the block that it gave, with no size for none. */
static struct extent follow(struct stepper *stepper, size_t call)
{
    struct history_walk *const walk = &stepper->walk;
    const struct failure *const failure = &stepper->replayed.failure;
    if (call > 0 && advance(stepper)) {
        order_follow(&stepper->order, walk);
        return walk->added;
    }
    walk->heap_size = history_heap_after(&stepper->replayed, call);
    walk->removed = walk->live[call > 0 ? stepper->result->trace->ops[call - 1].slot : NULL_SLOT];
    return (struct extent){failure->block.address - failure->heap.start,
                           .size = failure->block.op + 1 == call ? failure->block.size : 0};
}

static void print_figures(const struct stepper *stepper, size_t call, struct extent given)
{
    const struct result *const replayed = &stepper->replayed;
    const size_t growth =
        stepper->walk.heap_size - (call > 0 ? history_heap_after(replayed, call - 1) : 0);
    char *const op = call > 0 ? trace_spell_op(replayed->trace, call - 1) : NULL;
    fprintf(stepper->out, "%6" PRIu32 "  %-14s ", trace_line_of_call(replayed->trace, call),
            op ? op : "mm_init");
    free(op);
    if (given.size > 0 && given.offset < stepper->walk.heap_size)
        fprintf(stepper->out, "%9zu", given.offset);
    else
        fprintf(stepper->out, "%9s",
                !given.size                       ? ""
                : replayed->failure.block.address ? "outside"
                                                  : "NULL");
    fprintf(stepper->out, growth > 0 ? " %+9jd  " : " %9.0jd  ", (intmax_t)growth);
}

static void print_output(const struct stepper *stepper, size_t call)
{
    const int file = fileno(stepper->plan.transcript);
    const off_t *const start = &stepper->plan.printed[call - stepper->plan.first];
    const off_t total = (call + 1 < stepper->end ? start[1] : lseek(file, 0, SEEK_END)) - start[0];
    const off_t shown =
        KIT_MIN(total, stepper->options->steps.is_chosen ? INT32_MAX - 1 : OUTPUT_CAP);
    char *const text = kit_alloc((size_t)shown + 1, 1);
    for (ssize_t i = shown > 0 ? pread(file, text, (size_t)shown, start[0]) : 0; i-- > 0;)
        if (text[i] == '\0')
            text[i] = '?';
    text_put_lines(stepper->out, UNDER "allocator| ", text);
    free(text);
    if (total > shown)
        fprintf(stepper->out, UNDER "[%s left out. --steps=%" PRIu32 " shows all of it]\n",
                text_amount((uint64_t)(total - shown), "byte"),
                trace_line_of_call(stepper->result->trace, call));
}

static void print_problem(const struct stepper *stepper)
{
    const bool is_warning = stepper->problem == &stepper->result->warning;
    text_put_lines(stepper->out, is_warning ? UNDER "^ WARNING: " : UNDER "^ FAILS: ",
                   explain_failure(stepper->options, stepper->result, stepper->problem).event);
}

static void print_call(struct stepper *stepper, size_t call)
{
    const struct extent given = follow(stepper, call), passed = stepper->walk.removed;
    const size_t focus = given.size > 0 ? given.offset : passed.size > 0 ? passed.offset : SIZE_MAX;
    print_figures(stepper, call, given);
    sketch_print(stepper->out, &stepper->walk, &stepper->order, stepper->ids, focus);
    fputc('\n', stepper->out);
    if (stepper->image)
        inside_print(stepper->out, UNDER, stepper->image, call, focus);
    print_output(stepper, call);
    if (stepper->problem && call == result_call(stepper->problem->position) &&
        stepper->plan.recorded_run == run_of(stepper->problem))
        print_problem(stepper);
}

/* ---- One run ---- */

static void print_heading(const struct stepper *stepper)
{
    FILE *const out = stepper->out;
    fputs("\nSteps of ", out);
    text_put_plain(out, stepper->result->trace->name);
    if (stepper->plan.recorded_run > 1)
        fputs(", in its second run in one process", out);
    else if (stepper->problem && stepper->problem->timed)
        fputs(", in a checked run, although it was a timed one that failed", out);
    fprintf(out, "\n%s\n", sketch_key);
    if (stepper->options->inside)
        fprintf(out, "%s\n",
                stepper->image ? inside_key
                               : "The allocator cannot be watched here: see docs/debugging.md.");
    fputs("  line  op                offset    growth  the heap after it\n", out);
}

static void print_calls(struct stepper *stepper)
{
    stepper->ids = kit_alloc(stepper->result->trace->slots, sizeof *stepper->ids);
    stepper->walk = history_begin(&stepper->replayed);
    while (stepper->walk.done + 1 < stepper->plan.first && advance(stepper))
        continue;
    stepper->order = order_begin(&stepper->walk);
    for (size_t call = stepper->plan.first; call < stepper->end; call++)
        print_call(stepper, call);
    order_end(&stepper->order);
    history_end(&stepper->walk);
    free(stepper->ids);
}

/* The verdict's replay kept little of the output, so this is another, on the same kind of heap. */
static void print_run(struct stepper stepper, unsigned run, struct span span)
{
    const struct trace *const trace = stepper.result->trace;
    struct replay_plan plan = limits_plan(stepper.options, trace);
    plan.guarded = stepper.problem ? stepper.problem->guarded : !result_has_warning(stepper.result);
    plan.stop_after_first_run = run == 1;
    plan.history = kit_alloc_shared(span.end * sizeof *plan.history);
    plan.recorded_run = run;
    plan.first = span.first;
    plan.end = span.end;
    plan.printed = kit_alloc_shared((span.end - span.first + 1) * sizeof *plan.printed);
    if (!(plan.transcript = tmpfile()))
        kit_fatal("cannot make a file for the allocator's output: %s", strerror(errno));
    stepper.plan = plan;
    stepper.replayed = trial_run(TRIAL_CHECKED, &plan, limits_time(stepper.options, trace));
    const struct position ended = stepper.replayed.failure.position;
    const size_t last = result_call(ended);
    stepper.end = !result_has_failed(&stepper.replayed) || ended.run > run ? span.end
                  : ended.run == run ? KIT_MIN(last + 1, span.end)
                                     : 0;
    const struct failure like = {.position.run = run, .guarded = plan.guarded};
    if (stepper.options->inside)
        stepper.image = image_take(stepper.whole, trace, &like, span.end);
    print_heading(&stepper);
    print_calls(&stepper);
    image_close(stepper.image);
    if (result_has_failed(&stepper.replayed) &&
        (!stepper.problem || last != result_call(stepper.problem->position) || last < span.first))
        fprintf(stepper.out, "The replay %s on line %" PRIu32 ".\n",
                problem_of(&stepper.replayed) ? "failed" : "ran out of time",
                trace_line_of_call(trace, last));
    fclose(plan.transcript);
    kit_free_shared(plan.history, span.end * sizeof *plan.history);
}

/* ---- Which calls ---- */

static struct span span_of_lines(const struct trace *trace, struct line_range lines)
{
    struct span span = {0};
    while (span.first <= trace->count && trace_line_of_call(trace, span.first) < lines.from)
        span.first++;
    for (span.end = span.first;
         span.end <= trace->count && trace_line_of_call(trace, span.end) <= lines.to;)
        span.end++;
    return span;
}

static struct span usual_span(const struct trace *trace, const struct failure *problem)
{
    const size_t end = problem ? result_call(problem->position) + 1 : trace->count + 1;
    if (end <= SHORT_TRACE + 1)
        return (struct span){0, end};
    return problem ? (struct span){end - CALLS_IN_PART, end} : (struct span){0, CALLS_IN_PART};
}

void steps_print_trace(FILE *out, const struct run *whole, const struct result *result)
{
    const struct options unhurried = limits_without_budget(&whole->options);
    const struct trace *const trace = result->trace;
    const struct line_range lines = unhurried.steps;
    struct stepper stepper = {out, whole, &unhurried, result, .problem = problem_of(result)};
    const struct span span =
        lines.is_chosen ? span_of_lines(trace, lines) : usual_span(trace, stepper.problem);
    if (stepper.problem == &result->warning && result_call(stepper.problem->position) < span.first)
        stepper.problem = NULL; /* Only a handout's heap gets this far. */
    const unsigned run = run_of(stepper.problem);
    if (span.first < span.end)
        print_run(stepper, lines.is_all ? 1 : run, span);
    if (lines.is_all && (run > 1 || !stepper.problem))
        print_run(stepper, 2, span);
    const bool shows_part = span.first > 0 || (!stepper.problem && span.end <= trace->count);
    if (span.first < span.end && (lines.is_chosen || !shows_part))
        return;
    text_put_plain(out, trace->name);
    fprintf(out,
            " has ops on lines %" PRIu32 " to %" PRIu32 ". --steps=FROM-TO chooses among them.\n",
            trace_line_of_call(trace, 1), trace_line_of_call(trace, trace->count));
}

void steps_print(FILE *out, const struct run *run)
{
    const struct result *const soonest = run->options.steps.is_chosen ? NULL : run_soonest(run);
    for (const struct result *at = run->results; at < run->results + run->suite.count; at++)
        if (soonest && problem_of(soonest) ? at == soonest : !at->skipped)
            steps_print_trace(out, run, at);
}

void steps_print_shrunk(FILE *out, const struct run *run, struct trace *trace)
{
    struct result result = {.trace = trace};
    struct run small = {limits_without_budget(&run->options), {trace, 1, NULL}, .results = &result};
    small.options.steps = (struct line_range){0};
    small.options.inside = true;
    evaluate_trace(&small, 0);
    small.suite = run->suite; /* The layout is learnt from the longer traces too. */
    small.results = run->results;
    steps_print_trace(out, &small, &result);
}
