#include "trace.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support/kit.h"

struct slot_state {
    uint64_t size;
    uint32_t next_spare;
    bool live;
};

/* After `r ID 0` the id holds NULL: it is not live, but it may still be freed. */
#define HOLDS_NULL UINT32_MAX

static uint32_t new_slot(struct trace_builder *builder)
{
    builder->slots = kit_append(builder->slots, builder->trace.slots, sizeof *builder->slots);
    builder->slots[builder->trace.slots] = (struct slot_state){0};
    return builder->trace.slots++;
}

static uint32_t any_slot(struct trace_builder *builder)
{
    const uint32_t slot = builder->spare_slot;
    if (slot == NULL_SLOT)
        return new_slot(builder);
    builder->spare_slot = builder->slots[slot].next_spare;
    return slot;
}

struct trace_builder trace_begin(const char *path, enum dialect dialect)
{
    struct trace_builder builder = {
        .trace = {.path = kit_format("%s", path), .dialect = dialect, .weight = WEIGHT_BOTH}};
    const char *const slash = strrchr(builder.trace.path, '/');
    builder.trace.name = slash ? slash + 1 : builder.trace.path;
    new_slot(&builder); /* NULL_SLOT */
    return builder;
}

static void append_op(struct trace *trace, struct request request, uint32_t slot)
{
    trace->ops = kit_append(trace->ops, trace->count, sizeof *trace->ops);
    trace->origins = kit_append(trace->origins, trace->count, sizeof *trace->origins);
    /* A size that does not fit is above TRACE_MAX_PEAK, so that op is never replayed. */
    trace->ops[trace->count] =
        (struct op){request.kind & 3U, slot & 0x3fffffffU, (uint32_t)request.size};
    trace->origins[trace->count++] = (struct op_origin){request.id, request.line};
}

static void set_size(struct trace_builder *builder, uint32_t slot, uint64_t size)
{
    const uint64_t others = builder->live_bytes - builder->slots[slot].size;
    builder->live_bytes = others + size;
    builder->slots[slot].size = size;
    const uint64_t total = size > UINT64_MAX - others ? UINT64_MAX : builder->live_bytes;
    if (total > builder->trace.peak)
        builder->trace.peak = total;
}

bool trace_add(struct trace_builder *builder, struct request request)
{
    uint32_t *const entry = idmap_at(&builder->slot_of_id, (uint64_t)request.id);
    const bool holds_null = *entry == HOLDS_NULL || request.id < 0;
    const bool is_live = *entry != NULL_SLOT && !holds_null;
    if (request.kind == OP_ALLOC ? is_live : request.kind == OP_FREE && !is_live && !holds_null)
        return false;

    uint32_t slot = is_live ? *entry : NULL_SLOT;
    if (request.kind == OP_ALLOC)
        slot = any_slot(builder);
    else if (request.kind == OP_REALLOC && !is_live)
        slot = new_slot(builder); /* Only a slot that was never used is sure to hold NULL. */
    set_size(builder, slot, request.size);
    append_op(&builder->trace, request, slot);

    const bool stays_live = request.kind == OP_ALLOC || request.size > 0;
    *entry = stays_live ? slot : request.kind == OP_REALLOC ? HOLDS_NULL : NULL_SLOT;
    builder->slots[slot].live = stays_live;
    if (!stays_live && slot != NULL_SLOT) {
        builder->slots[slot].next_spare = builder->spare_slot;
        builder->spare_slot = slot;
    }
    return true;
}

struct trace trace_finish(struct trace_builder *builder)
{
    struct trace trace = builder->trace;
    for (uint32_t slot = 0; slot < trace.slots; slot++) {
        if (!builder->slots[slot].live)
            continue;
        trace.leftovers = kit_append(trace.leftovers, trace.leftover_count, sizeof(uint32_t));
        trace.leftovers[trace.leftover_count++] = slot;
    }
    idmap_free(&builder->slot_of_id);
    free(builder->slots);
    return trace;
}

void trace_free(struct trace *trace)
{
    free(trace->path);
    free(trace->ops);
    free(trace->origins);
    free(trace->leftovers);
}

static void write_header(FILE *out, const struct trace *trace)
{
    enum { LEAST_HEAP_HINT = 4 }; /* A smaller first number would read as a weight. */
    int64_t ids = 0;
    for (size_t i = 0; i < trace->count; i++)
        if (trace->origins[i].id >= ids)
            ids = (int64_t)trace->origins[i].id + 1;
    const uint64_t hint = trace->peak < LEAST_HEAP_HINT ? LEAST_HEAP_HINT
                          : trace->peak > INT32_MAX     ? INT32_MAX
                                                        : trace->peak;
    fprintf(out, "%" PRIu64 "\n%" PRId64 "\n%zu\n%" PRIu64 "\n",
            trace->dialect <= DIALECT_CLASSIC ? hint : trace->weight, ids, trace->count,
            trace->dialect == DIALECT_2016 ? trace->peak : 1);
}

void trace_write_op(FILE *out, const struct trace *trace, size_t index)
{
    const struct op op = trace->ops[index];
    const int32_t id = trace->origins[index].id;
    if (op.kind == OP_FREE)
        fprintf(out, "f %" PRId32 "\n", id);
    else
        fprintf(out, "%c %" PRId32 " %" PRIu32 "\n", op.kind == OP_ALLOC ? 'a' : 'r', id, op.size);
}

void trace_write(FILE *out, const struct trace *trace)
{
    write_header(out, trace);
    for (size_t i = 0; i < trace->count; i++)
        trace_write_op(out, trace, i);
}
