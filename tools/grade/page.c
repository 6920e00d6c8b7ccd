/* grades.html: the class on one page. */
#include "grade.h"

enum { BINS = 20, BIN_POINTS = 100 / BINS, WIDTH = 1040, HEIGHT = 280, MOST_NAMES = 30 };

static const char style[] =
    "h2{margin:1.6em 0 .3em}td,th{text-align:left;vertical-align:top}td{overflow-wrap:anywhere}\n"
    ".n{text-align:right;white-space:nowrap}.k{white-space:nowrap;width:12em}\n"
    ".who{min-width:12em}small{display:block;color:#555}b{color:#a84300}\n";

/* ---- Scores ---- */

/* Those who pass come first. Speed is noisy, so it only breaks the last tie. */
static int by_rank(const void *one, const void *other)
{
    const struct row *const a = one, *const b = other;
    const double keys[][2] = {
        {a->perfidx, b->perfidx}, {a->util, b->util}, {a->correct, b->correct}, {a->kops, b->kops}};
    int order = 0;
    for (size_t i = 0; order == 0 && i < KIT_COUNT(keys); i++)
        order = KIT_ORDER(fmax(keys[i][1], 0), fmax(keys[i][0], 0)); /* NAN counts as 0. */
    return order ? order : strcmp(a->name, b->name);
}

static void put_summary(FILE *out, const struct gradebook *ranked)
{
    const size_t passes = gradebook_count_passes(ranked);
    const struct row *const rows = ranked->rows;
    fprintf(out, "<p>%zu of %zu submissions pass.", passes, ranked->count);
    if (passes > 0 && !isnan(rows[0].perfidx))
        fprintf(out, " Among those, the best index is %.0f and the median %g.", rows[0].perfidx,
                (fmax(rows[(passes - 1) / 2].perfidx, 0) + fmax(rows[passes / 2].perfidx, 0)) / 2);
    fputs("</p>\n", out);
}

static void put_bar(const struct plot *plot, int bin, double from, double count, const char *fill)
{
    const int least = bin * BIN_POINTS, most = bin + 1 < BINS ? least + BIN_POINTS - 1 : 100;
    const double left = svg_x(plot, least) + 1, right = svg_x(plot, least + BIN_POINTS) - 1;
    const double top = svg_y(plot, from + count);
    if (count > 0)
        svg_box(plot->out, (struct box){left, top, right - left, svg_y(plot, from) - top}, fill,
                kit_format("%d to %d: %.0f", least, most, count));
}

static void put_histogram(FILE *out, const struct gradebook *book)
{
    const double failed = (double)(book->count - gradebook_count_passes(book));
    double passed[BINS] = {0}, tallest = 0;
    for (const struct row *row = book->rows; row < book->rows + book->count; row++)
        if (row_passes(row) && row->perfidx >= 0)
            passed[(int)fmin(row->perfidx / BIN_POINTS, BINS - 1)]++;
    for (int bin = 0; bin < BINS; bin++)
        tallest = fmax(tallest, passed[bin] + (bin == 0 ? failed : 0));
    const struct plot plot = {out, "Scores", svg_area_in((struct box){0, 0, WIDTH, HEIGHT}),
                              .x = {"perf index", 0, 100, AXIS_COUNT},
                              .y = {"students", 0, tallest + 1, AXIS_COUNT}};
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
        const char *label;
        struct words names;
    } * groups;
    size_t count;
};

static void count_in(struct tally *tally, const char *label, const struct row *row)
{
    size_t i = 0;
    while (i < tally->count && strcmp(tally->groups[i].label, label) != 0)
        i++;
    if (i == tally->count)
        KIT_PUSH(tally->groups, tally->count, (struct group){label, {0}});
    words_add(&tally->groups[i].names, row->name);
}

/* Counts each part of a list, up to any `stop` in it. */
static void count_parts(struct tally *tally, const struct row *row, const char *list,
                        const char *separator, const char *stop)
{
    for (const char *end; list[0]; list = end ? end + strlen(separator) : "") {
        end = strstr(list, separator);
        const size_t length = KIT_MIN(end ? (size_t)(end - list) : SIZE_MAX, strcspn(list, stop));
        count_in(tally, kit_format("%.*s", (int)length, list), row);
    }
}

static int by_count(const void *one, const void *other)
{
    const struct group *const a = one, *const b = other;
    const int order = KIT_ORDER(b->names.count, a->names.count);
    return order ? order : strcmp(a->label, b->label);
}

static void put_tally(FILE *out, const char *heading, struct tally tally, bool with_names)
{
    if (tally.count == 0)
        return;
    qsort(tally.groups, tally.count, sizeof *tally.groups, by_count);
    fprintf(out, "<h2>%s</h2>\n<table>\n", heading);
    for (const struct group *group = tally.groups; group < tally.groups + tally.count; group++) {
        const struct words shown = {group->names.list, KIT_MIN(group->names.count, MOST_NAMES)};
        fprintf(out, "<tr><td class=\"n\" style=\"width:6em\">%s",
                text_amount(group->names.count, "student").text);
        html_put(out, with_names ? "<td class=\"k\">" : "<td>", group->label, "");
        if (with_names)
            html_put(out, "<td>", words_join(shown, ", "),
                     group->names.count > MOST_NAMES ? ", …" : "");
        fputc('\n', out);
    }
    fputs("</table>\n", out);
}

static void put_problems(FILE *out, const struct gradebook *book)
{
    struct tally failures = {0}, warnings = {0}, rules = {0};
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        if (!row_passes(row))
            count_in(&failures, row->failure[0] ? row->failure : row->verdict, row);
        count_parts(&warnings, row, row->warnings, " ", "");
        count_parts(&rules, row, row->rules, " | ", ":");
    }
    put_tally(out, "Failures by kind", failures, true);
    put_tally(out, "Warnings, which cost nothing", warnings, true);
    put_tally(out, "Rules broken", rules, true);
}

static void put_notes(FILE *out, const struct gradebook *book)
{
    struct tally notes = {0};
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        if (row->formula[0])
            count_in(&notes, kit_format("Formula: %s", row->formula), row);
        if (row->skipped[0])
            count_in(&notes, kit_format("Skipped: %s", row->skipped), row);
        count_in(&notes, kit_format("Trace checksum: %s", row->trace_checksum), row);
        count_parts(&notes, row, row->notes, " | ", "");
    }
    put_tally(out, "What was run, left out and assumed", notes, false);
}

/* ---- The ranking ---- */

/* A row of release 1.0 has no feedback, and no formula or kind of failure. */
static void put_name(FILE *out, const struct row *row)
{
    fputs("<td class=\"who\"><a", out);
    if (row->formula[0] || row->failure[0]) {
        fputs(" href=\"", out);
        for (const char *at = results_feedback_path(row->name); *at; at++)
            fprintf(out, isalnum((unsigned char)*at) || strchr("/._-", *at) ? "%c" : "%%%02X",
                    (unsigned char)*at);
        fputc('"', out);
    }
    html_put(out, ">", row->name, "</a>");
    html_put(out, "<small>", row->submitters, "</small>");
}

static void put_figure(FILE *out, const char *format, double figure)
{
    html_put(out, "<td class=\"n\">", isnan(figure) ? "" : text_figure(format, figure), "");
}

static void put_row(FILE *out, const struct row *row, size_t rank)
{
    const char *const remarks[][2] = {{"", row->first_error},
                                      {"Warnings: ", row->warnings},
                                      {"Rules: ", row->rules},
                                      {"", row->remark}};
    fputs("<tr>", out);
    put_figure(out, "%.0f", row_passes(row) ? (double)rank : NAN);
    put_name(out, row);
    put_figure(out, "%.0f", row->perfidx);
    put_figure(out, "%.1f%%", 100 * row->util);
    put_figure(out, "%.0f", row->kops);
    put_figure(out, kit_format("%%.0f/%.0f", row->traces), row->correct);
    put_figure(out, "%.0f", row->bits);
    html_put(out, row_passes(row) ? "<td>" : "<td><b>", row->verdict,
             row_passes(row) ? "" : "</b>");
    for (size_t i = 0; i < KIT_COUNT(remarks); i++)
        if (remarks[i][1][0])
            html_put(out, kit_format("<small>%s", remarks[i][0]), remarks[i][1], "</small>");
    fputc('\n', out);
}

void page_put(FILE *out, const struct gradebook *book)
{
    const struct gradebook ranked = {kit_alloc(book->count, sizeof *book->rows), book->count};
    memcpy(ranked.rows, book->rows, book->count * sizeof *book->rows);
    qsort(ranked.rows, ranked.count, sizeof *ranked.rows, by_rank);
    html_open(out, "Malloc lab grades", style);
    put_summary(out, &ranked);
    put_histogram(out, book);
    put_problems(out, book);
    fputs("<h2>Ranking</h2>\n<table>\n<tr><th class=\"n\">Rank<th>Student<th class=\"n\">Index"
          "<th class=\"n\">Util<th class=\"n\">Kops<th class=\"n\">Correct<th class=\"n\">Bits"
          "<th>Verdict\n",
          out);
    for (size_t i = 0; i < ranked.count; i++)
        put_row(out, &ranked.rows[i], i + 1);
    fputs("</table>\n", out);
    put_notes(out, book);
    fputs("</html>\n", out);
}
