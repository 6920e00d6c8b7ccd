/*
 * mdriver: replays traces against the allocator, checks it, and scores it.
 *
 *   trace files -> suite -> checked replay (a child) -> timed replay (another) -> score -> report
 *                                        \-> explanation, shrunk trace, pictures
 */
#include "driver/compare/compare.h"

/*
 * A course's driver may run a file that we cannot. Otherwise, if nothing builds, the machine or a
 * setting is at fault, and that must not be a student's zero.
 */
_Noreturn static void give_up(const struct options *options, struct build build, size_t traces)
{
    const char *const path = realpath(build.source, NULL);
    struct course_grade grade = {.build_timed_out = build.timed_out, .out_of = 100};
    if (course_driver_is_used(options) && path && !build.timed_out)
        grade = course_driver_grade(options, path, FAIL_NONE);
    if (!grade.ran || grade.build_error)
        text_put_lines(stderr, "", grade.ran ? grade.build_error : build.log);
    if (!grade.ran && (!(options->is_recorded || options->json_file) || !build_blames_file(build)))
        exit(STATUS_BAD_INPUT);
    grade.build_error = grade.ran ? grade.build_error : build.log;
    grade.unchecked = grade.valid ? traces : 0;
    report_closing(&(struct run){*options, .grade = grade});
    if (options->autograder || options->autolab || grade.valid)
        exit(0);
    exit(grade.build_error ? STATUS_BAD_INPUT : STATUS_ALLOCATOR_FAILED);
}

static const struct allocator *build_named_file(const struct options *options, size_t traces)
{
    struct build build = {options->sources.list[0], options->overrides.handout,
                          .settings = options->settings};
    build_all(&build, 1, NULL);
    if (!build.module)
        give_up(options, build, traces);
    text_put_lines(stderr, "", build.log);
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
    }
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
    struct run run = run_begin(
        options, is_named ? build_named_file(options, suite.count) : built_in(options), suite);
    const bool asks_course = course_driver_is_used(&run.options);

    report_opening(&run);
    check_all(&run);
    if (!options->skip_timing) {
        report_timing(&run);
        timing_measure(&run);
    }
    if (asks_course)
        course_driver_judge(&run);
    cause_find(&run);
    report_problems(&run);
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
        build_become_driver(options.overrides.handout, options.settings,
                            options.is_recorded || options.course_driver, argv);
    return options.sources.count > 1 ? versus_files(&options) : run_one(&options);
}
