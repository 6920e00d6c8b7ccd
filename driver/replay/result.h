/* What replaying one trace can show. */
#ifndef RESULT_H
#define RESULT_H

#include "driver/subject/subject.h"
#include "driver/trace/trace.h"
#include "isolate.h"
#include "memlib_control.h"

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

/* What replaying the trace again, with one thing changed, revealed. */
enum cause { CAUSE_UNKNOWN, CAUSE_STALE_STATE, CAUSE_EXPECTS_ZEROS, CAUSE_TAGS_IN_PAYLOAD };

/* A payload that the trace holds. Its size is 0 when there is none. */
struct block {
    uintptr_t address;
    size_t size;
    uint32_t op;      /* the op that last gave it an address */
    uint32_t born_op; /* the op that first allocated it */
};

struct failure {
    enum failure_kind kind;
    enum cause cause;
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
    struct block gap; /* the largest stretch of the heap between two live blocks */
    struct heap_status heap;
    struct ending ending;
};

/* The heap after an op, for pictures. */
struct step {
    size_t offset;    /* of the payload that the op returned */
    size_t heap_size; /* its high-water mark */
};

struct result {
    const struct trace *trace;
    bool skipped;
    struct failure failure;
    struct failure warning; /* what only the guarded heap exposed */
    size_t heap_size;       /* its high-water mark */
    double checked_secs;    /* of the first checked run */
    double secs, libc_secs; /* the fastest round's; 0 if not timed */
    double slowest_secs;    /* the slowest round's */
    bool timed_with_checks; /* It could not be timed on its own, so `secs` is `checked_secs`. */
    struct subject_searches searches;
    struct captured output;
    struct step *history; /* NULL unless asked for */
    size_t history_length;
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

/* Whether one moment of a replay comes before another. */
static inline bool result_is_earlier(struct position one, struct position other)
{
    return one.run != other.run ? one.run < other.run
           : one.op != other.op ? one.op < other.op
                                : one.stage < other.stage;
}

#endif
