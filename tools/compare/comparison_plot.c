/* Utilization against speed, with a panel for each group of traces. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comparison.h"
#include "driver/support/output.h"
#include "driver/support/svg.h"

enum { WIDTH = 900, PANEL_HEIGHT = 400, LINE_HEIGHT = 14, DOT = 6, FARTHEST_LABEL = 150 };

/* The dots and labels so far, which the next label must keep clear of. */
struct clutter {
    struct box *boxes;
    size_t count;
};

static void add_clutter(struct clutter *clutter, struct box box)
{
    clutter->boxes = kit_append(clutter->boxes, clutter->count, sizeof *clutter->boxes);
    clutter->boxes[clutter->count++] = box;
}

static bool is_clear(const struct clutter *clutter, struct box area, struct box box)
{
    for (const struct box *other = clutter->boxes; other < clutter->boxes + clutter->count; other++)
        if (box.x < other->x + other->width && other->x < box.x + box.width &&
            box.y < other->y + other->height && other->y < box.y + box.height)
            return false;
    return box.x > area.x && box.x + box.width < area.x + area.width + 20 &&
           box.y > area.y - LINE_HEIGHT && box.y + box.height < area.y + area.height;
}

/* The nearest clear place for a label, looking in rings around its dot. */
static struct box place_label(const struct clutter *clutter, struct box area, double x, double y,
                              double width)
{
    static const int directions[][2] = {{2, 0},   {-2, 0}, {1, -2}, {1, 2},
                                        {-1, -2}, {-1, 2}, {0, -2}, {0, 2}};
    for (int reach = DOT + 2; reach < FARTHEST_LABEL; reach += 4) {
        for (size_t i = 0; i < KIT_COUNT(directions); i++) {
            const int across = directions[i][0], down = directions[i][1];
            const double shift = across > 0 ? 0 : across < 0 ? width : width / 2;
            const struct box box = {x + across * reach / 2.0 - shift,
                                    y + down * (reach + DOT) / 2.0 - LINE_HEIGHT / 2.0, width,
                                    LINE_HEIGHT};
            if (is_clear(clutter, area, box))
                return box;
        }
    }
    return (struct box){x + DOT, y, width, LINE_HEIGHT};
}

static bool is_plotted(const struct comparison_row *row, enum group group)
{
    return !row->error && row->groups[group].times_libc > 0;
}

static struct plot frame_for(FILE *out, const struct comparison *comparison, enum group group,
                             double top)
{
    double slowest = 1, fastest = 1, sparsest = 0.9;
    for (const struct comparison_row *row = comparison->rows;
         row < comparison->rows + comparison->count; row++) {
        if (!is_plotted(row, group))
            continue;
        slowest = fmin(slowest, row->groups[group].times_libc);
        fastest = fmax(fastest, row->groups[group].times_libc);
        sparsest = fmin(sparsest, row->groups[group].util);
    }
    return (struct plot){
        out,
        group == GROUP_RECORDED ? "Recorded programs" : "Synthetic patterns",
        svg_area_in((struct box){0, top, WIDTH, PANEL_HEIGHT}),
        {"speed as a multiple of libc's (log scale)", slowest / 1.5, fastest * 2, AXIS_LOG_TIMES},
        {"utilization", fmax(0, 5 * floor(20 * sparsest - 0.5)), 100, AXIS_PERCENT}};
}

static void draw_label(const struct plot *plot, struct clutter *clutter, double x, double y,
                       const char *label)
{
    const struct box box = place_label(clutter, plot->area, x, y, svg_text_width(label));
    const double near_x = fmin(fmax(x, box.x), box.x + box.width);
    const double near_y = fmin(fmax(y, box.y), box.y + box.height);
    const bool is_left = box.x + box.width <= x;
    if (hypot(near_x - x, near_y - y) > 2 * DOT)
        svg_line(plot->out, x, y, near_x, near_y, SVG_GREY);
    svg_text(plot->out, is_left ? near_x : box.x, box.y + LINE_HEIGHT - 3,
             is_left ? "end" : "start", label);
    add_clutter(clutter, box);
}

static const char *colour_of(const char *label)
{
    if (strcmp(label, "default") == 0 || strcmp(label, "tuned") == 0)
        return SVG_RED;
    return strncmp(label, "textbook", strlen("textbook")) == 0 ? SVG_GREY : SVG_BLUE;
}

static void draw_panel(const struct plot *plot, const struct comparison *comparison,
                       enum group group)
{
    enum { RESERVE, LABEL, DRAW, PASSES };
    struct clutter clutter = {0};
    svg_axes(plot);
    svg_line(plot->out, svg_x(plot, 1), plot->area.y, svg_x(plot, 1), svg_y(plot, plot->y.least),
             SVG_SKY);
    svg_text(plot->out, svg_x(plot, 1), plot->area.y - 18, "middle", "libc's speed");
    for (int pass = RESERVE; pass < PASSES; pass++) {
        for (const struct comparison_row *row = comparison->rows;
             row < comparison->rows + comparison->count; row++) {
            if (!is_plotted(row, group))
                continue;
            const double x = svg_x(plot, row->groups[group].times_libc);
            const double y = svg_y(plot, 100 * row->groups[group].util);
            if (pass == RESERVE)
                add_clutter(&clutter, (struct box){x - DOT, y - DOT, 2 * DOT, 2 * DOT});
            else if (pass == LABEL)
                draw_label(plot, &clutter, x, y, row->label);
            else
                svg_dot(plot->out, x, y, colour_of(row->label), row->label);
        }
    }
    free(clutter.boxes);
}

void comparison_save_plot(const struct comparison *comparison, const char *path)
{
    struct output output = output_open(path);
    const bool has_both = comparison->traces[GROUP_RECORDED] && comparison->traces[GROUP_SYNTHETIC];
    svg_open(output.stream, WIDTH, has_both ? 2 * PANEL_HEIGHT : PANEL_HEIGHT);
    double top = 0;
    for (enum group group = 0; group < GROUP_ALL; group++) {
        if (comparison->traces[group] == 0)
            continue;
        const struct plot plot = frame_for(output.stream, comparison, group, top);
        draw_panel(&plot, comparison, group);
        top += PANEL_HEIGHT;
    }
    svg_close(output.stream);
    output_commit(&output);
}
