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

/* If even the first block seems broken, and by bits that we do not know, the layout is wrong. */
static bool is_misread(const struct image *image, struct origin origin)
{
    if (!origin.has_fault || origin.call != 1 || origin.fault.kind != FAULT_LIVE_FREE)
        return origin.call == 1 && origin.has_fault && origin.fault.kind == FAULT_GAP &&
               origin.fault.size == 0;
    const struct access *at = image_first(image, 0), *const end = image_end(image, 1);
    while (at < end && !(at->kind == ACCESS_STORE && image_is_in_heap(image, at) && at->value & 1))
        at++;
    const struct access *const header = image_last(image, 1, ACCESS_STORE, origin.fault.word, 1);
    return at == end ||
           (header && (header->value & ~image->layout.mask || header->value > header->heap_size));
}

static const struct access *moment_of(struct clue clue)
{
    return clue.seen ? clue.seen : KIT_MAX(clue.access, clue.other);
}

/* The clues that can be found inside one call compete, and the earliest wins. */
static struct clue find_clue(struct image *image)
{
    static struct clue (*const clues[])(struct image *, size_t) = {
        clue_of_choice,        clue_of_placing,     clue_of_stray_root,
        clue_of_listing_twice, clue_of_broken_tags, clue_of_unwritten_word};
    const enum failure_kind kind = image->result.failure.kind;
    struct clue clue = clue_of_stale_global(image);
    if (clue.fact || (clue = clue_of_prologue(image)).fact)
        return clue;
    const bool was_told = kind == FAIL_CHECKER || kind == FAIL_ABORT || kind == FAIL_EXIT;
    const struct origin origin = origin_trace_back(image, image->calls - 1, was_told);
    if (is_misread(image, origin))
        return NO_CLUE;
    for (size_t i = 0; i < KIT_COUNT(clues); i++) {
        const struct clue next = clues[i](image, origin.call);
        clue = next.fact && (!clue.fact || moment_of(next) < moment_of(clue)) ? next : clue;
    }
    return clue.fact          ? clue
           : origin.has_fault ? clue_of_fault(image, origin)
                              : clue_of_failure(image, origin.call);
}

/*
 * If only traces with a realloc fail, that says more than a weak clue in another call, or than one
 * in the first op, which the traces that pass have made too.
 */
static struct clue prefer_realloc(const struct image *image, struct clue clue)
{
    size_t call = image->calls - 1;
    while (call > 0 && !image_call_is(image, call, OP_REALLOC))
        call--;
    const bool is_realloc = clue.access && image_call_is(image, clue.access->call, OP_REALLOC);
    const bool is_weak = !clue.access || clue.rule == BLAME_IF_OUTERMOST ||
                         clue.rule == BLAME_CALLER || clue.access->call <= 1;
    return image->only_reallocs_fail && call > 0 && !is_realloc && is_weak
               ? clue_of_whole_call(image, call, "Every trace that has no realloc passes.")
               : clue;
}

/* A checker or a printer reads every word, so it is the first to meet what others have broken. */
static bool may_be_victim(struct clue clue, struct blame blame)
{
    return (clue.rule == BLAME_IF_OUTERMOST && blame.depth > 1) ||
           strstr(blame.place.function, "check") || strstr(blame.place.function, "print");
}

static void put_witnesses(FILE *out, const struct image *image, struct clue clue,
                          struct blame blame)
{
    const struct allocator *const allocator = &image->allocator;
    if (blame.neighbour.line > 0)
        fprintf(out, "    %s %s, at %s\n", blame.is_innermost ? "called from" : "by way of",
                blame.neighbour.function, locate_quote(blame.neighbour, allocator));
    const struct blame other =
        clue.other ? blame_access(image, clue.other, BLAME_ITSELF) : (struct blame){0};
    if (other.depth > 0)
        fprintf(out, "  %s %s, by %s at %s\n", clue.other_verb,
                spell_call(image->trace, clue.other->call), other.place.function,
                locate_quote(other.place, allocator));
}

static void tell(struct cause *cause, struct image *image, struct clue clue)
{
    if (clue.rule == BLAME_INNERMOST && blame_was_misled(image, clue.access))
        clue.rule = BLAME_CALLER;
    const struct blame blame = blame_access(image, clue.access, clue.rule);
    const struct source_place place = blame.place;
    const size_t call = clue.access->call, failed = image->calls - 1;
    if (!place.function[0])
        return;
    FILE *const out = text_open();
    fprintf(out, "%s %s.\n  %s\n  %s %s, at %s\n",
            call < failed ? "The heap first broke" : "It first went wrong",
            spell_call(image->trace, call), clue.fact, place.function, clue.verb,
            locate_quote(place, &image->allocator));
    put_witnesses(out, image, clue, blame);
    if (call < failed)
        fprintf(out, "That led to the failure on line %" PRIu32 ".\n",
                trace_line_of_call(image->trace, failed));
    if (may_be_victim(clue, blame))
        fprintf(out, "No culprit was seen: %s may be only a victim.\n", place.function);
    else
        snprintf(cause->function, sizeof cause->function, "%s", place.function);
    if (image->watching == WATCHED_OPTIMIZED)
        fputs("Built with -O0 it ends otherwise, as after a variable with no value or a missing "
              "return: see the compiler's warnings.\n",
              out);
    cause->source_line = place.line;
    cause->line = trace_line_of_call(image->trace, call);
    snprintf(cause->message, sizeof cause->message, "%s", text_close(out));
}

struct inquiry {
    const struct run *run;
    const struct result *result;
    struct cause *cause; /* in shared memory */
};

static void inquire(void *context)
{
    const struct inquiry *const inquiry = context;
    const struct failure *const failure = result_problem(inquiry->result);
    const size_t calls = result_call(failure->position) + 1;
    struct image *const image = image_take(inquiry->run, inquiry->result->trace, failure, calls);
    if (!image)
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
