/* A trace file of any dialect as a validated, read-only array of ops; which ones a run uses. */
#ifndef TRACE_H
#define TRACE_H

#include "driver/support/support.h"

/* ---- trace.c ---- */

#define TRACE_MAX_OPS 100000000
#define TRACE_MAX_ID INT32_MAX
#define TRACE_MAX_SIZE INT64_MAX
#define TRACE_MAX_PEAK (1U << 30) /* A trace with a higher peak is valid, but is "huge". */

/* A huge trace within these limits can still be replayed, if only its blocks' ends are touched. */
#define TRACE_SPARSE_PEAK (64ULL << 30)
#define TRACE_SPARSE_OPS 10000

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
    uint64_t *wide_sizes; /* of the first TRACE_SPARSE_OPS ops */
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

static inline bool trace_is_huge(const struct trace *trace)
{
    return trace->peak > TRACE_MAX_PEAK;
}

static inline const char *trace_function_of(const struct trace *trace, size_t op)
{
    const unsigned kind = trace->ops[op].kind;
    return kind == OP_ALLOC ? "mm_malloc" : kind == OP_FREE ? "mm_free" : "mm_realloc";
}

/* Call 0 is mm_init, which has no line, and op N is call N + 1. */
static inline uint32_t trace_line_of_call(const struct trace *trace, size_t call)
{
    return call == 0 ? 0 : trace->origins[call - 1].line;
}

/* An op's size, even in a huge trace that can be replayed. */
static inline uint64_t trace_size(const struct trace *trace, size_t index)
{
    return index < TRACE_SPARSE_OPS ? trace->wide_sizes[index] : trace->ops[index].size;
}

/* The kinds of output that are traces. */
#define TRACE_GENERATED "generated trace"
#define TRACE_RECORDED "recording"
#define TRACE_SHRUNK "shrunk trace"

/* Writes a header of the trace's dialect and then its ops, to stdout if `path` is NULL. */
void trace_save(const struct trace *trace, const char *path, const char *kind);
char *trace_spell_op(const struct trace *trace, size_t index);

/* ---- suite.c ---- */

struct suite {
    struct trace *traces;
    size_t count;
    char *choice; /* lines on how they were chosen and what was left out; NULL if each was named */
};

/* The traces that a config.h names. */
struct trace_list {
    const char *source; /* its path, or NULL for the kit's own */
    struct words names;
};

/* These add traces, or exit with a message that says where they looked. */
void suite_add_named(struct suite *suite, const char *file, const char *folder_or_null);

/* The list, if any of it is there; or else the classic eleven; or else every *.rep. */
void suite_add_folder(struct suite *suite, const char *folder, struct trace_list list);

/* Whether a folder is the classic lab's. Later editions keep those names among their own. */
bool suite_is_classic(const char *folder);

/* How many of the list's traces are in a folder. */
size_t suite_count_in(const char *folder, struct trace_list list);
bool suite_is_in(const char *folder, struct trace_list list); /* any; with none, the folder */

/* Tells workloads apart whatever their names, line ends and comments. */
char *suite_checksum(const struct suite *suite);

#endif
