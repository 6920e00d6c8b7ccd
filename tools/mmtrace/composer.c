/* Builds traces that the lab's original driver can replay too. It chooses the ids. */
#include "mmtrace.h"

struct composer composer_begin(void)
{
    uint64_t *const wide_sizes = kit_alloc(TRACE_SPARSE_OPS, sizeof *wide_sizes);
    return (struct composer){.trace = {.dialect = DIALECT_CLASSIC, .wide_sizes = wide_sizes}};
}

/* The original driver wrongly fails a realloc of any id whose low byte is 128 or more. */
static int32_t id_of(uint32_t handle)
{
    return (int32_t)((handle - 1) / 128 * 256 + (handle - 1) % 128);
}

/* A handle is already a slot and its ops are valid, so trace_add's look-up would be time lost. */
static void add(struct composer *composer, enum op_kind kind, uint32_t handle, uint64_t size)
{
    /* The original driver cannot replay a size of 0. */
    const uint32_t kept_size =
        kind == OP_FREE ? 0 : (uint32_t)KIT_MIN(KIT_MAX(size, 1), UINT32_MAX);
    composer->live_bytes = composer->live_bytes - composer->sizes[handle - 1] + kept_size;
    composer->sizes[handle - 1] = kept_size;
    struct trace *const trace = &composer->trace;
    if (trace->count == TRACE_MAX_OPS)
        return;
    trace->peak = KIT_MAX(trace->peak, composer->live_bytes);
    if (trace->count < TRACE_SPARSE_OPS)
        trace->wide_sizes[trace->count] = kept_size;
    trace->origins = kit_append(trace->origins, trace->count, sizeof *trace->origins);
    trace->origins[trace->count] = (struct op_origin){.id = id_of(handle)};
    KIT_PUSH(trace->ops, trace->count, (struct op){kind & 3U, handle & 0x3fffffffU, kept_size});
}

uint32_t composer_alloc(struct composer *composer, uint64_t size)
{
    if (composer->spare_count == 0) {
        composer->spare = kit_append(composer->spare, composer->handles, sizeof(uint32_t));
        KIT_PUSH(composer->sizes, composer->handles, 0);
        composer->spare[composer->spare_count++] = composer->handles;
    }
    const uint32_t handle = composer->spare[--composer->spare_count];
    add(composer, OP_ALLOC, handle, size);
    return handle;
}

void composer_resize(struct composer *composer, uint32_t handle, uint64_t size)
{
    add(composer, OP_REALLOC, handle, size);
}

void composer_free(struct composer *composer, uint32_t handle)
{
    add(composer, OP_FREE, handle, 0);
    composer->spare[composer->spare_count++] = handle;
}

void composer_free_all(struct composer *composer)
{
    for (uint32_t handle = 1; handle <= composer->handles; handle++)
        if (composer->sizes[handle - 1])
            composer_free(composer, handle);
}
