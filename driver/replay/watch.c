/* Logs what a watched allocator loads and stores. It runs in the child, and judges nothing. */
#include "replay.h"

#include <stdatomic.h>

enum {
    FEWEST_LOADS = 32, /* Of a run of loads, so many are kept however long the trace is. */
    MOST_LOADS = 4096,
    TABLE_BYTES = 1 << 16, /* So much of a long store in mm_init is logged: it clears a table. */
    DEPTH = 8,             /* of the calls that tell one site from another */
};

static struct {
    struct watch *watch;
    const struct replay_log *log;
    uintptr_t stack_top;
    unsigned char *is_written; /* for each word of the heap: whether the allocator wrote it last */
    struct idmap site_of_stack;
    struct access *store; /* the last, whose value is read once it has happened */
    size_t run_start, most_loads, end;
    uint32_t call;
} now;

static size_t size_of_watch(void)
{
    return sizeof(struct watch) + MOST_ACCESSES * sizeof(struct access);
}

struct watch *watch_open(void)
{
    return kit_alloc_shared(size_of_watch());
}

void watch_close(struct watch *watch)
{
    kit_free_shared(watch, size_of_watch());
}

static uint32_t site_of(const void *frame)
{
    uint64_t stack = 0;
    const uintptr_t *record = frame;
    for (int i = 0;
         i < DEPTH && (uintptr_t)record - (uintptr_t)frame < now.stack_top - (uintptr_t)frame;
         i++, record = (const uintptr_t *)record[0])
        stack = stack * 0x9e3779b97f4a7c15U + record[1];
    uint32_t *const site = idmap_at(&now.site_of_stack, stack);
    if (*site == 0 && now.watch->site_count + 1 < MOST_SITES) {
        *site = ++now.watch->site_count;
        frames_from_call(&now.watch->sites[*site], frame, now.stack_top);
    }
    return *site;
}

static struct access *add(enum access_kind kind, uintptr_t address, size_t size, uint32_t site)
{
    if (now.watch->count == MOST_ACCESSES)
        abort(); /* A full log is of no use. */
    struct access *const access = &now.watch->accesses[now.watch->count];
    *access =
        (struct access){address,      .size = (uint32_t)KIT_MIN(size, UINT32_MAX), .call = now.call,
                        .site = site, .heap_size = (uint32_t)now.log->heap.size,   .kind = kind};
    atomic_signal_fence(memory_order_release); /* A hang is stopped anywhere, even in here. */
    now.watch->count++;
    now.run_start = kind == ACCESS_LOAD ? now.run_start : now.watch->count;
    return access;
}

/* This faults if the access would, which the log then already shows. */
static void read_value(struct access *access)
{
    const size_t index = (access->address - now.log->heap.start) / WORD,
                 words = access_words(access);
    memcpy(&access->value, (const void *)access_word(access), words * WORD);
    if (access->kind != ACCESS_LOAD && index + words <= now.log->heap.limit / WORD)
        memset(&now.is_written[index], access->kind == ACCESS_STORE, words);
}

static void add_part(enum access_kind kind, uintptr_t address, uint32_t site)
{
    struct access *const part = add(kind, address - address % WORD, WORD, site);
    part->is_part = true;
    read_value(part);
}

/* Of a long store, only the words that the allocator had written can matter later. */
static void add_words(enum access_kind kind, uintptr_t address, size_t size, uint32_t site)
{
    const struct heap_status *const heap = &now.log->heap;
    const size_t table = kind == ACCESS_STORE && now.call == 0 ? KIT_MIN(size, TABLE_BYTES) : 0;
    for (size_t at = 0; at < table; at += WORD)
        add_part(kind, address + at, site);
    const size_t offset = KIT_MIN(address + table - heap->start, heap->size);
    const size_t end = offset + KIT_MIN(size - table, heap->size - offset);
    const unsigned char *const past = now.is_written + (end + WORD - 1) / WORD;
    for (const unsigned char *word = now.is_written + offset / WORD;
         word < past && (word = memchr(word, true, (size_t)(past - word))); word++)
        add_part(kind, heap->start + WORD * (size_t)(word - now.is_written), site);
}

static void settle_store(void)
{
    struct access *const store = now.store;
    if (store && access_words(store) > 0) {
        read_value(store);
    } else if (store) {
        now.store = NULL;
        add_words(ACCESS_STORE, store->address, store->size, store->site);
    }
}

/* A search makes most of the loads, and only its start and its end say anything. */
static void cut_long_run(void)
{
    struct access *const run = &now.watch->accesses[now.run_start];
    const size_t length = now.watch->count - now.run_start, kept = length / 4;
    if (length < (now.call + 1 == now.end ? MOST_LOADS : now.most_loads))
        return;
    memmove(run + kept, run + length - kept, kept * sizeof *run);
    now.watch->count = now.run_start + 2 * kept;
}

static void note_access(uintptr_t address, size_t size, bool is_store, const void *frame)
{
    settle_store();
    if (size == 0 || address - (uintptr_t)frame < now.stack_top - (uintptr_t)frame)
        return; /* a local variable */
    const uint32_t site = site_of(frame);
    if (!is_store) {
        cut_long_run();
        read_value(add(ACCESS_LOAD, address, size, site));
    } else if (!now.store || now.store->address != address || now.store->site != site) {
        now.store =
            add(ACCESS_STORE, address, size, site); /* A rover's last step stands for all. */
    }
}

void watch_begin(const struct replay_plan *plan, const struct replay_log *log, const void *frame)
{
    now.watch = plan->watch;
    now.end = plan->end;
    now.log = log;
    now.stack_top = (uintptr_t)frame;
    now.is_written = kit_alloc(log->heap.limit / WORD + 1, 1);
    now.most_loads = KIT_MIN(FEWEST_LOADS + MOST_ACCESSES / 8 / now.end, MOST_LOADS);
    plan->allocator->hooks->on_access = note_access;
}

void watch_return(void)
{
    if (!now.watch)
        return;
    settle_store();
    now.store = NULL;
    add(ACCESS_RETURN, 0, 0, 0);
}

void watch_fill(struct block block)
{
    if (now.watch)
        add_words(ACCESS_PROGRAM, block.address, block.size, 0);
}

void watch_call(size_t call)
{
    now.call = (uint32_t)call;
}
