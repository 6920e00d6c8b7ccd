/* The study as text, and as CSV. */
#include <math.h>

#include "driver/compare/table.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "study.h"

enum column_kind { UTIL, KOPS, TIMES_LIBC, EXAMINED, COLUMN_KINDS };

static const char *const headings[] = {"util", "Kops", "vs libc", "examined"};

static bool is_measured(const struct study *study, enum column_kind kind)
{
    return kind == UTIL || kind == EXAMINED || !study->contest.options->skip_timing;
}

static const char *spell(struct figures figures, enum column_kind kind)
{
    if (kind == UTIL)
        return figures.error ? "fails" : table_figure("%.1f%%", 100 * figures.util);
    if (kind == TIMES_LIBC)
        return table_figure(figures.times_libc < 0.1 ? "%#.2gx" : "%.2fx", figures.times_libc);
    return kind == KOPS ? table_figure("%.0f", figures.kops)
                        : table_figure("%.1f", figures.examined);
}

static void print_origins(const struct study *study)
{
    struct table table = {.corner = "policy"};
    for (size_t i = 0; i < study->contest.count; i++) {
        const struct entrant *const entrant = &study->contest.entrants[i];
        table_start_row(&table, entrant->label);
        for (size_t origin = 0; origin < study->origin_count; origin++) {
            const struct group *const group = &study->origins[origin];
            const struct figures figures = study_figures(study, entrant, group);
            table_section(&table, kit_format("%zu %s", group->count, group->name));
            for (enum column_kind kind = 0; kind < COLUMN_KINDS; kind++)
                if (is_measured(study, kind))
                    table_add(&table, headings[kind], spell(figures, kind));
        }
    }
    table_print(&table);
    puts(study->contest.options->skip_timing
             ? "util: the mean. examined: blocks per search."
             : "util: the mean. Kops and vs libc: geometric means. examined: blocks per search.");
}

/* ---- A row for each trace ---- */

static void print_traces(const struct study *study, enum column_kind kind)
{
    struct table table = {.corner = "trace"};
    putchar('\n');
    for (size_t trace = 0; trace < study->contest.suite.count; trace++) {
        table_start_row(&table, study->traces[trace].name);
        table_section(&table, headings[kind]);
        for (size_t i = 0; i < study->contest.count; i++) {
            const struct figures figures =
                study_figures(study, &study->contest.entrants[i], &study->traces[trace]);
            table_add(&table, kit_format("[%zu]", i + 1), spell(figures, kind));
        }
    }
    table_print(&table);
}

static void print_each_trace(const struct study *study)
{
    putchar('\n');
    for (size_t i = 0; i < study->contest.count; i++)
        text_put_lines(stdout, kit_format("[%zu] ", i + 1), study->contest.entrants[i].label);
    for (enum column_kind kind = 0; kind < COLUMN_KINDS; kind++)
        if (is_measured(study, kind) && kind != TIMES_LIBC)
            print_traces(study, kind);
}

/* ---- The index ---- */

/* One trace can take nearly all the time, and so set a speed that no geometric mean hints at. */
static const char *spell_longest(const struct result results[], size_t count, double total_secs)
{
    const struct result *longest = NULL;
    for (const struct result *result = results; result < results + count; result++)
        if (score_counts(results, count, result, WEIGHT_SPEED) &&
            (!longest || result->secs > longest->secs))
            longest = result;
    return longest
               ? kit_format("%s %3.0f%%", longest->trace->name, 100 * longest->secs / total_secs)
               : "-";
}

static void add_index_row(struct table *table, const struct contest *contest,
                          const struct entrant *entrant)
{
    const struct course *const course = &contest->options->course;
    const struct score score = contest_score(contest, entrant);
    const bool has_points = score.failed == 0 && score.valid > 0;
    table_start_row(table, entrant->label);
    table_section(table, "as scored");
    table_add(table, "util", table_figure("%.1f%%", has_points ? 100 * score.util : NAN));
    table_add(table, kit_format("%s Kops", course_mean_names[course->mean]),
              table_figure("%.0f", has_points ? score.kops[MEAN_DEFAULT] : NAN));
    table_add(table, "most of the time",
              has_points ? spell_longest(entrant->results, contest->suite.count, score.secs) : "-");
    table_section(table, "perf");
    table_add(table, "index", has_points ? table_index_sum(&score, course) : "0");
}

static void print_index(const struct contest *contest)
{
    const struct course *const course = &contest->options->course;
    struct table table = {.corner = "policy"};
    putchar('\n');
    for (size_t i = 0; i < contest->count; i++)
        add_index_row(&table, contest, &contest->entrants[i]);
    table_print(&table);
    text_put_lines(stdout, "Formula: ", course_describe(course));
    for (size_t i = 0; i < course->note_count; i++)
        text_put_lines(stdout, "Note: ", course->notes[i]);
}

void study_print(const struct study *study)
{
    putchar('\n');
    print_origins(study);
    if (study->shows_traces)
        print_each_trace(study);
    if (!study->contest.options->skip_timing)
        print_index(&study->contest);
    for (size_t i = 0; i < study->contest.count; i++) {
        const struct entrant *const entrant = &study->contest.entrants[i];
        const char *const error = study_figures(study, entrant, &study->all).error;
        if (error)
            text_put_lines(stdout, "", kit_format("%s fails: %s", entrant->label, error));
    }
}

/* ---- CSV ---- */

static void put_number(FILE *out, double number)
{
    fputc(',', out);
    if (isfinite(number))
        fprintf(out, "%.6g", number);
}

static void put_row(FILE *out, const struct study *study, const struct entrant *entrant,
                    const struct group *group)
{
    const struct figures figures = study_figures(study, entrant, group);
    const struct score score = contest_score(&study->contest, entrant);
    const bool has_index = group == &study->all && score.failed == 0;
    text_put_csv(out, entrant->label);
    fputc(',', out);
    if (group->is_one_trace)
        text_put_csv(out, group->name);
    else
        fputs(group->name, out);
    put_number(out, figures.util);
    put_number(out, rint(figures.kops));
    put_number(out, figures.times_libc);
    put_number(out, figures.examined);
    put_number(out, has_index ? rint(score.index) : NAN);
    fputc(',', out);
    text_put_csv(out, figures.error ? figures.error : "");
    put_number(out, has_index ? rint(score.kops[MEAN_DEFAULT]) : NAN);
    put_number(out, has_index ? score.util_points : NAN);
    put_number(out, has_index ? score.speed_points : NAN);
    fputc('\n', out);
}

void study_write_csv(FILE *out, const struct study *study)
{
    fputs("policy,traces,util,kops,times_libc,examined_per_search,perfidx,error,"
          "scored_kops,util_points,speed_points\n",
          out);
    for (size_t i = 0; i < study->contest.count; i++) {
        const struct entrant *const entrant = &study->contest.entrants[i];
        for (size_t origin = 0; origin < study->origin_count; origin++)
            put_row(out, study, entrant, &study->origins[origin]);
        put_row(out, study, entrant, &study->all);
        for (size_t trace = 0; study->shows_traces && trace < study->contest.suite.count; trace++)
            put_row(out, study, entrant, &study->traces[trace]);
    }
}
