/* --steps: a trace op by op, with what the allocator printed and the heap after each. */
#include "report.h"

enum {
    SHORT_TRACE = 40, /* Unless lines are chosen, a longer trace is shown in part: */
    CALLS_IN_PART = 20,
};

#define ROW "%6s  %-14s %9s %9s  "
#define UNDER "        "

/* Calls are numbered as in a transcript. */
struct span {
    size_t first, end;
};

struct stepper {
    FILE *out;
    const struct run *whole;
    const struct options *options;
    const struct result *result;   /* the verdict */
    const struct failure *problem; /* its failure, or else its warning, or NULL */
    unsigned run;
    struct transcript *transcript;
    struct result replayed; /* the replay that is shown */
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

static struct short_text spell_op(const struct trace *trace, size_t call)
{
    struct short_text op = {"mm_init"};
    if (call > 0)
        op = trace_spell_op(trace, call - 1);
    return op;
}

static struct short_text number(const char *sign, size_t value)
{
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%s%zu", sign, value);
    return text;
}

static struct short_text spell_growth(const struct stepper *stepper, size_t call)
{
    const struct transcript *const transcript = stepper->transcript;
    const size_t index = call - transcript->first, before = transcript->before[index].heap_size;
    const size_t after = index + 1 < transcript->begun
                             ? transcript->before[index + 1].heap_size
                             : memlib_high_water(&stepper->replayed.failure.heap);
    return after > before ? number("+", after - before) : (struct short_text){""};
}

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

/* Takes the walk through a call, and returns the offset that the call was about, or SIZE_MAX. */
static size_t follow(struct stepper *stepper, size_t call, struct short_text *returned)
{
    struct history_walk *const walk = &stepper->walk;
    const struct failure *const failure = &stepper->replayed.failure;
    if (call > 0 && advance(stepper)) {
        order_follow(&stepper->order, walk);
        if (walk->added.size > 0)
            *returned = number("", walk->added.offset);
        const struct extent place = walk->added.size > 0 ? walk->added : walk->removed;
        return place.size > 0 ? place.offset : SIZE_MAX;
    }
    const bool has_next = stepper->transcript->begun > 1;
    walk->heap_size = call == 0 && has_next ? stepper->transcript->before[1].heap_size
                                            : memlib_high_water(&failure->heap);
    if (call == 0)
        return SIZE_MAX;
    const struct extent passed = walk->live[stepper->result->trace->ops[call - 1].slot];
    const size_t offset = failure->block.address - failure->heap.start;
    if (failure->block.size == 0 || failure->block.op != call - 1)
        return passed.size > 0 ? passed.offset : SIZE_MAX;
    *returned = offset < walk->heap_size ? number("", offset)
                : failure->block.address ? (struct short_text){"outside"}
                                         : (struct short_text){"NULL"};
    return offset;
}

static void print_output(const struct stepper *stepper, size_t call)
{
    uint64_t total;
    const size_t most = stepper->options->steps.is_chosen ? INT32_MAX : OUTPUT_CAP;
    char *const text = transcript_read(stepper->transcript, call, most, &total);
    text_put_lines(stepper->out, UNDER "allocator| ", text);
    free(text);
    if (total > most)
        fprintf(stepper->out, UNDER "[%s left out. --steps=%" PRIu32 " shows all of it]\n",
                text_amount(total - most, "byte").text,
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
    const struct trace *const trace = stepper->result->trace;
    struct short_text returned = {""};
    const size_t focus = follow(stepper, call, &returned);
    fprintf(stepper->out, ROW, number("", trace_line_of_call(trace, call)).text,
            spell_op(trace, call).text, returned.text, spell_growth(stepper, call).text);
    sketch_print(stepper->out, &stepper->walk, &stepper->order, stepper->ids, focus);
    fputc('\n', stepper->out);
    if (stepper->image)
        inside_print(stepper->out, UNDER, stepper->image, call, focus);
    print_output(stepper, call);
    if (stepper->problem && call == result_call(stepper->problem->position) &&
        stepper->run == run_of(stepper->problem))
        print_problem(stepper);
}

/* ---- One run ---- */

static void print_heading(const struct stepper *stepper)
{
    FILE *const out = stepper->out;
    fputs("\nSteps of ", out);
    text_put_plain(out, stepper->result->trace->name);
    if (stepper->run > 1)
        fputs(", in its second run in one process", out);
    else if (stepper->problem && stepper->problem->timed)
        fputs(", in a checked run, although it was a timed one that failed", out);
    fprintf(out, "\n%s\n", sketch_key);
    if (stepper->options->inside)
        fprintf(out, "%s\n",
                stepper->image ? inside_key
                               : "The allocator cannot be watched here: see docs/debugging.md.");
    fprintf(out, ROW "%s\n", "line", "op", "offset", "growth", "the heap after it");
}

static void print_calls(struct stepper *stepper)
{
    const struct transcript *const transcript = stepper->transcript;
    stepper->ids = kit_alloc(stepper->result->trace->slots, sizeof *stepper->ids);
    stepper->walk = history_begin(&stepper->replayed);
    while (stepper->walk.done + 1 < transcript->first && advance(stepper))
        continue;
    stepper->order = order_begin(&stepper->walk);
    for (size_t call = transcript->first; call < transcript->first + transcript->begun; call++)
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
    plan.recorded_run = stepper.run = run;
    plan.transcript = stepper.transcript = transcript_open(span.first, span.end);
    stepper.replayed = trial_run(TRIAL_CHECKED, &plan, limits_time(stepper.options, trace));
    const struct failure like = {.position.run = run, .guarded = plan.guarded};
    if (stepper.options->inside)
        stepper.image = image_take(stepper.whole, trace, &like, span.end);
    print_heading(&stepper);
    print_calls(&stepper);
    image_close(stepper.image);
    const size_t last = result_call(stepper.replayed.failure.position);
    if (result_has_failed(&stepper.replayed) &&
        (!stepper.problem || last != result_call(stepper.problem->position) || last < span.first))
        fprintf(stepper.out, "The replay %s on line %" PRIu32 ".\n",
                problem_of(&stepper.replayed) ? "failed" : "ran out of time",
                trace_line_of_call(trace, last));
    transcript_close(plan.transcript);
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
    const struct options unhurried = limits_without_budget(&whole->options), *const options =
                                                                                 &unhurried;
    const struct trace *const trace = result->trace;
    const struct line_range lines = options->steps;
    struct stepper stepper = {out, whole, options, result, .problem = problem_of(result)};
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
