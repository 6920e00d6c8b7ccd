#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/explain.h"
#include "driver/subject/subject.h"
#include "driver/support/json.h"
#include "driver/support/kit.h"
#include "report.h"

enum { FORMAT_VERSION = 1 };

/* Writes a string that the caller made for the purpose, and frees it. */
static void put_made(struct json *json, const char *key, char *value)
{
    json_string(json, key, value);
    free(value);
}

static void put_error(struct json *json, const struct report *report, const struct result *result)
{
    struct explanation explanation = explain_failure(report->options, result);
    json_open(json, "error", '{');
    json_string(json, "kind", explanation.kind);
    json_number(json, "line", explanation.line);
    put_made(json, "message", explain_in_full(&explanation));
    json_close(json, '}');
    explain_free(&explanation);
}

static void put_trace(struct json *json, const struct report *report, const struct result *result)
{
    json_open(json, NULL, '{');
    json_string(json, "name", result->trace->name);
    json_bool(json, "valid", result_is_valid(result));
    json_number(json, "weight", result->trace->weight);
    json_number(json, "ops", (double)result->trace->count);
    if (result_has_failed(result)) {
        put_error(json, report, result);
    } else {
        json_number(json, "util", score_util(result));
        json_number(json, "peak", (double)result->trace->peak);
        json_number(json, "heap", (double)result->heap_size);
        json_number(json, "secs", result->secs > 0 ? result->secs : NAN);
    }
    if (result->libc_secs > 0)
        json_number(json, "libc_secs", result->libc_secs);
    if (subject_mm.facts().counts_searches) {
        json_number(json, "searches", result->searches);
        json_number(json, "examined", result->examined);
    }
    json_close(json, '}');
}

/* These are apart from "traces", since they are neither valid nor invalid. */
static void put_skipped(struct json *json, const struct report *report)
{
    json_open(json, "skipped", '[');
    for (size_t i = 0; i < report->suite->count; i++) {
        if (!report->results[i].skipped)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "name", report->results[i].trace->name);
        put_made(json, "reason", explain_skip(report->results[i].trace));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void report_json(FILE *out, const struct report *report)
{
    const struct score *const score = &report->score;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "format", FORMAT_VERSION);
    put_made(&json, "allocator", subject_title(&subject_mm));
    json_string(&json, "edition", subject_edition_name(&subject_mm));
    json_number(&json, "bits", sizeof(void *) * CHAR_BIT);
    json_number(&json, "alignment", (double)subject_alignment(&subject_mm));
    put_made(&json, "trace_checksum", suite_checksum(report->suite));
    json_number(&json, "correct", (double)score->valid);
    json_number(&json, "errors", (double)score->failed);
    json_number(&json, "util", score->util);
    json_number(&json, "kops", rint(score_kops(score->ops, score->secs)));
    json_number(&json, "perfidx", rint(score->index));
    if (report->options->time_libc)
        json_number(&json, "times_libc", score->times_libc);
    json_open(&json, "traces", '[');
    for (size_t i = 0; i < report->suite->count; i++)
        if (!report->results[i].skipped)
            put_trace(&json, report, &report->results[i]);
    json_close(&json, ']');
    put_skipped(&json, report);
    json_close(&json, '}');
}

/* ---- Gradescope ---- */

static void put_test(struct json *json, const char *name, double score, double most, bool passed,
                     char *output)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "score", score);
    json_number(json, "max_score", most);
    json_string(json, "status", passed ? "passed" : "failed");
    put_made(json, "output", output);
    json_close(json, '}');
}

static char *describe(const struct report *report, const struct result *result)
{
    if (result->skipped)
        return explain_skip(result->trace);
    if (result_is_valid(result))
        return kit_format("Utilization %.1f%%, %.0f Kops", 100 * score_util(result),
                          score_kops((double)result->trace->count, result->secs));
    struct explanation explanation = explain_failure(report->options, result);
    char *const text = explain_in_full(&explanation);
    explain_free(&explanation);
    return text;
}

static void put_ranking(struct json *json, const char *name, double value)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_number(json, "value", isnan(value) ? 0 : value);
    json_close(json, '}');
}

void report_gradescope(FILE *out, const struct report *report)
{
    const struct score *const score = &report->score;
    const bool passed = score->failed == 0;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "score", rint(score->index));
    json_open(&json, "tests", '[');
    put_test(&json, "Perf index", rint(score->index), 100, passed,
             passed
                 ? kit_format("%.0f (util) + %.0f (thru)", score->util_points, score->speed_points)
                 : kit_format("The index is 0 until every trace passes."));
    for (size_t i = 0; i < report->suite->count; i++) {
        const struct result *const result = &report->results[i];
        put_test(&json, result->trace->name, 0, 0, !result_has_failed(result),
                 describe(report, result));
    }
    json_close(&json, ']');
    json_open(&json, "leaderboard", '[');
    put_ranking(&json, "Perf index", rint(score->index));
    put_ranking(&json, "Utilization", passed ? rint(1000 * score->util) / 10 : 0);
    put_ranking(&json, "Kops", passed ? rint(score_kops(score->ops, score->secs)) : 0);
    json_close(&json, ']');
    json_close(&json, '}');
}
