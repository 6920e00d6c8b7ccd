/* A small trace block by block: ops go down the page, and addresses across it. */
#include "space.h"

enum {
    LEFT = 190,
    RIGHT = 110,
    TOP = 84,
    ROW = 20,
    LEAST_BLOCK = 24, /* pixels, so that an id fits */
    LEAST_GAP = 3,
    MOST_EDGES = 2 * MOST_OPS_BY_BLOCK + 4,
};

#define NO_PAYLOAD "#fde9a0"
#define TAGGED_FREE "#9bdcc3"
#define TAGGED_USED "#cccccc"

/* Every offset at which a block ever starts or ends, and where it is drawn. */
struct ruler {
    struct extent blocks[MOST_OPS_BY_BLOCK + 1];
    size_t block_count, edge_count;
    size_t edges[MOST_EDGES];
    double x[MOST_EDGES];
};

static void add_edge(struct ruler *ruler, size_t offset)
{
    size_t at = 0;
    while (at < ruler->edge_count && ruler->edges[at] < offset)
        at++;
    if (at < ruler->edge_count && ruler->edges[at] == offset)
        return;
    memmove(&ruler->edges[at + 1], &ruler->edges[at], (ruler->edge_count++ - at) * sizeof offset);
    ruler->edges[at] = offset;
}

static void add_block(struct ruler *ruler, struct extent block)
{
    if (block.size == 0)
        return;
    ruler->blocks[ruler->block_count++] = block;
    add_edge(ruler, block.offset);
    add_edge(ruler, extent_end(block));
}

/* The pixels that the range after an edge needs for its blocks' labels, or 0 with no block. */
static double least_width(const struct ruler *ruler, size_t edge)
{
    const size_t start = ruler->edges[edge], length = ruler->edges[edge + 1] - start;
    double least = 0;
    for (const struct extent *block = ruler->blocks; block < ruler->blocks + ruler->block_count;
         block++)
        if (start - block->offset < block->size)
            least = fmax(least, LEAST_BLOCK * (double)length / (double)block->size);
    return least;
}

/* Each range gets the least that it needs, and a share by size of the rest. Unused ones fold. */
static void lay_out(struct ruler *ruler)
{
    enum { FOLD = 10 }; /* An unused range counts for at most this fraction of the used ones. */
    double least[MOST_EDGES], bytes[MOST_EDGES], used = 0, all_least = 0, all_bytes = 0;
    const size_t ranges = ruler->edge_count - 1;
    for (size_t i = 0; i < ranges; i++) {
        least[i] = least_width(ruler, i);
        bytes[i] = (double)(ruler->edges[i + 1] - ruler->edges[i]);
        used += least[i] > 0 ? bytes[i] : 0;
    }
    for (size_t i = 0; i < ranges; i++) {
        if (least[i] == 0) {
            bytes[i] = fmin(bytes[i], used / FOLD + 1);
            least[i] = LEAST_GAP;
        }
        all_least += least[i];
        all_bytes += bytes[i];
    }
    const double width = WIDE - LEFT - RIGHT, squeeze = fmin(1, 0.9 * width / all_least);
    ruler->x[0] = LEFT;
    for (size_t i = 0; i < ranges; i++)
        ruler->x[i + 1] =
            ruler->x[i] + squeeze * least[i] + (width - squeeze * all_least) * bytes[i] / all_bytes;
}

static double x_of(const struct ruler *ruler, size_t offset)
{
    size_t i = 0;
    while (i + 2 < ruler->edge_count && ruler->edges[i + 1] < offset)
        i++;
    const double along =
        (double)(offset - ruler->edges[i]) / (double)(ruler->edges[i + 1] - ruler->edges[i]);
    return ruler->x[i] + along * (ruler->x[i + 1] - ruler->x[i]);
}

static double y_of(size_t op)
{
    return TOP + (double)op * ROW;
}

static struct box box_of(const struct ruler *ruler, struct extent block, size_t op, size_t end_op)
{
    const double left = x_of(ruler, block.offset);
    return (struct box){left, y_of(op) + 1, fmax(1, x_of(ruler, extent_end(block)) - left - 1),
                        y_of(end_op) - y_of(op) - 2};
}

static void draw_ticks(FILE *out, const struct ruler *ruler)
{
    double free_from = 0;
    for (size_t i = 0; i < ruler->edge_count; i++) {
        bool starts_a_block = false;
        for (size_t block = 0; block < ruler->block_count; block++)
            starts_a_block |= ruler->blocks[block].offset == ruler->edges[i];
        const char *const label = text_count(ruler->edges[i]);
        if (!starts_a_block || ruler->x[i] < free_from)
            continue;
        svg_line(out, ruler->x[i], TOP - 16, ruler->x[i], TOP, SVG_GREY);
        svg_text(out, ruler->x[i] + 3, TOP - 6, "start", label);
        free_from = ruler->x[i] + svg_text_width(label) + 6;
    }
}

static void draw_row(FILE *out, const struct ruler *ruler, const struct result *result, size_t op)
{
    const struct trace *const trace = result->trace;
    const size_t heap_size = history_heap_after(result, op + 1);
    svg_text(out, 56, y_of(op) + 14, "end", text_count(trace->origins[op].line));
    svg_text(out, 70, y_of(op) + 14, "start", trace_spell_op(trace, op));
    svg_box(out, (struct box){LEFT, y_of(op), x_of(ruler, heap_size) - LEFT, ROW - 1}, NO_PAYLOAD,
            NULL);
    if (op == 0 || heap_size != history_heap_after(result, op))
        svg_text(out, WIDE - 22, y_of(op) + 14, "end", text_count(heap_size));
}

/* The blocks that the tags describe after an op. One that breaks a rule has a red outline. */
static void draw_tags(FILE *out, const struct ruler *ruler, struct image *image, size_t op)
{
    image_seek_end(image, op + 1);
    const struct survey survey = survey_take(image);
    for (const struct block_tags *block = survey.blocks; block < survey.blocks + survey.count;
         block++) {
        const struct box box =
            box_of(ruler, (struct extent){block->header, .size = block->size}, op, op + 1);
        const char *const label =
            kit_format("%zu%s", block->size,
                       block->is_used || block->list || !image->layout.next ? "" : ", on no list");
        const struct fault *fault = survey.faults, *const end = fault + survey.fault_count;
        while (fault < end &&
               (fault->block != block->header || fault->size == 0 || fault->kind >= FAULT_LEAKED))
            fault++;
        fputs(fault < end ? "<g stroke=\"" SVG_RED "\" stroke-width=\"2\">" : "<g>", out);
        svg_box(out, box, block->is_used ? TAGGED_USED : TAGGED_FREE,
                fault < end ? survey_describe(image, *fault) : label);
        fputs("</g>", out);
        if (!block->is_used && svg_text_width(label) <= box.width)
            svg_text(out, box.x + box.width / 2, box.y + 13, "middle", label);
    }
    survey_free(survey);
}

/* The block that an op returned, down to the op that ends it. */
static void draw_block(FILE *out, const struct ruler *ruler, const struct result *result, size_t op,
                       struct extent block, const char *colour, size_t rows)
{
    const struct trace *const trace = result->trace;
    size_t end = op + 1;
    while (end < rows &&
           (end >= result->history_length || trace->ops[end].slot != trace->ops[op].slot))
        end++;
    const struct box box = box_of(ruler, block, op, end);
    char *const hint = kit_format("id %" PRId32 ": %s at offset %s", trace->origins[op].id,
                                  text_amount(block.size, "byte"), text_count(block.offset));
    char *const label = kit_format("%" PRId32, trace->origins[op].id);
    svg_box(out, box, colour, hint);
    if (svg_text_width(label) <= box.width)
        svg_text(out, box.x + box.width / 2, box.y + 13, "middle", label);
}

/* The block that a failure is about, if it is in the heap. */
static struct extent culprit_of(const struct result *result)
{
    const struct failure *const failure = &result->failure;
    const bool has_argument = result->trace->ops[failure->position.op].kind != OP_ALLOC;
    const struct block block =
        failure->block.size == 0 && has_argument ? failure->argument : failure->block;
    const size_t offset = block.address - failure->heap.start;
    return offset < failure->heap.size ? (struct extent){offset, .size = block.size}
                                       : (struct extent){0};
}

static void draw_heading(FILE *out, const struct ruler *ruler, bool has_failed, bool has_tags)
{
    svg_title(out, 82, 19, "The heap after each op");
    double x = svg_key(out, 82, 42, SVG_SKY, "payload, with its id");
    x = svg_key(out, x, 42, SVG_ORANGE, "moved by realloc");
    x = svg_key(out, x, 42, NO_PAYLOAD, "no payload");
    if (has_tags)
        x = svg_key(out, svg_key(out, x, 42, TAGGED_USED, "tagged used"), 42, TAGGED_FREE,
                    "tagged free, with its size");
    if (has_failed)
        svg_key(out, x, 42, SVG_RED, "involved in the failure");
    svg_text(out, WIDE - 22, 19, "end",
             "Not to scale: small blocks are widened, and unused space is folded.");
    svg_text(out, 56, TOP - 6, "end", "line");
    svg_text(out, LEFT - 8, TOP - 6, "end", "offset");
    svg_text(out, WIDE - 22, TOP - 6, "end", "heap size");
    draw_ticks(out, ruler);
}

static void mark_failure(FILE *out, const struct ruler *ruler, struct extent culprit, size_t op)
{
    const struct box boxes[] = {{22, y_of(op), LEFT - 28, ROW - 1},
                                box_of(ruler, culprit, op, op + 1)};
    fputs("<g fill-opacity=\".5\" stroke=\"" SVG_RED "\" stroke-width=\"2\">\n", out);
    for (int i = 0; i < (culprit.size > 0 ? 2 : 1); i++)
        svg_box(out, boxes[i], SVG_RED, NULL);
    fputs("</g>\n", out);
}

void picture_blocks(FILE *out, const struct result *result, struct image *image)
{
    const struct failure *const failure = &result->failure;
    const size_t length = result->history_length;
    const bool has_failed = result_has_failed(result) && !failure->timed;
    const size_t rows =
        length + (has_failed && length < result->trace->count && failure->position.op == length);
    const struct extent culprit = has_failed ? culprit_of(result) : (struct extent){0};
    struct ruler ruler = {.edge_count = 1};
    for (size_t op = 0; op < length; op++)
        add_block(&ruler,
                  (struct extent){result->history[op].offset, .size = result->trace->ops[op].size});
    add_block(&ruler, culprit);
    add_edge(&ruler, history_heap_after(result, rows) + 1);
    lay_out(&ruler);

    svg_open(out, WIDE, y_of(rows) + 12);
    draw_heading(out, &ruler, has_failed, image);
    for (size_t op = 0; op < rows; op++)
        draw_row(out, &ruler, result, op);
    for (size_t op = 0; image && op < length && op + 1 < image->calls; op++)
        draw_tags(out, &ruler, image, op);
    struct history_walk walk = history_begin(result);
    while (history_next(&walk)) {
        const bool moved = walk.removed.size > 0 && walk.removed.offset != walk.added.offset;
        if (walk.added.size > 0)
            draw_block(out, &ruler, result, walk.done - 1, walk.added, moved ? SVG_ORANGE : SVG_SKY,
                       rows);
    }
    history_end(&walk);
    if (has_failed && failure->position.op < rows)
        mark_failure(out, &ruler, culprit, failure->position.op);
    svg_close(out);
}
