/* The pictures of one trace, each a whole SVG image. */
#include "space.h"

enum { NARROW = 512, MAP_HEIGHT = 430, CHART_HEIGHT = 280, KEY_RISE = 10 };

/* From free to full. Brightness alone orders them, so they survive any colour blindness. */
static const struct {
    const char *colour, *label;
    double below;
} shades[] = {{"#fde9a0", "no payload", 0.02}, {"#dcc66c", "to 25% live", 0.25},
              {"#a59c74", "to 50%", 0.50},     {"#6f7c85", "to 75%", 0.75},
              {"#3d5a86", "to 90%", 0.90},     {"#0b2f63", "over 90%", INFINITY}};

static struct plot open_time_plot(FILE *out, const char *title, struct box whole,
                                  const char *y_label, const struct timeline *timeline)
{
    const double ops = (double)timeline->columns[timeline->column_count - 1].end_op;
    const double bytes = (double)timeline->row_bytes * TIMELINE_ROWS;
    return svg_open_plot(out, title, whole, (struct axis){"ops replayed", 0, ops, AXIS_COUNT},
                         (struct axis){y_label, 0, bytes, AXIS_BYTES});
}

static void add_column_hints(const struct plot *plot, const struct trace *trace,
                             const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->column_count; i++) {
        const struct column *const column = &timeline->columns[i];
        const double left = svg_x(plot, (double)column->first_op);
        const double right = svg_x(plot, (double)column->end_op);
        const char *const hint = kit_format(
            "line %" PRIu32 ": %s live, heap %s", trace->origins[column->end_op - 1].line,
            text_bytes((double)column->most_live), text_bytes((double)column->heap_size));
        svg_box(plot->out, (struct box){left, plot->area.y, right - left, plot->area.height}, NULL,
                hint);
    }
}

/* ---- The heap map ---- */

/* An index into `shades`, or one past them for a cell above brk. */
static size_t shade_of(const struct timeline *timeline, size_t column_number, size_t row)
{
    const struct column *const column = &timeline->columns[column_number];
    const size_t start = row * timeline->row_bytes;
    if (start >= column->heap_size)
        return KIT_COUNT(shades);
    const double room = fmin((double)timeline->row_bytes, (double)(column->heap_size - start));
    size_t shade = 0;
    while (column->live[row] / room >= shades[shade].below)
        shade++;
    return shade;
}

/* One path for all the cells of a shade, with a stroke for each run of them in a row. */
static void draw_shade(FILE *out, const struct timeline *timeline, size_t shade)
{
    fprintf(out, "<path stroke=\"%s\" d=\"", shades[shade].colour);
    for (size_t row = 0; row < TIMELINE_ROWS; row++) {
        for (size_t start = 0, end = 0; start < timeline->column_count; start = ++end) {
            while (end < timeline->column_count && shade_of(timeline, end, row) == shade)
                end++;
            if (end > start)
                fprintf(out, "M%zu %zuh%zu", start, row, end - start);
        }
    }
    fputs("\"/>\n", out);
}

static void mark_block(const struct plot *plot, const struct result *result, struct block block,
                       double label_rise)
{
    const double offset = (double)(block.address - result->failure.heap.start);
    if (block.size == 0 || offset > plot->y.most)
        return;
    const double right = plot->area.x + plot->area.width;
    const double left = fmin(svg_x(plot, block.op), right - 8);
    const double top = svg_y(plot, fmin(offset + (double)block.size, plot->y.most));
    const double height = fmax(svg_y(plot, offset) - top, 4);
    const char *const label =
        kit_format("id %" PRId32 ", line %" PRIu32 ": %s", result->trace->origins[block.op].id,
                   result->trace->origins[block.op].line, text_amount(block.size, "byte"));
    fprintf(plot->out,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"" SVG_RED
            "\" fill-opacity=\".6\" stroke=\"" SVG_RED "\" stroke-width=\"2\"/>\n",
            left, top, right - left, height);
    const double width = svg_text_width(label) + 8;
    const double x = fmin(left, right - width - 40),
                 y = fmax(top - label_rise, 70 - label_rise + 44);
    svg_line(plot->out, x + width, y - 4, (left + right) / 2, top, SVG_RED);
    svg_box(plot->out, (struct box){x, y - 13, width, 18}, "#ffe3d1", NULL);
    svg_text(plot->out, x + 4, y, "start", label);
}

void picture_heap_map(FILE *out, const struct result *result, const struct timeline *timeline)
{
    const struct plot plot =
        open_time_plot(out, "The heap over time", (struct box){0, 0, WIDE, MAP_HEIGHT},
                       "address, from the heap's start", timeline);
    const struct box area = plot.area;
    fprintf(out,
            "<g shape-rendering=\"crispEdges\" transform=\"translate(%g %g) scale(%g %g) "
            "translate(0 .5)\">\n",
            area.x, area.y + area.height, area.width / (double)timeline->column_count,
            -area.height / TIMELINE_ROWS);
    for (size_t shade = 0; shade < KIT_COUNT(shades); shade++)
        draw_shade(out, timeline, shade);
    fputs("</g>\n", out);
    double x = area.x;
    for (size_t shade = 0; shade < KIT_COUNT(shades); shade++)
        x = svg_key(out, x, area.y - KEY_RISE, shades[shade].colour, shades[shade].label);
    if (result_has_failed(result) && !result->failure.timed) {
        svg_key(out, x, area.y - KEY_RISE, SVG_RED, "involved in the failure");
        mark_block(&plot, result, result->failure.block, 44);
        if (result->failure.kind == FAIL_OVERLAP || result->failure.block.size == 0)
            mark_block(&plot, result, result->failure.other, 22);
    }
    add_column_hints(&plot, result->trace, timeline);
    svg_close(out);
}

/* ---- The smaller charts ---- */

static void draw_area(const struct plot *plot, const struct timeline *timeline, bool of_heap)
{
    fprintf(plot->out, "<path fill=\"%s\" d=\"M%.1f %.1f", of_heap ? SVG_ORANGE : SVG_BLUE,
            svg_x(plot, 0), svg_y(plot, 0));
    for (size_t i = 0; i < timeline->column_count; i++) {
        const struct column *const column = &timeline->columns[i];
        fprintf(plot->out, "V%.1fH%.1f",
                svg_y(plot, (double)(of_heap ? column->heap_size : column->most_live)),
                svg_x(plot, (double)column->end_op));
    }
    fprintf(plot->out, "V%.1fZ\"/>\n", svg_y(plot, 0));
}

void picture_growth(FILE *out, const struct result *result, const struct timeline *timeline)
{
    const struct plot plot =
        open_time_plot(out, "Live bytes against heap size",
                       (struct box){0, 0, NARROW, CHART_HEIGHT}, "bytes", timeline);
    draw_area(&plot, timeline, true);
    draw_area(&plot, timeline, false);
    const double y = plot.area.y - KEY_RISE;
    svg_key(out, svg_key(out, plot.area.x, y, SVG_BLUE, "live bytes"), y, SVG_ORANGE, "heap size");
    add_column_hints(&plot, result->trace, timeline);
    svg_close(out);
}

void picture_split(FILE *out, const struct space *space)
{
    static const char *const colours[] = {SVG_BLUE,   SVG_SKY,   "#009e73",
                                          SVG_ORANGE, "#cc79a7", SVG_GREY};
    const struct box area = svg_area_in((struct box){0, 0, WIDE, 0});
    svg_open(out, WIDE, 62);
    double x = area.x, key_x = area.x;
    for (int part = 0; part < SPACE_PARTS; part++) {
        const double share = space_share(space, space->parts[part]);
        const char *const label = kit_format("%s %.1f%%", space_part_names[part], share);
        svg_box(out, (struct box){x, 4, area.width * share / 100, 28}, colours[part],
                text_bytes((double)space->parts[part]));
        x += area.width * share / 100;
        key_x = svg_key(out, key_x, 52, colours[part], label);
    }
    svg_close(out);
}

void picture_sizes(FILE *out, const struct trace *trace)
{
    uint64_t counts[33] = {0}; /* counts[n] is of sizes above 2^(n-1), up to 2^n */
    uint64_t most = 1;
    int top = 4;
    for (const struct op *op = trace->ops; op < trace->ops + trace->count; op++) {
        if (op->kind == OP_FREE)
            continue;
        const int power = op->size <= 2 ? 1 : 32 - __builtin_clz(op->size - 1);
        most = ++counts[power] > most ? counts[power] : most;
        top = power > top ? power : top;
    }
    const struct plot plot =
        svg_open_plot(out, "Request sizes", (struct box){0, 0, NARROW, CHART_HEIGHT},
                      (struct axis){"size", 1, exp2(top), AXIS_LOG_BYTES},
                      (struct axis){"requests", 0, (double)most, AXIS_COUNT});
    for (int power = 1; power <= top; power++)
        svg_bar(&plot, (struct box){exp2(power - 1), 0, exp2(power - 1), (double)counts[power]},
                SVG_BLUE,
                kit_format("%s of %s to %s bytes", text_amount(counts[power], "request"),
                           text_count(power == 1 ? 0 : (1ULL << (power - 1)) + 1),
                           text_count(1ULL << power)));
    svg_close(out);
}
