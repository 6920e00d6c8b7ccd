/*
 * mdriver: replays traces against the allocator, checks it, and scores it.
 *
 *   trace files -> suite -> checked replay (a child) -> timed replay (another) -> score -> report
 *                                        \-> explanation, shrunk trace, pictures
 */
#include <stdlib.h>

#include "driver/diagnose/shrink.h"
#include "driver/report/report.h"
#include "driver/run/evaluate.h"
#include "driver/support/kit.h"
#include "driver/support/output.h"

static void check_all(const struct report *report, struct result results[])
{
    bool has_hung = false;
    for (size_t i = 0; i < report->suite->count; i++) {
        report_checking(report, i);
        results[i] = evaluate_correctness(report->options, &report->suite->traces[i], has_hung);
        has_hung = has_hung || results[i].failure.kind == FAIL_STUCK;
        report_checked(report, i);
    }
}

static void time_all(const struct report *report, struct result results[])
{
    report_timing(report);
    evaluate_speed(report->options, results, report->suite->count);
    report_timed(report);
}

static void shrink_a_failure(const struct report *report)
{
    const struct result *const failed = shrink_choose(report->results, report->suite->count);
    if (!failed) {
        report_shrunk(report, NULL, false);
        return;
    }
    char *const path = shrink_output_path(report->options->shrink, report->suite, failed->trace);
    bool gave_up;
    struct trace shrunk = shrink_trace(report->options, failed, path, &gave_up);
    struct output output = output_open(path);
    trace_write(output.stream, &shrunk);
    output_commit(&output);
    report_shrunk(report, &shrunk, gave_up);
    trace_free(&shrunk);
    free(path);
}

static void save(const char *path, void (*write)(FILE *, const struct report *),
                 const struct report *report)
{
    if (!path)
        return;
    struct output output = output_open(path);
    write(output.stream, report);
    output_commit(&output);
}

int main(int argc, char *argv[])
{
    const struct options options = options_parse(argc, argv);
    const struct suite suite =
        suite_load(options.files, options.file_count, options.folder, options.program);
    struct result *const results = kit_alloc(suite.count, sizeof *results);
    struct report report = {.options = &options, .suite = &suite, .results = results};

    report_opening(&report);
    check_all(&report, results);
    if (!options.skip_timing)
        time_all(&report, results);
    report.score = score_results(results, suite.count, options.util_weight, options.ops_cap);

    report_tables(&report);
    if (options.shrink)
        shrink_a_failure(&report);
    save(options.html, report_html, &report);
    save(options.gradescope, report_gradescope, &report);
    if (options.json)
        report_json(stdout, &report);
    report_closing(&report);

    free(results);
    kit_flush_stdout();
    const bool feeds_a_script = options.autograder || options.autolab;
    return report.score.failed > 0 && !feeds_a_script ? STATUS_ALLOCATOR_FAILED : 0;
}
