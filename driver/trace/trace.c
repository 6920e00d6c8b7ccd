/* Builds a trace an op at a time, and gives each live block a slot. */
#include "trace.h"

struct slot_state {
    uint64_t size;
    uint32_t next_spare;
    bool live;
};

/* After `r ID 0` the id holds NULL: it is not live, but it may still be freed. */
#define HOLDS_NULL UINT32_MAX

static uint32_t new_slot(struct trace_builder *builder)
{
    KIT_PUSH(builder->slots, builder->trace.slots, (struct slot_state){0});
    return builder->trace.slots - 1;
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
    builder.trace.name = files_name(builder.trace.path);
    new_slot(&builder); /* NULL_SLOT */
    return builder;
}

static void append_op(struct trace *trace, struct request request, uint32_t slot)
{
    trace->ops = kit_append(trace->ops, trace->count, sizeof *trace->ops);
    trace->origins = kit_append(trace->origins, trace->count, sizeof *trace->origins);
    if (trace->count < TRACE_SPARSE_OPS) {
        trace->wide_sizes = kit_append(trace->wide_sizes, trace->count, sizeof *trace->wide_sizes);
        trace->wide_sizes[trace->count] = request.size;
    }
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
    for (uint32_t slot = 0; slot < trace.slots; slot++)
        if (builder->slots[slot].live)
            KIT_PUSH(trace.leftovers, trace.leftover_count, slot);
    idmap_free(&builder->slot_of_id);
    free(builder->slots);
    return trace;
}

void trace_free(struct trace *trace)
{
    free(trace->path);
    free(trace->ops);
    free(trace->origins);
    free(trace->wide_sizes);
    free(trace->leftovers);
}
