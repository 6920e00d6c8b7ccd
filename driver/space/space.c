/*
 * Where the heap's space went, worked out from the addresses that the allocator returned and the
 * sizes in the headers before them.
 */
#include "space.h"

/* Two 8-byte tags and padding to 16 stay below this, so a longer gap is something else. */
enum { LEAST_HOLE = 32 };

const char *const space_part_names[] = {"payload", "tags and padding", "slack",
                                        "holes",   "other gaps",       "unused end"};

/* ---- Counting things by size ---- */

struct tally {
    struct idmap index_of_size; /* from 1 */
    struct space_group *groups;
    size_t count;
};

static void tally_add(struct tally *tally, struct space_group one)
{
    uint32_t *const index = idmap_at(&tally->index_of_size, one.size);
    if (*index == 0) {
        KIT_PUSH(tally->groups, tally->count, one);
        *index = (uint32_t)tally->count;
    } else {
        struct space_group *const group = &tally->groups[*index - 1];
        group->count++;
        group->bytes += one.bytes;
        group->unlike += one.below != group->below || one.above != group->above;
    }
}

static int most_bytes_first(const void *one, const void *other)
{
    const struct space_group *const a = one, *const b = other;
    return a->bytes != b->bytes ? KIT_ORDER(b->bytes, a->bytes) : KIT_ORDER(b->size, a->size);
}

static void tally_finish(struct tally *tally, struct space_group top[SPACE_TOP])
{
    if (tally->count > 0) {
        qsort(tally->groups, tally->count, sizeof *tally->groups, most_bytes_first);
        memcpy(top, tally->groups,
               (tally->count < SPACE_TOP ? tally->count : SPACE_TOP) * sizeof *top);
    }
    idmap_free(&tally->index_of_size);
    free(tally->groups);
}

/* ---- The heap at its peak ---- */

/* The smallest gap between neighbours is what a block's tags take, even beside a hole. */
static size_t tag_size(const struct extent blocks[])
{
    size_t least = LEAST_HOLE;
    for (size_t i = 1; blocks[i - 1].size > 0 && blocks[i].size > 0; i++)
        if (blocks[i].offset - extent_end(blocks[i - 1]) < least)
            least = blocks[i].offset - extent_end(blocks[i - 1]);
    return least < LEAST_HOLE ? least : 0;
}

/* How much of a gap is a hole: what is known to be free, and the tags that lay around that. */
static size_t hole_in(const struct pass *pass, struct extent gap, size_t tags)
{
    const size_t known = pass_freed_within(pass, gap).size;
    return known > 0 && gap.size - known < (size_t)2 * LEAST_HOLE ? gap.size - tags : known;
}

static void split_heap(struct space *space, const struct result *result)
{
    struct pass pass = pass_begin(result, space->split_op + 1);
    struct extent *const blocks = history_sorted(&pass.walk), below = {0};
    const size_t tags = tag_size(blocks);
    struct tally holes = {0}, others = {0};
    for (size_t i = 0; blocks[i].size > 0; below = blocks[i++]) {
        const size_t next = blocks[i + 1].size > 0 ? blocks[i + 1].offset : space->heap_size;
        blocks[i].slack = KIT_MIN(blocks[i].slack, next - extent_end(blocks[i]));
        const size_t start = extent_end(below) + below.slack;
        const struct extent gap = {start, .size = blocks[i].offset - start};
        const size_t spare = gap.size < LEAST_HOLE ? 0 : gap.size - tags;
        const size_t hole = spare > 0 ? hole_in(&pass, gap, tags) : 0;
        space->live_bytes += blocks[i].size;
        space->parts[SPACE_TAGS] += gap.size - spare;
        space->parts[SPACE_SLACK] += blocks[i].slack;
        space->parts[SPACE_HOLES] += hole;
        space->parts[SPACE_OTHER] += spare - hole;
        space->block_count++;
        space->hole_count += hole > 0;
        space->slackest = blocks[i].slack > space->slackest.slack ? blocks[i] : space->slackest;
        const size_t size = hole > 0 ? hole : spare;
        if (size > 0)
            tally_add(hole > 0 ? &holes : &others,
                      (struct space_group){size, 1, size, gap.offset, .below = below.size,
                                           .above = blocks[i].size});
    }
    space->parts[SPACE_END] = space->heap_size - extent_end(below) - below.slack;
    tally_finish(&holes, space->holes);
    tally_finish(&others, space->others);
    free(blocks);
    pass_end(&pass);
}

static void find_tenants(struct space *space, const struct result *result)
{
    struct history_walk walk = history_begin(result);
    while (walk.done <= space->split_op && history_next(&walk)) {
        if (walk.added.size > 0 && walk.added.offset == space->slackest.offset)
            space->slackest_op = walk.done - 1;
        for (struct space_group *hole = space->holes; hole < space->holes + SPACE_TOP; hole++)
            if (hole->example + hole->size / 2 - walk.removed.offset < walk.removed.size)
                hole->tenant = walk.removed.size;
    }
    history_end(&walk);
}

/* ---- The heap over time ---- */

static size_t largest_hole_before(const struct result *result, size_t op)
{
    struct pass pass = pass_begin(result, op);
    struct extent *const blocks = history_sorted(&pass.walk);
    size_t largest = 0;
    for (size_t i = 0; i == 0 || blocks[i - 1].size > 0; i++) {
        const size_t start = i > 0 ? extent_end(blocks[i - 1]) : 0;
        const size_t end = blocks[i].size > 0 ? blocks[i].offset : pass.walk.heap_size;
        const size_t hole =
            pass_freed_within(&pass, (struct extent){start, .size = end - start}).size;
        largest = KIT_MAX(hole, largest);
    }
    free(blocks);
    pass_end(&pass);
    return largest;
}

/*
 * Growth that freed bytes could have saved. Each freed byte excuses one byte of growth, and only
 * until it is used again: then the heap would have had to grow anyway. So the sum is never more
 * than the heap wastes.
 */
struct claims {
    struct claim {
        size_t op;
        uint64_t bytes;
    } * stack;
    size_t count;
    uint64_t bytes;
};

static void withdraw_claims(struct claims *claims, uint64_t freed_bytes)
{
    while (claims->bytes > freed_bytes) {
        struct claim *const last = &claims->stack[claims->count - 1];
        const uint64_t excess = claims->bytes - freed_bytes;
        const uint64_t withdrawn = excess < last->bytes ? excess : last->bytes;
        last->bytes -= withdrawn;
        claims->bytes -= withdrawn;
        claims->count -= last->bytes == 0;
    }
}

static void group_claims(struct space *space, const struct claims *claims,
                         const struct result *result)
{
    struct tally growths = {0};
    for (size_t i = 0; i < claims->count; i++) {
        const struct claim claim = claims->stack[i];
        tally_add(&growths, (struct space_group){result->trace->ops[claim.op].size, 1, claim.bytes,
                                                 .example = claim.op});
    }
    tally_finish(&growths, space->growths);
    space->growth_count = claims->count;
    space->growth_bytes = claims->bytes;
    for (size_t i = 0; i < SPACE_TOP && space->growths[i].count > 0; i++)
        space->growths[i].largest_hole = largest_hole_before(result, space->growths[i].example);
}

/* Returns the most bytes that were ever live. */
static uint64_t find_peak_and_growths(struct space *space, const struct result *result)
{
    struct claims claims = {.stack = kit_alloc(result->history_length, sizeof *claims.stack)};
    struct pass now = pass_begin(result, 0);
    uint64_t peak = 0;
    for (struct pass before = now; pass_next(&now); before = now) {
        if (now.walk.live_bytes > peak) {
            peak = now.walk.live_bytes;
            space->peak_op = before.walk.done;
        }
        space->reach =
            KIT_MAX(space->reach,
                    KIT_MIN(extent_end(now.walk.added) + now.walk.added.slack, space->heap_size));
        const uint64_t grown = now.walk.heap_size - before.walk.heap_size;
        const uint64_t unclaimed = before.freed_bytes - claims.bytes;
        const bool grew_in_place =
            now.walk.removed.size > 0 && now.walk.removed.offset == now.walk.added.offset;
        if (grown > 0 && !grew_in_place && now.walk.added.size > 0 &&
            unclaimed >= now.walk.added.size) {
            const struct claim claim = {before.walk.done, grown < unclaimed ? grown : unclaimed};
            claims.stack[claims.count++] = claim;
            claims.bytes += claim.bytes;
        }
        withdraw_claims(&claims, now.freed_bytes);
    }
    pass_end(&now);
    group_claims(space, &claims, result);
    free(claims.stack);
    return peak;
}

/* ---- Realloc ---- */

/* `order` is as it was before the move. Returns NEEDLESS_KINDS if a live block was in the way. */
static enum needless_move judge_move(const struct history_walk *walk, const struct order *order)
{
    const struct extent old = walk->removed;
    if (walk->added.size <= old.size)
        return DID_NOT_GROW;
    const uint32_t next = order_next(order, extent_end(old), ABOVE);
    if (next == NULL_SLOT)
        return WAS_LAST;
    const bool has_room = old.offset + walk->added.size + TAG_ROOM <= walk->live[next].offset;
    return has_room ? HAD_ROOM_ABOVE : NEEDLESS_KINDS;
}

static void count_realloc(struct space_reallocs *reallocs, const struct history_walk *walk,
                          const struct order *order)
{
    const struct extent old = walk->removed, added = walk->added;
    reallocs->count++;
    if (old.offset == added.offset)
        return;
    reallocs->moved++;
    reallocs->bytes_copied += old.size < added.size ? old.size : added.size;
    const enum needless_move kind = judge_move(walk, order);
    if (kind < NEEDLESS_KINDS && reallocs->needless[kind].count++ == 0)
        reallocs->needless[kind].first_op = walk->done - 1;
}

static void survey_reallocs(struct space_reallocs *reallocs, const struct result *result)
{
    size_t end = result->history_length;
    while (end > 0 && result->trace->ops[end - 1].kind != OP_REALLOC)
        end--;
    struct history_walk walk = history_begin(result);
    struct order order = order_begin(&walk);
    while (walk.done < end && history_next(&walk)) {
        if (walk.removed.size > 0 && walk.added.size > 0)
            count_realloc(reallocs, &walk, &order);
        order_follow(&order, &walk);
    }
    order_end(&order);
    history_end(&walk);
}

struct space space_analyse(const struct result *result)
{
    struct space space = {.heap_size = history_final_size(result)};
    const uint64_t peak = find_peak_and_growths(&space, result);
    const size_t grown_after_peak = space.heap_size - result->history[space.peak_op].heap_size;
    space.split_op = space.peak_op;
    while (grown_after_peak > space.heap_size / 10 &&
           result->history[space.split_op].heap_size < space.heap_size)
        space.split_op++;
    split_heap(&space, result);
    find_tenants(&space, result);
    const double scale =
        (double)(space.heap_size - peak) / fmax(1, (double)(space.heap_size - space.live_bytes));
    for (int part = SPACE_TAGS; part < SPACE_PARTS; part++)
        space.parts[part] = (uint64_t)rint((double)space.parts[part] * scale);
    space.parts[SPACE_PAYLOAD] = peak;
    survey_reallocs(&space.reallocs, result);
    return space;
}
