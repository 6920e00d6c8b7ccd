/* A trace: a validated, read-only array of ops, and the builder that makes one. */
#ifndef TRACE_H
#define TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "driver/support/idmap.h"

#define TRACE_MAX_OPS 100000000
#define TRACE_MAX_ID INT32_MAX
#define TRACE_MAX_SIZE INT64_MAX
#define TRACE_MAX_PEAK (1U << 30) /* A trace with a higher peak is valid, but is skipped. */

enum op_kind { OP_ALLOC, OP_FREE, OP_REALLOC };
enum dialect { DIALECT_HEADERLESS, DIALECT_CLASSIC, DIALECT_2013, DIALECT_2016 };
enum weight { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_UTIL, WEIGHT_SPEED };

/*
 * What a replay needs, in 8 bytes. A slot is an index into the replay's table of live blocks. Slots
 * are reused, so the table is as long as the most blocks live at once, however large the ids are.
 */
struct op {
    uint32_t kind : 2;
    uint32_t slot : 30;
    uint32_t size;
};

enum { NULL_SLOT = 0 }; /* always holds NULL */

/* What only messages need. */
struct op_origin {
    int32_t id;
    uint32_t line;
};

struct trace {
    char *path;
    const char *name; /* the last part of the path */
    enum dialect dialect;
    enum weight weight;
    struct op *ops;
    struct op_origin *origins;
    size_t count;
    uint32_t slots;
    uint32_t *leftovers; /* the slots that are live at the end */
    size_t leftover_count;
    uint64_t peak; /* the most requested bytes live at once */
};

/* An op as a file spells it. */
struct request {
    enum op_kind kind;
    int32_t id; /* -1 frees NULL */
    uint64_t size;
    uint32_t line;
};

struct trace_builder {
    struct trace trace;
    struct idmap slot_of_id;
    struct slot_state *slots;
    uint32_t spare_slot; /* the head of a list of slots to reuse */
    uint64_t live_bytes;
};

struct trace_builder trace_begin(const char *path, enum dialect dialect);

/* Adds nothing and returns false for an `a` of a live id or an `f` of one that is not live. */
bool trace_add(struct trace_builder *builder, struct request request);

struct trace trace_finish(struct trace_builder *builder);
void trace_free(struct trace *trace);

/* Reads any dialect. For a broken file it prints FILE:LINE: cause, and exits. */
struct trace trace_read(const char *path);

/* Writes a header of the trace's dialect, then its ops. */
void trace_write(FILE *out, const struct trace *trace);
void trace_write_op(FILE *out, const struct trace *trace, size_t index);

static inline bool trace_is_skipped(const struct trace *trace)
{
    return trace->peak > TRACE_MAX_PEAK;
}

#endif
