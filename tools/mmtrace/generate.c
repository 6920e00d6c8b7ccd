#include "generate.h"

#include <stdlib.h>
#include <string.h>

#include "composer.h"
#include "dice.h"
#include "driver/support/kit.h"
#include "habits.h"

struct generator {
    struct recipe recipe;
    struct composer out;
    uint32_t *pool; /* the handles that a pattern is holding on to, or 0 */
};

static uint64_t between(struct generator *generator, uint64_t least, uint64_t most)
{
    return dice_between(&generator->recipe.seed, least, most);
}

static uint64_t spread_between(struct generator *generator, uint64_t least, uint64_t most)
{
    return dice_spread(&generator->recipe.seed, least, most);
}

static bool wants_more(const struct generator *generator)
{
    return composer_ops(&generator->out) < generator->recipe.ops;
}

static void drop(struct generator *generator, uint64_t place)
{
    if (generator->pool[place])
        composer_free(&generator->out, generator->pool[place]);
    generator->pool[place] = 0;
}

static void replace(struct generator *generator, uint64_t place, uint64_t size)
{
    drop(generator, place);
    generator->pool[place] = composer_alloc(&generator->out, size);
}

static uint64_t any_place(struct generator *generator)
{
    return between(generator, 1, generator->recipe.blocks) - 1;
}

/* ---- Patterns ---- */

static void tiny(struct generator *generator)
{
    const uint64_t size = generator->recipe.size;
    for (uint64_t place = 0; place < 4; place++)
        replace(generator, place, size * (place + 1));
    drop(generator, 0);
    drop(generator, 2);
    drop(generator, 1);
    replace(generator, 0, 5 * size);
    replace(generator, 1, size / 2 + 1);
}

static void tiny_realloc(struct generator *generator)
{
    const uint64_t size = generator->recipe.size;
    replace(generator, 0, size);
    composer_resize(&generator->out, generator->pool[0], 2 * size);
    replace(generator, 1, size);
    composer_resize(&generator->out, generator->pool[0], 4 * size);
    composer_resize(&generator->out, generator->pool[0], size + 1);
    composer_resize(&generator->out, generator->pool[1], 3 * size);
}

static void coalesce(struct generator *generator)
{
    const uint64_t parts = generator->recipe.blocks;
    while (wants_more(generator)) {
        for (uint64_t place = 0; place < parts; place++)
            replace(generator, place, generator->recipe.size);
        const uint64_t first = any_place(generator);
        for (uint64_t i = 0; i < parts; i++)
            drop(generator, (first + i) % parts);
        composer_free(&generator->out,
                      composer_alloc(&generator->out, parts * generator->recipe.size));
    }
}

static void random_sizes(struct generator *generator)
{
    while (wants_more(generator)) {
        const uint64_t place = any_place(generator);
        replace(generator, place, between(generator, 1, generator->recipe.size));
    }
}

static void pinned(struct generator *generator)
{
    const uint64_t pin = generator->recipe.size, pairs = generator->recipe.blocks / 2;
    const uint64_t filler = between(generator, 4 * pin, 9 * pin);
    for (uint64_t place = 0; place < pairs; place++) {
        composer_alloc(&generator->out, pin);
        replace(generator, place, filler);
    }
    for (uint64_t place = 0; place < pairs; place++)
        drop(generator, place);
    for (uint64_t place = 0; place < pairs; place++)
        replace(generator, place, filler + pin);
}

static void grow(struct generator *generator)
{
    const uint64_t step = generator->recipe.size, note = spread_between(generator, 8, 256);
    uint64_t size = spread_between(generator, 256, 8192);
    const uint32_t buffer = composer_alloc(&generator->out, size);
    for (uint64_t turn = 0; wants_more(generator); turn++) {
        replace(generator, turn % 2, note);
        drop(generator, (turn + 1) % 2);
        composer_resize(&generator->out, buffer, size += step);
    }
}

static void doubling(struct generator *generator)
{
    uint64_t *const sizes = kit_alloc(generator->recipe.blocks, sizeof *sizes);
    while (wants_more(generator)) {
        const uint64_t place = any_place(generator);
        if (sizes[place] == 0 || 2 * sizes[place] > generator->recipe.size)
            replace(generator, place, sizes[place] = between(generator, 8, 32));
        else
            composer_resize(&generator->out, generator->pool[place], sizes[place] *= 2);
    }
    free(sizes);
}

/* A program has a few types of object, and uses some far more than others. */
static void churn(struct generator *generator)
{
    uint64_t types[12];
    for (size_t i = 0; i < KIT_COUNT(types); i++)
        types[i] =
            spread_between(generator, generator->recipe.size / 16 + 1, generator->recipe.size);
    while (wants_more(generator)) {
        const uint64_t place = any_place(generator);
        const uint64_t rarest = between(generator, 0, KIT_COUNT(types) - 1);
        replace(generator, place, types[between(generator, 0, rarest)]);
    }
}

static void phases(struct generator *generator)
{
    const uint64_t size = generator->recipe.size, blocks = generator->recipe.blocks;
    const uint64_t least = size / 64 + 1;
    while (wants_more(generator)) {
        const uint64_t typical = spread_between(generator, least, size);
        const uint64_t count = blocks * least * 2 / (typical + least);
        for (uint64_t place = 0; place < count; place++)
            replace(generator, place, between(generator, typical - typical / 4, typical));
        for (uint64_t place = 0; place < count; place++) {
            if (between(generator, 0, 99) == 0)
                generator->pool[place] = 0; /* It outlives its phase. */
            drop(generator, place);
        }
    }
}

/* The holes that fit are freed in the middle, so they lie behind others at either end of a list. */
static void buried(struct generator *generator)
{
    const uint64_t size = generator->recipe.size, holes = generator->recipe.blocks / 2;
    for (uint64_t place = 0; place < holes; place++) {
        replace(generator, place, place * 3 / holes == 1 ? size : size - size / 64);
        composer_alloc(&generator->out, size);
    }
    for (uint64_t place = 0; place < holes; place++)
        drop(generator, place);
    for (uint64_t place = 0; place < holes / 3; place++)
        replace(generator, place, size);
}

/* Each round's large block needs the room that the last round's small ones have just left. */
static void comb(struct generator *generator)
{
    const uint64_t size = generator->recipe.size, blocks = generator->recipe.blocks;
    while (wants_more(generator)) {
        for (uint64_t place = 0; place < blocks; place++)
            replace(generator, place, (between(generator, size / 2, size) + 7) / 8 * 8);
        replace(generator, blocks, blocks * size / 3);
        for (uint64_t place = 1; place < blocks; place += 2)
            drop(generator, place);
        replace(generator, blocks + 1, blocks * size / 3);
        for (uint64_t place = 0; place < blocks + 2; place++)
            drop(generator, place);
    }
}

static void play(struct generator *generator, struct habit habit)
{
    habit.blocks = generator->recipe.blocks;
    habit.turns = generator->recipe.ops;
    habit.end = 100;
    habits_play(&(struct habits){{habit}, 1}, generator->recipe.seed, &generator->out);
}

static void shrink(struct generator *generator)
{
    const uint64_t size = generator->recipe.size, factor = spread_between(generator, 2, 64);
    play(generator, (struct habit){KEEP_QUEUE, MAKE_SHRUNK, size, size, 50, .factor = factor});
}

static void survivors(struct generator *generator)
{
    const uint64_t size = generator->recipe.size, clump = between(generator, 1, 3);
    play(generator, (struct habit){KEEP_PHASES, MAKE_PLAIN, size, 5 * size, .survivor_odds = 40,
                                   .clump = clump});
}

/* Its habits go to stderr, since a trace has no place for them. */
static void mixed(struct generator *generator)
{
    const struct habits habits = habits_choose(&generator->recipe);
    habits_describe(stderr, &habits);
    habits_play(&habits, generator->recipe.seed, &generator->out);
}

static const struct pattern {
    const char *name;
    void (*run)(struct generator *generator);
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
    {"shrink", shrink, 16, 1000, 5000, 20000, "asks for too much, then shrinks to SIZE or less"},
    {"survivors", survivors, 16, 64, 8000, 64000,
     "phases of SIZE, twice SIZE and so on, each leaving a few blocks behind"},
    {"mixed", mixed, 128, 32768, 16000, 1,
     "up to four habits chosen by the seed, with sizes up to SIZE"},
};

void generate_list_patterns(FILE *out)
{
    for (size_t i = 0; i < KIT_COUNT(patterns); i++)
        fprintf(out, "  %-13s %s\n", patterns[i].name, patterns[i].help);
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

void generate_trace(const char *name, struct recipe recipe, const char *path)
{
    const struct pattern *const pattern = find_pattern(name);
    struct generator generator = {recipe, composer_begin(), NULL};
    if (recipe.size == 0)
        generator.recipe.size = spread_between(&generator, pattern->least_size, pattern->most_size);
    if (recipe.blocks == 0)
        generator.recipe.blocks = pattern->blocks;
    if (recipe.ops == 0)
        generator.recipe.ops = pattern->ops > 6 * recipe.blocks ? pattern->ops : 6 * recipe.blocks;
    generator.pool = kit_alloc((size_t)generator.recipe.blocks + 4, sizeof *generator.pool);
    pattern->run(&generator);
    composer_free_all(&generator.out);
    composer_save(&generator.out, path, &trace_generated);
    free(generator.pool);
}
