/* --json: a run as one object. */
#include "report.h"

static void put_cause(struct json *json, const struct cause *cause)
{
    if (!cause || !cause->function[0]) {
        json_string(json, "cause", NULL);
        return;
    }
    json_open(json, "cause", '{');
    json_string(json, "function", cause->function);
    json_number(json, "source_line", (double)cause->source_line);
    json_number(json, "line", cause->line);
    json_string(json, "message", cause->message);
    json_close(json, '}');
}

static void put_problem(struct json *json, const char *key, const struct run *run,
                        const struct result *result, const struct failure *failure)
{
    const struct explanation explanation = explain_failure(&run->options, result, failure);
    json_open(json, key, '{');
    json_string(json, "kind", explanation.kind);
    json_number(json, "line", explanation.line);
    json_string(json, "message", report_problem("", run, result, failure));
    json_string(json, "summary", explanation.headline);
    json_string(json, "hint", advice_hint(&run->options, result, failure));
    put_cause(json, failure->cause);
    json_close(json, '}');
}

static void put_trace(struct json *json, const struct run *run, const struct result *result)
{
    json_open(json, NULL, '{');
    json_string(json, "name", result->trace->name);
    json_bool(json, "valid", result_is_valid(result));
    json_number(json, "weight", result->trace->weight);
    json_number(json, "ops", (double)result->trace->count);
    if (result_has_failed(result)) {
        put_problem(json, "error", run, result, &result->failure);
    } else {
        json_number(json, "util", score_util(result));
        json_number(json, "peak", (double)result->trace->peak);
        json_number(json, "heap", (double)result->heap_size);
        json_number(json, "secs", result->secs > 0 ? result->secs : NAN);
        json_number(json, "slowest_secs", result->slowest_secs > 0 ? result->slowest_secs : NAN);
    }
    if (result->libc_secs > 0)
        json_number(json, "libc_secs", result->libc_secs);
    if (run->options.allocator && run->options.allocator->mm->count_searches) {
        json_number(json, "searches", result->searches.searches);
        json_number(json, "examined", result->searches.examined);
    }
    json_open(json, "warnings", '[');
    if (result_has_warning(result))
        put_problem(json, NULL, run, result, &result->warning);
    json_close(json, ']');
    if (result->output.total > 0)
        json_string(json, "output", report_output(run, result));
    json_close(json, '}');
}

/* These are apart from "traces", since they are neither valid nor invalid. */
static void put_skipped(struct json *json, const struct run *run)
{
    json_open(json, "skipped", '[');
    for (size_t i = 0; i < run->suite.count; i++) {
        if (!run->results[i].skipped)
            continue;
        json_open(json, NULL, '{');
        json_string(json, "name", run->results[i].trace->name);
        json_string(json, "reason", explain_skip(run->results[i].trace));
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

static void put_method(struct json *json, const struct run *run)
{
    const struct course *const course = &run->options.course;
    json_string(json, "formula", course_describe(course));
    json_string(json, "trace_choice", run->suite.choice ? run->suite.choice : "");
    json_strings(json, "notes", course->notes);
    const struct result *failed = run->results;
    while (failed < run->results + run->suite.count && !result_has_failed(failed))
        failed++;
    json_string(json, "at_32_bits",
                failed < run->results + run->suite.count
                    ? word_size_try(&run->options, failed).outcome
                    : NULL);
}

static void put_course_grade(struct json *json, const struct run *run)
{
    const struct course_grade *const grade = &run->grade;
    if (grade->build_error) {
        json_string(json, "build_error", grade->build_error);
        json_bool(json, "build_timed_out", grade->build_timed_out);
    }
    if (!grade->ran) {
        json_string(json, "course_driver", NULL);
        return;
    }
    json_open(json, "course_driver", '{');
    json_bool(json, "valid", grade->valid);
    json_number(json, "score", grade->score);
    json_number(json, "out_of", grade->out_of);
    json_string(json, "message", grade->failure ? grade->failure : report_remark(run));
    json_close(json, '}');
}

void report_json(FILE *out, const struct run *run)
{
    const struct score score = score_run(run);
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_number(&json, "format", REPORT_JSON_FORMAT);
    if (run->options.allocator) {
        json_string(&json, "allocator", report_title(run));
        json_string(&json, "edition", allocator_edition_name(run->options.allocator));
        json_number(&json, "alignment", (double)limits_alignment(&run->options));
    }
    json_number(&json, "bits", sizeof(void *) * CHAR_BIT);
    json_string(&json, "trace_checksum", suite_checksum(&run->suite));
    json_number(&json, "correct", (double)score.valid);
    json_number(&json, "errors", (double)score.failed);
    json_number(&json, "util", score.util);
    json_number(&json, "kops", rint(score.kops[MEAN_DEFAULT]));
    json_number(&json, "perfidx", rint(score.index));
    json_number(&json, "util_points", score.util_points);
    json_number(&json, "speed_points", score.speed_points);
    json_number(&json, "penalty", 0); /* Format 1 has it. */
    json_number(&json, "estimate", rint(score.estimate));
    put_course_grade(&json, run);
    json_number(&json, "slowest_perfidx", rint(score.slowest_index));
    if (run->options.time_libc)
        json_number(&json, "times_libc", score.times_libc);
    json_open(&json, "traces", '[');
    for (size_t i = 0; i < run->suite.count; i++)
        if (!run->results[i].skipped)
            put_trace(&json, run, &run->results[i]);
    json_close(&json, ']');
    put_skipped(&json, run);
    put_rules(&json, &run->rules);
    put_method(&json, run);
    json_close(&json, '}');
}
