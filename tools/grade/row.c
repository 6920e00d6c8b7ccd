/* Fills in a student's row of the gradebook from the driver's JSON. */
#include "grade.h"

bool row_passes(const struct row *row)
{
    return strcmp(row->verdict, "pass") == 0;
}

void row_append(const char **list, const char *separator, const char *part)
{
    *list = kit_format("%s%s%s", *list, (*list)[0] && part[0] ? separator : "", part);
}

static const char *hint_of(const struct json_value *problem)
{
    return words_join(words_split(json_string_in(problem, "hint"), " \n"), " ");
}

static void add_traces(struct row *row, const struct json_value *json)
{
    const struct json_value *error = NULL, *warned = NULL;
    const char *hint = "";
    row->traces = 0;
    for (const struct json_value *one = json_first_in(json, "traces"); one; one = one->next) {
        const struct json_value *const warning = json_first_in(one, "warnings");
        row->traces++;
        error = error ? error : json_member(one, "error");
        warned = warned ? warned : warning;
        if (!words_have(words_split(row->warnings, " "), json_string_in(warning, "kind")))
            row_append(&row->warnings, " ", json_string_in(warning, "kind"));
    }
    if (!row_passes(row)) { /* Under --strict, a broken rule alone fails a file. */
        const struct json_value *const cause = error ? error : json_first_in(json, "rules");
        row->failure = json_string_in(cause, "kind");
        row->first_error = json_string_in(cause, error ? "summary" : "message");
        hint = hint_of(cause);
    } else if (warned) {
        hint = kit_format("%s. %s", json_string_in(warned, "summary"), hint_of(warned));
    }
    row_append(&hint, " ", row->hint); /* on the word size */
    row->hint = hint;
}

static void add_lists(struct row *row, const struct json_value *json)
{
    for (const struct json_value *one = json_first_in(json, "skipped"); one; one = one->next)
        row_append(&row->skipped, " ", json_string_in(one, "name"));
    for (const struct json_value *one = json_first_in(json, "rules"); one; one = one->next) {
        row_append(&row->rules, " | ", json_string_in(one, "kind"));
        row_append(&row->rules, ": ", json_string_in(one, "message"));
    }
    row->notes = words_join(words_split(json_string_in(json, "trace_choice"), "\n"), " | ");
    for (const struct json_value *one = json_first_in(json, "notes"); one; one = one->next)
        row_append(&row->notes, " | ", one->string ? one->string : "");
}

/* A failing file keeps any score that the course printed, unless --strict has taken it. */
static void add_score(struct row *row, const struct json_value *json, bool is_strict)
{
    const struct json_value *const course = json_member(json, "course_driver");
    const bool is_ours = !json_member(course, "score"),
               is_explained = row_passes(row) || row->first_error[0];
    row->perfidx = fmax(json_number_in(json, "perfidx"), row_passes(row) ? NAN : 0);
    row->score = is_ours || (is_strict && row->perfidx == 0) ? row->perfidx
                                                             : json_number_in(course, "score");
    row->out_of = is_ours ? 100 : json_number_in(course, "out_of");
    row->failure = is_explained ? row->failure : "course-driver";
    const char **const place = is_explained ? &row->remark : &row->first_error;
    row_append(place, " ", json_string_in(course, "message"));
}

void row_read_run(struct row *row, const struct json_value *json, bool is_strict)
{
    row->verdict = json_number_in(json, "errors") == 0 ? "pass" : "fail";
    row->failure = json ? "" : "no-result";
    row->first_error = json ? "" : "the driver ended without a result";
    if (json_member(json, "edition")) {
        gradebook_read_row(row, json); /* The figures have the same names in both. */
        add_traces(row, json);
        add_lists(row, json);
    }
    if (!row_passes(row))
        row->util = row->kops = row->penalty = NAN;
    if (json_member(json, "build_error")) {
        const char *const log = json_string_in(json, "build_error");
        /* An error's standard form is FILE:LINE: message. An indented line is quoted code. */
        const char *const line = pattern_extract(log, "(^|\n)([^ \n][^\n]*:[0-9]+: [^\n]*)", "$2");
        row->verdict = row->failure = "build-failed";
        row->first_error = line ? line : strndup(log, strcspn(log, "\n"));
    } else if (json && !row->edition[0]) { /* Only the course's driver ran it. */
        row->correct = row->traces = NAN;
    }
    if (strcmp(json_string_in(json, "at_32_bits"), "cannot-build") == 0)
        row_append(&row->first_error, " ", "[not tried at 32 bits, which needs gcc-multilib]");
    add_score(row, json, is_strict);
}
