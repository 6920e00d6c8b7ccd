#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/diagnose/advice.h"
#include "driver/diagnose/explain.h"
#include "driver/run/terms.h"
#include "driver/space/space.h"
#include "driver/subject/subject.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "profile.h"
#include "report.h"
#include "steps.h"

static FILE *stream_for_people(const struct report *report)
{
    return report->options->json ? stderr : stdout;
}

static void print_labelled(const char *label, const char *text)
{
    fputs(label, stdout);
    text_put_plain(stdout, text);
}

static void print_member(int number, const char *name, const char *id)
{
    if (!name || !name[0])
        return;
    char *const line = kit_format("Member %d :%s:%s", number, name, id ? id : "");
    print_labelled("", line);
    putchar('\n');
    free(line);
}

static void print_team(const void *team)
{
    const char *fields[SUBJECT_TEAM_FIELDS] = {NULL};
    if (team)
        memcpy(fields, team, sizeof fields);
    if (!fields[0] || !fields[0][0])
        return;
    print_labelled("Team Name:", fields[0]);
    putchar('\n');
    print_member(1, fields[1], fields[2]);
    print_member(2, fields[3], fields[4]);
}

char *report_title(const struct report *report)
{
    return subject_title(report->options->subject, terms_alignment(report->options));
}

/* Prints a text that the caller made for the purpose, and frees it. */
static void print_made(const char *label, char *text)
{
    text_put_lines(stdout, label, text);
    free(text);
}

void report_opening(const struct report *report)
{
    const struct options *const options = report->options;
    const struct course *const course = &options->course;
    if (options->call_checker && !options->subject->check)
        fputs("-D has no effect: the allocator defines no mm_checkheap(int) or mm_check(void).\n",
              stderr);
    if (options->json)
        return;
    if (!options->hide_team)
        print_team(options->subject->team);
    print_made("Allocator: ", report_title(report));
    if (report->suite->choice)
        text_put_lines(stdout, "", report->suite->choice);
    if (course->handout)
        print_made("", kit_format("Scoring as the handout in %s does%s",
                                  options->found_handout ? "this folder" : course->handout,
                                  options->wishes.checkpoint ? " at its checkpoint" : ""));
    if (!options->skip_timing)
        print_made("Formula: ", course_describe(course));
    for (size_t i = 0; i < course->note_count; i++)
        text_put_lines(stdout, "Note: ", course->notes[i]);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (report->rules.broken[rule])
            text_put_lines(stdout, "RULE BROKEN: ", report->rules.broken[rule]);
}

void report_checking(const struct report *report, size_t index)
{
    if (!report->options->progress)
        return;
    FILE *const out = stream_for_people(report);
    const struct trace *const trace = &report->suite->traces[index];
    fputs("Checking ", out);
    text_put_plain(out, trace->path);
    fprintf(out, " (%s)\n", text_amount(trace->count, "op").text);
}

char *report_output(const struct report *report, const struct result *result)
{
    const struct captured *const output = &result->output;
    const uint64_t left_out = output->total - strlen(output->head) - strlen(output->tail);
    char *text;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    fputs(output->head, out);
    if (left_out > 0) {
        fprintf(out, "\n[%s left out. To see it all: ", text_amount(left_out, "byte").text);
        advice_print_run(out, report->options, result->trace);
        if (result_has_failed(result) && result->failure.timed) /* --steps shows checked runs. */
            fprintf(out, " --debug timed%u,init0]\n", result->failure.position.run);
        else
            fputs(" --no-timing --steps=all]\n", out);
    }
    fputs(output->tail, out);
    fclose(out);
    return text;
}

/* The allocator's output goes to stderr, where it cannot pass for the driver's. */
static void print_captured(const struct report *report, const struct result *result)
{
    char *const text = report_output(report, result);
    fflush(stdout);
    text_put_lines(stderr, "allocator| ", text);
    free(text);
}

static const struct failure *problem_of(const struct result *result, bool is_warning)
{
    return is_warning ? &result->warning : &result->failure;
}

/* One bug usually fails many traces, and its details are worth reading once. */
static bool repeats_earlier(const struct report *report, size_t index, bool is_warning)
{
    const struct failure *const failure = problem_of(&report->results[index], is_warning);
    for (size_t i = 0; failure->kind != FAIL_NONE && i < index; i++) {
        const struct failure *const earlier = problem_of(&report->results[i], is_warning);
        const bool crashed_elsewhere =
            failure->kind == FAIL_CRASH &&
            earlier->ending.frames.addresses[0] != failure->ending.frames.addresses[0];
        if (earlier->kind == failure->kind && earlier->timed == failure->timed &&
            !crashed_elsewhere)
            return true;
    }
    return false;
}

static void print_problem(const struct report *report, size_t index, bool is_warning)
{
    const struct result *const result = &report->results[index];
    const struct failure *const failure = problem_of(result, is_warning);
    if (report->options->json || failure->kind == FAIL_NONE)
        return;
    struct explanation explanation = explain_failure(report->options, result, failure);
    printf("%s [trace %zu, line %" PRIu32 "]: ", is_warning ? "WARNING" : "ERROR", index,
           explanation.line);
    text_put_lines(stdout, "", explanation.headline);
    if (!repeats_earlier(report, index, is_warning))
        text_put_lines(stdout, "    ", explanation.details);
    explain_free(&explanation);
}

static void print_failure(const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    const bool is_in_steps = report->options->show_steps && !result->failure.timed;
    if (!is_in_steps && !repeats_earlier(report, index, false))
        print_captured(report, result);
    print_problem(report, index, false);
}

void report_checked(const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    print_problem(report, index, true);
    print_failure(report, index);
    if (result->skipped && !report->options->json) {
        char *const reason = explain_skip(result->trace);
        print_labelled("Skipped ", result->trace->name);
        printf(" because %s.\n", reason);
        free(reason);
    }
}

void report_timing(const struct report *report)
{
    if (report->options->progress)
        fputs("Timing\n", stream_for_people(report));
}

void report_timed(const struct report *report)
{
    for (size_t i = 0; i < report->suite->count; i++)
        if (result_has_failed(&report->results[i]) && report->results[i].failure.timed)
            print_failure(report, i);
}

/* ---- Tables ---- */

const char *report_weight_mark(const struct report *report, const struct trace *trace)
{
    static const char *const marks[] = {" (not scored)", "", " (util only)", " (speed only)"};
    return report->score.weights_ignored ? "" : marks[trace->weight];
}

/* Every column starts with a space, so that no two can fuse. */
static void print_figures(double util, double ops, double secs, bool is_libc)
{
    if (is_libc || isnan(util))
        printf(" %5s", is_libc ? "n/a" : "-");
    else
        printf(" %4.0f%%", 100 * util);
    if (ops > 0)
        printf(" %8.0f", ops);
    else
        printf(" %8s", "-");
    if (secs > 0)
        printf(" %12.9f %7.0f", secs, score_kops(ops, secs));
    else
        printf(" %12s %7s", "-", "-");
}

static void print_row(const struct report *report, size_t index, bool is_libc)
{
    const struct result *const result = &report->results[index];
    const bool valid = result_is_valid(result);
    printf("%2zu %9s", index, valid ? "yes" : result->skipped ? "skip" : is_libc ? "-" : "no");
    if (valid)
        print_figures(score_util(result), (double)result->trace->count,
                      is_libc ? result->libc_secs : result->secs, is_libc);
    else
        print_figures(NAN, 0, 0, is_libc);
    print_labelled("  ", result->trace->name);
    fputs(report_weight_mark(report, result->trace), stdout);
    puts(result->timed_with_checks && !is_libc ? " (timed with its checks)" : "");
}

static void print_table(const struct report *report, bool is_libc)
{
    const struct score *const score = &report->score;
    printf("\nResults for %s malloc:\n", is_libc ? "libc" : "mm");
    printf("%5s %6s %5s %8s %12s %7s  %s\n", "trace", "valid", "util", "ops", "secs", "Kops",
           "name");
    for (size_t i = 0; i < report->suite->count; i++)
        print_row(report, i, is_libc);
    printf("%-12s", "Total");
    if (score->failed > 0)
        print_figures(NAN, 0, 0, is_libc);
    else
        print_figures(score->util, score->ops, is_libc ? score->libc_secs : score->secs, is_libc);
    putchar('\n');
}

static void print_space(const struct result *result)
{
    const struct space space = space_analyse(result);
    char *const words = space_describe(&space, result->trace);
    print_labelled("\nWhere the space went in ", result->trace->name);
    putchar('\n');
    space_print_split(stdout, &space);
    text_put_lines(stdout, "  ", words);
    free(words);
}

void report_tables(const struct report *report)
{
    const struct options *const options = report->options;
    if (options->json)
        return;
    if (options->show_steps)
        steps_print(stdout, options, report->results, report->suite->count);
    if (options->table && options->time_libc)
        print_table(report, true);
    if (options->table)
        print_table(report, false);
    for (size_t i = 0; options->space && i < report->suite->count; i++)
        if (report->results[i].history_length > 0)
            print_space(&report->results[i]);
    if (options->profile)
        profile_print(stdout, options, report->results, report->suite->count);
    if (options->table || options->space || options->show_steps || options->profile)
        putchar('\n');
}

void report_shrunk(const struct report *report, struct shrunk *outcome)
{
    FILE *const out = stream_for_people(report);
    struct trace *const shrunk = &outcome->trace;
    if (shrunk->count == 0) {
        fputs("Nothing was shrunk: no trace fails in a way that depends on its ops.\n", out);
        return;
    }
    fprintf(out, "Wrote a failing trace of %s%s to ", text_amount(shrunk->count, "op").text,
            outcome->gave_up ? " (the best found in the time allowed)" : "");
    text_put_plain(out, shrunk->path);
    fputc('\n', out);
    steps_print_shrunk(out, report->options, shrunk);
    fputs("To see how it fails:\n  ", out);
    advice_print_run(out, report->options, shrunk);
    fputc('\n', out);
}

static double or_zero(double figure)
{
    return isnan(figure) ? 0 : figure;
}

static void print_index(const struct report *report)
{
    const struct score *const score = &report->score;
    const struct course *const course = &report->options->course;
    if (course->mean != MEAN_TOTAL)
        printf("The %s mean of the speeds is %.0f Kops\n", course_mean_names[course->mean],
               score->kops[MEAN_DEFAULT]);
    printf("Perf index = %.0f (util) %c %.0f (thru)", score->util_points,
           course->takes_lesser ? '&' : '+', score->speed_points);
    if (score->penalty > 0)
        printf(" - %.3g (rules)", score->penalty);
    printf(" = %.0f/100\n", score->index);
    if (rint(score->slowest_index) < rint(score->index))
        printf("Timing noise moves the index: this run's rounds gave %.0f to %.0f.\n",
               score->slowest_index, score->index);
}

static void print_autolab_line(double index, double util, double kops)
{
    printf("{\"scores\": {\"Autograded Score\": %.0f}, \"scoreboard\": [%.0f, %.1f, %.0f]}\n",
           index, index, or_zero(100 * util), or_zero(kops));
}

static void print_for_scripts(const struct options *options, const struct score *score)
{
    if (options->autograder)
        printf("correct:%zu\nperfidx:%.0f\n", score->valid, or_zero(score->index));
    if (options->autolab)
        print_autolab_line(score->index, score->failed ? 0 : score->util,
                           score->failed ? 0 : score->kops[MEAN_DEFAULT]);
}

void report_closing(const struct report *report)
{
    const struct options *const options = report->options;
    const struct score *const score = &report->score;
    if (options->json)
        return;
    if (options->time_libc && score->failed == 0 && !isnan(score->times_libc))
        printf("Speed = %.3gx libc (geometric mean over the traces)\n", score->times_libc);
    if (score->warned > 0)
        printf("%s a warning, which --strict would fail\n",
               score->warned == 1 ? "1 trace has" : kit_format("%zu traces have", score->warned));
    if (score->failed > 0)
        printf("Terminated with %zu errors\n", score->failed); /* Scripts know it in this form. */
    else if (options->skip_timing || score->valid == 0)
        printf("No errors in %s (not timed)\n", text_amount(score->valid, "trace").text);
    else
        print_index(report);
    print_for_scripts(options, score);
}

void report_unbuilt(const struct options *options, const char *log)
{
    if (options->gradescope) {
        struct output output = output_open(options->gradescope, &report_gradescope_kind);
        report_gradescope_unbuilt(output.stream, log);
        output_commit(&output);
    }
    print_for_scripts(options, &(struct score){.failed = 1});
}
