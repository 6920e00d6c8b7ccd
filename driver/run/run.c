/* The start of a run: the rules, and what a user should know before believing its score. */
#include "run.h"

static void note_no_handout(struct options *options)
{
    const struct mdriver_adapter *const mm = options->allocator->mm;
    const char *const folder = files_folder(allocator_source(options->allocator));
    if (!mm->policy && !options->ignore_handout &&
        (mm->edition != MDRIVER_CLASSIC || course_is_handout(folder)))
        words_add(
            &options->course.notes,
            kit_format("This is the kit's formula. For your course's score, add --handout %s",
                       course_is_handout(folder) ? folder : "DIR, the folder with its config.h"));
}

static void note_other_build(struct options *options)
{
    const char *const handout = options->course.handout;
    const char *const built_for = options->allocator->handout;
    const int bits = sizeof(void *) * CHAR_BIT, other_bits = bits == 32 ? 64 : 32;
    if (!built_for || !files_same(built_for, handout))
        words_add(&options->course.notes,
                  "The allocator was not built with this handout's flags and headers. For that, "
                  "name its file here, or give HANDOUT= to make.");
    else if (options->allocator->code.path && !options->allocator->timed && !options->skip_timing &&
             files_exists_in(handout, "memlib.c"))
        words_add(
            &options->course.notes,
            "The handout's memlib.c does not link here, so the estimate is timed on the kit's.");
    if (words_have(build_course_flags(handout), kit_format("-m%d", other_bits)))
        words_add(&options->course.notes,
                  kit_format("The handout builds at %d bits and this is a %d-bit build, so the "
                             "results may differ.",
                             other_bits, bits));
}

static void add_notes(struct options *options)
{
    const struct allocator *const allocator = options->allocator;
    struct words *const notes = &options->course.notes;
    *notes = words_of(notes->list); /* Other runs share the course's. */
    if (allocator == &mdriver_allocator && allocator->mm->policy && files_exists_in(".", "mm.c") &&
        !files_is_kit("."))
        words_add(notes, kit_format("This is not the mm.c in this folder. To run that: %s mm.c",
                                    options->program));
    if (allocator_is_stale(allocator))
        words_add(notes, kit_format("This is the OLD %s: it has been edited since make ran. Run "
                                    "make again, or name the file here.",
                                    allocator_source(allocator)));
    if (options->course.handout)
        note_other_build(options);
    else if (!options->skip_timing)
        note_no_handout(options);
    if (allocator->mm->edition == MDRIVER_CLASSIC && allocator->lacks_team && !options->hide_team)
        words_add(notes,
                  "The file defines no `team`, so the classic handout will not link with it.");
    if (options->call_checker && !allocator->mm->check)
        words_add(notes, "-D has no effect: the allocator defines no mm_checkheap(int) or "
                         "mm_check(void).");
}

struct run run_begin(const struct options *options, const struct allocator *allocator,
                     struct suite suite)
{
    struct run run = {*options, suite,
                      .results = kit_alloc_shared(suite.count * sizeof *run.results)};
    run.options.allocator = allocator;
    for (size_t i = 0; i < suite.count; i++)
        run.results[i] = (struct result){.trace = &suite.traces[i],
                                         .skipped = limits_skip(&run.options, &suite.traces[i])};
    if (!allocator->memlib)
        return run;
    add_notes(&run.options);
    run.rules = rules_check(allocator);
    return run;
}

struct run run_of_one(const struct run *run, size_t index)
{
    return (struct run){
        run->options, {&run->suite.traces[index], 1, NULL}, .results = &run->results[index]};
}

/* Errors come before warnings, and a slow allocator's say least. Then the fewer ops, the better. */
static double obscurity(const struct result *result)
{
    const struct failure *const problem = result_problem(result);
    const int rank = 4 * !(result_has_failed(result) || result->missed_by_course) +
                     2 * (problem->kind >= FAIL_TOO_SLOW) +
                     (problem->timed || problem->position.run > 1);
    return ldexp(rank, 32) + (double)result_call(problem->position) -
           1 / (2 + (double)result->trace->count);
}

struct result *run_soonest(const struct run *run)
{
    struct result *soonest = NULL;
    for (struct result *result = run->results; result < run->results + run->suite.count; result++)
        if (result_problem(result)->kind != FAIL_NONE &&
            (!soonest || obscurity(result) < obscurity(soonest)))
            soonest = result;
    return soonest;
}
