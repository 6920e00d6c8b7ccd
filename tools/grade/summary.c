#include "summary.h"

#include <stdlib.h>

#include "driver/run/terms.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "prose.h"

const char *summary_tidy(const struct mark *mark, const char *message)
{
    return prose_replace(message, files_join(mark->submission.folder, ""), "");
}

/* A line that starts with a space is quoted code, which may say anything. */
static const char *first_build_error(const char *log)
{
    static const char *const signs[] = {"error: ", "undefined reference", "multiple definition",
                                        "Undefined symbols"};
    for (char *rest = kit_format("%s", log), *line; (line = strsep(&rest, "\n"));)
        for (size_t i = 0; i < KIT_COUNT(signs); i++)
            if (line[0] != ' ' && strstr(line, signs[i]) && !strstr(line, ": warning: "))
                return line;
    return log[0] ? prose_first_line(log) : "the compiler did not finish";
}

/* What the driver says after a failure's first line and before its commands, on one line. */
static const char *hint_in(const char *message)
{
    const char *hint = "";
    char *rest = kit_format("%s", message);
    strsep(&rest, "\n");
    for (const char *line; (line = strsep(&rest, "\n")) && strncmp(line, "To ", 3) != 0;)
        prose_add(&hint, " ", line + strspn(line, " "));
    return hint;
}

static void add_failure(struct row *row, const struct mark *mark)
{
    const struct json_value *const result = mark->outcome.result;
    const struct json_value *const error = json_member(marking_first_failed(result), "error");
    const struct json_value *const cause = error ? error : json_first_in(result, "rules");
    const char *const message = summary_tidy(mark, json_string_in(cause, "message"));
    row->text[COLUMN_VERDICT] = "fail";
    row->text[COLUMN_FAILURE] = json_string_in(cause, "kind");
    row->text[COLUMN_FIRST_ERROR] = prose_first_line(message);
    row->text[COLUMN_HINT] = hint_in(message);
}

static void add_word_size(struct row *row, const struct mark *mark)
{
    if (mark->needs_32_bits)
        prose_add(&row->text[COLUMN_HINT], " ",
                  gradebook_passes(row) ? "It fails at 64 bits, and was graded at 32."
                                        : "It gets further at 32 bits than at 64.");
    if (!mark->missed_32_bits)
        return;
    prose_add(&row->text[COLUMN_FIRST_ERROR], " ",
              "[not tried at 32 bits, which cannot be built here]");
    if (strstr(mark->outcome.log, "pointer-cast"))
        prose_add(&row->text[COLUMN_HINT], " ",
                  "The compiler warns that it keeps pointers in 4-byte integers, which works only "
                  "at 32 bits.");
}

static void add_traces(struct row *row, const struct mark *mark)
{
    const struct json_value *const result = mark->outcome.result;
    row->number[COLUMN_TRACES] = 0;
    for (const struct json_value *one = json_first_in(result, "traces"); one; one = one->next) {
        const struct json_value *const warning = json_first_in(one, "warnings");
        const char *const message = summary_tidy(mark, json_string_in(warning, "message"));
        row->number[COLUMN_TRACES]++;
        if (!text_has_word(row->text[COLUMN_WARNINGS], json_string_in(warning, "kind")))
            prose_add(&row->text[COLUMN_WARNINGS], " ", json_string_in(warning, "kind"));
        if (warning && gradebook_passes(row) && !row->text[COLUMN_HINT][0])
            row->text[COLUMN_HINT] =
                kit_format("%s. %s", prose_first_line(message), hint_in(message));
    }
    for (const struct json_value *one = json_first_in(result, "skipped"); one; one = one->next)
        prose_add(&row->text[COLUMN_SKIPPED], " ", json_string_in(one, "name"));
}

static void add_terms(struct row *row, const struct json_value *result)
{
    for (const struct json_value *one = json_first_in(result, "rules"); one; one = one->next)
        prose_add(
            &row->text[COLUMN_RULES], " | ",
            kit_format("%s: %s", json_string_in(one, "kind"), json_string_in(one, "message")));
    row->text[COLUMN_FORMULA] = json_string_in(result, "formula");
    for (char *rest = kit_format("%s", json_string_in(result, "trace_choice")), *line;
         (line = strsep(&rest, "\n"));)
        prose_add(&row->text[COLUMN_NOTES], " | ", line);
    for (const struct json_value *one = json_first_in(result, "notes"); one; one = one->next)
        prose_add(&row->text[COLUMN_NOTES], " | ", one->string ? one->string : "");
}

static void add_result(struct row *row, const struct mark *mark)
{
    const struct json_value *const result = mark->outcome.result;
    row->text[COLUMN_EDITION] = json_string_in(result, "edition");
    row->number[COLUMN_BITS] = json_number_in(result, "bits");
    row->number[COLUMN_CORRECT] = json_number_in(result, "correct");
    if (json_number_in(result, "errors") == 0) {
        row->text[COLUMN_VERDICT] = "pass";
        row->number[COLUMN_PERFIDX] = json_number_in(result, "perfidx");
        row->number[COLUMN_UTIL] = json_number_in(result, "util");
        row->number[COLUMN_KOPS] = json_number_in(result, "kops");
        row->number[COLUMN_PENALTY] = json_number_in(result, "penalty");
    } else {
        add_failure(row, mark);
    }
    add_traces(row, mark);
    add_word_size(row, mark);
    add_terms(row, result);
}

static void add_no_result(struct row *row, const struct mark *mark)
{
    const struct submission *const submission = &mark->submission;
    if (!submission->allocator) {
        row->text[COLUMN_VERDICT] = submission->is_ambiguous ? "ambiguous" : "missing";
        row->text[COLUMN_FIRST_ERROR] = submission->remark;
    } else if (!mark->outcome.built) {
        row->text[COLUMN_VERDICT] = "build-failed";
        const char *const log = summary_tidy(mark, mark->outcome.log);
        const char *const note = strstr(log, "mm.c: note: "); /* the build script's own */
        row->text[COLUMN_FIRST_ERROR] = first_build_error(log);
        row->text[COLUMN_HINT] = note ? prose_first_line(note + strlen("mm.c: note: ")) : "";
    } else {
        row->text[COLUMN_VERDICT] = "fail";
        row->text[COLUMN_FIRST_ERROR] = "the driver ended without a result";
        row->text[COLUMN_HINT] =
            kit_format("This file stopped the driver twice, and a harmless one did not (%s).",
                       prose_first_line(mark->outcome.last_words));
    }
    row->text[COLUMN_FAILURE] = mark->outcome.built ? "no-result" : row->text[COLUMN_VERDICT];
}

static const char *file_of(const struct submission *submission)
{
    const struct item *const first = submission->student->entries[0].item;
    if (submission->allocator)
        return submission->allocator->item->shown;
    return first->kind == ITEM_FOLDER && !submission->is_ambiguous
               ? files_join(first->shown, "mm.c")
               : first->shown;
}

struct row summary_row(const struct grade_request *request, const struct mark *mark)
{
    static const char *checksum;
    const struct submission *const submission = &mark->submission;
    struct row row = gradebook_blank_row();
    checksum = checksum ? checksum : suite_checksum(&request->suite);
    row.text[COLUMN_NAME] = submission->student->name;
    row.text[COLUMN_FILE] = file_of(submission);
    row.text[COLUMN_TRACE_CHECKSUM] = checksum;
    row.text[COLUMN_ATTEMPT] = submission->attempt;
    row.text[COLUMN_SUBMITTERS] = submission->student->entries[0].submitters;
    row.text[COLUMN_REMARK] = submission->allocator ? submission->remark : "";
    row.number[COLUMN_PERFIDX] = row.number[COLUMN_CORRECT] = row.number[COLUMN_TRACES] = 0;
    for (size_t i = 0; i < request->suite.count; i++)
        row.number[COLUMN_TRACES] += !terms_skip(&request->options, &request->suite.traces[i]);
    if (mark->outcome.result)
        add_result(&row, mark);
    else
        add_no_result(&row, mark);
    return row;
}
