/* Gradescope's results.json. Students see nothing else, so it has all that they need. */
#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/explain.h"
#include "driver/support/json.h"
#include "driver/support/kit.h"
#include "report.h"

/* The second is the placeholder that a run_autograder script leaves before it starts. */
const struct output_kind report_gradescope_kind = {
    "Gradescope result",
    NULL,
    {"{\n  \"score\": *,\n  \"tests\": \\[\n    {\n      \"name\": \"Perf index\",*",
     "{\"score\": 0, \"output\": \"*\"}*"}};

static void put_test(struct json *json, const char *name, double score, double most, bool passed,
                     char *output)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "score", score);
    json_number(json, "max_score", most);
    json_string(json, "status", passed ? "passed" : "failed");
    json_string_made(json, "output", output);
    json_close(json, '}');
}

static void put_problem(FILE *out, const char *label, const struct report *report,
                        const struct result *result, const struct failure *failure)
{
    if (failure->kind == FAIL_NONE)
        return;
    struct explanation explanation = explain_failure(report->options, result, failure);
    fprintf(out, "%s%s\n%s", label, explanation.headline, explanation.details);
    explain_free(&explanation);
}

static char *describe_trace(const struct report *report, const struct result *result)
{
    if (result->skipped)
        return explain_skip(result->trace);
    char *text;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    if (result_is_valid(result))
        fprintf(out, "Utilization %.1f%%, %.0f Kops\n", 100 * score_util(result),
                score_kops((double)result->trace->count, result->secs));
    put_problem(out, "", report, result, &result->failure);
    put_problem(out, "Warning: ", report, result, &result->warning);
    if (result->output.total > 0) {
        char *const output = report_output(report, result);
        fprintf(out, "The allocator printed:\n%s", output);
        free(output);
    }
    fclose(out);
    return text;
}

static char *describe_index(const struct report *report)
{
    const struct score *const score = &report->score;
    const struct course *const course = &report->options->course;
    char *text, *const formula = course_describe(course);
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    if (score->failed > 0)
        fputs("The index is 0 until every trace passes.\n", out);
    else
        fprintf(out, "%.0f (util) + %.0f (thru)\n", score->util_points, score->speed_points);
    fprintf(out, "Formula: %s\n", formula);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (report->rules.broken[rule])
            fprintf(out, "Rule broken: %s\n", report->rules.broken[rule]);
    if (score->penalty > 0)
        fprintf(out, "That costs %.3g of the points.\n", score->penalty);
    fclose(out);
    free(formula);
    return text;
}

static void put_ranking(struct json *json, const char *name, double value)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "value", isnan(value) ? 0 : value);
    json_close(json, '}');
}

static struct json begin(FILE *out, const struct score *score, char *summary)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "score", rint(score->index));
    json_open(&json, "tests", '[');
    put_test(&json, "Perf index", rint(score->index), 100, score->failed == 0, summary);
    return json;
}

static void end(struct json *json, const struct score *score)
{
    const bool passed = score->failed == 0;
    json_close(json, ']');
    json_open(json, "leaderboard", '[');
    put_ranking(json, "Perf index", rint(score->index));
    put_ranking(json, "Utilization", passed ? rint(1000 * score->util) / 10 : 0);
    put_ranking(json, "Kops", passed ? rint(score->kops[MEAN_DEFAULT]) : 0);
    json_close(json, ']');
    json_close(json, '}');
}

void report_gradescope(FILE *out, const struct report *report)
{
    struct json json = begin(out, &report->score, describe_index(report));
    for (size_t i = 0; i < report->suite->count; i++) {
        const struct result *const result = &report->results[i];
        put_test(&json, result->trace->name, 0, 0, !result_has_failed(result),
                 describe_trace(report, result));
    }
    end(&json, &report->score);
}

void report_gradescope_unbuilt(FILE *out, const char *log)
{
    const struct score score = {.failed = 1};
    struct json json = begin(out, &score, kit_format("The file does not build:\n%.20000s", log));
    end(&json, &score);
}
