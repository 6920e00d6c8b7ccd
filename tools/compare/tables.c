/* The comparison as text, and as CSV. */
#include "policies.h"

enum column_kind { UTIL, KOPS, TIMES_LIBC, EXAMINED, COLUMN_COUNT };

static const char *const headings[] = {"util", "Kops", "vs libc", "examined"};

static bool is_measured(const struct comparison *comparison, enum column_kind column)
{
    return column == UTIL || column == EXAMINED || !comparison->options->skip_timing;
}

static const char *spell(const struct run *run, const bool has[], enum column_kind column)
{
    const struct figures figures = groups_figures(run, has);
    if (column == UTIL)
        return figures.error ? "fails" : text_figure("%.1f%%", 100 * figures.util);
    if (column == TIMES_LIBC)
        return text_figure(figures.times_libc < 0.1 ? "%#.2gx" : "%.2fx", figures.times_libc);
    return column == KOPS ? text_figure("%.0f", figures.kops)
                          : text_figure("%.1f", figures.examined);
}

static void print_groups(const struct comparison *comparison, const struct group groups[])
{
    struct table table = {.corner = "policy"};
    for (size_t row = 0; row < comparison->count; row++) {
        const struct candidate *const candidate = &comparison->candidates[row];
        table_start_row(&table, candidate->label);
        for (const struct group *group = groups; group->name; group++) {
            table_section(&table, kit_format("%zu %s", group->count, group->name));
            for (enum column_kind column = 0; column < COLUMN_COUNT; column++)
                if (is_measured(comparison, column))
                    table_add(&table, headings[column], spell(&candidate->run, group->has, column));
        }
    }
    putchar('\n');
    table_print(&table);
    printf("util: the mean. %sexamined: blocks per search.\n",
           is_measured(comparison, KOPS) ? "Kops and vs libc: geometric means. " : "");
    for (size_t i = 0; i < comparison->count; i++)
        if (strcmp(comparison->candidates[i].label, "default") == 0)
            puts("default has a shortcut, its skip. To compare fits, read plain-first-fit.");
}

static void print_traces(const struct comparison *comparison, enum column_kind column)
{
    struct table table = {.corner = "trace"};
    for (size_t trace = 0; trace < comparison->suite.count; trace++) {
        table_start_row(&table, comparison->suite.traces[trace].name);
        table_section(&table, headings[column]);
        for (size_t i = 0; i < comparison->count; i++) {
            const struct run one = run_of_one(&comparison->candidates[i].run, trace);
            table_add(&table, kit_format("[%zu]", i + 1), spell(&one, NULL, column));
        }
    }
    putchar('\n');
    table_print(&table);
}

static void print_each_trace(const struct comparison *comparison)
{
    putchar('\n');
    for (size_t i = 0; i < comparison->count; i++)
        text_put_lines(stdout, kit_format("[%zu] ", i + 1), comparison->candidates[i].label);
    for (enum column_kind column = 0; column < COLUMN_COUNT; column++)
        if (is_measured(comparison, column) && column != TIMES_LIBC)
            print_traces(comparison, column);
}

/* One trace can take nearly all the time, and so set a speed that no geometric mean hints at. */
static const char *spell_longest(const struct run *run, double total_secs)
{
    const struct result *longest = NULL;
    for (size_t i = 0; i < run->suite.count; i++)
        if (score_counts(run, i, WEIGHT_SPEED) &&
            (!longest || run->results[i].secs > longest->secs))
            longest = &run->results[i];
    return longest
               ? kit_format("%s %3.0f%%", longest->trace->name, 100 * longest->secs / total_secs)
               : "-";
}

static void print_index(const struct comparison *comparison)
{
    const struct course *const course = &comparison->options->course;
    struct table table = {.corner = "policy"};
    for (size_t row = 0; row < comparison->count; row++) {
        const struct candidate *const candidate = &comparison->candidates[row];
        const struct score score = score_run(&candidate->run);
        const bool has_points = score.failed == 0 && score.valid > 0;
        table_start_row(&table, candidate->label);
        table_section(&table, "as scored");
        table_add(&table, "util", text_figure("%.1f%%", has_points ? 100 * score.util : NAN));
        table_add(&table, kit_format("%s Kops", course_mean_names[course->mean]),
                  text_figure("%.0f", has_points ? score.kops[MEAN_DEFAULT] : NAN));
        table_add(&table, "most of the time",
                  has_points ? spell_longest(&candidate->run, score.secs) : "-");
        table_section(&table, "perf");
        table_add(&table, "index", has_points ? report_index_sum(&candidate->run, 1) : "0");
    }
    putchar('\n');
    table_print(&table);
    text_put_lines(stdout, "Formula: ", course_describe(course));
    text_put_lines(stdout, "Note: ", words_join(course->notes, "\n"));
}

void tables_print(const struct comparison *comparison, const struct group groups[],
                  bool shows_traces)
{
    print_groups(comparison, groups);
    if (shows_traces)
        print_each_trace(comparison);
    if (!comparison->options->skip_timing)
        print_index(comparison);
    for (size_t row = 0; row < comparison->count; row++) {
        const struct candidate *const candidate = &comparison->candidates[row];
        const struct course *const course = &comparison->options->course;
        const struct words notes = candidate->run.options.course.notes; /* the course's first */
        for (size_t i = course->notes.count; course->handout && i < notes.count; i++)
            text_put_lines(stdout, "", kit_format("%s: %s", candidate->label, notes.list[i]));
        const char *const error = comparison_first_error(&candidate->run, NULL);
        if (error)
            text_put_lines(stdout, "", kit_format("%s fails: %s", candidate->label, error));
    }
}

/* ---- CSV ---- */

static void put_number(FILE *out, double number)
{
    fputc(',', out);
    if (isfinite(number))
        fprintf(out, "%.6g", number);
}

/* The rest of a row, after its names. Only a row for all the traces has a `score`. */
static void put_figures(FILE *out, struct figures figures, const struct score *score)
{
    const bool has_index = score && score->failed == 0;
    put_number(out, figures.util);
    put_number(out, rint(figures.kops));
    put_number(out, figures.times_libc);
    put_number(out, figures.examined);
    put_number(out, has_index ? rint(score->index) : NAN);
    fputc(',', out);
    text_put_csv(out, figures.error ? figures.error : "");
    put_number(out, has_index ? rint(score->kops[MEAN_DEFAULT]) : NAN);
    put_number(out, has_index ? score->util_points : NAN);
    put_number(out, has_index ? score->speed_points : NAN);
    fputc('\n', out);
}

void tables_write_csv(FILE *out, const struct comparison *comparison, const struct group groups[],
                      bool shows_traces)
{
    fputs("policy,traces,util,kops,times_libc,examined_per_search,perfidx,error,"
          "scored_kops,util_points,speed_points\n",
          out);
    for (size_t row = 0; row < comparison->count; row++) {
        const struct candidate *const candidate = &comparison->candidates[row];
        const struct score score = score_run(&candidate->run);
        for (const struct group *group = groups; group->name; group++) {
            text_put_csv(out, candidate->label);
            fprintf(out, ",%s", group->name);
            put_figures(out, groups_figures(&candidate->run, group->has), NULL);
        }
        text_put_csv(out, candidate->label);
        fputs(",all", out);
        put_figures(out, groups_figures(&candidate->run, NULL), &score);
        for (size_t i = 0; shows_traces && i < comparison->suite.count; i++) {
            const struct run one = run_of_one(&candidate->run, i);
            text_put_csv(out, candidate->label);
            fputc(',', out);
            text_put_csv(out, one.suite.traces->name);
            put_figures(out, groups_figures(&one, NULL), NULL);
        }
    }
}
