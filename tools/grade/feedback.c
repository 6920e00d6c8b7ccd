#include "feedback.h"

#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/advice.h"
#include "driver/run/score.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "prose.h"

enum { MOST_NAME = 200, MOST_TEXT = 20000 };

#define TITLE "Malloc lab feedback for "

const struct output_kind feedback_kind = {"feedback file", NULL, {TITLE "*"}};

struct letter {
    FILE *out;
    const struct options *options;
    const struct mark *mark;
    const char *command; /* how the student builds and runs the file */
};

/* A name that is too long for a file ends with a hash of the whole. */
char *feedback_file_name(const char *student)
{
    if (strlen(student) <= MOST_NAME)
        return kit_format("%s.txt", student);
    uint32_t hash = 0;
    for (const char *at = student; *at; at++)
        hash = 31 * hash + (unsigned char)*at;
    int length = MOST_NAME;
    while (text_character_length(student + length) == 0)
        length--;
    return kit_format("%.*s-%08x.txt", length, student, (unsigned)hash);
}

/* ---- From the grader's paths to the student's ---- */

static const char *students_command(const struct options *options, const struct mark *mark)
{
    const char *command = "mdriver mm.c";
    for (const char **setting = options->settings.words; *setting; setting++)
        prose_add(&command, " ", prose_quoted(*setting));
    prose_add(&command, " ", mark->needs_32_bits ? "BITS=32" : "");
    prose_add(&command, " ", options->wishes.handout ? "" : "--no-handout");
    return command;
}

static void add_figure(const char **terms, const char *option, double figure)
{
    if (!isnan(figure))
        prose_add(terms, " ", kit_format("%s %.10g", option, figure));
}

/* The options that decide the score. */
static const char *students_terms(const struct options *options)
{
    const struct course_wishes *const wishes = &options->wishes;
    const char *terms = "";
    struct command verdicts = {0};
    advice_add_terms(&verdicts, options);
    for (size_t i = 0; i < verdicts.count; i++)
        prose_add(&terms, " ", prose_quoted(verdicts.words[i]));
    prose_add(&terms, " ", options->folder || !wishes->handout ? "-t traces" : "");
    prose_add(&terms, " ", wishes->checkpoint ? "-C" : "");
    if (wishes->mean != MEAN_DEFAULT)
        prose_add(&terms, " ", kit_format("--mean %s", course_mean_names[wishes->mean]));
    add_figure(&terms, "--util-weight", wishes->util_weight);
    add_figure(&terms, "--kops-cap", wishes->kops_cap);
    add_figure(&terms, "--reference-kops", wishes->reference_kops);
    return terms;
}

/* A student works in a copy of the handout. */
static const char *from_handout(const struct letter *letter, const char *text)
{
    const char *const handout = letter->options->wishes.handout;
    if (!handout)
        return text;
    text = prose_replace(text, kit_format("--handout %s", prose_quoted(handout)), "--handout .");
    return prose_replace(prose_replace(text, files_join(handout, ""), ""), handout, ".");
}

static const char *for_student(const struct letter *letter, const char *text)
{
    text = prose_replace(text, prose_quoted(letter->mark->outcome.driver), letter->command);
    return from_handout(letter, summary_tidy(letter->mark, text));
}

/* A trace that is not in the handout is taken to be in traces/. Its message starts with its path.
 */
static const char *about_trace(const struct letter *letter, const struct json_value *trace,
                               const char *message, const char *text)
{
    message = for_student(letter, message);
    text = for_student(letter, text);
    const char *const end = strstr(message, kit_format("/%s:", json_string_in(trace, "name")));
    if (message[0] != '/' || !end)
        return text;
    return prose_replace(text, kit_format("%.*s/", (int)(end - message), message), "traces/");
}

/* ---- Sections ---- */

static void put_line(const struct letter *letter, const char *label, const char *text)
{
    text_put_lines(letter->out, label, text);
}

static void put_section(const struct letter *letter, const char *heading, const char *text)
{
    if (!text[0])
        return;
    fprintf(letter->out, "\n%s\n", heading);
    put_line(letter, "  ", kit_format("%.*s", MOST_TEXT, text));
    if (strlen(text) > MOST_TEXT)
        fputs("  [The rest is left out.]\n", letter->out);
}

static void put_score(const struct letter *letter, const struct row *row)
{
    const struct json_value *const result = letter->mark->outcome.result;
    const double *const number = row->number;
    fprintf(letter->out, "Verdict: %s\n", row->text[COLUMN_VERDICT]);
    if (result)
        fprintf(letter->out, "Correct on %.0f of %.0f traces, at %.0f bits\n",
                number[COLUMN_CORRECT], number[COLUMN_TRACES], number[COLUMN_BITS]);
    if (!gradebook_passes(row))
        fputs("Perf index: 0/100, until every trace passes\n", letter->out);
    else if (!isnan(number[COLUMN_PERFIDX]))
        fprintf(
            letter->out, "Perf index: %.0f/100 (%.1f for %.1f%% utilization, %.1f for %.0f Kops)\n",
            number[COLUMN_PERFIDX], json_number_in(result, "util_points"),
            100 * number[COLUMN_UTIL], json_number_in(result, "speed_points"), number[COLUMN_KOPS]);
    put_line(letter, "Formula: ", row->text[COLUMN_FORMULA]);
    for (const struct json_value *rule = json_first_in(result, "rules"); rule; rule = rule->next)
        put_line(letter, "Rule broken: ", json_string_in(rule, "message"));
    if (number[COLUMN_PENALTY] > 0)
        fprintf(letter->out, "That cost %.3g of the points.\n", number[COLUMN_PENALTY]);
}

static void put_traces(const struct letter *letter, const struct json_value *result)
{
    fprintf(letter->out, "\n  %-22s %6s %8s  %s\n", "result", "util", "Kops", "trace");
    for (const struct json_value *one = json_first_in(result, "traces"); one; one = one->next) {
        const struct json_value *const error = json_member(one, "error");
        const double kops = score_kops(json_number_in(one, "ops"), json_number_in(one, "secs"));
        const char *const verdict = json_first_in(one, "warnings") ? "ok, with a warning" : "ok";
        fprintf(letter->out, "  %-22s %6s %8s", error ? json_string_in(error, "kind") : verdict,
                error ? "-" : kit_format("%.1f%%", 100 * json_number_in(one, "util")),
                isnan(kops) ? "-" : kit_format("%.0f", kops));
        put_line(letter, "  ", json_string_in(one, "name"));
    }
    for (const struct json_value *one = json_first_in(result, "skipped"); one; one = one->next)
        put_line(letter, "  Skipped ",
                 kit_format("%s because %s.", json_string_in(one, "name"),
                            json_string_in(one, "reason")));
}

/* One bug usually fails many traces, so each kind is explained once. */
static void put_problems(const struct letter *letter, const struct json_value *result,
                         bool warnings)
{
    const char *explained = "";
    for (const struct json_value *one = json_first_in(result, "traces"); one; one = one->next) {
        const struct json_value *const problem =
            warnings ? json_first_in(one, "warnings") : json_member(one, "error");
        const char *const message = json_string_in(problem, "message");
        if (!problem || text_has_word(explained, json_string_in(problem, "kind")))
            continue;
        prose_add(&explained, " ", json_string_in(problem, "kind"));
        put_section(letter, warnings ? "Warning" : "Error",
                    about_trace(letter, one, message, message));
        put_section(letter, "Your allocator printed",
                    about_trace(letter, one, message, json_string_in(one, "output")));
    }
}

static void put_outcome(const struct letter *letter, const struct row *row)
{
    const struct outcome *const outcome = &letter->mark->outcome;
    if (outcome->result) {
        put_traces(letter, outcome->result);
        put_problems(letter, outcome->result, false);
        put_problems(letter, outcome->result, true);
    } else if (outcome->built) {
        put_section(letter, "The driver ended without a result",
                    for_student(letter, row->text[COLUMN_HINT]));
    }
    put_section(letter, "The compiler said", for_student(letter, outcome->log));
    put_section(letter, "To run it yourself, in the folder with your mm.c and the lab's files",
                kit_format("%s %s -v", letter->command,
                           from_handout(letter, students_terms(letter->options))));
}

void feedback_put(FILE *out, const struct grade_request *request, const struct mark *mark)
{
    const struct submission *const submission = &mark->submission;
    const struct row row = summary_row(request, mark);
    const struct letter letter = {out, &request->options, mark,
                                  students_command(&request->options, mark)};
    put_line(&letter, TITLE, row.text[COLUMN_NAME]);
    fputc('\n', out);
    put_line(&letter, "Submitted by: ", row.text[COLUMN_SUBMITTERS]);
    put_line(&letter, "Attempt: ", submission->attempt);
    put_line(&letter, "File: ", submission->allocator ? submission->allocator->own_path : "");
    put_line(&letter, submission->allocator ? "" : "Nothing was graded: ", submission->remark);
    put_score(&letter, &row);
    if (submission->allocator)
        put_outcome(&letter, &row);
}
