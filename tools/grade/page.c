#include "page.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "driver/support/svg.h"
#include "driver/support/text.h"
#include "feedback.h"
#include "prose.h"

enum { BINS = 20, BIN_POINTS = 100 / BINS, WIDTH = 1040, HEIGHT = 280, MOST_NAMES = 30 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Malloc lab grades</title>\n"
    "<style>\n"
    "body{font:15px/1.45 sans-serif;color:#222;background:#fff;max-width:1040px;margin:2em auto;"
    "padding:0 1em}h2{margin:1.6em 0 .3em}svg{max-width:100%;height:auto}a{color:#0072b2}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "td,th{padding:.25em .6em;text-align:left;vertical-align:top;border-bottom:1px solid #e6e6e6}\n"
    "td{overflow-wrap:anywhere}.n{text-align:right;white-space:nowrap}.k{white-space:nowrap}\n"
    ".who{min-width:12em}small{display:block;color:#555}b{color:#a84300}\n"
    "</style>\n<h1>Malloc lab grades</h1>\n";

const struct output_kind page_kind = {
    "page of grades", NULL, {"<!DOCTYPE html>*<title>Malloc lab grades</title>*"}};

static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    text_put_markup(out, text);
    fputs(after, out);
}

/* ---- Scores ---- */

static double or_zero(double figure)
{
    return isnan(figure) ? 0 : figure;
}

/* Those who pass come first. Speed is noisy, so it only breaks the last tie. */
static int by_rank(const void *one, const void *other)
{
    static const enum column keys[] = {COLUMN_PERFIDX, COLUMN_UTIL, COLUMN_CORRECT, COLUMN_KOPS};
    const struct row *const a = one, *const b = other;
    for (size_t i = 0; i < KIT_COUNT(keys); i++) {
        const double gap = or_zero(b->number[keys[i]]) - or_zero(a->number[keys[i]]);
        if (gap != 0)
            return gap > 0 ? 1 : -1;
    }
    return strcmp(a->text[COLUMN_NAME], b->text[COLUMN_NAME]);
}

static void put_summary(FILE *out, const struct gradebook *ranked)
{
    const size_t passes = gradebook_count_passes(ranked);
    fprintf(out, "<p>%zu of %zu submissions pass.", passes, ranked->count);
    if (passes > 0 && !isnan(ranked->rows[0].number[COLUMN_PERFIDX]))
        fprintf(out, " Among those, the best index is %.0f and the median %g.",
                ranked->rows[0].number[COLUMN_PERFIDX],
                (or_zero(ranked->rows[(passes - 1) / 2].number[COLUMN_PERFIDX]) +
                 or_zero(ranked->rows[passes / 2].number[COLUMN_PERFIDX])) /
                    2);
    fputs("</p>\n", out);
}

static void put_bar(const struct plot *plot, int bin, double from, double count, const char *fill)
{
    const int least = bin * BIN_POINTS, most = bin + 1 < BINS ? least + BIN_POINTS - 1 : 100;
    const double left = svg_x(plot, least), top = svg_y(plot, from + count);
    if (count > 0)
        svg_box(plot->out,
                (struct box){left + 1, top, svg_x(plot, least + BIN_POINTS) - left - 2,
                             svg_y(plot, from) - top},
                fill, kit_format("%d to %d: %.0f", least, most, count));
}

static void put_histogram(FILE *out, const struct gradebook *book)
{
    const double failed = (double)(book->count - gradebook_count_passes(book));
    double passed[BINS] = {0}, tallest = 0;
    for (const struct row *row = book->rows; row < book->rows + book->count; row++)
        if (gradebook_passes(row) && row->number[COLUMN_PERFIDX] >= 0)
            passed[(int)fmin(row->number[COLUMN_PERFIDX] / BIN_POINTS, BINS - 1)]++;
    for (int bin = 0; bin < BINS; bin++)
        tallest = fmax(tallest, passed[bin] + (bin == 0 ? failed : 0));
    const struct plot plot = {out,
                              "Scores",
                              svg_area_in((struct box){0, 0, WIDTH, HEIGHT}),
                              {"perf index", 0, 100, AXIS_COUNT},
                              {"students", 0, tallest + 1, AXIS_COUNT}};
    svg_open(out, WIDTH, HEIGHT);
    svg_axes(&plot);
    const double key_y = plot.area.y - 10;
    svg_key(out, svg_key(out, plot.area.x, key_y, SVG_BLUE, "pass"), key_y, SVG_RED, "do not pass");
    put_bar(&plot, 0, 0, failed, SVG_RED);
    for (int bin = 0; bin < BINS; bin++)
        put_bar(&plot, bin, bin == 0 ? failed : 0, passed[bin], SVG_BLUE);
    svg_close(out);
}

/* ---- Who has what in common ---- */

struct tally {
    struct group {
        const char *label, *names;
        size_t count;
    } * groups;
    size_t count;
};

static void count_in(struct tally *tally, const char *label, const struct row *row)
{
    if (!label[0])
        return;
    size_t i = 0;
    while (i < tally->count && strcmp(tally->groups[i].label, label) != 0)
        i++;
    if (i == tally->count) {
        tally->groups = kit_append(tally->groups, tally->count, sizeof *tally->groups);
        tally->groups[tally->count++] = (struct group){label, "", 0};
    }
    struct group *const group = &tally->groups[i];
    if (group->count++ <= MOST_NAMES)
        prose_add(&group->names, ", ", group->count > MOST_NAMES ? "…" : row->text[COLUMN_NAME]);
}

/* Counts each part of a list, up to any `stop` in it. */
static void count_parts(struct tally *tally, const struct row *row, const char *list,
                        const char *separator, const char *stop)
{
    for (char *rest = kit_format("%s", prose_replace(list, separator, "\n")), *part;
         (part = strsep(&rest, "\n"));)
        count_in(tally, strsep(&part, stop), row);
}

static int by_count(const void *one, const void *other)
{
    const struct group *const a = one, *const b = other;
    return a->count == b->count ? strcmp(a->label, b->label) : a->count < b->count ? 1 : -1;
}

static void put_tally(FILE *out, const char *heading, const struct tally *tally, bool with_names)
{
    if (tally->count == 0)
        return;
    qsort(tally->groups, tally->count, sizeof *tally->groups, by_count);
    fprintf(out, "<h2>%s</h2>\n<table>\n", heading);
    for (const struct group *group = tally->groups; group < tally->groups + tally->count; group++) {
        fprintf(out, "<tr><td class=\"n\" style=\"width:6em\">%s",
                text_amount(group->count, "student").text);
        put_text(out, with_names ? "<td class=\"k\" style=\"width:12em\">" : "<td>", group->label,
                 "");
        if (with_names)
            put_text(out, "<td>", group->names, "");
        fputc('\n', out);
    }
    fputs("</table>\n", out);
}

static void put_problems(FILE *out, const struct gradebook *book)
{
    struct tally failures = {0}, warnings = {0}, rules = {0};
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        const char *const kind = row->text[COLUMN_FAILURE];
        if (!gradebook_passes(row))
            count_in(&failures, kind[0] ? kind : row->text[COLUMN_VERDICT], row);
        count_parts(&warnings, row, row->text[COLUMN_WARNINGS], " ", "");
        count_parts(&rules, row, row->text[COLUMN_RULES], " | ", ":");
    }
    put_tally(out, "Failures by kind", &failures, true);
    put_tally(out, "Warnings, which cost nothing", &warnings, true);
    put_tally(out, "Rules broken", &rules, true);
}

static void put_terms(FILE *out, const struct gradebook *book)
{
    struct tally terms = {0};
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        if (row->text[COLUMN_FORMULA][0])
            count_in(&terms, kit_format("Formula: %s", row->text[COLUMN_FORMULA]), row);
        if (row->text[COLUMN_SKIPPED][0])
            count_in(&terms, kit_format("Skipped: %s", row->text[COLUMN_SKIPPED]), row);
        count_in(&terms, kit_format("Trace checksum: %s", row->text[COLUMN_TRACE_CHECKSUM]), row);
        count_parts(&terms, row, row->text[COLUMN_NOTES], " | ", "");
    }
    put_tally(out, "What was run, left out and assumed", &terms, false);
}

/* ---- The ranking ---- */

/* A row that an earlier version wrote has no feedback, and no formula or kind of failure. */
static void put_name(FILE *out, const struct row *row)
{
    const bool has_feedback = row->text[COLUMN_FORMULA][0] || row->text[COLUMN_FAILURE][0];
    fputs("<td class=\"who\"><a", out);
    if (has_feedback) {
        fputs(" href=\"" FEEDBACK_FOLDER "/", out);
        for (const char *at = feedback_file_name(row->text[COLUMN_NAME]); *at; at++)
            fprintf(out, isalnum((unsigned char)*at) || strchr("._-", *at) ? "%c" : "%%%02X",
                    (unsigned char)*at);
        fputc('"', out);
    }
    put_text(out, ">", row->text[COLUMN_NAME], "</a>");
    put_text(out, "<small>", row->text[COLUMN_SUBMITTERS], "</small>");
}

static void put_figure(FILE *out, double figure, int decimals, const char *unit)
{
    fputs("<td class=\"n\">", out);
    if (!isnan(figure))
        fprintf(out, "%.*f%s", decimals, figure, unit);
}

static void put_remark(FILE *out, const char *opening, const char *remark)
{
    if (remark[0])
        put_text(out, opening, remark, "</small>");
}

static void put_ranking(FILE *out, const struct gradebook *ranked)
{
    fputs("<h2>Ranking</h2>\n<table>\n<tr><th class=\"n\">Rank<th>Student<th class=\"n\">Index"
          "<th class=\"n\">Util<th class=\"n\">Kops<th class=\"n\">Correct<th class=\"n\">Bits"
          "<th>Verdict\n",
          out);
    for (size_t i = 0; i < ranked->count; i++) {
        const struct row *const row = &ranked->rows[i];
        fputs("<tr>", out);
        put_figure(out, gradebook_passes(row) ? (double)(i + 1) : NAN, 0, "");
        put_name(out, row);
        put_figure(out, row->number[COLUMN_PERFIDX], 0, "");
        put_figure(out, 100 * row->number[COLUMN_UTIL], 1, "%");
        put_figure(out, row->number[COLUMN_KOPS], 0, "");
        put_figure(out, row->number[COLUMN_CORRECT], 0,
                   kit_format("/%.0f", row->number[COLUMN_TRACES]));
        put_figure(out, row->number[COLUMN_BITS], 0, "");
        put_text(out, gradebook_passes(row) ? "<td>" : "<td><b>", row->text[COLUMN_VERDICT],
                 gradebook_passes(row) ? "" : "</b>");
        put_remark(out, "<small>", row->text[COLUMN_FIRST_ERROR]);
        put_remark(out, "<small>Warnings: ", row->text[COLUMN_WARNINGS]);
        put_remark(out, "<small>Rules: ", row->text[COLUMN_RULES]);
        put_remark(out, "<small>", row->text[COLUMN_REMARK]);
        fputc('\n', out);
    }
    fputs("</table>\n", out);
}

void page_put(FILE *out, const struct gradebook *book)
{
    const struct gradebook ranked = {kit_alloc(book->count, sizeof *book->rows), book->count};
    memcpy(ranked.rows, book->rows, book->count * sizeof *book->rows);
    qsort(ranked.rows, ranked.count, sizeof *ranked.rows, by_rank);
    fputs(head, out);
    put_summary(out, &ranked);
    put_histogram(out, book);
    put_problems(out, book);
    put_ranking(out, &ranked);
    put_terms(out, book);
    fputs("</html>\n", out);
    free(ranked.rows);
}
