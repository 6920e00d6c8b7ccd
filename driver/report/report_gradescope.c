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

static void put_problem(FILE *out, const char *label, const struct run *run,
                        const struct result *result, const struct failure *failure)
{
    if (failure->kind != FAIL_NONE)
        fprintf(out, "%s%s\n%s", label, explain_failure(&run->options, result, failure).headline,
                advice_in_full(&run->options, result, failure));
}

static char *describe_trace(const struct run *run, const struct result *result)
{
    if (result->skipped)
        return explain_skip(result->trace);
    FILE *const out = text_open();
    if (result_is_valid(result))
        fprintf(out, "Utilization %.1f%%, %.0f Kops\n", 100 * score_util(result),
                score_kops((double)result->trace->count, result->secs));
    put_problem(out, "", run, result, &result->failure);
    put_problem(out, "Warning: ", run, result, &result->warning);
    if (result->output.total > 0)
        fprintf(out, "The allocator printed:\n%s", report_output(run, result));
    return text_close(out);
}

static char *describe_index(const struct run *run)
{
    FILE *const out = text_open();
    fprintf(out, "%s\nFormula: %s\n",
            score_run(run).failed > 0 ? "The index is 0 until every trace passes."
                                      : report_index_sum(run, 0),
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

static struct json begin(FILE *out, struct score score, const char *summary)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "score", rint(score.index));
    json_open(&json, "tests", '[');
    put_test(&json, "Perf index", rint(score.index), 100, score.failed == 0, summary);
    return json;
}

static void end(struct json *json, struct score score)
{
    const bool passed = score.failed == 0;
    json_close(json, ']');
    json_open(json, "leaderboard", '[');
    put_ranking(json, "Perf index", rint(score.index));
    put_ranking(json, "Utilization", passed ? rint(1000 * score.util) / 10 : 0);
    put_ranking(json, "Kops", passed ? rint(score.kops[MEAN_DEFAULT]) : 0);
    json_close(json, ']');
    json_close(json, '}');
}

void report_gradescope(FILE *out, const struct run *run)
{
    struct json json = begin(out, score_run(run), describe_index(run));
    for (size_t i = 0; i < run->suite.count; i++) {
        const struct result *const result = &run->results[i];
        put_test(&json, result->trace->name, 0, 0, !result_has_failed(result),
                 describe_trace(run, result));
    }
    end(&json, score_run(run));
}

void report_gradescope_unbuilt(FILE *out, const char *log)
{
    const struct score score = {.failed = 1};
    struct json json = begin(out, score, kit_format("The file does not build:\n%.20000s", log));
    end(&json, score);
}
