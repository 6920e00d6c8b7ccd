/* `mdriver A.c B.c`: how each later file differs from the first, as text and as JSON. */
#include "compare.h"

enum { SECONDS_A_FILE = 20 };

static const double LARGE_FALL = 0.03; /* in utilization */

/* ---- Each file ---- */

/* One bug usually shows on many traces. */
static void print_first_problem(const struct run *run, bool is_warning)
{
    size_t count = 0;
    for (size_t i = 0; i < run->suite.count; i++) {
        const char *const problem = comparison_problem(run, i, is_warning);
        if (problem && count++ == 0)
            text_put_lines(stdout, is_warning ? "  WARNING: " : "  ERROR: ", problem);
    }
    if (count > 0)
        printf("    It has %s in all. Run this file alone for the details.\n",
               text_amount(count, is_warning ? "warning" : "error"));
}

/* Its notes start with those that all the files have. */
static void print_file(const struct comparison *comparison, const struct run *run)
{
    const struct words notes = run->options.course.notes;
    text_put_lines(stdout, "Allocator: ", report_title(run));
    for (size_t i = comparison->options->course.notes.count; i < notes.count; i++)
        text_put_lines(stdout, "  Note: ", notes.list[i]);
    text_put_lines(stdout, "  RULE BROKEN: ", words_join(rules_sentences(&run->rules), "\n"));
    print_first_problem(run, true);
    print_first_problem(run, false);
}

/* ---- Each pair ---- */

/* Halving and doubling are equal changes, which percentages hide. */
static const char *spell_ratio(double ratio)
{
    if (ratio >= 2 || ratio <= 0.5)
        return ratio > 1 ? text_figure("%.1fx", ratio) : text_figure("1/%.1f", 1 / ratio);
    const double percent = rint(100 * (ratio - 1));
    return percent == 0 ? "0%" : text_figure("%+.0f%%", percent);
}

static const char *spell_util(const struct run *run, size_t index, double util)
{
    if (index < run->suite.count && !result_is_valid(&run->results[index]))
        return run->results[index].skipped ? "skipped" : "fails";
    return text_figure("%.1f%%", 100 * util);
}

static const char *spell_trace(const struct run *before, const struct run *after, size_t index)
{
    if (index == after->suite.count)
        return "Total";
    const bool is_rough =
        before->results[index].timed_with_checks || after->results[index].timed_with_checks;
    return kit_format("%s%s%s", after->suite.traces[index].name, report_weight_mark(after, index),
                      is_rough ? " (timed with its checks)" : "");
}

static void add_row(struct table *table, const struct comparison *comparison,
                    const struct candidate *candidate, size_t index)
{
    const struct run *const before = &comparison->candidates[0].run, *const after = &candidate->run;
    const struct difference row = difference_on(comparison, candidate, index);
    const double gain = row.util_after - row.util_before;
    table_start_row(table, spell_trace(before, after, index));
    table_section(table, "utilization");
    table_add(table, "before", spell_util(before, index, row.util_before));
    table_add(table, "after", spell_util(after, index, row.util_after));
    table_add(table, "change", gain == 0 ? "same" : text_figure("%+.1f", 100 * gain));
    if (comparison->options->skip_timing)
        return;
    table_section(table, "Kops");
    if (comparison->options->time_libc)
        table_add(table, "libc", text_figure("%.0f", row.libc_kops));
    table_add(table, "before", text_figure("%.0f", row.before.best));
    table_add(table, "after", text_figure("%.0f", row.after.best));
    table_add(table, "change", spell_ratio(row.change.ratio));
    table_add(table, "noise", text_figure("%.0f%%", 100 * (row.change.noise - 1)));
    const char *const joint = !row.verdict[0]                      ? ""
                              : strcmp(row.verdict, "slower") == 0 ? ", and "
                                                                   : ", but ";
    table_add(table, "",
              gain <= -LARGE_FALL ? kit_format("%s%swastes more space", row.verdict, joint)
                                  : row.verdict);
}

static void print_index(const char *when, const struct run *run)
{
    const struct score score = score_run(run);
    if (score.failed > 0) {
        printf("%s %s\n", when, text_amount(score.failed, "error"));
    } else if (!run->options.skip_timing && score.valid > 0) {
        printf("%s perf index = %s", when, report_index_sum(run, 1));
        if (score.index - score.slowest_index >= 0.05)
            printf(", or %.1f at its usual speed", score.slowest_index);
        putchar('\n');
    }
}

static void print_text(const struct comparison *comparison)
{
    const struct candidate *const first = comparison->candidates;
    for (size_t i = 0; i < comparison->count; i++)
        print_file(comparison, &first[i].run);
    report_method(comparison->options, &comparison->suite);
    for (const struct candidate *later = first + 1; later < first + comparison->count; later++) {
        struct table table = {.corner = "trace"};
        putchar('\n');
        text_put_lines(stdout, "", kit_format("From %s to %s", first->label, later->label));
        for (size_t i = 0; i <= comparison->suite.count; i++)
            add_row(&table, comparison, later, i);
        table_print(&table);
        print_index("Before:", &first->run);
        print_index("After: ", &later->run);
    }
}

/* ---- JSON ---- */

static void put_figures(struct json *json, const struct comparison *comparison,
                        const struct candidate *candidate, size_t index)
{
    const struct difference difference = difference_on(comparison, candidate, index);
    json_number(json, "util", difference.util_after);
    json_number(json, "kops", difference.after.best);
    json_number(json, "rounds", (double)difference.after.rounds);
    if (comparison->options->time_libc)
        json_number(json, "libc_kops", difference.libc_kops);
    if (candidate == comparison->candidates)
        return;
    json_number(json, "util_change", difference.util_after - difference.util_before);
    json_number(json, "speed_ratio", difference.change.ratio);
    json_number(json, "noise_ratio", difference.change.noise);
    json_string(json, "verdict", difference.verdict);
}

static void put_file(struct json *json, const struct comparison *comparison,
                     const struct candidate *candidate)
{
    const struct run *const run = &candidate->run;
    struct words notes = words_of(run->options.course.notes.list);
    words_add_all(&notes, rules_sentences(&run->rules).list);
    json_open(json, NULL, '{');
    json_string(json, "file", candidate->label);
    json_string(json, "allocator", report_title(run));
    json_number(json, "errors", (double)score_run(run).failed);
    json_number(json, "perfidx", rint(score_run(run).index));
    put_figures(json, comparison, candidate, run->suite.count);
    json_open(json, "traces", '[');
    for (size_t i = 0; i < run->suite.count; i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", run->suite.traces[i].name);
        json_bool(json, "skipped", run->results[i].skipped);
        if (result_has_failed(&run->results[i]))
            json_string(json, "error", comparison_problem(run, i, false));
        if (result_has_warning(&run->results[i]))
            json_string(json, "warning", comparison_problem(run, i, true));
        put_figures(json, comparison, candidate, i);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_strings(json, "notes", notes);
    json_close(json, '}');
}

static void write_json(const struct comparison *comparison)
{
    struct output output = report_open_json(comparison->options);
    struct json json = {.out = output.stream};
    json_open(&json, NULL, '{');
    json_number(&json, "format", REPORT_JSON_FORMAT);
    json_string(&json, "formula", course_describe(&comparison->options->course));
    json_open(&json, "files", '[');
    for (size_t i = 0; i < comparison->count; i++)
        put_file(&json, comparison, &comparison->candidates[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    output_commit(&output);
}

int versus_files(struct options *options)
{
    struct comparison comparison = {options, MOST_ROUNDS, SHORT_TURN, .seconds = SECONDS_A_FILE};
    for (size_t i = 0; i < options->sources.count; i++)
        comparison_add(&comparison, (struct candidate){options->sources.list[i],
                                                       .source = options->sources.list[i]});
    report_claim_outputs(options);
    comparison_run(&comparison);
    if (!options->json)
        print_text(&comparison);
    if (options->json || options->json_file)
        write_json(&comparison);
    kit_flush_stdout();
    for (size_t i = 0; i < comparison.count; i++)
        if (score_run(&comparison.candidates[i].run).failed > 0)
            return STATUS_ALLOCATOR_FAILED;
    return 0;
}
