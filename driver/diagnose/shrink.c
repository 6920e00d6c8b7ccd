/* Delta debugging: leave a part out, and keep the change if the allocator still fails. */
#include "diagnose.h"

enum { FIRST_OP_LINE = 5, FEW_OPS = 32 };
enum { DROPPED = 1 }; /* in a draft, the `line` of an op that is to go */

static const double BUDGET_SECONDS = 8;
static const double HANG_SECONDS = 0.015; /* Many trials hang, so none can be waited for long. */
static const double TIMING_SECONDS = 0.005;

/* Ops whose ids are 0, 1, 2... in order of birth, one for each block's life. */
struct draft {
    struct request *requests;
    size_t count;
    size_t blocks;
};

struct shrinker {
    const struct options *options;
    const struct trace *original;
    const struct failure *wanted;
    bool guarded; /* An error is chased on a handout's heap if it can be, so that it stays one. */
    uint64_t largest; /* size in the original */
    const char *path;
    struct draft best;
    double deadline;
};

bool shrink_can_help(const struct failure *failure)
{
    return failure->kind != FAIL_NONE && failure->kind < FAIL_TOO_SLOW &&
           (failure->position.stage != STAGE_INIT || failure->position.run > 1);
}

char *shrink_suggest_name(const struct trace *trace)
{
    const int stem = (int)strlen(trace->name) - (text_ends_with(trace->name, ".rep") ? 4 : 0);
    char *name = kit_format("%.*s-min.rep", stem, trace->name);
    for (int number = 2; access(name, F_OK) == 0; number++)
        name = kit_format("%.*s-%d-min.rep", stem, trace->name, number);
    return name;
}

/* ---- Drafts ---- */

static struct draft draft_of(const struct trace *trace)
{
    struct draft draft = {kit_alloc(trace->count, sizeof *draft.requests), trace->count, 0};
    int32_t *const born = kit_alloc(trace->slots, sizeof *born); /* a slot's block, from 1 */
    for (size_t i = 0; i < trace->count; i++) {
        const struct op op = trace->ops[i];
        if (op.kind == OP_ALLOC || (op.kind == OP_REALLOC && !born[op.slot]))
            born[op.slot] = (int32_t)++draft.blocks;
        draft.requests[i] =
            (struct request){(enum op_kind)op.kind, born[op.slot] - 1, trace_size(trace, i), 0};
    }
    free(born);
    return draft;
}

static struct draft copy_of(struct draft draft)
{
    const size_t size = draft.count * sizeof *draft.requests;
    draft.requests = memcpy(kit_alloc(size, 1), draft.requests, size);
    return draft;
}

/* Removes the ops that are dropped. A block that lost its `a` starts at its first `r`. */
static struct draft mended(struct draft old)
{
    enum { UNSEEN = 0, UNBORN = -1 };
    struct draft draft = {old.requests, 0, 0};
    int32_t *const born = kit_alloc(old.blocks + 1, sizeof *born);
    for (size_t i = 0; i < old.count; i++) {
        struct request request = old.requests[i];
        int32_t *const number = &born[request.id + 1];
        if (request.id >= 0 && *number <= UNSEEN) {
            if (request.line == DROPPED || request.kind == OP_FREE ||
                (*number == UNBORN && request.size == 0)) {
                *number = UNBORN;
                continue;
            }
            request.kind = *number == UNBORN ? OP_ALLOC : request.kind;
            *number = (int32_t)++draft.blocks;
        }
        request.id = *number - 1;
        if (request.line != DROPPED)
            draft.requests[draft.count++] = request;
    }
    free(born);
    return draft;
}

static struct trace trace_of(const struct shrinker *shrinker, const struct draft *draft)
{
    /* The same dialect has the same heap limit. */
    struct trace_builder builder = trace_begin(shrinker->path, shrinker->original->dialect);
    for (size_t i = 0; i < draft->count; i++) {
        struct request request = draft->requests[i];
        request.line = (uint32_t)(FIRST_OP_LINE + i);
        trace_add(&builder, request);
    }
    return trace_finish(&builder);
}

/* ---- Trials ---- */

static bool is_out_of_time(const struct shrinker *shrinker)
{
    return kit_now() > shrinker->deadline;
}

static struct failure try_trace(const struct shrinker *shrinker, const struct trace *trace)
{
    struct replay_plan plan = limits_plan(shrinker->options, trace);
    plan.guarded = shrinker->guarded;
    plan.seconds = TIMING_SECONDS;
    plan.stop_after_first_run = !shrinker->wanted->timed && shrinker->wanted->position.run == 1;
    const double touched = fmin((double)trace->peak, TRACE_MAX_PEAK);
    const struct time_limits limits = {BUDGET_SECONDS, HANG_SECONDS + touched / 2e8};
    struct failure failure =
        trial_run(shrinker->wanted->timed ? TRIAL_TIMED : TRIAL_CHECKED, &plan, limits).failure;
    if (failure.kind == FAIL_REALLOC_LOST_DATA) /* Earlier damage may first show in a realloc. */
        evaluate_find_culprit(plan, limits, &failure);
    return failure;
}

/*
 * Any allocator runs out of heap if blocks are few and huge. So sizes may grow only while the heap
 * is ample, or while the failure keeps its proof: a gap that the request would have fitted.
 */
static bool is_ample(const struct shrinker *shrinker, const struct trace *trace)
{
    return trace->peak <= shrinker->wanted->heap.limit / 4;
}

static bool has_proof(const struct shrinker *shrinker)
{
    return trial_gap_would_serve(shrinker->original, shrinker->wanted);
}

static bool is_fair(const struct shrinker *shrinker, const struct trace *trace, uint64_t largest)
{
    return !limits_skip(shrinker->options, trace) &&
           (is_ample(shrinker, trace) || (trace->peak <= shrinker->original->peak &&
                                          (largest <= shrinker->largest || has_proof(shrinker))));
}

static bool fails_alike(const struct shrinker *shrinker, const struct trace *trace,
                        const struct failure *failure)
{
    const struct failure *const wanted = shrinker->wanted;
    return failure->kind == wanted->kind &&
           (wanted->kind != FAIL_CRASH || failure->ending.code == wanted->ending.code) &&
           (!has_proof(shrinker) || trial_gap_would_serve(trace, failure));
}

static uint64_t largest_size(const struct draft *draft)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < draft->count; i++)
        largest = draft->requests[i].size > largest ? draft->requests[i].size : largest;
    return largest;
}

static bool still_fails(const struct shrinker *shrinker, const struct draft *draft)
{
    if (draft->count == 0 || is_out_of_time(shrinker))
        return false;
    struct trace trace = trace_of(shrinker, draft);
    bool fails = is_fair(shrinker, &trace, largest_size(draft));
    if (fails) {
        const struct failure failure = try_trace(shrinker, &trace);
        fails = fails_alike(shrinker, &trace, &failure);
    }
    trace_free(&trace);
    return fails;
}

/* Takes a changed copy as the new best if it still fails, and frees whichever is left over. */
static bool offer(struct shrinker *shrinker, struct draft draft)
{
    draft = mended(draft);
    const bool fails = still_fails(shrinker, &draft);
    free(fails ? shrinker->best.requests : draft.requests);
    if (fails)
        shrinker->best = draft;
    return fails;
}

/* ---- Ways to cut ---- */

enum unit { BY_BLOCK, BY_OP };

struct range {
    size_t from, to;
};

static bool try_dropping(struct shrinker *shrinker, enum unit unit, struct range one,
                         struct range two)
{
    const struct draft draft = copy_of(shrinker->best);
    for (size_t i = 0; i < draft.count; i++) {
        const size_t index = unit == BY_BLOCK ? (size_t)draft.requests[i].id : i;
        if ((index >= one.from && index < one.to) || (index >= two.from && index < two.to))
            draft.requests[i].line = DROPPED;
    }
    return offer(shrinker, draft);
}

static void drop_chunks(struct shrinker *shrinker, enum unit unit, size_t chunk)
{
    for (size_t from = 0;
         from < (unit == BY_BLOCK ? shrinker->best.blocks : shrinker->best.count) &&
         !is_out_of_time(shrinker);)
        if (!try_dropping(shrinker, unit, (struct range){from, from + chunk}, (struct range){0}))
            from += chunk;
}

static void drop_ever_smaller_chunks(struct shrinker *shrinker)
{
    for (size_t chunk = shrinker->best.count; chunk > 1;) {
        chunk = (size_t)fmin((double)chunk + 1, (double)shrinker->best.count + 1) / 2;
        if (chunk < shrinker->best.blocks)
            drop_chunks(shrinker, BY_BLOCK, chunk);
        drop_chunks(shrinker, BY_OP, chunk);
    }
}

/* Some blocks matter only together, as when one fills the hole that another leaves. */
static void drop_pairs(struct shrinker *shrinker)
{
    for (size_t one = 0; one < shrinker->best.blocks; one++)
        for (size_t two = one + 1; two < shrinker->best.blocks; two++)
            try_dropping(shrinker, BY_BLOCK, (struct range){one, one + 1},
                         (struct range){two, two + 1});
}

/* A failure that needs a full heap may need many blocks only because they are small. */
static void merge_neighbours(struct shrinker *shrinker)
{
    const struct draft *const best = &shrinker->best;
    for (size_t chunk = best->blocks; chunk > 1; chunk /= 2) {
        for (size_t keeper = 0; keeper + 1 < best->blocks && !is_out_of_time(shrinker);) {
            const struct draft draft = copy_of(*best);
            uint64_t merged = 0;
            for (struct request *op = draft.requests; op < draft.requests + draft.count; op++) {
                op->line = (size_t)op->id > keeper && (size_t)op->id < keeper + chunk ? DROPPED : 0;
                merged += op->line == DROPPED && op->kind == OP_ALLOC ? op->size : 0;
            }
            for (struct request *op = draft.requests; op < draft.requests + draft.count; op++)
                op->size += (size_t)op->id == keeper && op->size > 0 ? merged : 0;
            keeper += offer(shrinker, draft) ? 1 : chunk;
        }
    }
}

/* A leak fills the heap in half the ops if its blocks are twice the size. */
static bool double_sizes(struct shrinker *shrinker)
{
    const struct draft draft = copy_of(shrinker->best);
    for (size_t i = 0; i < draft.count; i++)
        draft.requests[i].size *= 2;
    return offer(shrinker, draft);
}

/* Small round sizes are easier to follow on paper, and may let more ops go. */
static void simplify_sizes(struct shrinker *shrinker)
{
    const struct draft *const best = &shrinker->best;
    for (size_t i = 0; i < best->count; i++) {
        for (uint64_t size = 8; size < best->requests[i].size; size *= 4) {
            const struct draft draft = copy_of(*best);
            draft.requests[i].size = size;
            offer(shrinker, draft);
        }
    }
}

struct shrunk shrink_soonest(const struct run *run, const char *path)
{
    const struct result *const result = run_soonest(run);
    if (!result || !shrink_can_help(result_problem(result)))
        return (struct shrunk){0};
    const struct failure *const failure = result_problem(result);
    struct shrinker shrinker = {&run->options, result->trace, failure,
                                !result_has_failed(result) || run->options.strict, .path = path};
    shrinker.best = draft_of(result->trace);
    shrinker.deadline = kit_now() + BUDGET_SECONDS;
    shrinker.largest = largest_size(&shrinker.best);
    const struct draft *const best = &shrinker.best;
    try_dropping(&shrinker, BY_OP, (struct range){failure->position.op + 1, SIZE_MAX},
                 (struct range){0});
    for (size_t before = SIZE_MAX; best->count < before;) {
        before = best->count;
        merge_neighbours(&shrinker);
        for (int i = 0; i < 4 && failure->kind == FAIL_EXHAUSTED && double_sizes(&shrinker); i++)
            continue;
        drop_ever_smaller_chunks(&shrinker);
        if (best->count > FEW_OPS)
            continue;
        drop_pairs(&shrinker);
        simplify_sizes(&shrinker);
        drop_chunks(&shrinker, BY_OP, 1);
    }
    return (struct shrunk){trace_of(&shrinker, best), is_out_of_time(&shrinker)};
}
