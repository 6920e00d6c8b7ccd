/* The one failure that a run explains, and the story of its cause. */
#include "cause.h"

enum { MOST_SECONDS = 30 };

static const char *spell_call(const struct trace *trace, size_t call)
{
    return call == 0 ? "in mm_init"
                     : kit_format("on line %" PRIu32 ", in %s of id %" PRId32,
                                  trace_line_of_call(trace, call),
                                  trace_function_of(trace, call - 1), trace->origins[call - 1].id);
}

/* If even the first block handed out has no used header, the layout was learnt wrongly. */
static bool is_misread(struct origin origin)
{
    return origin.has_fault && origin.call == 1 &&
           (origin.fault.kind == FAULT_LIVE_FREE ||
            (origin.fault.kind == FAULT_GAP && origin.fault.size == 0));
}

/* The clues that can be found inside one call come in the order of how much they say. */
static struct clue find_clue(struct image *image)
{
    static struct clue (*const clues[])(struct image *, size_t) = {
        clue_of_choice, clue_of_listing_twice, clue_of_broken_tags};
    const enum failure_kind kind = image->result.failure.kind;
    struct clue clue = clue_of_stale_global(image);
    if (clue.fact)
        return clue;
    const bool was_told = kind == FAIL_CHECKER || kind == FAIL_ABORT || kind == FAIL_EXIT;
    const struct origin origin = origin_trace_back(image, image->calls - 1, was_told);
    if (is_misread(origin))
        return NO_CLUE;
    for (size_t i = 0; !clue.fact && i < KIT_COUNT(clues); i++)
        clue = clues[i](image, origin.call);
    const struct clue read = clue_of_unwritten_word(image, origin.call);
    if (read.fact && (!clue.fact || (read.other ? read.other : read.access) < clue.access))
        return read;
    return clue.fact          ? clue
           : origin.has_fault ? clue_of_fault(image, origin)
                              : clue_of_failure(image, origin.call);
}

/* If only traces with a realloc fail, what the other calls did is no fault. */
static struct clue prefer_realloc(const struct image *image, struct clue clue)
{
    size_t call = image->calls - 1;
    while (call > 0 && image->trace->ops[call - 1].kind != OP_REALLOC)
        call--;
    const bool is_realloc = clue.access && clue.access->call > 0 &&
                            image->trace->ops[clue.access->call - 1].kind == OP_REALLOC;
    return image->only_reallocs_fail && call > 0 && !is_realloc
               ? clue_of_whole_call(image, call, "Every trace that has no realloc passes.")
               : clue;
}

static void tell(struct cause *cause, const struct image *image, struct clue clue)
{
    const struct allocator *const allocator = &image->allocator;
    const struct blame blame = blame_access(image, clue.access, clue.rule);
    const struct source_place place = blame.place;
    const size_t call = clue.access->call, failed = image->calls - 1;
    if (blame.depth == 0)
        return;
    FILE *const out = text_open();
    fprintf(out, "%s %s.\n  %s\n  %s %s, at %s\n",
            call < failed ? "The heap first broke" : "It first went wrong",
            spell_call(image->trace, call), clue.fact, place.function, clue.verb,
            locate_quote(place, allocator));
    if (blame.neighbour.line > 0)
        fprintf(out, "    %s %s, at %s\n", blame.is_innermost ? "called from" : "by way of",
                blame.neighbour.function, locate_quote(blame.neighbour, allocator));
    const struct blame other =
        clue.other ? blame_access(image, clue.other, BLAME_ITSELF) : (struct blame){0};
    if (other.depth > 0)
        fprintf(out, "  %s %s, by %s at %s\n", clue.other_verb,
                spell_call(image->trace, clue.other->call), other.place.function,
                locate_quote(other.place, allocator));
    if (call < failed)
        fprintf(out, "That led to the failure on line %" PRIu32 ".\n",
                trace_line_of_call(image->trace, failed));
    snprintf(cause->function, sizeof cause->function, "%s", place.function);
    cause->source_line = place.line;
    cause->line = trace_line_of_call(image->trace, call);
    snprintf(cause->message, sizeof cause->message, "%s", text_close(out));
}

struct inquiry {
    const struct run *run;
    const struct result *result;
    struct cause *cause; /* in shared memory */
};

/* What is seen in a replay that ends otherwise may be another bug, so it is not told. */
static void inquire(void *context)
{
    const struct inquiry *const inquiry = context;
    const struct failure *const failure = result_problem(inquiry->result);
    const size_t calls = result_call(failure->position) + 1;
    struct image *const image = image_take(inquiry->run, inquiry->result->trace, failure, calls);
    if (image && !result_has_failed(&image->result))
        strcpy(inquiry->cause->message,
               "Built with -O0, it gets past this op. That points to undefined behaviour, such "
               "as a variable with no value or a missing return: see the compiler's warnings.\n");
    if (!image || !result_has_failed(&image->result) || image->calls != calls)
        return;
    const struct clue clue = prefer_realloc(image, find_clue(image));
    if (clue.access)
        tell(inquiry->cause, image, clue);
}

static bool can_be_watched(const struct failure *failure)
{
    return failure->kind < FAIL_TOO_SLOW && failure->kind != FAIL_NO_REALLOC && !failure->timed;
}

/* It reads whatever a broken allocator has left, so it runs apart, and cannot cost a verdict. */
void cause_find(const struct run *run)
{
    struct result *const result = run_soonest(run);
    const bool has_failed = result && result_has_failed(result);
    if (!result || run->options.skip_cause || run->options.debug.run > 0 ||
        !(has_failed || result->missed_by_course) || !can_be_watched(result_problem(result)) ||
        (has_failed && word_size_try(&run->options, result).is_the_cause))
        return;
    struct inquiry inquiry = {run, result, kit_alloc_shared(sizeof *inquiry.cause)};
    const struct child child = {.work = inquire,
                                .context = &inquiry,
                                .most_seconds = MOST_SECONDS,
                                .activity = "Looking for the cause"};
    if (child_run(child).status == 0 && inquiry.cause->message[0])
        (has_failed ? &result->failure : &result->warning)->cause = inquiry.cause;
}
