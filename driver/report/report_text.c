#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/diagnose/advice.h"
#include "driver/diagnose/explain.h"
#include "driver/space/space.h"
#include "driver/subject/subject.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "report.h"

enum { MOST_OPS_TO_LIST = 40 };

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

static void print_team(void)
{
    const struct subject_facts facts = subject_mm.facts();
    if (!facts.team[0] || !facts.team[0][0])
        return;
    print_labelled("Team Name:", facts.team[0]);
    putchar('\n');
    print_member(1, facts.team[1], facts.team[2]);
    print_member(2, facts.team[3], facts.team[4]);
}

void report_opening(const struct report *report)
{
    if (report->options->call_checker && !subject_mm.check)
        fputs("-D has no effect: the allocator defines no mm_checkheap(int) or mm_check(void).\n",
              stderr);
    if (report->options->json)
        return;
    if (!report->options->hide_team)
        print_team();
    char *const title = subject_title(&subject_mm);
    print_labelled("Allocator: ", title);
    free(title);
    if (report->suite->choice)
        print_labelled("\n", report->suite->choice);
    putchar('\n');
}

void report_checking(const struct report *report, size_t index)
{
    if (!report->options->progress)
        return;
    FILE *const out = stream_for_people(report);
    const struct trace *const trace = &report->suite->traces[index];
    fputs("Checking ", out);
    text_put_plain(out, trace->path);
    fprintf(out, " (%s ops)\n", text_count(trace->count).text);
}

/* The allocator's output goes to stderr, where it cannot pass for the driver's. */
static void print_captured(const struct captured *output)
{
    const uint64_t left_out = output->total - strlen(output->head) - strlen(output->tail);
    char text[2 * OUTPUT_CAP + 64];
    if (left_out > 0)
        snprintf(text, sizeof text, "%s\n[%s bytes left out]\n%s", output->head,
                 text_count(left_out).text, output->tail);
    else
        snprintf(text, sizeof text, "%s%s", output->head, output->tail);
    fflush(stdout);
    text_put_lines(stderr, "allocator| ", text);
}

/* One bug usually fails many traces, and its details are worth reading once. */
static bool repeats_earlier_failure(const struct report *report, size_t index)
{
    const struct failure *const failure = &report->results[index].failure;
    for (size_t i = 0; i < index; i++) {
        const struct failure *const earlier = &report->results[i].failure;
        const bool crashed_elsewhere =
            failure->kind == FAIL_CRASH && earlier->ending.frames[0] != failure->ending.frames[0];
        if (earlier->kind == failure->kind && earlier->timed == failure->timed &&
            !crashed_elsewhere)
            return true;
    }
    return false;
}

static void print_failure(const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    const bool is_repeat = repeats_earlier_failure(report, index);
    if (!is_repeat)
        print_captured(&result->output);
    if (report->options->json)
        return;
    struct explanation explanation = explain_failure(report->options, result);
    printf("ERROR [trace %zu, line %" PRIu32 "]: ", index, explanation.line);
    text_put_lines(stdout, "", explanation.headline);
    if (!is_repeat)
        text_put_lines(stdout, "    ", explanation.details);
    explain_free(&explanation);
}

void report_checked(const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    if (result_has_failed(result))
        print_failure(report, index);
    else
        print_captured(&result->output);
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
    puts(report_weight_mark(report, result->trace));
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
    if (options->table && options->time_libc)
        print_table(report, true);
    if (options->table)
        print_table(report, false);
    for (size_t i = 0; options->space && i < report->suite->count; i++)
        if (report->results[i].history_length > 0)
            print_space(&report->results[i]);
    if (options->table || options->space)
        putchar('\n');
}

void report_shrunk(const struct report *report, const struct trace *shrunk, bool gave_up)
{
    FILE *const out = stream_for_people(report);
    if (!shrunk) {
        fputs("Nothing was shrunk: no trace fails in a way that depends on its ops.\n", out);
        return;
    }
    fprintf(out, "Wrote a failing trace of %s ops%s to ", text_count(shrunk->count).text,
            gave_up ? " (the best found in the time allowed)" : "");
    text_put_plain(out, shrunk->path);
    fputc('\n', out);
    for (size_t i = 0; shrunk->count <= MOST_OPS_TO_LIST && i < shrunk->count; i++) {
        fprintf(out, "  line %2" PRIu32 ":  ", shrunk->origins[i].line);
        trace_write_op(out, shrunk, i);
    }
    fputs("To see how it fails:\n  ", out);
    advice_print_run(out, report->options, shrunk);
    fputc('\n', out);
}

static double or_zero(double figure)
{
    return isnan(figure) ? 0 : figure;
}

void report_closing(const struct report *report)
{
    const struct options *const options = report->options;
    const struct score *const score = &report->score;
    if (options->json)
        return;
    if (options->time_libc && score->failed == 0 && !isnan(score->times_libc))
        printf("Speed = %.3gx libc (geometric mean over the traces)\n", score->times_libc);
    if (score->failed > 0)
        printf("Terminated with %zu errors\n", score->failed);
    else if (options->skip_timing)
        printf("No errors in %zu trace%s (not timed)\n", score->valid,
               score->valid == 1 ? "" : "s");
    else
        printf("Perf index = %.0f (util) + %.0f (thru) = %.0f/100\n", score->util_points,
               score->speed_points, score->index);
    if (options->autograder)
        printf("correct:%zu\nperfidx:%.0f\n", score->valid, or_zero(score->index));
    if (options->autolab)
        printf("{\"scores\": {\"Autograded Score\": %.0f}, \"scoreboard\": [%.0f, %.1f, %.0f]}\n",
               score->index, score->index, score->failed ? 0 : or_zero(100 * score->util),
               score->failed ? 0 : or_zero(score_kops(score->ops, score->secs)));
}
