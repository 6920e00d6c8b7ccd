/* A replay's history, summed into a grid of a fixed size however long the trace is. */
#include "space.h"

static void add_extent(double rows[], size_t row_bytes, struct extent block, double weight)
{
    const size_t end = block.offset + block.size;
    for (size_t at = block.offset, row = at / row_bytes; at < end; row++) {
        const size_t stop = (row + 1) * row_bytes < end ? (row + 1) * row_bytes : end;
        rows[row] += weight * (double)(stop - at);
        at = stop;
    }
}

static void add_change(double rows[], size_t row_bytes, const struct history_walk *walk,
                       double weight)
{
    add_extent(rows, row_bytes, walk->removed, -weight);
    add_extent(rows, row_bytes, walk->added, weight);
}

/* An op counts towards the column's average for the part of the column that follows it. */
static void fill_column(struct column *column, double rows_now[], size_t row_bytes,
                        struct history_walk *walk)
{
    memcpy(column->live, rows_now, sizeof column->live);
    while (walk->done < column->end_op) {
        const double share =
            (double)(column->end_op - walk->done) / (double)(column->end_op - column->first_op);
        history_next(walk);
        add_change(rows_now, row_bytes, walk, 1);
        add_change(column->live, row_bytes, walk, share);
        if (walk->live_bytes > column->most_live)
            column->most_live = walk->live_bytes;
    }
    column->heap_size = walk->heap_size;
}

struct timeline *timeline_build(const struct result *result)
{
    const size_t ops = result->history_length;
    struct timeline *const timeline = kit_alloc(1, sizeof *timeline);
    timeline->column_count = ops < TIMELINE_COLUMNS ? ops : TIMELINE_COLUMNS;
    timeline->row_bytes = KIT_MAX(history_final_size(result),
                                  history_heap_after(result, ops + result_has_failed(result))) /
                              TIMELINE_ROWS +
                          1;

    double rows_now[TIMELINE_ROWS] = {0};
    struct history_walk walk = history_begin(result);
    for (size_t i = 0; i < timeline->column_count; i++) {
        struct column *const column = &timeline->columns[i];
        column->first_op = walk.done;
        column->end_op = (size_t)((uint64_t)ops * (i + 1) / timeline->column_count);
        fill_column(column, rows_now, timeline->row_bytes, &walk);
    }
    history_end(&walk);
    return timeline;
}
