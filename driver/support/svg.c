/* The kit's one SVG writer: a frame with two labelled axes, and shapes to put in it. */
#include "support.h"

enum { LEFT = 82, RIGHT = 22, TOP = 52, BOTTOM = 46, MOST_TICKS = 6 };

struct box svg_area_in(struct box whole)
{
    return (struct box){whole.x + LEFT, whole.y + TOP, whole.width - LEFT - RIGHT,
                        whole.height - TOP - BOTTOM};
}

void svg_open(FILE *out, double width, double height)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %.0f %.0f\" width=\"%.0f\" "
            "font-family=\"sans-serif\" font-size=\"12\" fill=\"" SVG_INK "\">\n"
            "<style>.h{fill:#000;opacity:0}.h:hover{opacity:.25}</style>\n",
            width, height, width);
    svg_box(out, (struct box){0, 0, width, height}, "#fff", NULL);
}

void svg_close(FILE *out)
{
    fputs("</svg>\n", out);
}

static bool is_logarithmic(const struct axis *axis)
{
    return axis->scale == AXIS_LOG_BYTES || axis->scale == AXIS_LOG_TIMES;
}

static double fraction_along(const struct axis *axis, double value)
{
    if (is_logarithmic(axis))
        return log(value / axis->least) / log(axis->most / axis->least);
    return (value - axis->least) / (axis->most - axis->least);
}

double svg_x(const struct plot *plot, double value)
{
    return plot->area.x + plot->area.width * fraction_along(&plot->x, value);
}

double svg_y(const struct plot *plot, double value)
{
    return plot->area.y + plot->area.height * (1 - fraction_along(&plot->y, value));
}

/* ---- Shapes ---- */

void svg_text(FILE *out, double x, double y, const char *anchor, const char *text)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    html_put(out, "", text, "</text>\n");
}

void svg_title(FILE *out, double x, double y, const char *text)
{
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"15\" font-weight=\"bold\">", x, y);
    html_put(out, "", text, "</text>\n");
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"/>\n", x1, y1, x2, y2, colour);
}

static void end_shape(FILE *out, const char *element, const char *fill, const char *hint)
{
    if (fill)
        fprintf(out, " fill=\"%s\">", fill);
    else
        fputs(" class=\"h\">", out);
    if (hint)
        html_put(out, "<title>", hint, "</title>");
    fprintf(out, "</%s>\n", element);
}

void svg_box(FILE *out, struct box box, const char *fill, const char *hint)
{
    fprintf(out, "<rect x=\"%.4g\" y=\"%.4g\" width=\"%.4g\" height=\"%.4g\"", box.x, box.y,
            box.width, box.height);
    end_shape(out, "rect", fill, hint);
}

void svg_dot(FILE *out, double x, double y, const char *fill, const char *hint)
{
    fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"5\" stroke=\"#fff\"", x, y);
    end_shape(out, "circle", fill, hint);
}

void svg_bar(const struct plot *plot, struct box bar, const char *fill, const char *hint)
{
    const double left = svg_x(plot, bar.x) + 1, right = svg_x(plot, bar.x + bar.width) - 1;
    const double bottom = svg_y(plot, bar.y),
                 top = fmin(svg_y(plot, bar.y + bar.height), bottom - 1);
    if (bar.height > 0)
        svg_box(plot->out, (struct box){left, top, right - left, bottom - top}, fill, hint);
}

double svg_text_width(const char *text)
{
    return 6.8 * (double)strlen(text);
}

double svg_key(FILE *out, double x, double y, const char *fill, const char *label)
{
    svg_box(out, (struct box){x, y - 10, 12, 12}, fill, NULL);
    svg_text(out, x + 16, y, "start", label);
    return x + 28 + svg_text_width(label);
}

/* ---- Axes ---- */

/* The step between ticks: a sum on a linear axis, and a factor on a logarithmic one. */
static double tick_step(const struct axis *axis)
{
    if (axis->scale == AXIS_LOG_BYTES)
        return exp2(ceil(log2(axis->most / axis->least) / MOST_TICKS));
    const double least_step = fmax(1, (axis->most - axis->least) / MOST_TICKS);
    if (axis->scale == AXIS_BYTES)
        return exp2(ceil(log2(least_step)));
    const double decade = pow(10, floor(log10(least_step)));
    const double multiple = least_step / decade;
    return decade * (multiple > 5 ? 10 : multiple > 2 ? 5 : multiple > 1 ? 2 : 1);
}

double svg_tick(const struct axis *axis, int number)
{
    if (axis->scale == AXIS_BARE)
        return INFINITY;
    if (axis->scale == AXIS_LOG_TIMES) { /* 1, 2 and 5 in each decade */
        const double place = ceil(3 * log10(axis->least) + 0.1) + number, decade = floor(place / 3);
        return pow(10, decade) * rint(pow(10, place / 3 - decade));
    }
    const double step = tick_step(axis);
    if (axis->scale == AXIS_LOG_BYTES)
        return pow(step, ceil(log(axis->least) / log(step) - 1e-9) + number);
    return step * (ceil(axis->least / step) + number);
}

static const char *tick_label(const struct axis *axis, double value)
{
    if (axis->scale == AXIS_BYTES || axis->scale == AXIS_LOG_BYTES)
        return text_bytes(value);
    return axis->scale == AXIS_COUNT
               ? text_count((uint64_t)value)
               : kit_format("%g%s", value, axis->scale == AXIS_PERCENT ? "%" : "×");
}

void svg_axes(const struct plot *plot)
{
    FILE *const out = plot->out;
    const struct box area = plot->area;
    const double bottom = area.y + area.height, right = area.x + area.width;
    for (int i = 0; svg_tick(&plot->x, i) <= plot->x.most; i++) {
        const double value = svg_tick(&plot->x, i), x = svg_x(plot, value);
        svg_line(out, x, bottom, x, bottom + 4, SVG_INK);
        svg_text(out, x, bottom + 18, "middle", tick_label(&plot->x, value));
    }
    for (int i = 0; svg_tick(&plot->y, i) <= plot->y.most; i++) {
        const double value = svg_tick(&plot->y, i), y = svg_y(plot, value);
        svg_line(out, area.x, y, right, y, "#e6e6e6");
        svg_text(out, area.x - 6, y + 4, "end", tick_label(&plot->y, value));
    }
    svg_line(out, area.x, bottom, right, bottom, SVG_INK);
    svg_line(out, area.x, bottom, area.x, area.y, SVG_INK);
    svg_text(out, area.x + area.width / 2, bottom + 37, "middle", plot->x.label);
    fprintf(out, "<text transform=\"translate(%.1f %.1f) rotate(-90)\" text-anchor=\"middle\">",
            area.x - LEFT + 14, area.y + area.height / 2);
    html_put(out, "", plot->y.label, "</text>\n");
    svg_title(out, area.x, area.y - TOP + 19, plot->title);
}

struct plot svg_open_plot(FILE *out, const char *title, struct box whole, struct axis x,
                          struct axis y)
{
    const struct plot plot = {out, title, svg_area_in(whole), x, y};
    svg_open(out, whole.width, whole.height);
    svg_axes(&plot);
    return plot;
}
