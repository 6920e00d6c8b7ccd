/* Finds each dot of a plot a place for its label, where it crosses no dot, line or other label. */
#include "policies.h"

enum { HEIGHT = 14, BESIDE = 10, FARTHEST = 260, STEP = 4, DIRECTIONS = 48 };

double labels_width(const char *text)
{
    double width = 0;
    for (; *text; text++)
        width += strchr("fijlrtI.,/- ", *text)   ? 5
                 : strchr("mwMW", *text)         ? 12
                 : isupper((unsigned char)*text) ? 9
                 : isalnum((unsigned char)*text) ? 7.7
                                                 : 11;
    return width;
}

static bool meets(struct box box, double margin, const struct box others[], size_t count)
{
    for (const struct box *other = others; other < others + count; other++)
        if (box.x - margin < other->x + other->width && other->x < box.x + box.width + margin &&
            box.y - margin < other->y + other->height && other->y < box.y + box.height + margin)
            return true;
    return false;
}

/* A leader is taken to be a row of these small boxes, so that boxes are the only shape. */
static struct box along(double x, double y, double angle, int reach)
{
    return (struct box){x + reach * cos(angle) - 1, y + reach * sin(angle) - 1, 2, 2};
}

/* The label touches the point that is `reach` from the dot, on the side away from the dot. */
static bool try_at(struct labelling *layout, double x, double y, const char *text, int reach,
                   double angle)
{
    const double leftward = fabs(cos(angle)) < 0.25 ? 0.5 : cos(angle) < 0;
    const double upward = leftward == 0.5 ? sin(angle) < 0 : 0.5 - sin(angle) / 2;
    const double end_x = x + reach * cos(angle), top = y + reach * sin(angle) - upward * HEIGHT;
    const struct box box = {end_x - leftward * labels_width(text), top, labels_width(text), HEIGHT};
    const struct box area = layout->plot->area;
    /* With no leader, a label needs more room, or it would look as if it were another dot's. */
    if (box.x < area.x + 2 || box.x + box.width > area.x + area.width || top < area.y ||
        top + HEIGHT > area.y + area.height || meets(box, 1, layout->lines, layout->line_count) ||
        meets(box, reach > BESIDE ? 2 : 4, layout->solids, layout->solid_count))
        return false;
    for (int step = BESIDE; step < reach; step += STEP)
        if (meets(along(x, y, angle, step), 0, layout->solids, layout->solid_count))
            return false;

    for (int step = 0; step < reach && reach > BESIDE; step += STEP)
        KIT_PUSH(layout->lines, layout->line_count, along(x, y, angle, step));
    KIT_PUSH(layout->solids, layout->solid_count, box);
    if (reach > BESIDE) /* It stops just short of the label. */
        svg_line(layout->plot->out, x, y, x + (reach - 2) * cos(angle),
                 y + (reach - 2) * sin(angle), SVG_GREY);
    /* Most fonts leave some of the box empty, and that part should be away from the dot. */
    const char *const anchor = leftward == 0 ? "start" : leftward == 1 ? "end" : "middle";
    svg_text(layout->plot->out, end_x, top + HEIGHT - 3, anchor, text);
    return true;
}

/* At each distance it tries right and left, and then ever more steeply up and down. */
bool labels_draw(struct labelling *layout, double x, double y, const char *text)
{
    for (int reach = BESIDE; reach < FARTHEST; reach += STEP) {
        for (int i = 0; i < DIRECTIONS + 4; i++) {
            const int tilt = i % 4 < 2 ? i / 4 : -(i / 4);
            if (try_at(layout, x, y, text, reach, M_PI * (i % 2 + 2.0 * tilt / DIRECTIONS)))
                return true;
        }
    }
    return false;
}
