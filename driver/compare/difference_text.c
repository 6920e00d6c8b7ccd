#include <math.h>

#include "difference.h"
#include "driver/report/report.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "table.h"

/* ---- Each file ---- */

static bool is_common_note(const struct course *course, const char *note)
{
    for (size_t i = 0; i < course->note_count; i++)
        if (strcmp(course->notes[i], note) == 0)
            return true;
    return false;
}

static void print_method(const struct contest *contest)
{
    const struct options *const options = contest->options;
    const struct course *const course = &options->course;
    if (contest->suite.choice)
        text_put_lines(stdout, "", contest->suite.choice);
    if (course->handout)
        text_put_lines(stdout, "Scoring by the handout in ",
                       options->found_handout ? "this folder" : course->handout);
    if (!options->skip_timing)
        text_put_lines(stdout, "Formula: ", course_describe(course));
    for (size_t i = 0; i < course->note_count; i++)
        text_put_lines(stdout, "Note: ", course->notes[i]);
}

/* One bug usually shows on many traces. */
static void print_first_problem(const struct contest *contest, const struct entrant *entrant,
                                bool is_warning)
{
    size_t count = 0;
    for (size_t i = 0; i < contest->suite.count; i++) {
        const struct record *const record = &entrant->records[i];
        const char *const problem = is_warning ? record->warning : record->error;
        if (problem && count++ == 0)
            text_put_lines(stdout, is_warning ? "  WARNING: " : "  ERROR: ", problem);
    }
    if (count > 0)
        printf("    It has %s in all. Run this file alone for the details.\n",
               text_amount(count, is_warning ? "warning" : "error").text);
}

static void print_entrant(const struct contest *contest, const struct entrant *entrant)
{
    text_put_lines(stdout, "Allocator: ", json_string_in(entrant->report, "allocator"));
    for (const struct json_value *at = json_first_in(entrant->report, "notes"); at; at = at->next)
        if (!is_common_note(&contest->options->course, at->string))
            text_put_lines(stdout, "  Note: ", at->string);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (entrant->rules.broken[rule])
            text_put_lines(stdout, "  RULE BROKEN: ", entrant->rules.broken[rule]);
    print_first_problem(contest, entrant, true);
    print_first_problem(contest, entrant, false);
}

/* ---- Each pair ---- */

static const char *spell_util_change(double before, double after)
{
    return before == after ? "same" : table_figure("%+.1f", 100 * (after - before));
}

/* Halving and doubling are equal changes, which percentages hide. */
static const char *spell_ratio(double ratio)
{
    if (ratio >= 2 || ratio <= 0.5)
        return ratio > 1 ? table_figure("%.1fx", ratio) : table_figure("1/%.1f", 1 / ratio);
    const double percent = rint(100 * (ratio - 1));
    return percent == 0 ? "0%" : table_figure("%+.0f%%", percent);
}

/* The edge of the noise on the side where the change is, so that the two can be compared. */
static const char *spell_noise(struct change change)
{
    return spell_ratio(change.ratio < 1 ? 1 / change.noise : change.noise);
}

static const char *spell_util(const struct entrant *entrant, size_t index, size_t count,
                              double util)
{
    if (index < count && !result_is_valid(&entrant->results[index]))
        return entrant->results[index].skipped ? "skipped" : "fails";
    return table_figure("%.1f%%", 100 * util);
}

static const char *spell_trace(const struct contest *contest, const struct entrant *entrant,
                               size_t index)
{
    if (index == contest->suite.count)
        return "Total";
    const struct trace *const trace = &contest->suite.traces[index];
    const struct report scored = {.score = contest_score(contest, entrant)};
    const bool is_rough = contest->entrants[0].results[index].timed_with_checks ||
                          entrant->results[index].timed_with_checks;
    return kit_format("%s%s%s", trace->name, report_weight_mark(&scored, trace),
                      is_rough ? " (timed with its checks)" : "");
}

static void add_row(struct table *table, const struct contest *contest,
                    const struct entrant *entrant, size_t index)
{
    const size_t count = contest->suite.count;
    const struct difference row = difference_on(contest, entrant, index);
    table_start_row(table, spell_trace(contest, entrant, index));
    table_section(table, "utilization");
    table_add(table, "before", spell_util(&contest->entrants[0], index, count, row.util_before));
    table_add(table, "after", spell_util(entrant, index, count, row.util_after));
    table_add(table, "change", spell_util_change(row.util_before, row.util_after));
    if (contest->options->skip_timing)
        return;
    table_section(table, "Kops");
    if (contest->options->time_libc)
        table_add(table, "libc", table_figure("%.0f", row.libc_kops));
    table_add(table, "before", table_figure("%.0f", row.before.best));
    table_add(table, "after", table_figure("%.0f", row.after.best));
    table_add(table, "change", spell_ratio(row.change.ratio));
    table_add(table, "noise", spell_noise(row.change));
    table_add(table, "", difference_verdict(&row));
}

static void print_index(const char *when, const struct contest *contest,
                        const struct entrant *entrant)
{
    const struct score score = contest_score(contest, entrant);
    if (score.failed > 0) {
        printf("%s %s\n", when, text_amount(score.failed, "error").text);
    } else if (!contest->options->skip_timing && score.valid > 0) {
        printf("%s perf index = %s", when, table_index_sum(&score, &contest->options->course));
        if (score.index - score.slowest_index >= 0.05)
            printf(", or %.1f at its usual speed", score.slowest_index);
        putchar('\n');
    }
}

static void print_pair(const struct contest *contest, const struct entrant *entrant)
{
    struct table table = {.corner = "trace"};
    putchar('\n');
    text_put_lines(stdout, "",
                   kit_format("From %s to %s", contest->entrants[0].label, entrant->label));
    for (size_t i = 0; i <= contest->suite.count; i++)
        add_row(&table, contest, entrant, i);
    table_print(&table);
    print_index("Before:", contest, &contest->entrants[0]);
    print_index("After: ", contest, entrant);
}

void difference_print(const struct contest *contest)
{
    for (size_t i = 0; i < contest->count; i++)
        print_entrant(contest, &contest->entrants[i]);
    print_method(contest);
    for (size_t i = 1; i < contest->count; i++)
        print_pair(contest, &contest->entrants[i]);
}
