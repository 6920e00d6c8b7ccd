#include "composer.h"

#include <stdlib.h>

#include "driver/support/kit.h"

struct composer composer_begin(void)
{
    return (struct composer){.builder = trace_begin("", DIALECT_CLASSIC),
                             .most_ops = TRACE_MAX_OPS};
}

size_t composer_ops(const struct composer *composer)
{
    return composer->builder.trace.count;
}

/* The original driver wrongly fails a realloc of any id whose low byte is 128 or more. */
static int32_t id_of(uint32_t handle)
{
    return (int32_t)((handle - 1) / 128 * 256 + (handle - 1) % 128);
}

/* It also cannot replay a size of 0. */
static void add(struct composer *composer, enum op_kind kind, uint32_t handle, uint64_t size)
{
    const uint64_t kept_size = size == 0 ? 1 : size < UINT32_MAX ? size : UINT32_MAX;
    if (composer_ops(composer) < composer->most_ops)
        trace_add(&composer->builder,
                  (struct request){kind, id_of(handle), kind == OP_FREE ? 0 : kept_size, 0});
    composer->live[handle - 1] = kind != OP_FREE;
}

uint32_t composer_alloc(struct composer *composer, uint64_t size)
{
    if (composer->spare_count == 0) {
        composer->live = kit_append(composer->live, composer->handles, sizeof(bool));
        composer->spare = kit_append(composer->spare, composer->handles, sizeof(uint32_t));
        composer->spare[composer->spare_count++] = ++composer->handles;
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
        if (composer->live[handle - 1])
            composer_free(composer, handle);
}

void composer_save(struct composer *composer, const char *path, const struct output_kind *kind)
{
    struct trace trace = trace_finish(&composer->builder);
    trace_save(&trace, path, kind);
    trace_free(&trace);
    free(composer->live);
    free(composer->spare);
}
