/* Seeded synthetic traces. The same arguments give the same trace on every machine. */
#include "dice.h"
#include "mmtrace.h"

/* A run makes one trace. */
static struct parameters wanted;
static struct composer out;
static uint32_t *pool; /* the handles that a pattern is holding on to, or 0 */

static uint64_t between(uint64_t least, uint64_t most)
{
    return dice_between(&wanted.seed, least, most);
}

static uint64_t spread_between(uint64_t least, uint64_t most)
{
    return dice_spread(&wanted.seed, least, most);
}

static bool wants_more(void)
{
    return out.trace.count < wanted.ops;
}

static void drop(uint64_t place)
{
    if (pool[place])
        composer_free(&out, pool[place]);
    pool[place] = 0;
}

static void replace(uint64_t place, uint64_t size)
{
    drop(place);
    pool[place] = composer_alloc(&out, size);
}

static uint64_t any_place(void)
{
    return between(1, wanted.blocks) - 1;
}

/* ---- Patterns ---- */

static void tiny(void)
{
    const uint64_t size = wanted.size;
    for (uint64_t place = 0; place < 4; place++)
        replace(place, size * (place + 1));
    drop(0);
    drop(2);
    drop(1);
    replace(0, 5 * size);
    replace(1, size / 2 + 1);
}

static void tiny_realloc(void)
{
    const uint64_t size = wanted.size;
    replace(0, size);
    composer_resize(&out, pool[0], 2 * size);
    replace(1, size);
    composer_resize(&out, pool[0], 4 * size);
    composer_resize(&out, pool[0], size + 1);
    composer_resize(&out, pool[1], 3 * size);
}

static void coalesce(void)
{
    const uint64_t parts = wanted.blocks;
    while (wants_more()) {
        for (uint64_t place = 0; place < parts; place++)
            replace(place, wanted.size);
        const uint64_t first = any_place();
        for (uint64_t i = 0; i < parts; i++)
            drop((first + i) % parts);
        composer_free(&out, composer_alloc(&out, parts * wanted.size));
    }
}

static void random_sizes(void)
{
    while (wants_more()) {
        const uint64_t place = any_place();
        replace(place, between(1, wanted.size));
    }
}

static void pinned(void)
{
    const uint64_t pin = wanted.size, pairs = wanted.blocks / 2;
    const uint64_t filler = between(4 * pin, 9 * pin);
    for (uint64_t place = 0; place < pairs; place++) {
        composer_alloc(&out, pin);
        replace(place, filler);
    }
    for (uint64_t place = 0; place < pairs; place++)
        drop(place);
    for (uint64_t place = 0; place < pairs; place++)
        replace(place, filler + pin);
}

static void grow(void)
{
    const uint64_t step = wanted.size, note = spread_between(8, 256);
    uint64_t size = spread_between(256, 8192);
    const uint32_t buffer = composer_alloc(&out, size);
    for (uint64_t turn = 0; wants_more(); turn++) {
        replace(turn % 2, note);
        drop((turn + 1) % 2);
        composer_resize(&out, buffer, size += step);
    }
}

static void doubling(void)
{
    uint64_t *const sizes = kit_alloc(wanted.blocks, sizeof *sizes);
    while (wants_more()) {
        const uint64_t place = any_place();
        if (sizes[place] == 0 || 2 * sizes[place] > wanted.size)
            replace(place, sizes[place] = between(8, 32));
        else
            composer_resize(&out, pool[place], sizes[place] *= 2);
    }
    free(sizes);
}

/* A program has a few types of object, and uses some far more than others. */
static void churn(void)
{
    uint64_t types[12];
    for (size_t i = 0; i < KIT_COUNT(types); i++)
        types[i] = spread_between(wanted.size / 16 + 1, wanted.size);
    while (wants_more()) {
        const uint64_t place = any_place();
        const uint64_t rarest = between(0, KIT_COUNT(types) - 1);
        replace(place, types[between(0, rarest)]);
    }
}

static void phases(void)
{
    const uint64_t size = wanted.size, blocks = wanted.blocks;
    const uint64_t least = size / 64 + 1;
    while (wants_more()) {
        const uint64_t typical = spread_between(least, size);
        const uint64_t count = blocks * least * 2 / (typical + least);
        for (uint64_t place = 0; place < count; place++)
            replace(place, between(typical - typical / 4, typical));
        for (uint64_t place = 0; place < count; place++) {
            if (between(0, 99) == 0)
                pool[place] = 0; /* It outlives its phase. */
            drop(place);
        }
    }
}

/* The holes that fit are freed in the middle, so they lie behind others at either end of a list. */
static void buried(void)
{
    const uint64_t size = wanted.size, holes = wanted.blocks / 2;
    for (uint64_t place = 0; place < holes; place++) {
        replace(place, place * 3 / holes == 1 ? size : size - size / 64);
        composer_alloc(&out, size);
    }
    for (uint64_t place = 0; place < holes; place++)
        drop(place);
    for (uint64_t place = 0; place < holes / 3; place++)
        replace(place, size);
}

/* Each round's large block needs the room that the last round's small ones have just left. */
static void comb(void)
{
    const uint64_t size = wanted.size, blocks = wanted.blocks;
    while (wants_more()) {
        for (uint64_t place = 0; place < blocks; place++)
            replace(place, (between(size / 2, size) + 7) / 8 * 8);
        replace(blocks, blocks * size / 3);
        for (uint64_t place = 1; place < blocks; place += 2)
            drop(place);
        replace(blocks + 1, blocks * size / 3);
        for (uint64_t place = 0; place < blocks + 2; place++)
            drop(place);
    }
}

/* A small block comes before each copy is made, or before or after the old one is freed. */
static void copied(void)
{
    const uint64_t buffers = between(1, 3), moment = between(0, 2);
    const uint64_t small = spread_between(16, 1000), start = spread_between(100, 5000);
    const uint64_t least_small = between(0, 1) ? small : 8;
    const uint64_t least_step = between(0, 1) ? wanted.size : 1;
    uint64_t sizes[] = {start, start, start};
    for (uint64_t step = 0, place = 0; wants_more(); step++) {
        if (step % 3 == moment)
            replace(4 + step / 3 % wanted.blocks, between(least_small, small));
        if (step % 3 == 0) {
            place = step / 3 % buffers;
            pool[3] = pool[place];
            pool[place] = composer_alloc(&out, sizes[place] += between(least_step, wanted.size));
        } else {
            drop(3);
        }
    }
}

static void play(struct habit habit)
{
    habit.blocks = wanted.blocks;
    habit.turns = wanted.ops;
    habit.end = 100;
    habits_play(&habit, 1, wanted.seed, &out);
}

static void shrink(void)
{
    const uint64_t size = wanted.size, factor = spread_between(2, 64);
    play((struct habit){KEEP_QUEUE, MAKE_SHRUNK, size, size, 50, .factor = factor});
}

static void survivors(void)
{
    const uint64_t size = wanted.size, clump = between(1, 3);
    play((struct habit){KEEP_PHASES, MAKE_PLAIN, size, 5 * size, .survivor_odds = 40,
                        .clump = clump});
}

/* Its habits go to stderr, since a trace has no place for them. */
static void mixed(void)
{
    struct habit habits[MOST_HABITS];
    const size_t count = (size_t)between(1, MOST_HABITS);
    for (size_t i = 0; i < count; i++) {
        habits[i] = habit_choose(&wanted);
        habit_describe(stderr, &habits[i]);
    }
    habits_play(habits, count, wanted.seed, &out);
}

static const struct pattern {
    const char *name;
    void (*run)(void);
    uint64_t least_size, most_size, blocks, ops;
    const char *help;
} patterns[] = {
    {"tiny", tiny, 16, 200, 4, 1, "a dozen ops that split and merge blocks of a few times SIZE"},
    {"tiny-realloc", tiny_realloc, 16, 200, 2, 1, "eight ops that grow, move and shrink a block"},
    {"coalesce", coalesce, 1000, 8000, 3, 12000,
     "frees BLOCKS neighbours of SIZE, then asks for their sum"},
    {"random", random_sizes, 4000, 32000, 600, 6000,
     "replaces blocks at random, with sizes up to SIZE"},
    {"pinned", pinned, 12, 200, 3000, 1,
     "leaves holes between blocks of SIZE, then asks for more than a hole"},
    {"grow", grow, 4, 128, 2, 9000,
     "grows one block by SIZE at a time, among short-lived small ones"},
    {"doubling", doubling, 4000, 64000, 100, 9000,
     "doubles BLOCKS blocks by realloc, each up to SIZE"},
    {"churn", churn, 64, 256, 2000, 20000, "replaces objects of a dozen sizes up to SIZE"},
    {"phases", phases, 1000, 4000, 3000, 20000,
     "fills and empties the heap, with a new size up to SIZE each time"},
    {"buried", buried, 2000, 8000, 2000, 1,
     "asks for SIZE when the holes that fit lie behind slightly smaller ones"},
    {"comb", comb, 32, 256, 1500, 60000,
     "frees every other block of up to SIZE, asks for a large one, and starts again"},
    {"copied", copied, 8, 1000, 2000, 6000,
     "grows up to three buffers by malloc, copy and free, among BLOCKS small blocks"},
    {"shrink", shrink, 16, 1000, 5000, 20000, "asks for too much, then shrinks to SIZE or less"},
    {"survivors", survivors, 16, 64, 8000, 64000,
     "phases of SIZE, twice SIZE and so on, each leaving a few blocks behind"},
    {"mixed", mixed, 128, 32768, 16000, 1,
     "up to four habits chosen by the seed, with sizes up to SIZE"},
};

void generate_list_patterns(FILE *stream)
{
    for (size_t i = 0; i < KIT_COUNT(patterns); i++)
        fprintf(stream, "  %-13s %s\n", patterns[i].name, patterns[i].help);
}

static const struct pattern *find_pattern(const char *name)
{
    for (size_t i = 0; i < KIT_COUNT(patterns); i++)
        if (strcmp(patterns[i].name, name) == 0)
            return &patterns[i];
    fprintf(stderr, "There is no pattern '%s'. The patterns are:\n", name);
    generate_list_patterns(stderr);
    exit(STATUS_BAD_INPUT);
}

void generate_trace(const char *name, struct parameters parameters, const char *path)
{
    const struct pattern *const pattern = find_pattern(name);
    wanted = parameters;
    if (wanted.size == 0)
        wanted.size = spread_between(pattern->least_size, pattern->most_size);
    if (wanted.blocks == 0)
        wanted.blocks = pattern->blocks;
    if (wanted.ops == 0)
        wanted.ops = KIT_MAX(pattern->ops, 6 * parameters.blocks);
    out = composer_begin();
    pool = kit_alloc((size_t)wanted.blocks + 4, sizeof *pool);
    pattern->run();
    composer_free_all(&out);
    trace_save(&out.trace, path, TRACE_GENERATED);
}
