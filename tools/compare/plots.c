/* The study as a picture: utilization against cost, or both against a swept flag. */
#include <math.h>
#include <stdlib.h>

#include "driver/compare/table.h"
#include "labels.h"
#include "study.h"

enum { WIDTH = 900, SCATTER_HEIGHT = 440, SWEEP_HEIGHT = 320, LINE_HEIGHT = 18, MARGIN = 82 };

/* The height is known only at the end, so the body waits in memory. */
struct sheet {
    FILE *out;
    char *body;
    size_t length;
    double height;
};

static void finish(FILE *out, struct sheet *sheet)
{
    fclose(sheet->out);
    svg_open(out, WIDTH, sheet->height + LINE_HEIGHT / 2.0);
    fputs(sheet->body, out);
    svg_close(out);
    free(sheet->body);
}

static void add_note(struct sheet *sheet, const char *note)
{
    sheet->height += LINE_HEIGHT;
    svg_text(sheet->out, MARGIN, sheet->height - 4, "start", note);
}

/* ---- What both pictures share ---- */

struct panel {
    const struct study *study;
    const struct group *group;
    struct figures *figures; /* for each entrant */
    struct axis util, cost;
};

/* Speed, or when nothing was timed, the length of a search. */
static double cost_of(const struct panel *panel, size_t entrant)
{
    const struct figures figures = panel->figures[entrant];
    return panel->study->contest.options->skip_timing ? figures.examined : figures.times_libc;
}

static struct panel panel_for(const struct study *study, const struct group *group)
{
    const size_t count = study->contest.count;
    struct panel panel = {study, group, kit_alloc(count, sizeof *panel.figures), .util.most = 0};
    double cheapest = 1, dearest = 1, sparsest = 0.9;
    for (size_t i = 0; i < count; i++) {
        panel.figures[i] = study_figures(study, &study->contest.entrants[i], group);
        cheapest = cost_of(&panel, i) > 0 ? fmin(cheapest, cost_of(&panel, i)) : cheapest;
        dearest = fmax(dearest, cost_of(&panel, i));
        sparsest = fmin(sparsest, panel.figures[i].util);
    }
    panel.util =
        (struct axis){"utilization", fmax(0, 5 * floor(20 * sparsest - 0.5)), 100, AXIS_PERCENT};
    panel.cost =
        (struct axis){study->contest.options->skip_timing ? "blocks examined per search (log)"
                                                          : "speed against libc's (log)",
                      cheapest / 2, dearest * 2.5, AXIS_LOG_TIMES};
    return panel;
}

static const char *title_of(const struct group *group)
{
    return kit_format("%zu %s trace%s", group->count, group->name, group->count == 1 ? "" : "s");
}

/* Skips the label if the one before, which ended at `*taken`, is in its way. */
static void draw_tick(const struct plot *plot, double x, const char *text, double *taken)
{
    const double bottom = plot->area.y + plot->area.height, half = labels_width(text) / 2;
    svg_line(plot->out, x, bottom, x, bottom + 4, SVG_INK);
    if (x - half < *taken || x + half > WIDTH)
        return;
    svg_text(plot->out, x, bottom + 18, "middle", text);
    *taken = x + half + 4;
}

static void draw_frame(struct plot plot)
{
    plot.x.scale = AXIS_BARE;
    svg_axes(&plot);
}

/* ---- Utilization against cost ---- */

static const char *colour_of(const struct entrant *entrant)
{
    if (entrant->source)
        return SVG_ORANGE;
    if (strcmp(entrant->label, "default") == 0 || strcmp(entrant->label, "tuned") == 0)
        return SVG_RED;
    return strncmp(entrant->label, "textbook", strlen("textbook")) == 0 ? SVG_GREY : SVG_BLUE;
}

/* Draws the axes, and returns the lines that cross the area. */
static struct line *draw_grid(const struct plot *plot, bool marks_libc, size_t *count)
{
    const struct box area = plot->area;
    struct line *lines = NULL;
    double taken = 0;
    draw_frame(*plot);
    for (int i = 0; svg_tick(&plot->x, i) <= plot->x.most; i++) {
        const double value = svg_tick(&plot->x, i);
        draw_tick(plot, svg_x(plot, value), kit_format("%g%s", value, marks_libc ? "×" : ""),
                  &taken);
    }
    for (*count = 0; svg_tick(&plot->y, (int)*count) <= plot->y.most; ++*count) {
        const double y = svg_y(plot, svg_tick(&plot->y, (int)*count));
        lines = kit_append(lines, *count, sizeof *lines);
        lines[*count] = (struct line){{area.x, y}, {area.x + area.width, y}};
    }
    if (marks_libc) {
        const double x = svg_x(plot, 1);
        lines = kit_append(lines, *count, sizeof *lines);
        lines[(*count)++] = (struct line){{x, area.y}, {x, area.y + area.height}};
        svg_line(plot->out, x, area.y, x, area.y + area.height, SVG_SKY);
        svg_text(plot->out, x, area.y - 8, "middle", "libc's speed");
    }
    return lines;
}

/* Most fonts leave some of the box empty, and that part should be away from the dot. */
static void draw_label(FILE *out, const struct label *label)
{
    const struct box box = label->box;
    const struct line leader = label->leader;
    const double along = rint(2 * fmin(fmax((leader.to.x - box.x) / box.width, 0), 1)) / 2;
    const char *const anchor = along == 0 ? "start" : along == 1 ? "end" : "middle";
    if (label->has_leader)
        svg_line(out, leader.from.x, leader.from.y, leader.to.x, leader.to.y, SVG_GREY);
    svg_text(out, box.x + along * box.width, box.y + LABEL_HEIGHT - 3, anchor, label->text);
}

static bool has_dot(const struct panel *panel, size_t entrant)
{
    return cost_of(panel, entrant) > 0 && !isnan(panel->figures[entrant].util);
}

static void note_unlabelled(struct sheet *sheet, const struct panel *panel, size_t entrant)
{
    const char *const label = panel->study->contest.entrants[entrant].label;
    const struct figures figures = panel->figures[entrant];
    add_note(sheet, figures.error
                        ? kit_format("%s fails.", label)
                        : kit_format("%s: %s%s", label, table_figure("%.1f%%", 100 * figures.util),
                                     has_dot(panel, entrant)
                                         ? table_figure(" at %.3g", cost_of(panel, entrant))
                                         : ", not drawn"));
}

/* Whatever has no dot, or no room for a label, is listed underneath. */
static void draw_scatter(struct sheet *sheet, const struct panel *panel)
{
    const struct contest *const contest = &panel->study->contest;
    const struct plot plot = {sheet->out, title_of(panel->group),
                              svg_area_in((struct box){0, sheet->height, WIDTH, SCATTER_HEIGHT}),
                              panel->cost, panel->util};
    size_t line_count, count = 0;
    struct line *const lines = draw_grid(&plot, !contest->options->skip_timing, &line_count);
    struct label *const labels = kit_alloc(contest->count, sizeof *labels);
    for (size_t i = 0; i < contest->count; i++)
        if (has_dot(panel, i))
            labels[count++] = (struct label){.dot = {svg_x(&plot, cost_of(panel, i)),
                                                     svg_y(&plot, 100 * panel->figures[i].util)},
                                             .text = contest->entrants[i].label};
    labels_place(labels, count, plot.area, lines, line_count);
    for (size_t i = 0; i < count; i++)
        if (labels[i].is_placed)
            draw_label(plot.out, &labels[i]);
    sheet->height += SCATTER_HEIGHT;
    const struct label *label = labels;
    for (size_t i = 0; i < contest->count; label += has_dot(panel, i++)) {
        if (has_dot(panel, i))
            svg_dot(plot.out, label->dot.x, label->dot.y, colour_of(&contest->entrants[i]),
                    label->text);
        if (!has_dot(panel, i) || !label->is_placed)
            note_unlabelled(sheet, panel, i);
    }
    free(labels);
    free(lines);
}

void study_draw_scatter(FILE *out, const struct study *study)
{
    struct sheet sheet = {.height = 0};
    sheet.out = open_memstream(&sheet.body, &sheet.length);
    for (size_t i = 0; i < study->origin_count; i++) {
        const struct panel panel = panel_for(study, &study->origins[i]);
        draw_scatter(&sheet, &panel);
        free(panel.figures);
    }
    finish(out, &sheet);
}

/* ---- A sweep ---- */

static const char *const colours[MOST_SWEPT_POLICIES] = {SVG_BLUE, SVG_RED,  SVG_ORANGE,
                                                         SVG_SKY,  SVG_GREY, SVG_INK};

static const char *spell_bytes(const char *digits)
{
    const double bytes = strtod(digits, NULL);
    return bytes > 0 && fmod(bytes, 1024) == 0 ? kit_format("%.0fK", bytes / 1024) : digits;
}

static void draw_curve(const struct plot *plot, const struct panel *panel, size_t policy,
                       bool of_util)
{
    const size_t steps = panel->study->sweep.values.count;
    struct point last = {NAN, NAN};
    for (size_t step = 0, i = policy * steps; step < steps; step++, i++) {
        const double value = of_util ? 100 * panel->figures[i].util : cost_of(panel, i);
        const struct point dot = {svg_x(plot, (double)step), svg_y(plot, value)};
        if (isfinite(last.y) && isfinite(dot.y))
            svg_line(plot->out, last.x, last.y, dot.x, dot.y, colours[policy]);
        if (isfinite(dot.y))
            svg_dot(plot->out, dot.x, dot.y, colours[policy],
                    kit_format("%s: %.3g", panel->study->contest.entrants[i].label, value));
        last = dot;
    }
}

/* The values are evenly spaced, since a logarithmic axis has no place for 0. */
static void draw_curves(const struct sheet *sheet, const struct panel *panel, bool of_util)
{
    const struct sweep *const sweep = &panel->study->sweep;
    const struct box whole = {of_util ? 0 : WIDTH / 2.0, sheet->height, WIDTH / 2.0, SWEEP_HEIGHT};
    const struct plot plot = {sheet->out,
                              of_util ? title_of(panel->group) : "",
                              svg_area_in(whole),
                              {sweep->flag, -0.5, (double)sweep->values.count - 0.5, AXIS_BARE},
                              of_util ? panel->util : panel->cost};
    double taken = whole.x;
    svg_axes(&plot);
    for (size_t step = 0; step < sweep->values.count; step++)
        draw_tick(&plot, svg_x(&plot, (double)step), spell_bytes(sweep->values.words[step]),
                  &taken);
    for (size_t policy = 0; policy < sweep->policies.count; policy++)
        draw_curve(&plot, panel, policy, of_util);
}

void study_draw_sweep(FILE *out, const struct study *study)
{
    struct sheet sheet = {.height = 0};
    sheet.out = open_memstream(&sheet.body, &sheet.length);
    for (size_t i = 0; i < study->origin_count; i++) {
        const struct panel panel = panel_for(study, &study->origins[i]);
        draw_curves(&sheet, &panel, true);
        draw_curves(&sheet, &panel, false);
        sheet.height += SWEEP_HEIGHT;
        for (size_t entrant = 0; entrant < study->contest.count; entrant++)
            if (panel.figures[entrant].error)
                note_unlabelled(&sheet, &panel, entrant);
        free(panel.figures);
    }
    for (size_t i = 0; i < study->sweep.policies.count; i++) {
        sheet.height += LINE_HEIGHT;
        svg_key(sheet.out, MARGIN, sheet.height - 4, colours[i], study->sweep.policies.words[i]);
    }
    finish(out, &sheet);
}
