/*
 * mdriver: replays traces against the allocator, checks it, and scores it.
 *
 *   trace files -> suite -> checked replay (a child) -> timed replay (another) -> score -> report
 *                                        \-> explanation, shrunk trace, pictures
 */
#include "driver/compare/compare.h"

/* If nothing builds, the machine or a setting is at fault, and that must not be a student's zero.
 */
_Noreturn static void give_up(const struct options *options, struct build build)
{
    if (!report_is_recorded(options) || !build_blames_file(build))
        exit(STATUS_BAD_INPUT);
    report_unbuilt(options, build.log);
    exit(options->autograder || options->autolab ? 0 : STATUS_BAD_INPUT);
}

static const struct allocator *build_named_file(const struct options *options)
{
    struct build build = {options->sources.list[0], options->overrides.handout,
                          .settings = options->settings};
    build_all(&build, 1, NULL);
    text_put_lines(stderr, "", build.log);
    if (!build.module)
        give_up(options, build);
    return allocator_load(build.module);
}

static const struct allocator *built_in(const struct options *options)
{
    if (options->settings.count > 0)
        kit_fatal("%s is a setting for a build: name a FILE.c too, or give it to make",
                  options->settings.list[0]);
    if (!mdriver_allocator.mm)
        kit_fatal("This driver has no allocator built in, so name a FILE.c");
    return &mdriver_allocator;
}

static void check_all(const struct run *run)
{
    for (size_t i = 0; i < run->suite.count; i++) {
        report_checking(run, i);
        evaluate_trace(run, i);
        report_checked(run, i);
    }
}

static void time_all(const struct run *run)
{
    report_timing(run);
    timing_measure(run);
    report_timed(run);
}

static void shrink_a_failure(const struct run *run)
{
    struct shrunk shrunk = shrink_soonest(run, run->options.shrink);
    if (shrunk.trace.count > 0)
        trace_save(&shrunk.trace, run->options.shrink, TRACE_SHRUNK);
    report_shrunk(run, &shrunk);
}

static int run_one(struct options *options)
{
    const struct suite suite = workload_load(options);
    const bool is_named = options->sources.count > 0;
    output_protect(is_named ? options->sources.list[0] : built_in(options)->path);
    report_claim_outputs(options);
    const struct run run =
        run_begin(options, is_named ? build_named_file(options) : built_in(options), suite);

    report_opening(&run);
    check_all(&run);
    if (!options->skip_timing)
        time_all(&run);
    report_tables(&run);
    if (options->shrink)
        shrink_a_failure(&run);
    report_closing(&run);

    const bool feeds_a_script = options->autograder || options->autolab;
    return score_run(&run).failed > 0 && !feeds_a_script ? STATUS_ALLOCATOR_FAILED : 0;
}

int main(int argc, char *argv[])
{
    files_suggest_kit(mdriver_allocator.kit);
    struct options options = options_parse(argc, argv);
    if (options.sources.count > 1)
        options_refuse_for_one(&options, "a comparison");
    if (options.sources.count > 0)
        build_become_driver(options.overrides.handout, options.settings, argv);
    return options.sources.count > 1 ? versus_files(&options) : run_one(&options);
}
