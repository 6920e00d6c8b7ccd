/* A student's row of the gradebook, from the driver's JSON. */
#include "grade.h"

#include <fnmatch.h>

bool row_passes(const struct row *row)
{
    return strcmp(row->verdict, "pass") == 0;
}

static void append(const char **list, const char *separator, const char *part)
{
    *list = kit_format("%s%s%s", *list, (*list)[0] && part[0] ? separator : "", part);
}

static const char *hint_of(const struct json_value *problem)
{
    return words_join(words_split(json_string_in(problem, "hint"), " \n"), " ");
}

static void add_traces(struct row *row, const struct json_value *json)
{
    const struct json_value *error = NULL, *first_warning = NULL;
    row->traces = 0;
    for (const struct json_value *one = json_first_in(json, "traces"); one; one = one->next) {
        const struct json_value *const warning = json_first_in(one, "warnings");
        row->traces++;
        error = error ? error : json_member(one, "error");
        first_warning = first_warning ? first_warning : warning;
        if (!words_have(words_split(row->warnings, " "), json_string_in(warning, "kind")))
            append(&row->warnings, " ", json_string_in(warning, "kind"));
    }
    if (!row_passes(row)) { /* Under --strict, a broken rule alone fails a file. */
        const struct json_value *const cause = error ? error : json_first_in(json, "rules");
        row->failure = json_string_in(cause, "kind");
        row->first_error = json_string_in(cause, error ? "summary" : "message");
        row->hint = hint_of(cause);
    } else if (first_warning) {
        row->hint =
            kit_format("%s. %s", json_string_in(first_warning, "summary"), hint_of(first_warning));
    }
}

static void add_lists(struct row *row, const struct json_value *json)
{
    for (const struct json_value *one = json_first_in(json, "skipped"); one; one = one->next)
        append(&row->skipped, " ", json_string_in(one, "name"));
    for (const struct json_value *one = json_first_in(json, "rules"); one; one = one->next)
        append(&row->rules, " | ",
               kit_format("%s: %s", json_string_in(one, "kind"), json_string_in(one, "message")));
    row->notes = words_join(words_split(json_string_in(json, "trace_choice"), "\n"), " | ");
    for (const struct json_value *one = json_first_in(json, "notes"); one; one = one->next)
        append(&row->notes, " | ", one->string ? one->string : "");
}

/* The figures have the same names in the driver's JSON as in the gradebook. */
static struct row row_of_run(const struct outcome *outcome)
{
    struct row row = gradebook_read_row(outcome->json);
    row.verdict = json_number_in(outcome->json, "errors") == 0 ? "pass" : "fail";
    if (!row_passes(&row)) {
        row.perfidx = 0;
        row.util = row.kops = row.penalty = NAN;
    }
    add_traces(&row, outcome->json);
    add_lists(&row, outcome->json);
    if (outcome->needs_32_bits)
        append(&row.hint, " ",
               row_passes(&row) ? "It fails at 64 bits, and was graded at 32."
                                : "It gets further at 32 bits than at 64.");
    if (outcome->missed_32_bits)
        append(&row.first_error, " ", "[not tried at 32 bits, which cannot be built here]");
    return row;
}

/* The first line of the standard form FILE:LINE: message. An indented line is quoted code. */
static const char *first_build_error(const char *log)
{
    const struct words lines = words_split(log, "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (fnmatch("[! ]*:[0-9]*: *", lines.list[i], 0) == 0)
            return lines.list[i];
    return lines.count > 0 ? lines.list[0] : "the compiler did not finish";
}

static struct row row_of_no_run(const struct student *student, const struct arguments *arguments)
{
    struct row row = gradebook_read_row(NULL);
    row.perfidx = row.correct = row.traces = 0;
    row.trace_checksum = suite_checksum(&arguments->suite);
    for (size_t i = 0; i < arguments->suite.count; i++)
        row.traces += !limits_skip(&arguments->options, &arguments->suite.traces[i]);
    if (!student->allocator) {
        row.verdict = row.failure = student->is_ambiguous ? "ambiguous" : "missing";
        row.first_error = student->remark;
    } else if (student->outcome.json) {
        row.verdict = row.failure = "build-failed";
        row.first_error = first_build_error(json_string_in(student->outcome.json, "build_error"));
    } else {
        row.verdict = "fail";
        row.failure = "no-result";
        row.first_error = "the driver ended without a result";
        row.hint = kit_format(
            "This file %s the driver twice, and a bump allocator did not (status %d).",
            student->outcome.driver.timed_out ? "hung" : "stopped", student->outcome.driver.status);
    }
    return row;
}

struct row row_for(const struct student *student, const struct arguments *arguments)
{
    const struct item *const first = student->hand_ins[0];
    struct row row = json_member(student->outcome.json, "traces")
                         ? row_of_run(&student->outcome)
                         : row_of_no_run(student, arguments);
    row.name = student->name;
    row.attempt = student->attempt;
    row.submitters = first->label.submitters;
    row.remark = student->allocator ? student->remark : "";
    row.file = student->allocator ? student->allocator->shown : first->shown;
    if (!student->allocator && !student->is_ambiguous && first->kind == ITEM_FOLDER)
        row.file = files_join(first->shown, "mm.c");
    return row;
}
