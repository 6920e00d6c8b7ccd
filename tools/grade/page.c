/* grades.html: the class on one page. */
#include "grade.h"

enum { BINS = 20, BIN_POINTS = 100 / BINS, WIDTH = 1040, HEIGHT = 280, MOST_NAMES = 30 };

static const char style[] =
    "h2{margin:1.6em 0 .3em}td,th{text-align:left;vertical-align:top}td{overflow-wrap:anywhere}\n"
    ".n{text-align:right;white-space:nowrap}.k{white-space:nowrap;width:12em}\n"
    ".who{min-width:12em}small{display:block;color:#555}.bad{color:#a84300;font-weight:bold}\n";

/* ---- Scores ---- */

/* Those who pass come first. Speed is noisy, so it only breaks the last tie. */
static int by_rank(const void *one, const void *other)
{
    const struct row *const a = *(struct row *const *)one, *const b = *(struct row *const *)other;
    const double keys[][2] = {
        {a->perfidx, b->perfidx}, {a->util, b->util}, {a->correct, b->correct}, {a->kops, b->kops}};
    int order = row_passes(b) - row_passes(a);
    for (size_t i = 0; order == 0 && i < KIT_COUNT(keys); i++)
        order = KIT_ORDER(fmax(keys[i][1], 0), fmax(keys[i][0], 0)); /* NAN counts as 0. */
    return order ? order : strcmp(a->name, b->name);
}

static void put_histogram(FILE *out, const struct gradebook *book)
{
    double counts[BINS][2] = {{0}}, tallest = 0; /* of those who do not pass, and who do */
    for (size_t i = 0; i < book->count; i++) {
        const struct row *const row = book->rows[i];
        double *const bin = counts[(int)fmin(fmax(row->perfidx, 0) / BIN_POINTS, BINS - 1)];
        bin[row_passes(row)] += !isnan(row->perfidx);
        tallest = fmax(tallest, bin[0] + bin[1]);
    }
    const struct plot plot = svg_open_plot(out, "Scores", (struct box){0, 0, WIDTH, HEIGHT},
                                           (struct axis){"perf index", 0, 100, AXIS_COUNT},
                                           (struct axis){"students", 0, tallest + 1, AXIS_COUNT});
    const double key_y = plot.area.y - 10;
    svg_key(out, svg_key(out, plot.area.x, key_y, SVG_BLUE, "pass"), key_y, SVG_RED, "do not pass");
    for (int bin = 0; bin < BINS; bin++) {
        const int least = bin * BIN_POINTS, most = bin + 1 < BINS ? least + BIN_POINTS - 1 : 100;
        const double failing = counts[bin][0], passing = counts[bin][1];
        svg_bar(&plot, (struct box){least, 0, BIN_POINTS, failing}, SVG_RED,
                kit_format("%d to %d: %.0f", least, most, failing));
        svg_bar(&plot, (struct box){least, failing, BIN_POINTS, passing}, SVG_BLUE,
                kit_format("%d to %d: %.0f", least, most, passing));
    }
    svg_close(out);
}

/* ---- Who has what in common ---- */

enum topic { FAILURES, WARNINGS, RULES, NOTES };

/* A problem counts by its kind, which is its first word. An empty note does not count. */
static struct words labels_of(const struct row *row, enum topic topic)
{
    const char *const failure = row->failure[0] || row_passes(row) ? row->failure : row->verdict;
    const char *const notes =
        kit_format("Formula: %s|Skipped: %s|Trace checksum: %s|%s", row->formula, row->skipped,
                   row->trace_checksum, row->notes);
    const char *const lists[] = {failure, row->warnings, row->rules, notes};
    const char *const pattern = topic == NOTES ? "^ *(.*[^ :]) *$" : "([^ :]+)";
    struct words parts = words_split(lists[topic], topic == WARNINGS ? " " : "|"), labels = {0};
    for (size_t i = 0; i < parts.count; i++)
        words_add(&labels, pattern_extract(parts.list[i], pattern, "$1"));
    return labels;
}

/* A group is a label, and then the students who have it. */
static int by_size(const void *one, const void *other)
{
    const struct words *const a = one, *const b = other;
    return a->count != b->count ? KIT_ORDER(b->count, a->count) : strcmp(a->list[0], b->list[0]);
}

static void put_tally(FILE *out, const struct gradebook *book, enum topic topic, const char *title)
{
    struct words *groups = NULL;
    size_t count = 0;
    for (struct row **row = book->rows; row < book->rows + book->count; row++)
        for (const char **label = labels_of(*row, topic).list; label && *label; label++) {
            size_t i = 0;
            while (i < count && strcmp(groups[i].list[0], *label) != 0)
                i++;
            if (i == count)
                KIT_PUSH(groups, count, WORDS(*label));
            words_add(&groups[i], (*row)->name);
        }
    if (count == 0)
        return;
    qsort(groups, count, sizeof *groups, by_size);
    fprintf(out, "<h2>%s</h2>\n<table>", title);
    for (size_t i = 0; i < count; i++) {
        const size_t size = groups[i].count - 1;
        const struct words shown = {groups[i].list + 1, KIT_MIN(size, MOST_NAMES)};
        html_put(out, "\n<tr><td class=\"n\" style=\"width:6em\">", text_amount(size, "student"),
                 "");
        html_put(out, topic == NOTES ? "<td>" : "<td class=\"k\">", groups[i].list[0], "");
        if (topic != NOTES)
            html_put(out, "<td>", words_join(shown, ", "), size > MOST_NAMES ? ", …" : "");
    }
    fputs("\n</table>\n", out);
}

/* ---- The ranking ---- */

/* There is no feedback for a student who sent nothing, nor for a row of release 1.0. */
static void put_name(FILE *out, const struct row *row)
{
    fputs("<td class=\"who\"><a", out);
    if (row->file[0] && (row->formula[0] || row->failure[0] || row->id[0])) {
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
    fputs("<tr>", out);
    put_figure(out, "%.0f", row_passes(row) ? (double)rank : NAN);
    put_name(out, row);
    put_figure(out, "%.0f", row->perfidx);
    put_figure(out, "%.1f%%", 100 * row->util);
    put_figure(out, "%.0f", row->kops);
    put_figure(out, kit_format("%%.0f/%.0f", row->traces), row->traces > 0 ? row->correct : NAN);
    put_figure(out, "%.0f", row->bits);
    html_put(out, row_passes(row) ? "<td><span>" : "<td><span class=\"bad\">", row->verdict,
             "</span>");
    html_put(out, "<small>", row->first_error, "</small>");
    html_put(out, row->warnings[0] ? "<small>Only our stricter checks find: " : "<small>",
             row->warnings, "</small>");
    html_put(out, row->rules[0] ? "<small>Rules: " : "<small>", row->rules, "</small>");
    html_put(out, "<small>", row->remark, "</small>\n");
}

size_t page_put(FILE *out, const struct gradebook *book)
{
    struct row **const rows = book->rows;
    qsort(rows, book->count, sizeof(struct row *), by_rank);
    size_t passes = 0;
    while (passes < book->count && row_passes(rows[passes]))
        passes++;
    html_open(out, "Malloc lab grades", style);
    fprintf(out, "<p>%zu of %zu submissions pass.", passes, book->count);
    if (passes > 0 && !isnan(rows[passes / 2]->perfidx))
        fprintf(out, " Among those, the best index is %.0f and the median %g.", rows[0]->perfidx,
                (rows[(passes - 1) / 2]->perfidx + rows[passes / 2]->perfidx) / 2);
    fputs("</p>\n", out);
    put_histogram(out, book);
    put_tally(out, book, FAILURES, "Failures by kind");
    put_tally(out, book, WARNINGS, "Bugs that only our stricter checks find, which cost nothing");
    put_tally(out, book, RULES, "Rules broken");
    fputs("<h2>Ranking</h2>\n<table>\n<tr><th class=\"n\">Rank<th>Student<th class=\"n\">Index"
          "<th class=\"n\">Util<th class=\"n\">Kops<th class=\"n\">Correct<th class=\"n\">Bits"
          "<th>Verdict\n",
          out);
    for (size_t i = 0; i < book->count; i++)
        put_row(out, rows[i], i + 1);
    fputs("</table>\n", out);
    put_tally(out, book, NOTES, "What was run, left out and assumed");
    fputs("</html>\n", out);
    return passes;
}
