/* Usage: properties noise | plot DOTS SPREAD SEED. The parts of a comparison that need no timing.
 */
#include "tools/compare/policies.h"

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
    struct timings timings = {.count = 0};
    while (timings.count < rounds)
        difference_add_timing(&timings,
                              secs * (1 + 0.02 * uniform() + (uniform() < busy ? uniform() : 0)));
    return (struct speed){1 / timings.secs[0], 1 / difference_usual_secs(&timings), rounds};
}

static double share_called_real(double ratio, double busy, size_t rounds)
{
    enum { TRIALS = 10000 };
    double real = 0;
    for (int i = 0; i < TRIALS; i++)
        real +=
            difference_judge(simulate(1, busy, rounds), simulate(1 / ratio, busy, rounds)).is_real;
    return real / TRIALS;
}

static void check_noise(void)
{
    for (size_t rounds = 1; rounds <= MOST_ROUNDS; rounds++)
        for (int quarters = 0; quarters <= 4; quarters++)
            require(share_called_real(1, quarters / 4.0, rounds) < 0.01, "equals are noise");
    require(share_called_real(1, 1, MOST_ROUNDS) < 0.001, "all the rounds are seldom misled");
    require(share_called_real(1.02, 0, MOST_ROUNDS) == 0, "what layout can do is noise");
    require(share_called_real(1.1, 0.1, MOST_ROUNDS) > 0.95, "10% faster shows");
    require(share_called_real(0.9, 0.1, MOST_ROUNDS) > 0.95, "10% slower shows");
    require(share_called_real(10, 1, 1) == 1, "one round can show a factor of ten");
}

/* ---- Labels ---- */

/* The dots huddle around the place where two lines cross. Returns how many got no label. */
static int draw_plot(size_t count, double spread)
{
    static const char *const texts[] = {"a.c", "FIT=best", "LIST=segregated,ORDER=address"};
    const struct plot plot = {stdout, .area = {0, 0, 800, 340}};
    const struct box lines[] = {{400, 0, 0, 340}, {0, 110, 800, 0}, {0, 170, 800, 0}};
    struct labelling layout = {.plot = &plot};
    for (const struct box *line = lines; line < lines + KIT_COUNT(lines); line++) {
        KIT_PUSH(layout.lines, layout.line_count, *line);
        svg_line(stdout, line->x, line->y, line->x + line->width, line->y + line->height, SVG_INK);
    }
    for (size_t i = 0; i < count; i++) {
        const double x = 400 + 2 * spread * (uniform() - 0.5), y = 170 + spread * (uniform() - 0.5);
        KIT_PUSH(layout.solids, layout.solid_count, (struct box){x - 5, y - 5, 10, 10});
        svg_dot(stdout, x, y, SVG_INK, NULL);
    }
    int unlabelled = 0;
    for (size_t i = 0; i < count; i++)
        unlabelled +=
            !labels_draw(&layout, layout.solids[i].x + 5, layout.solids[i].y + 5, texts[i % 3]);
    for (const struct box *box = layout.solids; box < layout.solids + layout.solid_count; box++)
        require(box->x >= 0 && box->y >= 0 && box->x + box->width <= plot.area.width &&
                    box->y + box->height <= plot.area.height,
                "labels stay in the area");
    return unlabelled;
}

int main(int argc, char *argv[])
{
    if (argc == 2) {
        check_noise();
        return 0;
    }
    require(argc == 5, "a plot has three arguments");
    seed = strtoull(argv[4], NULL, 10);
    fprintf(stderr, "%d unlabelled\n",
            draw_plot(strtoul(argv[2], NULL, 10), strtod(argv[3], NULL)));
    return 0;
}
