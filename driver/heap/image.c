/* The words of a watched replay at any moment, each with the store that wrote it. */
#include "heap.h"

#include <dlfcn.h>

enum { TUTOR_CALLS = 1000 };

static const double HANG_SECONDS = 0.2, MOST_SECONDS = 10;

/* Each module is built once, and only if somebody wants to look inside. */
static const struct allocator *watched_build(const struct options *options, enum watching watching)
{
    static const struct allocator *modules[WATCHED_OPTIMIZED + 1];
    static bool was_tried[WATCHED_OPTIMIZED + 1];
    const struct allocator *const allocator = options->allocator;
    if (was_tried[watching] || !files_kit() || allocator_is_stale(allocator) ||
        strstr(KIT_MACHINE, "-fsanitize"))
        return modules[watching];
    struct build build = {allocator_source(allocator), allocator->handout,
                          words_of(allocator->settings), .watching = watching};
    build_all(&build, 1, NULL);
    was_tried[watching] = true;
    return modules[watching] = build.module ? allocator_load(build.module) : NULL;
}

static void find_calls(struct image *image)
{
    const struct watch *const watch = image->watch;
    const struct failure *const failure = &image->result.failure;
    image->calls =
        result_has_failed(&image->result) ? result_call(failure->position) + 1 : image->end;
    const struct access *at = image->moment = watch->accesses, *const end = at + watch->count;
    image->starts = kit_alloc(image->calls + 1, sizeof(const struct access *));
    for (size_t call = 0; call <= image->calls; image->starts[call++] = at)
        while (at < end && at->call < call)
            at++;
}

static struct image *replay(const struct options *options, const struct trace *trace,
                            const struct failure *like, size_t end, enum watching watching)
{
    struct replay_plan plan = limits_plan(options, trace);
    if (trace_is_huge(trace) || !(plan.allocator = watched_build(options, watching)))
        return NULL;
    plan.guarded = like->guarded;
    plan.watched_byte = like->found_culprit ? like : NULL;
    plan.recorded_run = KIT_MAX(like->position.run, 1);
    plan.stop_after_first_run = plan.recorded_run == 1;
    plan.watch = watch_open();
    plan.end = end;
    plan.history = kit_alloc_shared(end * sizeof *plan.history);
    const double hang =
        like->kind == FAIL_STUCK ? HANG_SECONDS : limits_time(options, trace).one_call;
    struct image *const image = kit_alloc(1, sizeof *image);
    *image = (struct image){
        trace,      *plan.allocator,
        watching,   trial_run(TRIAL_CHECKED, &plan, (struct time_limits){MOST_SECONDS, hang}),
        plan.watch, .alignment = plan.alignment,
        .end = end};
    const struct failure *const failure = &image->result.failure;
    image->start = failure->heap.start;
    image->walk = history_begin(&image->result);
    find_calls(image);
    /* What is seen in a replay that ends otherwise may be another bug. */
    const bool ends_alike =
        like->kind == FAIL_NONE || (failure->kind != FAIL_NONE && image->calls == end);
    if (!ends_alike || plan.watch->count == 0 || plan.watch->count == MOST_ACCESSES ||
        failure->kind == FAIL_TOO_SLOW) {
        image_close(image);
        return NULL;
    }
    return image;
}

/* What a trace has to teach: how many calls went well, and above all how many frees. */
static size_t lessons_in(const struct result *result, size_t *calls)
{
    size_t lessons = 0;
    *calls = KIT_MIN(result->trace->count + 1, TUTOR_CALLS);
    if (result_has_failed(result) && result->failure.position.run == 1)
        *calls = KIT_MIN(*calls, result_call(result->failure.position));
    for (size_t op = 0; op + 1 < *calls && !result->skipped; op++)
        lessons += result->trace->ops[op].kind == OP_FREE ? 16 : 1;
    return lessons;
}

static bool only_reallocs_fail(const struct run *run)
{
    size_t passed = 0;
    for (const struct result *result = run->results; result < run->results + run->suite.count;
         result++) {
        size_t op = 0;
        while (op < result->trace->count && result->trace->ops[op].kind != OP_REALLOC)
            op++;
        const bool fails_first = result_has_failed(result) && result->failure.position.op < op;
        if (fails_first && result->failure.kind < FAIL_TOO_SLOW)
            return false;
        passed += op == result->trace->count && result_is_valid(result);
    }
    return passed > 1;
}

struct image *image_take(const struct run *run, const struct trace *trace,
                         const struct failure *like, size_t end)
{
    const struct options options = limits_without_budget(&run->options);
    struct image *image = replay(&options, trace, like, end, WATCHED_PLAIN);
    if (!image && like->kind != FAIL_NONE) /* Undefined behaviour can differ with the optimizer. */
        image = replay(&options, trace, like, end, WATCHED_OPTIMIZED);
    if (!image)
        return NULL;
    /* Growing blocks fill a heap soonest, whichever call wastes it. */
    image->only_reallocs_fail = !like->heap.refused && only_reallocs_fail(run);
    const struct result *tutor = NULL;
    size_t most = 0, tutor_calls = 0;
    for (const struct result *result = run->results; result < run->results + run->suite.count;
         result++) {
        size_t calls;
        const size_t lessons = lessons_in(result, &calls);
        if (lessons <= most)
            continue;
        tutor = result;
        tutor_calls = calls;
        most = lessons;
    }
    if (tutor && tutor_calls > image->calls)
        image->tutor =
            replay(&options, tutor->trace, &(struct failure){0}, tutor_calls, image->watching);
    layout_learn(image);
    return image;
}

void image_close(struct image *image)
{
    for (struct image *tutor; image; image = tutor) {
        tutor = image->tutor;
        kit_free_shared(image->result.history, image->end * sizeof(struct step));
        watch_close(image->watch);
        idmap_free(&image->writers);
        history_end(&image->walk);
        free(image);
    }
}

/* ---- Moving through time ---- */

/* A store keeps what it overwrote, so that it can be undone. */
static void swap_writers(struct image *image, size_t index, bool is_forward)
{
    struct access *const access = &image->watch->accesses[index];
    for (size_t i = 0; access->kind != ACCESS_LOAD && i < access_words(access); i++) {
        uint32_t *const writer = idmap_at(&image->writers, access_word(access) + i * WORD);
        if (is_forward)
            access->overwrote[i] = *writer;
        *writer = is_forward ? (uint32_t)index + 1 : access->overwrote[i];
    }
}

/* The call that failed has no step in the history: its argument is gone, and its result is live. */
static void find_live(struct image *image, size_t call, bool has_returned)
{
    struct history_walk *const walk = &image->walk;
    if (walk->done > call) {
        history_end(walk);
        *walk = history_begin(&image->result);
    }
    while (walk->done < call && history_next(walk))
        continue;
    const struct block returned = image->result.failure.block;
    struct extent *const slot =
        &walk->live[call > 0 ? image->trace->ops[call - 1].slot : NULL_SLOT];
    const struct extent before = *slot;
    const bool is_placed =
        returned.op + 1 == call && returned.address - image->start < image->heap_size;
    if (!has_returned || walk->done < call)
        *slot = has_returned && is_placed
                    ? (struct extent){returned.address - image->start, .size = returned.size}
                    : (struct extent){0};
    free(image->live);
    image->live = history_sorted(walk);
    *slot = before;
}

void image_move(struct image *image, const struct access *moment)
{
    const struct access *const first = image->watch->accesses;
    while (image->moment < moment)
        swap_writers(image, (size_t)(image->moment++ - first), true);
    while (image->moment > moment)
        swap_writers(image, (size_t)(--image->moment - first), false);
    image->heap_size = moment > first ? moment[-1].heap_size : 0;
}

void image_seek(struct image *image, const struct access *moment, size_t call)
{
    image_move(image, moment);
    find_live(image, call, false);
}

void image_seek_end(struct image *image, size_t call)
{
    image_move(image, image_end(image, call));
    find_live(image, call, true);
}

/* ---- Accesses ---- */

const struct access *image_last(const struct image *image, size_t call, enum access_kind kind,
                                uintptr_t address, size_t size)
{
    for (const struct access *at = image_end(image, call); at-- > image_first(image, call);)
        if (at->kind == kind && !at->is_part &&
            (at->address - address < size || address - at->address < at->size))
            return at;
    return NULL;
}

const struct access *image_next(const struct access *from, const struct access *end, uintptr_t word,
                                enum access_kind kind)
{
    while (from < end && word - access_word(from) >= access_words(from) * WORD)
        from++;
    return from < end && from->kind == kind ? from : NULL;
}

const struct access *image_first_load(const struct image *image, size_t call, uintptr_t word)
{
    return image_next(image_first(image, call), image_end(image, call), word, ACCESS_LOAD);
}

const struct access *image_overwritten(const struct image *image, const struct access *store)
{
    const struct access *const older =
        store->overwrote[0] ? &image->watch->accesses[store->overwrote[0] - 1] : NULL;
    return older && older->kind == ACCESS_STORE ? older : NULL;
}

/* ---- Words ---- */

const struct access *image_writer(struct image *image, uintptr_t word)
{
    const uint32_t moment = *idmap_at(&image->writers, word);
    return moment > 0 ? &image->watch->accesses[moment - 1] : NULL;
}

bool image_is_global(const struct image *image, uintptr_t address)
{
    Dl_info home;
    return address - image->start > image->result.failure.heap.limit &&
           dladdr((const void *)address, &home) && home.dli_fbase == image->allocator.code.start;
}

const char *image_name_word(const struct image *image, uintptr_t address)
{
    return image_is_global(image, address) ? "a global"
           : address - image->start <= image->result.failure.heap.limit
               ? kit_format("offset %" PRIuPTR, address - image->start)
               : kit_format("%#" PRIxPTR, address);
}

bool image_read(struct image *image, uintptr_t word, uint32_t *value)
{
    const struct access *const store = image_writer(image, word);
    *value = store ? (uint32_t)(store->value >> CHAR_BIT * (word - access_word(store))) : 0;
    return store && store->kind == ACCESS_STORE;
}
