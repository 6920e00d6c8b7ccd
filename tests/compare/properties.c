/* Usage: properties noise|labels. Seeded checks of the parts of a comparison that need no timing.
 */
#include <math.h>
#include <stdlib.h>

#include "driver/compare/noise.h"
#include "tools/compare/labels.h"

static uint64_t seed = 1;

static double uniform(void)
{
    return (double)(kit_random(&seed) >> 11) / (double)(1ULL << 53);
}

static void require(bool holds, const char *what)
{
    if (!holds)
        kit_fatal("false: %s", what);
}

/* ---- Noise ---- */

/* Every round has 2% of jitter, and a `busy` share of them take up to twice as long. */
static struct speed simulate(double secs, double busy, size_t rounds)
{
    struct timings timings = {{0}, 0};
    while (timings.count < rounds)
        noise_add(&timings, secs * (1 + 0.02 * uniform() + (uniform() < busy ? uniform() : 0)));
    return (struct speed){1 / timings.secs[0], 1 / noise_usual_secs(&timings), rounds};
}

static double share_called_real(double ratio, double busy, size_t rounds)
{
    enum { TRIALS = 10000 };
    double real = 0;
    for (int i = 0; i < TRIALS; i++)
        real += noise_judge(simulate(1, busy, rounds), simulate(1 / ratio, busy, rounds)).is_real;
    return real / TRIALS;
}

static void check_noise(void)
{
    for (size_t rounds = 1; rounds <= NOISE_ROUNDS; rounds++)
        for (int quarters = 0; quarters <= 4; quarters++)
            require(share_called_real(1, quarters / 4.0, rounds) < 0.01, "equals are noise");
    require(share_called_real(1, 1, NOISE_ROUNDS) < 0.001, "all the rounds are seldom misled");
    require(share_called_real(1.02, 0, NOISE_ROUNDS) == 0, "what layout can do is noise");
    require(share_called_real(1.1, 0.1, NOISE_ROUNDS) > 0.95, "10% faster shows");
    require(share_called_real(0.9, 0.1, NOISE_ROUNDS) > 0.95, "10% slower shows");
    require(share_called_real(10, 1, 1) == 1, "one round can show a factor of ten");
}

/* ---- Labels ---- */

static bool is_inside(double x, double y, struct box box)
{
    return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/* It walks the line, so it shares no geometry with the code that it checks. */
static bool touches(struct line line, struct box box)
{
    const double dx = line.to.x - line.from.x, dy = line.to.y - line.from.y;
    const int steps = 1 + (int)hypot(dx, dy);
    for (int i = 0; i <= steps; i++)
        if (is_inside(line.from.x + dx * i / steps, line.from.y + dy * i / steps, box))
            return true;
    return false;
}

static void check_pair(const struct label *one, const struct label *other)
{
    const struct box a = one->box, b = other->box;
    require(!is_inside(other->dot.x, other->dot.y,
                       (struct box){a.x - 3, a.y - 3, a.width + 6, a.height + 6}),
            "no label covers a dot");
    require(!other->is_placed || !other->has_leader || !touches(other->leader, a),
            "no leader crosses a label");
    require(one == other || !other->is_placed || a.x > b.x + b.width || b.x > a.x + a.width ||
                a.y > b.y + b.height || b.y > a.y + a.height,
            "no two labels meet");
}

/* The dots huddle around the place where two lines cross. Returns how many got a label. */
static size_t check_plot(size_t count, double spread)
{
    static const char *const texts[] = {"a.c", "FIT=best", "LIST=segregated,ORDER=address"};
    const struct box area = {0, 0, 800, 340};
    const struct line lines[] = {
        {{400, 0}, {400, 340}}, {{0, 110}, {800, 110}}, {{0, 170}, {800, 170}}};
    struct label *const labels = kit_alloc(count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = (struct label){
            {400 + 2 * spread * (uniform() - 0.5), 170 + spread * (uniform() - 0.5)}, texts[i % 3]};
    labels_place(labels, count, area, lines, KIT_COUNT(lines));
    size_t placed = 0;
    for (const struct label *label = labels; label < labels + count; label++) {
        if (!label->is_placed)
            continue;
        const struct box box = label->box;
        placed++;
        require(is_inside(box.x, box.y, area) &&
                    is_inside(box.x + box.width, box.y + box.height, area),
                "labels stay in the area");
        for (size_t i = 0; i < KIT_COUNT(lines); i++)
            require(!touches(lines[i], box), "no label crosses a line");
        for (size_t i = 0; i < count; i++)
            check_pair(label, &labels[i]);
    }
    free(labels);
    return placed;
}

static void check_labels(void)
{
    for (int i = 0; i < 10; i++)
        require(check_plot(12, 150) == 12, "a dozen dots all get labels");
    require(check_plot(6, 0) == 6, "so do dots in one place");
    require(check_plot(24, 40) < 24, "a crowd that cannot be labelled is not");
}

int main(int argc, char *argv[])
{
    require(argc == 2, "there is one argument");
    (strcmp(argv[1], "noise") == 0 ? check_noise : check_labels)();
    return 0;
}
