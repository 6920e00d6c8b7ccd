/* The comparison as a picture: utilization against cost, or both against a swept flag. */
#include "policies.h"

#include <assert.h>

enum { WIDTH = 900, SCATTER_HEIGHT = 440, SWEEP_HEIGHT = 320, LINE_HEIGHT = 18, MARGIN = 82 };
enum { DOT = 5 }; /* its radius */

/* One group's part of the picture. */
struct panel {
    FILE *out;
    double top;
    const char *title;
    struct axis util, cost;
    bool is_timed;
    struct dot {
        const struct candidate *candidate;
        double util, cost; /* Cost is speed, or when nothing was timed, the length of a search. */
        bool fails, needs_note;
    } * dots;
    size_t count;
};

static struct panel panel_for(FILE *out, double top, const struct comparison *comparison,
                              const struct group *group)
{
    struct panel panel = {out, top, text_amount(group->count, kit_format("%s trace", group->name)),
                          .is_timed = !comparison->options->skip_timing};
    double cheapest = 1, dearest = 1, sparsest = 90;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct figures figures = groups_figures(&comparison->candidates[i].run, group->has);
        const double cost = panel.is_timed ? figures.times_libc : figures.examined;
        KIT_PUSH(panel.dots, panel.count,
                 (struct dot){&comparison->candidates[i], 100 * figures.util, cost > 0 ? cost : NAN,
                              figures.error != NULL, figures.error != NULL});
        cheapest = fmin(cheapest, panel.dots[i].cost);
        dearest = fmax(dearest, cost);
        sparsest = fmin(sparsest, panel.dots[i].util);
    }
    panel.util =
        (struct axis){"utilization", fmax(0, 5 * floor(sparsest / 5 - 0.5)), 100, AXIS_PERCENT};
    panel.cost = (struct axis){panel.is_timed ? "speed against libc's (log)"
                                              : "blocks examined per search (log)",
                               cheapest / 2, dearest * 2.5, AXIS_LOG_TIMES};
    return panel;
}

/* Skips the label if the one before, which ended at `*taken`, is in its way. */
static void draw_tick(const struct plot *plot, double value, const char *text, double *taken)
{
    const double x = svg_x(plot, value), bottom = plot->area.y + plot->area.height;
    const double half = labels_width(text) / 2;
    svg_line(plot->out, x, bottom, x, bottom + 4, SVG_INK);
    if (x - half < *taken || x + half > WIDTH)
        return;
    svg_text(plot->out, x, bottom + 18, "middle", text);
    *taken = x + half + 4;
}

/* Lists what has no dot or no label, from `top` down. Returns where that ends. */
static double draw_notes(const struct panel *panel, double top)
{
    for (const struct dot *dot = panel->dots; dot < panel->dots + panel->count; dot++) {
        if (!dot->needs_note)
            continue;
        const char *const place =
            isnan(dot->util + dot->cost) ? ", not drawn" : text_figure(" at %.3g", dot->cost);
        top += LINE_HEIGHT;
        svg_text(panel->out, MARGIN, top - 4, "start",
                 dot->fails ? kit_format("%s fails.", dot->candidate->label)
                            : kit_format("%s: %s%s", dot->candidate->label,
                                         text_figure("%.1f%%", dot->util), place));
    }
    return top;
}

/* ---- Utilization against cost ---- */

static const char *colour_of(const struct candidate *candidate)
{
    if (candidate->source)
        return SVG_ORANGE;
    if (strcmp(candidate->label, "default") == 0 || strcmp(candidate->label, "tuned") == 0)
        return SVG_RED;
    return strncmp(candidate->label, "textbook", strlen("textbook")) == 0 ? SVG_GREY : SVG_BLUE;
}

/* Draws the axes, and returns a layout with the lines that cross the area. */
static struct labelling draw_grid(const struct plot *plot, bool marks_libc)
{
    const struct box area = plot->area;
    struct labelling layout = {.plot = plot};
    struct plot bare = *plot;
    bare.x.scale = AXIS_BARE; /* Over many decades, there is no room to label every tick. */
    svg_axes(&bare);
    double taken = 0, value;
    for (int i = 0; (value = svg_tick(&plot->x, i)) <= plot->x.most; i++)
        draw_tick(plot, value, kit_format("%g%s", value, marks_libc ? "×" : ""), &taken);
    for (int i = 0; (value = svg_tick(&plot->y, i)) <= plot->y.most; i++)
        KIT_PUSH(layout.lines, layout.line_count,
                 (struct box){area.x, svg_y(plot, value), area.width, 0});
    if (marks_libc) {
        const double x = svg_x(plot, 1);
        KIT_PUSH(layout.lines, layout.line_count, (struct box){x, area.y, 0, area.height});
        svg_line(plot->out, x, area.y, x, area.y + area.height, SVG_SKY);
        svg_text(plot->out, x, area.y - 8, "middle", "libc's speed");
    }
    return layout;
}

/* The labels must know of all the dots, and the dots go on top of the labels' leaders. */
static double draw_scatter(const struct panel *panel)
{
    const struct plot plot = {panel->out, panel->title,
                              svg_area_in((struct box){0, panel->top, WIDTH, SCATTER_HEIGHT}),
                              panel->cost, panel->util};
    struct labelling layout = draw_grid(&plot, panel->is_timed);
    struct dot *const end = panel->dots + panel->count;
    for (struct dot *dot = panel->dots; dot < end; dot++)
        KIT_PUSH(layout.solids, layout.solid_count,
                 (struct box){svg_x(&plot, dot->cost) - DOT, svg_y(&plot, dot->util) - DOT, 2 * DOT,
                              2 * DOT});
    for (size_t i = panel->count; i-- > 0;) { /* backwards, so that the user's files choose first */
        struct dot *const dot = &panel->dots[i];
        dot->needs_note = isnan(dot->util + dot->cost) ||
                          !labels_draw(&layout, svg_x(&plot, dot->cost), svg_y(&plot, dot->util),
                                       dot->candidate->label);
    }
    for (struct dot *dot = panel->dots; dot < end; dot++)
        if (!isnan(dot->util + dot->cost))
            svg_dot(plot.out, svg_x(&plot, dot->cost), svg_y(&plot, dot->util),
                    colour_of(dot->candidate), dot->candidate->label);
    return draw_notes(panel, panel->top + SCATTER_HEIGHT);
}

/* ---- A sweep ---- */

static const char *const colours[MOST_SWEPT_POLICIES] = {SVG_BLUE, SVG_RED,  SVG_ORANGE,
                                                         SVG_SKY,  SVG_GREY, SVG_INK};

static const char *spell_bytes(const char *digits)
{
    const double bytes = strtod(digits, NULL);
    return bytes > 0 && fmod(bytes, 1024) == 0 ? kit_format("%.0fK", bytes / 1024) : digits;
}

/* The values are evenly spaced, since a logarithmic axis has no place for 0. */
static void draw_curves(const struct panel *panel, const struct sweep *sweep, bool of_util)
{
    const size_t steps = sweep->values.count;
    assert(steps > 0);
    const struct box whole = {of_util ? 0 : WIDTH / 2.0, panel->top, WIDTH / 2.0, SWEEP_HEIGHT};
    const struct plot plot = {panel->out, of_util ? panel->title : "", svg_area_in(whole),
                              (struct axis){sweep->flag, -0.5, (double)steps - 0.5, AXIS_BARE},
                              of_util ? panel->util : panel->cost};
    double taken = whole.x, last_y = NAN;
    svg_axes(&plot);
    for (size_t step = 0; step < steps; step++)
        draw_tick(&plot, (double)step, spell_bytes(sweep->values.list[step]), &taken);
    for (size_t i = 0; i < panel->count; i++) {
        const struct dot *const dot = &panel->dots[i];
        const char *const colour = colours[i / steps];
        const double step = (double)(i % steps), value = of_util ? dot->util : dot->cost;
        const double x = svg_x(&plot, step), y = svg_y(&plot, value);
        if (step > 0 && !isnan(last_y + y))
            svg_line(plot.out, svg_x(&plot, step - 1), last_y, x, y, colour);
        if (!isnan(y))
            svg_dot(plot.out, x, y, colour, kit_format("%s: %.3g", dot->candidate->label, value));
        last_y = y;
    }
}

static double draw_sweep(const struct panel *panel, const struct sweep *sweep)
{
    draw_curves(panel, sweep, true);
    draw_curves(panel, sweep, false);
    return draw_notes(panel, panel->top + SWEEP_HEIGHT);
}

void plots_draw(FILE *out, const struct comparison *comparison, const struct group groups[],
                const struct sweep *sweep)
{
    FILE *const body = text_open(); /* It waits in memory until its height is known. */
    double height = 0;
    for (const struct group *group = groups; group->name; group++) {
        const struct panel panel = panel_for(body, height, comparison, group);
        height = sweep->flag ? draw_sweep(&panel, sweep) : draw_scatter(&panel);
    }
    for (size_t i = 0; i < sweep->policies.count; i++) {
        height += LINE_HEIGHT;
        svg_key(body, MARGIN, height - 4, colours[i], sweep->policies.list[i]);
    }
    svg_open(out, WIDTH, height + LINE_HEIGHT / 2.0);
    fputs(text_close(body), out);
    svg_close(out);
}
