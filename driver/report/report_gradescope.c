/* Gradescope's results.json. Students see nothing else, so it has all that they need. */
#include "report.h"

static void put_test(struct json *json, const char *name, double score, double most, bool passed,
                     const char *output)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "score", score);
    json_number(json, "max_score", most);
    json_string(json, "status", passed ? "passed" : "failed");
    json_string(json, "output", output);
    json_close(json, '}');
}

static char *describe_trace(const struct run *run, const struct result *result)
{
    if (result->skipped)
        return explain_skip(result->trace);
    FILE *const out = text_open();
    if (result_is_valid(result) && !result->unmeasured)
        fprintf(out, "Utilization %.1f%%, %.0f Kops\n", 100 * score_util(result),
                score_kops((double)result->trace->count, result->secs));
    fputs(report_problem("", run, result, &result->failure), out);
    fputs(report_problem("Warning: ", run, result, &result->warning), out);
    if (result->output.total > 0)
        fprintf(out, "The allocator printed:\n%s", report_output(run, result));
    return text_close(out);
}

static char *describe_index(const struct run *run)
{
    if (!run->options.allocator && run->grade.build_error)
        return kit_format("The file does not build:\n%.20000s", run->grade.build_error);
    FILE *const out = text_open();
    fprintf(out, "%.20000sFormula: %s\n", report_verdict(run),
            course_describe(&run->options.course));
    text_put_lines(out, "Rule broken: ", words_join(rules_sentences(&run->rules), "\n"));
    return text_close(out);
}

static void put_ranking(struct json *json, const char *name, double value)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "value", isnan(value) ? 0 : value);
    json_close(json, '}');
}

void report_gradescope(FILE *out, const struct run *run)
{
    const struct score score = score_run(run);
    const bool passed = score.failed == 0;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "score", report_points(run));
    json_open(&json, "tests", '[');
    put_test(&json, "Perf index", report_points(run), run->grade.ran ? run->grade.out_of : 100,
             passed, describe_index(run));
    for (const struct result *result = run->results; result < run->results + run->suite.count;
         result++)
        put_test(&json, result->trace->name, 0, 0, !result_has_failed(result),
                 describe_trace(run, result));
    json_close(&json, ']');
    json_open(&json, "leaderboard", '[');
    put_ranking(&json, "Perf index", report_points(run));
    put_ranking(&json, "Utilization", passed ? rint(1000 * score.util) / 10 : 0);
    put_ranking(&json, "Kops", passed ? rint(score.kops[MEAN_DEFAULT]) : 0);
    json_close(&json, ']');
    json_close(&json, '}');
}
