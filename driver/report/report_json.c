#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/explain.h"
#include "driver/run/terms.h"
#include "driver/support/json.h"
#include "driver/support/kit.h"
#include "report.h"

enum { FORMAT_VERSION = 1 };

static void put_problem(struct json *json, const char *key, const struct report *report,
                        const struct result *result, const struct failure *failure)
{
    struct explanation explanation = explain_failure(report->options, result, failure);
    json_open(json, key, '{');
    json_string(json, "kind", explanation.kind);
    json_number(json, "line", explanation.line);
    json_string_made(json, "message", explain_in_full(&explanation));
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
        put_problem(json, "error", report, result, &result->failure);
    } else {
        json_number(json, "util", score_util(result));
        json_number(json, "peak", (double)result->trace->peak);
        json_number(json, "heap", (double)result->heap_size);
        json_number(json, "secs", result->secs > 0 ? result->secs : NAN);
        json_number(json, "slowest_secs", result->slowest_secs > 0 ? result->slowest_secs : NAN);
    }
    if (result->libc_secs > 0)
        json_number(json, "libc_secs", result->libc_secs);
    if (report->options->subject->count_searches) {
        json_number(json, "searches", result->searches.searches);
        json_number(json, "examined", result->searches.examined);
    }
    json_open(json, "warnings", '[');
    if (result_has_warning(result))
        put_problem(json, NULL, report, result, &result->warning);
    json_close(json, ']');
    if (result->output.total > 0)
        json_string_made(json, "output", report_output(report, result));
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
        json_string_made(json, "reason", explain_skip(report->results[i].trace));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_rules(struct json *json, const struct rules *rules)
{
    json_open(json, "rules", '[');
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (!rules->broken[rule])
            continue;
        json_open(json, NULL, '{');
        json_string(json, "kind", rules_kinds[rule]);
        json_string(json, "message", rules->broken[rule]);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_method(struct json *json, const struct report *report)
{
    const struct course *const course = &report->options->course;
    json_string_made(json, "formula", course_describe(course));
    json_string(json, "trace_choice", report->suite->choice ? report->suite->choice : "");
    json_open(json, "notes", '[');
    for (size_t i = 0; i < course->note_count; i++)
        json_string(json, NULL, course->notes[i]);
    json_close(json, ']');
}

void report_json(FILE *out, const struct report *report)
{
    const struct score *const score = &report->score;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "format", FORMAT_VERSION);
    json_string_made(&json, "allocator", report_title(report));
    json_string(&json, "edition", subject_edition_name(report->options->subject));
    json_number(&json, "bits", sizeof(void *) * CHAR_BIT);
    json_number(&json, "alignment", (double)terms_alignment(report->options));
    json_string_made(&json, "trace_checksum", suite_checksum(report->suite));
    json_number(&json, "correct", (double)score->valid);
    json_number(&json, "errors", (double)score->failed);
    json_number(&json, "util", score->util);
    json_number(&json, "kops", rint(score->kops[MEAN_DEFAULT]));
    json_number(&json, "perfidx", rint(score->index));
    json_number(&json, "util_points", score->util_points);
    json_number(&json, "speed_points", score->speed_points);
    json_number(&json, "penalty", score->penalty);
    json_number(&json, "slowest_perfidx", rint(score->slowest_index));
    if (report->options->time_libc)
        json_number(&json, "times_libc", score->times_libc);
    json_open(&json, "traces", '[');
    for (size_t i = 0; i < report->suite->count; i++)
        if (!report->results[i].skipped)
            put_trace(&json, report, &report->results[i]);
    json_close(&json, ']');
    put_skipped(&json, report);
    put_rules(&json, &report->rules);
    put_method(&json, report);
    json_close(&json, '}');
}
