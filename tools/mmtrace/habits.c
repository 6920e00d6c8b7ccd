/* Workloads made of habits: each is one part of a program, with its own way of using memory. */
#include "dice.h"
#include "mmtrace.h"

enum { TICKS = 20000 }; /* A run is this many rounds of turns. */

/* ---- Choosing ---- */

/* Programs ask for multiples of 8 far more often than chance would. */
static uint64_t choose_size(uint64_t *seed, uint64_t most)
{
    const uint64_t size = dice_spread(seed, most < 8 ? 1 : 8, most);
    return size >= 8 && dice_one_in(seed, 2) ? size / 8 * 8 : size;
}

struct habit habit_choose(struct parameters *limits)
{
    static const uint64_t spreads[] = {0, 0, 0, 25, 50, 100};
    uint64_t *const seed = &limits->seed;
    struct habit habit = {.start = 0, .end = 100};
    habit.lifetime = (enum lifetime)dice_between(seed, KEEP_QUEUE, KEEP_PHASES);
    if (dice_one_in(seed, 2))
        habit.growth = (enum growth)dice_between(seed, MAKE_SHRUNK, MAKE_COPIED);
    habit.first_size = choose_size(seed, limits->size);
    habit.last_size = dice_one_in(seed, 3) ? choose_size(seed, limits->size) : habit.first_size;
    habit.spread = spreads[dice_between(seed, 0, KIT_COUNT(spreads) - 1)];
    habit.factor = dice_spread(seed, 2, 64);

    /* Large objects come in smaller numbers, so that no habit drowns out the rest. */
    const uint64_t larger = KIT_MAX(habit.first_size, habit.last_size);
    habit.blocks =
        1 + dice_spread(seed, limits->blocks / 16 + 1, limits->blocks) * 64 / (64 + larger);
    habit.turns = habit.blocks * dice_spread(seed, 2, 16);
    habit.survivor_odds = dice_one_in(seed, 2) ? dice_spread(seed, 8, 512) : 0;
    habit.clump = dice_between(seed, 1, 3);
    if (dice_one_in(seed, 2)) {
        habit.start = dice_between(seed, 0, 80);
        habit.end = dice_between(seed, habit.start + 10, 100);
    }
    return habit;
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
    const uint64_t turn = habit->lifetime == KEEP_PHASES ? player->scale : player->turn;
    const uint64_t size =
        (habit->first_size * (habit->turns - turn) + habit->last_size * turn) / habit->turns;
    return dice_between(&player->seed, size - size * habit->spread / 100, size);
}

static uint32_t regrow(struct player *player, uint32_t handle, uint64_t size)
{
    if (player->habit->growth != MAKE_COPIED) {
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
    uint64_t now = habit->growth == MAKE_PLAIN    ? size
                   : habit->growth == MAKE_SHRUNK ? size * habit->factor
                                                  : size / habit->factor + 1;
    uint32_t handle = composer_alloc(player->out, now);
    while (now != size) {
        now = KIT_MIN(2 * now, size);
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
        player->goal = habit->lifetime == KEEP_PHASES ? 0 : habit->blocks - 1;
    if (habit->lifetime == KEEP_STACK)
        player->goal = dice_between(&player->seed, 0, habit->blocks);
    player->scale = player->turn;
}

static void take_turn(struct player *player)
{
    const enum lifetime lifetime = player->habit->lifetime;
    while (player->count == player->goal)
        choose_goal(player);
    if (player->count < player->goal)
        *kept_at(player, player->count++) = make_block(player);
    else if (lifetime == KEEP_POOL)
        drop_block(player, dice_between(&player->seed, 0, player->count - 1));
    else
        drop_block(player, lifetime == KEEP_STACK ? player->count - 1 : 0);
    player->turn++;
}

static uint64_t turns_due(const struct habit *habit, uint64_t tick)
{
    const uint64_t start = habit->start * TICKS / 100, end = habit->end * TICKS / 100;
    return tick < start ? 0 : habit->turns * (KIT_MIN(tick, end) - start) / (end - start);
}

static void play_until(struct player *player, uint64_t tick)
{
    while (player->turn < turns_due(player->habit, tick))
        take_turn(player);
    while (player->turn == player->habit->turns && player->count > 0)
        drop_block(player, 0);
}

void habits_play(const struct habit habits[], size_t count, uint64_t seed, struct composer *out)
{
    struct player players[MOST_HABITS];
    for (size_t i = 0; i < count; i++) {
        players[i] = (struct player){&habits[i], out, .seed = kit_random(&seed)};
        players[i].kept = kit_alloc((size_t)habits[i].blocks, sizeof(uint32_t));
    }
    for (uint64_t tick = 1; tick <= TICKS; tick++)
        for (size_t i = 0; i < count; i++)
            play_until(&players[i], tick);
}

/* ---- Describing ---- */

void habit_describe(FILE *out, const struct habit *habit)
{
    static const char *const lifetimes[] = {"a queue", "a stack", "a pool", "phases"};
    static const char *const growths[] = {"", "shrunk", "grown by realloc", "grown by copying"};
    fprintf(out, "%3" PRIu64 "-%" PRIu64 "%%: %s of %" PRIu64 " blocks of %" PRIu64, habit->start,
            habit->end, lifetimes[habit->lifetime], habit->blocks, habit->first_size);
    if (habit->last_size != habit->first_size)
        fprintf(out, " drifting to %" PRIu64, habit->last_size);
    fputs(" bytes", out);
    if (habit->spread > 0)
        fprintf(out, " or up to %" PRIu64 "%% less", habit->spread);
    if (habit->growth != MAKE_PLAIN)
        fprintf(out, ", %s %" PRIu64 "-fold", growths[habit->growth], habit->factor);
    if (habit->survivor_odds > 0)
        fprintf(out, "; %" PRIu64 " in %" PRIu64 " survive", habit->clump, habit->survivor_odds);
    fputc('\n', out);
}
