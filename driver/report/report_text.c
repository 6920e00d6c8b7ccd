/* A run as text, in the classic driver's form. */
#include "report.h"

static FILE *stream_for_people(const struct run *run)
{
    return run->options.json ? stderr : stdout;
}

static void print_labelled(const char *label, const char *text, const char *ending)
{
    fputs(label, stdout);
    text_put_plain(stdout, text);
    fputs(ending, stdout);
}

static void print_member(int number, const char *name, const char *id)
{
    if (name && name[0])
        print_labelled("", kit_format("Member %d :%s:%s", number, name, id ? id : ""), "\n");
}

static void print_team(const void *team)
{
    const char *fields[MDRIVER_TEAM_FIELDS] = {NULL};
    if (team)
        memcpy(fields, team, sizeof fields);
    if (!fields[0] || !fields[0][0])
        return;
    print_labelled("Team Name:", fields[0], "\n");
    print_member(1, fields[1], fields[2]);
    print_member(2, fields[3], fields[4]);
}

char *report_title(const struct run *run)
{
    return allocator_title(run->options.allocator, limits_alignment(&run->options));
}

void report_method(const struct options *options, const struct suite *suite)
{
    const struct course *const course = &options->course;
    text_put_lines(stdout, "", suite->choice ? suite->choice : "");
    if (course->handout)
        print_labelled("The traces and the formula are those of the handout in ",
                       options->found_handout ? "this folder" : course->handout,
                       options->overrides.checkpoint ? ", at its checkpoint\n" : "\n");
    if (!options->skip_timing)
        text_put_lines(stdout, "Formula: ", course_describe(course));
    text_put_lines(stdout, "Note: ", words_join(course->notes, "\n"));
}

void report_opening(const struct run *run)
{
    if (run->options.json)
        return;
    if (!run->options.hide_team)
        print_team(run->options.allocator->mm->team);
    text_put_lines(stdout, "Allocator: ", report_title(run));
    report_method(&run->options, &run->suite);
    text_put_lines(stdout, "RULE BROKEN: ", words_join(rules_sentences(&run->rules), "\n"));
}

void report_checking(const struct run *run, size_t index)
{
    if (!run->options.progress)
        return;
    FILE *const out = stream_for_people(run);
    const struct trace *const trace = &run->suite.traces[index];
    fputs("Checking ", out);
    text_put_plain(out, trace->path);
    fprintf(out, " (%s)\n", text_amount(trace->count, "op"));
}

char *report_output(const struct run *run, const struct result *result)
{
    const struct captured *const output = &result->output;
    const uint64_t left_out = output->total - strlen(output->head) - strlen(output->tail);
    if (left_out == 0)
        return kit_format("%s%s", output->head, output->tail);
    const struct words flags = /* --steps shows checked runs. */
        result_has_failed(result) && result->failure.timed
            ? WORDS("--debug", kit_format("timed%u,init0", result->failure.position.run))
            : WORDS("--no-timing", "--steps=all");
    return kit_format("%s\n[%s left out. To see it all: %s]\n%s", output->head,
                      text_amount(left_out, "byte"),
                      advice_command(&run->options, result->trace, flags), output->tail);
}

/* The allocator's output goes to stderr, where it cannot pass for the driver's. */
static void print_captured(const struct run *run, const struct result *result)
{
    fflush(stdout);
    text_put_lines(stderr, "allocator| ", report_output(run, result));
}

char *report_problem(const char *label, const struct run *run, const struct result *result,
                     const struct failure *failure)
{
    return failure->kind == FAIL_NONE
               ? kit_alloc(1, 1)
               : kit_format("%s%s\n%s", label,
                            explain_failure(&run->options, result, failure).headline,
                            advice_in_full(&run->options, result, failure));
}

static const struct failure *problem_of(const struct result *result, bool is_warning)
{
    return is_warning ? &result->warning : &result->failure;
}

/* One bug usually fails many traces, and its details are worth reading once. */
static bool repeats_earlier(const struct run *run, size_t index, bool is_warning)
{
    const struct result *const soonest = run_soonest(run);
    const struct failure *const failure = problem_of(&run->results[index], is_warning);
    for (const struct result *other = run->results; other < run->results + run->suite.count;
         other++)
        if ((other < run->results + index || other == soonest) &&
            problem_of(other, is_warning)->kind == failure->kind)
            return true;
    return false;
}

static void print_problem(const struct run *run, size_t index, bool is_warning, bool in_full)
{
    const struct result *const result = &run->results[index];
    const struct failure *const failure = problem_of(result, is_warning);
    if (failure->kind == FAIL_NONE)
        return;
    if (in_full && !is_warning && (!run->options.show_steps || failure->timed))
        print_captured(run, result);
    if (run->options.json)
        return;
    const struct explanation explanation = explain_failure(&run->options, result, failure);
    printf("%s [trace %zu, line %" PRIu32 "]: ", is_warning ? "WARNING" : "ERROR", index,
           explanation.line);
    text_put_lines(stdout, "", explanation.headline);
    if (in_full)
        text_put_lines(stdout, "    ", advice_in_full(&run->options, result, failure));
}

/* The soonest problem is told in full, and last, where a terminal leaves it in view. */
void report_problems(const struct run *run)
{
    const struct result *const soonest = run_soonest(run);
    const bool tells_all = run->options.progress;
    for (size_t i = 0; i < run->suite.count; i++) {
        const struct result *const result = &run->results[i];
        if (result->skipped && !run->options.json)
            print_labelled("Skipped ", result->trace->name,
                           kit_format(" because %s.\n", explain_skip(result->trace)));
        if (!result_has_failed(result) && !run->options.show_steps &&
            (tells_all || !soonest || !result_has_failed(soonest)))
            print_captured(run, result);
        if (result == soonest)
            continue;
        if (tells_all || !result_has_failed(result))
            print_problem(run, i, true, tells_all && !repeats_earlier(run, i, true));
        print_problem(run, i, false, tells_all && !repeats_earlier(run, i, false));
    }
    if (!soonest)
        return;
    print_problem(run, (size_t)(soonest - run->results), true,
                  tells_all || !result_has_failed(soonest));
    print_problem(run, (size_t)(soonest - run->results), false, true);
}

void report_timing(const struct run *run)
{
    if (run->options.progress)
        fputs("Timing\n", stream_for_people(run));
}

/* ---- Tables ---- */

const char *report_weight_mark(const struct run *run, size_t index)
{
    static const char *const marks[] = {" (not scored)", "", " (util only)", " (speed only)"};
    return score_ignores_weights(run) ? "" : marks[run->suite.traces[index].weight];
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

static void print_row(const struct run *run, size_t index, bool is_libc)
{
    const struct result *const result = &run->results[index];
    const bool valid = result_is_valid(result);
    printf("%2zu %9s", index, valid ? "yes" : result->skipped ? "skip" : is_libc ? "-" : "no");
    if (valid)
        print_figures(score_util(result), (double)result->trace->count,
                      is_libc ? result->libc_secs : result->secs, is_libc);
    else
        print_figures(NAN, 0, 0, is_libc);
    print_labelled("  ", result->trace->name, report_weight_mark(run, index));
    puts(result->timed_with_checks && !is_libc ? " (timed with its checks)" : "");
}

static void print_table(const struct run *run, bool is_libc)
{
    const struct score score = score_run(run);
    printf("\nResults for %s malloc:\n", is_libc ? "libc" : "mm");
    printf("%5s %6s %5s %8s %12s %7s  %s\n", "trace", "valid", "util", "ops", "secs", "Kops",
           "name");
    for (size_t i = 0; i < run->suite.count; i++)
        print_row(run, i, is_libc);
    printf("%-12s", "Total");
    if (score.failed > 0)
        print_figures(NAN, 0, 0, is_libc);
    else
        print_figures(score.util, score.ops, is_libc ? score.libc_secs : score.secs, is_libc);
    putchar('\n');
}

void report_tables(const struct run *run)
{
    const struct options *const options = &run->options;
    if (options->json)
        return;
    if (options->show_steps)
        steps_print(stdout, run);
    if (options->table && options->time_libc)
        print_table(run, true);
    if (options->table)
        print_table(run, false);
    if (options->space)
        space_print(run);
    if (options->profile)
        profile_print(stdout, run);
    if (options->table || options->space || options->show_steps || options->profile)
        putchar('\n');
}

void report_shrunk(const struct run *run, struct shrunk *outcome)
{
    FILE *const out = stream_for_people(run);
    struct trace *const shrunk = &outcome->trace;
    if (shrunk->count == 0) {
        fputs("Nothing was shrunk: no trace fails in a way that depends on its ops.\n", out);
        return;
    }
    fprintf(out, "Wrote a failing trace of %s%s to ", text_amount(shrunk->count, "op"),
            outcome->gave_up ? " (the best found in the time allowed)" : "");
    text_put_plain(out, shrunk->path);
    fputc('\n', out);
    steps_print_shrunk(out, run, shrunk);
    fprintf(out, "To see how it fails:\n  %s\n",
            advice_command(&run->options, shrunk, (struct words){0}));
}

char *report_index_sum(const struct run *run, int decimals)
{
    const struct score score = score_run(run);
    return kit_format("%.*f (util) %c %.*f (thru) = %.*f", decimals, score.util_points,
                      run->options.course.takes_lesser ? '&' : '+', decimals, score.speed_points,
                      decimals, score.estimate);
}

static void put_index(FILE *out, const struct run *run)
{
    const struct score score = score_run(run);
    const struct course *const course = &run->options.course;
    if (course->mean != MEAN_TOTAL)
        fprintf(out, "The %s mean of the speeds is %.0f Kops\n", course_mean_names[course->mean],
                score.kops[MEAN_DEFAULT]);
    if (run->options.time_libc && !isnan(score.times_libc))
        fprintf(out, "Speed = %.3gx libc (geometric mean over the traces)\n", score.times_libc);
    fprintf(out, "%s = %s/100\n", run->grade.ran ? "Our estimate" : "Perf index",
            report_index_sum(run, 0));
    if (run->grade.ran)
        return;
    if (rint(score.slowest_index) < rint(score.index))
        fprintf(out, "Timing noise moves the index: this run's rounds gave %.0f to %.0f.\n",
                score.slowest_index, score.index);
    if (course->handout)
        fputs("This is an estimate. --course-driver gives the course's own score.\n", out);
}

static void put_course_grade(FILE *out, const struct run *run)
{
    const struct course_grade *const grade = &run->grade;
    if (!run->options.allocator && !grade->build_error)
        fputs("The kit cannot run this file itself, so there is no diagnosis.\n", out);
    if (grade->failure)
        fprintf(out, "The course's driver fails it: %s\n", grade->failure);
    if (grade->build_error && run->options.allocator)
        fputs(grade->build_error, out);
    if (grade->line)
        fprintf(out, "The course's driver says:\n%s\n", grade->line);
    if (report_remark(run))
        fprintf(out, "%s\n", report_remark(run));
}

const char *report_remark(const struct run *run)
{
    enum { FAR = 5 };
    const struct score score = score_run(run);
    if (!run->grade.valid || score.failed > 0 || score.valid == 0 ||
        !(fabs(score.index - score.estimate) > FAR))
        return NULL;
    return kit_format("The course's score, %.0f in 100, is far from our estimate of %.0f. Its "
                      "driver may have a formula of its own, or the machine was busy.",
                      score.index, score.estimate);
}

char *report_verdict(const struct run *run)
{
    const struct score score = score_run(run);
    FILE *const out = text_open();
    if (score.warned > 0 && score.failed == 0)
        fprintf(out, "%s a warning, which --strict would fail\n",
                score.warned == 1 ? "1 trace has" : kit_format("%zu traces have", score.warned));
    if (score.failed == 0 && score.valid > 0 && !isnan(score.estimate))
        put_index(out, run);
    else if (score.failed == 0 && !run->grade.ran)
        fprintf(out, "No errors in %s (not timed)\n", text_amount(score.valid, "trace"));
    if (run->grade.ran)
        put_course_grade(out, run);
    if (score.failed > 0 && run->options.allocator) /* Scripts know it in this form. */
        fprintf(out, "Terminated with %zu errors\n", score.failed);
    return text_close(out);
}
