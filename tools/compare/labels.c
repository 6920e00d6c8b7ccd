#include "labels.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { DOT = 6, BESIDE = 9, FARTHEST = 260, STEP = 4, DIRECTIONS = 48, ATTEMPTS = 40 };

struct layout {
    struct label *labels;
    size_t count;
    struct box area;
    const struct line *lines;
    size_t line_count;
};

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

/* ---- Geometry ---- */

static struct box around(struct point point, double reach)
{
    return (struct box){point.x - reach, point.y - reach, 2 * reach, 2 * reach};
}

static struct box grown(struct box box, double across, double down)
{
    return (struct box){box.x - across, box.y - down, box.width + 2 * across,
                        box.height + 2 * down};
}

static bool overlap(struct box a, struct box b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

/* They miss if their bounds do, or if the whole box is to one side of the line. */
static bool crosses(struct line line, struct box box)
{
    const double dx = line.to.x - line.from.x, dy = line.to.y - line.from.y;
    const struct box bounds = {fmin(line.from.x, line.to.x), fmin(line.from.y, line.to.y), fabs(dx),
                               fabs(dy)};
    const double aside =
        dx * (box.y + box.height / 2 - line.from.y) - dy * (box.x + box.width / 2 - line.from.x);
    return overlap(bounds, box) && 2 * fabs(aside) <= fabs(dx) * box.height + fabs(dy) * box.width;
}

static double distance(struct point a, struct point b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

/* ---- One label ---- */

/* The box touches the point that is `reach` from the dot, on the side away from the dot. */
static void move(struct label *label, double reach, double angle)
{
    const struct point end = {label->dot.x + reach * cos(angle), label->dot.y + reach * sin(angle)};
    const double leftward = fmin(fmax(0.5 - 2 * cos(angle), 0), 1);
    const double upward = fabs(cos(angle)) >= 0.25 ? 0.5 - sin(angle) / 2 : sin(angle) < 0;
    label->box.x = end.x - leftward * label->box.width;
    label->box.y = end.y - upward * label->box.height;
    label->has_leader = reach > BESIDE;
    label->leader = (struct line){label->dot, end};
    /* The leader stops just short of its label. */
    label->leader.to.x -= 2 * cos(angle);
    label->leader.to.y -= 2 * sin(angle);
}

static bool is_clear_of(const struct label *label, const struct label *other)
{
    /* With no leader, a label must not look as if it were another dot's. */
    const double room = label->has_leader ? DOT : BESIDE + 1;
    if (overlap(label->box, around(other->dot, room)))
        return false;
    if (label->has_leader && distance(label->dot, other->dot) > DOT + 1 &&
        crosses(label->leader, around(other->dot, DOT - 2)))
        return false;
    return !other->is_placed ||
           !(overlap(grown(label->box, DOT, 1), other->box) ||
             (other->has_leader && crosses(other->leader, grown(label->box, 2, 2))) ||
             (label->has_leader && crosses(label->leader, grown(other->box, 2, 2))));
}

static bool is_clear(const struct layout *layout, const struct label *label)
{
    const struct box box = grown(label->box, 2, 1), area = layout->area;
    if (box.x < area.x || box.x + box.width > area.x + area.width || box.y < area.y ||
        box.y + box.height > area.y + area.height)
        return false;
    for (size_t i = 0; i < layout->line_count; i++)
        if (crosses(layout->lines[i], box))
            return false;
    for (size_t i = 0; i < layout->count; i++)
        if (&layout->labels[i] != label && !is_clear_of(label, &layout->labels[i]))
            return false;
    return true;
}

/* Takes the nearest clear place, level with the dot if it can. Returns how far away that is. */
static double place(const struct layout *layout, struct label *label)
{
    for (int reach = BESIDE; reach < FARTHEST; reach += STEP) {
        for (int i = 0; i < DIRECTIONS + 4; i++) {
            const int tilt = i % 4 < 2 ? i / 4 : -(i / 4);
            move(label, reach, M_PI * (i % 2 + 2.0 * tilt / DIRECTIONS));
            label->is_placed = is_clear(layout, label);
            if (label->is_placed)
                return reach;
        }
    }
    return 10.0 * FARTHEST;
}

/* ---- All of them ---- */

/* Returns the sum of the distances, when the labels choose in an order that `seed` shuffles. */
static double place_all(const struct layout *layout, uint64_t seed)
{
    size_t *const order = kit_alloc(layout->count, sizeof *order);
    for (size_t i = 0; i < layout->count; i++) {
        struct label *const label = &layout->labels[i];
        const size_t other = (size_t)(kit_random(&seed) % (i + 1));
        order[i] = order[other];
        order[other] = i;
        label->is_placed = false;
        label->box = (struct box){0, 0, labels_width(label->text), LABEL_HEIGHT};
    }
    double sum = 0;
    for (size_t i = 0; i < layout->count; i++)
        sum += place(layout, &layout->labels[order[i]]);
    free(order);
    return sum;
}

/* An early label can wall in a later one, so several orders are tried. */
void labels_place(struct label labels[], size_t count, struct box area, const struct line lines[],
                  size_t line_count)
{
    const struct layout layout = {labels, count, area, lines, line_count};
    uint64_t best_seed = 0;
    double least = INFINITY;
    for (uint64_t seed = 0; seed < ATTEMPTS; seed++) {
        const double sum = place_all(&layout, seed);
        best_seed = sum < least ? seed : best_seed;
        least = fmin(least, sum);
    }
    place_all(&layout, best_seed);
}
