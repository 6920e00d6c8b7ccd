/* Gives each candidate a run like any other, but with the timing rounds of all of them in turn. */
#include "compare.h"

void comparison_add(struct comparison *comparison, struct candidate candidate)
{
    if (candidate.source && !files_exists_in(".", candidate.source))
        kit_fatal("%s: there is no such file", candidate.source);
    if (candidate.source)
        output_protect(candidate.source);
    KIT_PUSH(comparison->candidates, comparison->count, candidate);
}

/* ---- Building ---- */

/* Nobody debugs a build of the kit's own, and it is quicker with only a table of lines. */
static struct build build_of(const struct options *options, const struct candidate *candidate,
                             bool counts_searches)
{
    struct build build = {candidate->source, options->overrides.handout,
                          .settings = words_of(options->settings.list)};
    words_add_all(&build.settings, candidate->settings.list);
    if (build.source)
        return build;
    const char *const given = words_value(build.settings, "MM_OPTIONS");
    build.source =
        files_in_kit(words_have(build.settings, "POLICY=tuned") ? "tuned/tuned.c" : "mm.c");
    words_add(&build.settings, kit_format("MM_OPTIONS=%s -g1%s", given ? given : "",
                                          counts_searches ? " -DMM_COUNT_SEARCHES=1" : ""));
    return build;
}

/*
 * Of identical files of code, one can run 15% slower every time, as if by where its pages lie in
 * memory. So the rounds are spread over copies.
 */
static const struct allocator *load_copy(const char *module)
{
    const char *const copy = cleanup_scratch_path("copy.so");
    files_copy(module, copy);
    if (files_exists_in(".", kit_format(ALLOCATOR_TIMED, module)))
        files_copy(kit_format(ALLOCATOR_TIMED, module), kit_format(ALLOCATOR_TIMED, copy));
    return allocator_load(copy);
}

/* Counting costs time, so a build that counts comes first, and one that does not is timed. */
static void build_candidates(const struct comparison *comparison)
{
    struct build *builds = NULL;
    size_t *const starts = kit_alloc(comparison->count + 1, sizeof *starts), count = 0;
    for (size_t i = 0; i < comparison->count; starts[++i] = count) {
        const struct candidate *const candidate = &comparison->candidates[i];
        const bool counts = comparison->counts_searches && !candidate->source;
        if (!candidate->ready)
            KIT_PUSH(builds, count, build_of(comparison->options, candidate, counts));
        if (!candidate->ready && counts && !comparison->options->skip_timing)
            KIT_PUSH(builds, count, build_of(comparison->options, candidate, false));
    }
    build_all(builds, count, "Building");
    for (size_t i = 0; i < comparison->count; i++) {
        struct candidate *const candidate = &comparison->candidates[i];
        for (size_t build = starts[i]; build < starts[i + 1]; build++) {
            text_put_lines(stderr, "", builds[build].log);
            if (!builds[build].module)
                kit_fatal("%s does not build", candidate->label);
        }
        const struct allocator *const ready = candidate->ready;
        candidate->run =
            run_begin(comparison->options, ready ? ready : allocator_load(builds[starts[i]].module),
                      comparison->suite);
        candidate->timings = kit_alloc(comparison->suite.count, sizeof *candidate->timings);
        for (size_t copy = 0; copy * ROUNDS_A_COPY < comparison->rounds; copy++)
            candidate->copies[copy] = ready ? ready : load_copy(builds[starts[i + 1] - 1].module);
    }
}

/* ---- Checking ---- */

bool comparison_scores(const struct comparison *comparison, size_t index)
{
    for (size_t i = 0; i < comparison->count; i++)
        if (score_counts(&comparison->candidates[i].run, index, WEIGHT_UTIL) ||
            score_counts(&comparison->candidates[i].run, index, WEIGHT_SPEED))
            return true;
    return false;
}

/* A huge trace is never timed, and only some candidates could even be checked on it. */
static void skip_unscored(const struct comparison *comparison)
{
    size_t kept = 0;
    for (size_t index = 0; index < comparison->suite.count; index++) {
        const bool skips = trace_is_huge(&comparison->suite.traces[index]) ||
                           !comparison_scores(comparison, index);
        for (size_t i = 0; i < comparison->count; i++)
            comparison->candidates[i].run.results[index].skipped = skips;
        kept += !skips;
    }
    if (kept == 0)
        kit_fatal("every trace is too large to replay");
}

static void check_run(void *context)
{
    const struct run *const run = context;
    for (size_t i = 0; i < run->suite.count; i++)
        evaluate_trace(run, i);
}

static void check_candidates(const struct comparison *comparison)
{
    struct child *const children = kit_alloc(comparison->count, sizeof *children);
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++)
        if (!comparison->candidates[i].ready)
            children[count++] =
                (struct child){.work = check_run, .context = &comparison->candidates[i].run};
    child_run_all(children, count, "Checking");
    for (size_t i = 0; i < count; i++)
        if (children[i].status != 0)
            kit_fatal("%sThe comparison stopped, because one of its checks did.",
                      children[i].output);
}

const char *comparison_problem(const struct run *run, size_t index, bool is_warning)
{
    const struct result *const result = &run->results[index];
    const struct failure *const failure = is_warning ? &result->warning : &result->failure;
    return failure->kind == FAIL_NONE ? NULL
                                      : explain_failure(&run->options, result, failure).headline;
}

const char *comparison_first_error(const struct run *run, const bool chosen[])
{
    for (size_t i = 0; i < run->suite.count; i++)
        if ((!chosen || chosen[i]) && result_has_failed(&run->results[i]))
            return comparison_problem(run, i, false);
    /* With --strict, a broken rule fails the whole run. */
    return !chosen && score_run(run).failed > 0 ? rules_sentences(&run->rules).list[0] : NULL;
}

static void require_no_errors(const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const char *const error = comparison_first_error(&comparison->candidates[i].run, NULL);
        if (error)
            kit_fatal("%s fails: %s", comparison->candidates[i].label, error);
    }
}

/* ---- Timing ---- */

static void take_turn(const struct comparison *comparison, struct candidate *candidate,
                      size_t index)
{
    struct result *const result = &candidate->run.results[index];
    struct timings *const timings = &candidate->timings[index];
    if (!result_is_valid(result) ||
        timings->seconds_spent >= comparison->seconds / (double)comparison->suite.count ||
        candidate->seconds_spent + result->checked_secs >= limits_budget(comparison->options))
        return;
    struct options options = limits_without_budget(&candidate->run.options); /* Each has its own. */
    const size_t copies = (comparison->rounds + ROUNDS_A_COPY - 1) / ROUNDS_A_COPY;
    options.allocator = candidate->copies[timings->count % copies];
    const double start = kit_now(),
                 secs = timing_round(&options, result, comparison->seconds_a_turn);
    if (secs > 0) {
        difference_add_timing(timings, secs);
        result->slowest_secs = difference_usual_secs(timings);
    }
    timings->seconds_spent += kit_now() - start;
    candidate->seconds_spent += kit_now() - start;
}

/* Every other round runs backwards, so that no candidate always goes first. */
static void time_trace(const struct comparison *comparison, size_t index)
{
    const struct options options = limits_without_budget(&comparison->candidates[0].run.options);
    struct result libc = {.trace = &comparison->suite.traces[index]};
    for (size_t round = 0; round < comparison->rounds; round++) {
        for (size_t i = 0; i < comparison->count; i++)
            take_turn(comparison,
                      &comparison->candidates[round % 2 ? comparison->count - 1 - i : i], index);
        if (options.time_libc &&
            (double)round * libc.libc_secs < comparison->seconds / (double)comparison->suite.count)
            timing_round_of_libc(&options, &libc, comparison->seconds_a_turn);
    }
    for (size_t i = 0; i < comparison->count; i++)
        comparison->candidates[i].run.results[index].libc_secs = libc.libc_secs;
}

static void time_candidates(const struct comparison *comparison)
{
    const size_t count = comparison->suite.count;
    const bool names_each = comparison->options->progress;
    fprintf(stderr, "Timing %s%c", text_amount(count, "trace"), names_each ? '\n' : ' ');
    for (size_t i = 0; i < count; i++) {
        if (names_each)
            text_put_lines(stderr, "  ", comparison->suite.traces[i].path);
        else
            fputs(i + 1 < count ? "." : ".\n", stderr);
        time_trace(comparison, i);
    }
    for (size_t i = 0; i < comparison->count; i++)
        timing_finish(&comparison->candidates[i].run);
}

void comparison_run(struct comparison *comparison)
{
    if (comparison->options->course_driver)
        kit_fatal("--course-driver is about one allocator, so it cannot go with a comparison");
    if (comparison->options->quick)
        comparison->rounds = (comparison->rounds + 2) / 3;
    comparison->suite = workload_load(comparison->options);
    if (comparison->is_benchmark)
        comparison->options->budget = INFINITY;
    build_candidates(comparison);
    if (comparison->is_benchmark)
        skip_unscored(comparison);
    check_candidates(comparison);
    if (!comparison->options->skip_timing)
        time_candidates(comparison);
    if (comparison->is_benchmark)
        require_no_errors(comparison);
}
