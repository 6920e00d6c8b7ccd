/*
 * mdriver: replays traces against the allocator, checks it, and scores it.
 *
 *   trace files -> suite -> checked replay (a child) -> timed replay (another) -> score -> report
 *                                        \-> explanation, shrunk trace, pictures
 */
#include <stdlib.h>

#include "driver/compare/compare.h"
#include "driver/report/launch.h"
#include "driver/report/report.h"
#include "driver/run/evaluate.h"
#include "driver/run/notes.h"
#include "driver/run/timing.h"
#include "driver/run/wide_sizes.h"
#include "driver/run/workload.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"

static void claim_outputs(const struct options *options)
{
    output_protect(options->subject->build->path);
    if (options->shrink)
        output_claim(options->shrink, &trace_shrunk);
    if (options->html)
        output_claim(options->html, &report_html_kind);
    if (options->gradescope)
        output_claim(options->gradescope, &report_gradescope_kind);
}

static void check_all(const struct report *report, struct result results[])
{
    for (size_t i = 0; i < report->suite->count; i++) {
        report_checking(report, i);
        evaluate_correctness(report->options, report->suite, results, i);
        report_checked(report, i);
    }
}

static void time_all(const struct report *report, struct result results[])
{
    report_timing(report);
    timing_measure(report->options, results, report->suite->count);
    report_timed(report);
}

static void shrink_a_failure(const struct report *report)
{
    const char *const path = report->options->shrink;
    struct shrunk shrunk =
        shrink_soonest(report->options, report->results, report->suite->count, path);
    if (shrunk.trace.count > 0)
        trace_save(&shrunk.trace, path, &trace_shrunk);
    report_shrunk(report, &shrunk);
    trace_free(&shrunk.trace);
}

static void save(const char *path, const struct output_kind *kind,
                 void (*write)(FILE *, const struct report *), const struct report *report)
{
    if (!path)
        return;
    struct output output = output_open(path, kind);
    write(output.stream, report);
    output_commit(&output);
}

int main(int argc, char *argv[])
{
    files_suggest_kit(subject_mm.build->kit);
    struct options options = options_parse(argc, argv, &subject_mm);
    compare_named_files(&options);
    launch_named_file(&options, argv);
    options_load_course(&options);
    const struct suite suite = workload_load(&options);
    claim_outputs(&options);
    notes_add(&options);

    struct result *const results = kit_alloc(suite.count, sizeof *results);
    struct report report = {&options, &suite, results, .rules = rules_check(options.subject)};
    report.rules.wide_sizes_penalty = wide_sizes_penalty(&options);
    report_opening(&report);
    check_all(&report, results);
    if (!options.skip_timing)
        time_all(&report, results);
    report.score = score_results(results, suite.count, &options.course);
    score_apply_rules(&report.score, &report.rules, &options.course, options.strict);

    report_tables(&report);
    if (options.shrink)
        shrink_a_failure(&report);
    save(options.html, &report_html_kind, report_html, &report);
    save(options.gradescope, &report_gradescope_kind, report_gradescope, &report);
    if (options.json)
        report_json(stdout, &report);
    report_closing(&report);

    free(results);
    kit_flush_stdout();
    const bool feeds_a_script = options.autograder || options.autolab;
    return report.score.failed > 0 && !feeds_a_script ? STATUS_ALLOCATOR_FAILED : 0;
}
