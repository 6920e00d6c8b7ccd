/*
 * Replays a trace against an allocator, checked or timed. The parent never calls the allocator: a
 * trial forks a child, which keeps a log in shared memory, and makes a result of what is left
 * there.
 */
#ifndef REPLAY_H
#define REPLAY_H

#include "driver/allocator/allocator.h"

/* ---- frames.c ---- */

enum { MAX_FRAMES = 24 };

/* Addresses in trusted code, innermost first. Each is inside its instruction. */
struct frames {
    uintptr_t addresses[MAX_FRAMES];
    size_t count;
    bool second_may_be_stale; /* It may be left over from a call that the first has since made. */
};

/* Says which module's code, beside this program's, keeps frame pointers. */
void frames_trust(struct code module);
bool frames_is_trusted(uintptr_t address);

/* The callers of the function whose frame this is. */
void frames_from_call(struct frames *frames, const void *frame, uintptr_t stack_top);

/* After an overflow, the stack pointer is not safe to read from. */
void frames_from_signal(struct frames *frames, const void *signal_context, bool overflowed,
                        uintptr_t stack_top);

/* ---- isolate.c ---- */

/* Where the job is. It keeps this up to date in shared memory. */
struct position {
    size_t op;
    unsigned run; /* from 1 */
    enum stage {
        STAGE_DRIVER,
        STAGE_INIT,
        STAGE_INIT_CHECKER,
        STAGE_OP,
        STAGE_CHECKER,
        STAGE_END
    } stage;
};

/* Time counts while the job runs or sleeps, but not while it waits its turn for a processor. */
struct time_limits {
    double total;    /* seconds for the whole job */
    double one_call; /* seconds in one call to the allocator */
};

enum { OUTPUT_CAP = 2048 };

enum failure_kind {
    FAIL_NONE,
    FAIL_INIT,
    FAIL_NULL,
    FAIL_EXHAUSTED,
    FAIL_MISALIGNED,
    FAIL_OUTSIDE_HEAP,
    FAIL_OVERLAP,
    FAIL_PAYLOAD_CHANGED,
    FAIL_REALLOC_LOST_DATA,
    FAIL_REALLOC_READ_PAST_BRK,
    FAIL_REALLOC_ZERO,
    FAIL_NO_REALLOC,
    FAIL_CALLOC_NOT_ZERO,
    FAIL_WROTE_PAST_BRK,
    FAIL_CHECKER,
    FAIL_CRASH,
    FAIL_STACK_OVERFLOW,
    FAIL_ABORT,
    FAIL_EXIT,
    FAIL_STUCK,
    FAIL_TOO_SLOW,
    FAIL_OVER_BUDGET,
};

struct exit_info {
    enum failure_kind kind; /* FAIL_NONE, or from FAIL_CRASH on */
    int code;               /* the signal or the exit status */
    double seconds;         /* the limit that it broke */
    bool has_address;       /* the processor does not always tell which address faulted */
    uintptr_t address;
    struct frames frames;
};

/* The start and the end of what the job printed. */
struct captured {
    char head[OUTPUT_CAP + 1];
    char tail[OUTPUT_CAP + 1];
    uint64_t total;
};

struct job {
    void (*run)(void *context);
    void *context;
    const volatile struct position *position;
    struct time_limits limits;
};

/* This contains accidents. It is not a sandbox: the job can do whatever the user can. */
struct exit_info isolate_run(const struct job *job, struct captured *output);

/* The time that all jobs so far have been charged. */
double isolate_seconds_spent(void);

/* For hooks.on_end. */
void isolate_note_callers(const void *frame);

/* ---- What replaying one trace can show ---- */

/* What watching the allocator showed. If it names no function, only the message is there. */
struct cause {
    char function[128];
    long source_line;
    uint32_t line;      /* of the trace, on which the heap first went wrong */
    char message[4096]; /* whole lines */
};

/* A payload that the trace holds. Its size is 0 when there is none. */
struct block {
    uintptr_t address;
    size_t size;
    uint32_t op;      /* the op that last gave it an address */
    uint32_t born_op; /* the op that first allocated it */
};

struct failure {
    enum failure_kind kind;
    const struct cause *cause; /* NULL unless one was looked for and found */
    struct position position;
    bool guarded;          /* it happened on the guarded heap */
    bool timed;            /* it happened in the timed run */
    bool used_calloc;      /* the call was mm_calloc, in place of mm_malloc */
    struct block argument; /* the block passed to mm_free or mm_realloc */
    int checker_result;
    struct block block; /* the block that was returned or damaged */
    struct block other; /* the live block that it overlaps, or the one nearest to a bad address */
    size_t offset;      /* of the first wrong byte in `block` */
    unsigned char expected, found;
    bool found_culprit;      /* `position` is where the byte changed, and... */
    struct position noticed; /* ...this is where the change first showed */
    uint64_t live_bytes;
    struct block gap; /* the largest range of the heap between two live blocks */
    struct heap_status heap;
    struct exit_info ending;
};

/* The heap after an op, for pictures. */
struct step {
    size_t offset;    /* of the payload that the op returned */
    size_t heap_size; /* its high-water mark */
    uint32_t tags[2]; /* the words before that payload, the nearest first */
};

struct result {
    const struct trace *trace;
    bool skipped;
    bool unmeasured, missed_by_course; /* It failed here, but the course's driver passes it. */
    struct failure failure;
    struct failure warning; /* what only the guarded heap exposed */
    size_t heap_size;       /* its high-water mark */
    double checked_secs;    /* of the first checked run */
    double secs, libc_secs; /* the fastest round's; 0 if not timed */
    double slowest_secs;    /* the slowest round's */
    bool timed_with_checks; /* It could not be timed on its own, so `secs` is `checked_secs`. */
    struct mdriver_searches searches;
    struct captured output;
    struct step *history;                   /* NULL unless asked for */
    size_t history_length, first_heap_size; /* The second is after mm_init. */
};

static inline bool result_is_valid(const struct result *result)
{
    return !result->skipped && result->failure.kind == FAIL_NONE;
}

static inline bool result_has_failed(const struct result *result)
{
    return result->failure.kind != FAIL_NONE;
}

static inline bool result_has_warning(const struct result *result)
{
    return result->warning.kind != FAIL_NONE;
}

/* Its failure, or else its warning. The kind is FAIL_NONE if it has neither. */
static inline const struct failure *result_problem(const struct result *result)
{
    return result_has_failed(result) ? &result->failure : &result->warning;
}

/* Whether one moment of a replay comes before another. */
static inline bool result_is_earlier(struct position one, struct position other)
{
    return one.run != other.run ? one.run < other.run
           : one.op != other.op ? one.op < other.op
                                : one.stage < other.stage;
}

/* Call 0 is mm_init, and op N is call N + 1. */
static inline size_t result_call(struct position position)
{
    const enum stage stage = position.stage;
    return position.run == 0 || stage == STAGE_INIT || stage == STAGE_INIT_CHECKER
               ? 0
               : position.op + 1;
}

/* ---- sampler.c ---- */

struct sample {
    size_t op;
    bool in_init;
    uintptr_t pc; /* It may be in a library, and then it is not among the frames. */
    struct frames frames;
};

enum { MOST_SAMPLES = 1 << 15 };

/* It belongs in shared memory. */
struct sampler {
    double interval; /* in seconds */
    size_t count;
    struct sample samples[MOST_SAMPLES];
};

/* Samples until the process ends, whenever `position` is in a call. */
void sampler_start(struct sampler *sampler, const volatile struct position *position,
                   uintptr_t stack_top);

/* ---- watch.c ---- */

enum { WORD = 4, MOST_SITES = 4096, MOST_ACCESSES = 4 << 20 };

struct access {
    uintptr_t address;
    uint64_t value; /* of the words that it touches */
    uint32_t size, call, site, heap_size;
    uint32_t overwrote[2]; /* for the reader's use */
    enum access_kind { ACCESS_LOAD, ACCESS_STORE, ACCESS_PROGRAM, ACCESS_RETURN } kind;
    bool is_part; /* one word of a long store */
};

static inline uintptr_t access_word(const struct access *access)
{
    return access->address - access->address % WORD;
}

/* A long one has no value. If it is a store, the words that matter follow it. */
static inline size_t access_words(const struct access *access)
{
    return access->size > sizeof access->value
               ? 0
               : KIT_MIN((access->address % WORD + access->size + WORD - 1) / WORD, 2);
}

/* It is in shared memory. */
struct watch {
    size_t count;
    uint32_t site_count;
    struct frames sites[MOST_SITES]; /* from 1 */
    struct access accesses[];
};

struct watch *watch_open(void);
void watch_close(struct watch *watch);

/* What the replay tells it. Until it has begun, the others do nothing. */
struct replay_plan;
struct replay_log;
void watch_begin(const struct replay_plan *plan, const struct replay_log *log, const void *frame);
void watch_call(size_t call);
void watch_return(void);
void watch_fill(struct block block); /* The program has written its payload. */

/* ---- replay_checked.c and replay_timed.c call the allocator, so they belong in a child ---- */

/* A fixed address makes a failure repeat under a debugger, and some files rely on this one. */
#define REPLAY_HEAP_ADDRESS ((uintptr_t)(sizeof(void *) == 4 ? 0x50000000U : 0x800000000U))

struct replay_plan {
    const struct trace *trace;
    const struct allocator *allocator;
    size_t heap_limit, alignment;
    bool call_checker;

    /*
     * A handout's heap starts as zeros, can be touched past its ends, and never sees mm_calloc.
     * The guarded heap is harsher in all three ways.
     */
    bool guarded;
    double slow_seconds; /* After a first run as slow as this there is no second. 0: no limit. */
    bool stop_after_first_run;
    const struct failure *watched_byte; /* look at this failure's byte after every op */
    struct position pause;              /* where to call replay_pause, if `run` is not 0 */

    /* Any of these that is not NULL is filled in by the recorded run. */
    unsigned recorded_run;
    size_t first, end; /* It stops before call `end`, unless that is 0. */
    struct step *history;
    FILE *transcript; /* gets what the calls from `first` on print... */
    off_t *printed;   /* ...and this its length before each */
    struct watch *watch;

    /* For a timed replay. */
    size_t heap_size;        /* what the checked replay used */
    double seconds;          /* how long to keep trying for a faster replay */
    struct sampler *sampler; /* or NULL */
    bool has_course_memlib;
};

/* In memory that the parent shares, so that it outlives a crash. */
struct replay_log {
    volatile struct position position;
    struct heap_status heap;
    struct failure failure;
    size_t heap_size; /* after the first run */
    size_t history_length, first_heap_size;
    struct mdriver_searches searches;
    double secs;           /* of the first checked run, or the fastest timed one */
    struct block blocks[]; /* by slot; a timed replay leaves them alone */
};

/*
 * Two runs in one process, with every result checked. The second shows state that mm_init does not
 * reset, and on the guarded heap allocates through mm_calloc if there is one.
 */
void replay_checked(const struct replay_plan *plan, struct replay_log *log);

/* The fastest of repeated bare replays. */
void replay_timed(const struct replay_plan *plan, struct replay_log *log);

/* Does nothing: it is where gdb stops, just before the call that plan->pause names. */
void replay_pause(void);

/* What new heap memory holds in a checked run. One looks like a used block, and one like a free. */
static inline unsigned char replay_junk(unsigned run)
{
    return run == 1 ? 0xa5 : 0x5a;
}

/* The arguments with which the second run asks mm_calloc for `size` bytes. */
static inline size_t replay_calloc_unit(size_t size)
{
    return size % 8 == 0 ? 8 : size % 2 == 0 ? 2 : 1;
}

/* ---- shadow.c ---- */

struct shadow {
    uintptr_t heap_start;
    uint64_t *claimed; /* a bit for every 4 bytes of heap, or NULL if the heap is sparse */
    unsigned char *pattern;
    const struct block *blocks; /* A sparse heap has few, so they are simply searched. */
    size_t slots;
};

/*
 * An inverted pattern differs in every bit, so between the two no stray write goes unseen. For a
 * huge trace the shadow is sparse: only the ends of a large block hold the pattern.
 */
struct shadow shadow_open(const struct trace *trace, const struct block blocks[],
                          const struct heap_status *heap, bool inverted);
void shadow_close(struct shadow *shadow);

/* Marks an aligned block inside the heap as live. Returns false if any of it already is. */
bool shadow_claim(const struct shadow *shadow, struct block block);
void shadow_unclaim(const struct shadow *shadow, struct block block);

/* Writes the block's pattern, which its first `kept` bytes have already. */
void shadow_fill(const struct shadow *shadow, struct block block, size_t kept);

/* The first offset in [from, to) that does not hold the pattern, or `to`. */
size_t shadow_compare(const struct shadow *shadow, struct block block, size_t from, size_t to);

unsigned char shadow_expected(const struct shadow *shadow, struct block block, size_t offset);

/* Under SANITIZE=1, makes the allocator's first touch of a sealed payload an error. */
void shadow_seal(const struct shadow *shadow, struct block block);
void shadow_unseal(const struct shadow *shadow, struct block block);

/* ---- trial.c ---- */

enum trial_kind { TRIAL_CHECKED, TRIAL_TIMED };

/*
 * The parent never calls the allocator, so every trial starts from its untouched globals. The one
 * exception is a plan with a pause: that is for a debugger, and runs here with nothing caught.
 */
struct result trial_run(enum trial_kind kind, const struct replay_plan *plan,
                        struct time_limits limits);

/* The address that a failure is about, or 0. */
uintptr_t trial_bad_address(const struct failure *failure);

/* Whether, when the heap ran out, a gap between live blocks had ample room for the request. */
bool trial_gap_would_serve(const struct trace *trace, const struct failure *failure);

#endif
