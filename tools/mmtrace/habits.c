#include "habits.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dice.h"

enum { TICKS = 20000 }; /* A run is this many rounds of turns. */

/* ---- Choosing ---- */

/* Programs ask for multiples of 8 far more often than chance would. */
static uint64_t choose_size(uint64_t *seed, uint64_t most)
{
    const uint64_t size = dice_spread(seed, most < 8 ? 1 : 8, most);
    return size >= 8 && dice_one_in(seed, 2) ? size / 8 * 8 : size;
}

static struct habit choose_habit(struct recipe *recipe)
{
    static const uint64_t spreads[] = {0, 0, 0, 25, 50, 100};
    uint64_t *const seed = &recipe->seed;
    struct habit habit = {.start = 0, .end = 100};
    habit.keeping = (enum keeping)dice_between(seed, KEEP_QUEUE, KEEP_PHASES);
    if (dice_one_in(seed, 2))
        habit.making = (enum making)dice_between(seed, MAKE_SHRUNK, MAKE_COPIED);
    habit.first_size = choose_size(seed, recipe->size);
    habit.last_size = dice_one_in(seed, 3) ? choose_size(seed, recipe->size) : habit.first_size;
    habit.spread = spreads[dice_between(seed, 0, KIT_COUNT(spreads) - 1)];
    habit.factor = dice_spread(seed, 2, 64);

    /* Large objects come in smaller numbers, so that no habit drowns out the rest. */
    const uint64_t larger = habit.first_size > habit.last_size ? habit.first_size : habit.last_size;
    habit.blocks =
        1 + dice_spread(seed, recipe->blocks / 16 + 1, recipe->blocks) * 64 / (64 + larger);
    habit.turns = habit.blocks * dice_spread(seed, 2, 16);
    habit.survivor_odds = dice_one_in(seed, 2) ? dice_spread(seed, 8, 512) : 0;
    habit.clump = dice_between(seed, 1, 3);
    if (dice_one_in(seed, 2)) {
        habit.start = dice_between(seed, 0, 80);
        habit.end = dice_between(seed, habit.start + 10, 100);
    }
    return habit;
}

struct habits habits_choose(struct recipe *recipe)
{
    struct habits habits = {.count = (size_t)dice_between(&recipe->seed, 1, HABITS_MOST)};
    for (size_t i = 0; i < habits.count; i++)
        habits.each[i] = choose_habit(recipe);
    return habits;
}

/* ---- Playing ---- */

struct player {
    const struct habit *habit;
    struct composer *out;
    uint64_t seed, turn;
    uint32_t *kept; /* a ring of habit->blocks handles */
    uint64_t oldest, count;
    uint64_t goal;  /* the count that a stack or a phase is heading for */
    uint64_t scale; /* the turn whose size applies: a phase keeps one size throughout */
    uint64_t survivors_due;
};

static uint64_t next_size(struct player *player)
{
    const struct habit *const habit = player->habit;
    const uint64_t turn = habit->keeping == KEEP_PHASES ? player->scale : player->turn;
    const uint64_t size =
        (habit->first_size * (habit->turns - turn) + habit->last_size * turn) / habit->turns;
    return dice_between(&player->seed, size - size * habit->spread / 100, size);
}

static uint32_t regrow(struct player *player, uint32_t handle, uint64_t size)
{
    if (player->habit->making != MAKE_COPIED) {
        composer_resize(player->out, handle, size);
        return handle;
    }
    const uint32_t copy = composer_alloc(player->out, size);
    composer_free(player->out, handle);
    return copy;
}

static uint32_t make_block(struct player *player)
{
    const struct habit *const habit = player->habit;
    const uint64_t size = next_size(player);
    uint64_t now = habit->making == MAKE_PLAIN    ? size
                   : habit->making == MAKE_SHRUNK ? size * habit->factor
                                                  : size / habit->factor + 1;
    uint32_t handle = composer_alloc(player->out, now);
    while (now != size) {
        now = 2 * now < size ? 2 * now : size;
        handle = regrow(player, handle, now);
    }
    return handle;
}

static uint32_t *kept_at(const struct player *player, uint64_t age)
{
    return &player->kept[(player->oldest + age) % player->habit->blocks];
}

static void drop_block(struct player *player, uint64_t age)
{
    const struct habit *const habit = player->habit;
    if (habit->survivor_odds && dice_one_in(&player->seed, habit->survivor_odds))
        player->survivors_due = habit->clump;
    if (player->survivors_due > 0)
        player->survivors_due--;
    else
        composer_free(player->out, *kept_at(player, age));
    if (age + 1 < player->count) {
        *kept_at(player, age) = *kept_at(player, 0);
        player->oldest++;
    }
    player->count--;
}

/* A queue or a pool stays full, a phase fills and empties, and a stack wanders. */
static void choose_goal(struct player *player)
{
    const struct habit *const habit = player->habit;
    if (player->count < habit->blocks)
        player->goal = habit->blocks;
    else
        player->goal = habit->keeping == KEEP_PHASES ? 0 : habit->blocks - 1;
    if (habit->keeping == KEEP_STACK)
        player->goal = dice_between(&player->seed, 0, habit->blocks);
    player->scale = player->turn;
}

static void take_turn(struct player *player)
{
    const enum keeping keeping = player->habit->keeping;
    while (player->count == player->goal)
        choose_goal(player);
    if (player->count < player->goal)
        *kept_at(player, player->count++) = make_block(player);
    else if (keeping == KEEP_POOL)
        drop_block(player, dice_between(&player->seed, 0, player->count - 1));
    else
        drop_block(player, keeping == KEEP_STACK ? player->count - 1 : 0);
    player->turn++;
}

static uint64_t turns_due(const struct habit *habit, uint64_t tick)
{
    const uint64_t start = habit->start * TICKS / 100, end = habit->end * TICKS / 100;
    return tick < start ? 0 : habit->turns * ((tick < end ? tick : end) - start) / (end - start);
}

static void play_until(struct player *player, uint64_t tick)
{
    while (player->turn < turns_due(player->habit, tick))
        take_turn(player);
    while (player->turn == player->habit->turns && player->count > 0)
        drop_block(player, 0);
}

void habits_play(const struct habits *habits, uint64_t seed, struct composer *out)
{
    struct player players[HABITS_MOST];
    for (size_t i = 0; i < habits->count; i++) {
        players[i] = (struct player){&habits->each[i], out, .seed = kit_random(&seed)};
        players[i].kept = kit_alloc((size_t)habits->each[i].blocks, sizeof(uint32_t));
    }
    for (uint64_t tick = 1; tick <= TICKS; tick++)
        for (size_t i = 0; i < habits->count; i++)
            play_until(&players[i], tick);
    for (size_t i = 0; i < habits->count; i++)
        free(players[i].kept);
}

/* ---- Describing ---- */

static void describe(FILE *out, const struct habit *habit)
{
    static const char *const keepings[] = {"a queue", "a stack", "a pool", "phases"};
    static const char *const makings[] = {"", "shrunk", "grown by realloc", "grown by copying"};
    fprintf(out, "%3" PRIu64 "-%" PRIu64 "%%: %s of %" PRIu64 " blocks of %" PRIu64, habit->start,
            habit->end, keepings[habit->keeping], habit->blocks, habit->first_size);
    if (habit->last_size != habit->first_size)
        fprintf(out, " drifting to %" PRIu64, habit->last_size);
    fputs(" bytes", out);
    if (habit->spread > 0)
        fprintf(out, " or up to %" PRIu64 "%% less", habit->spread);
    if (habit->making != MAKE_PLAIN)
        fprintf(out, ", %s %" PRIu64 "-fold", makings[habit->making], habit->factor);
    if (habit->survivor_odds > 0)
        fprintf(out, "; %" PRIu64 " in %" PRIu64 " survive", habit->clump, habit->survivor_odds);
    fputc('\n', out);
}

void habits_describe(FILE *out, const struct habits *habits)
{
    for (size_t i = 0; i < habits->count; i++)
        describe(out, &habits->each[i]);
}
