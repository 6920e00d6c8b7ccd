/* mm_malloc took a block that would not do, or the wrong amount of it. */
#include "cause.h"

/* 0 unless the call is to mm_malloc. */
static size_t request_of(const struct image *image, size_t call)
{
    return image_call_is(image, call, OP_ALLOC) ? image->trace->ops[call - 1].size : 0;
}

/* Whether an access treats a block as the one to be handed out, when it cannot be. */
static bool takes_unfit(const struct image *image, const struct access *access,
                        struct block_tags block)
{
    const struct layout *const layout = &image->layout;
    const size_t at = access->address - image->start - block.header;
    if (access->kind == ACCESS_RETURN)
        return block.is_used;
    if (at > 0)
        return block.payload > 0 && (at == layout->next || at == layout->previous);
    const size_t size = layout_size(layout, access->value);
    if (access->kind != ACCESS_STORE || !layout_is_used(layout, access->value))
        return false;
    return block.is_used ? size != block.size
                         : size >= block.size &&
                               block.size < layout->payload + request_of(image, access->call);
}

/* The search is whoever first read the block's header, as long as the heap has not grown. */
struct clue clue_of_choice(struct image *image, size_t call)
{
    const struct failure *const failure = &image->result.failure;
    if (request_of(image, call) == 0)
        return NO_CLUE;
    const uintptr_t overlapping =
        call + 1 == image->calls && failure->kind == FAIL_OVERLAP ? failure->block.address : 0;
    image_seek_end(image, call - 1);
    const struct survey survey = survey_take(image);
    for (const struct access *at = image_first(image, call);
         at < image_end(image, call) && at->heap_size == image->heap_size; at++) {
        const struct block_tags *const block = survey_find(
            &survey, (at->kind == ACCESS_RETURN ? overlapping : at->address) - image->start);
        if (!block || !takes_unfit(image, at, *block))
            continue;
        const struct access *const load =
            image_first_load(image, call, image->start + block->header);
        if (!load)
            break;
        const char *const fact = kit_format(
            "For %s it took the %s, which %s.", text_amount(request_of(image, call), "byte"),
            survey_name(image, block->header),
            block->is_used ? "is in use" : kit_format("has a size of only %zu", block->size));
        const struct access *const tag = image_writer(image, load->address);
        if (block->is_used && image->layout.next && block->header >= image->layout.lowest &&
            tag->call < call)
            return clue_with(
                clue_at(fact, tag, "had marked it so, and left it on a list", BLAME_INNERMOST),
                "It was found", load);
        if (!block->is_used &&
            block->size >= request_of(image, call)) /* Only its tags do not fit. */
            return clue_at(fact, load, "asked for too little", BLAME_ENTRY);
        return clue_at(fact, load, "read its header and chose it", BLAME_INNERMOST);
    }
    return NO_CLUE;
}

/* ---- What the function that places a block was handed ---- */

static bool is_header_place(const struct image *image, const struct access *access)
{
    const size_t offset = access->address - image->start;
    return image_is_in_heap(image, access) && access->size == image->layout.tag &&
           (offset + image->layout.payload) % image->alignment == 0;
}

/* The store that marks a block as used. An epilogue has no size. */
static const struct access *find_marking(const struct image *image, size_t call)
{
    for (const struct access *at = image_first(image, call); at < image_end(image, call); at++)
        if (at->kind == ACCESS_STORE && is_header_place(image, at) && at->value & 1 &&
            at->value & image->layout.mask)
            return image->layout.used_bit ? at : NULL;
    return NULL;
}

/* A new block comes from whoever last wrote a header, and an old one from the search. */
static const struct access *giver_before(const struct image *image, const struct access *start)
{
    for (const struct access *at = start; at-- > image_first(image, start->call);)
        if (at->kind == ACCESS_STORE && is_header_place(image, at) && at->value <= at->heap_size)
            return at;
    return start - 1;
}

static struct clue judge_placing(struct image *image, const struct access *start,
                                 const struct access *marking)
{
    const struct access *first = start;
    while (!image_is_in_heap(image, first))
        first++;
    const bool was_handed =
        start > image_first(image, start->call) && is_header_place(image, first);
    const size_t offset = (was_handed ? first : marking)->address - image->start;
    const size_t request = request_of(image, start->call);
    const size_t size = layout_size(&image->layout, marking->value);
    image_seek(image, start, start->call);
    const struct survey survey = survey_take(image);
    const struct block_tags *const block = survey_find(&survey, offset);
    const char *const took = kit_format("For %s it took", text_amount(request, "byte"));
    const bool has_grown = start->heap_size > image_first(image, start->call)[-1].heap_size;
    if (was_handed && (!block || block->header != offset || block->is_used))
        return clue_at(kit_format("%s offset %s, where no free block starts.", took,
                                  text_count(offset + image->layout.payload)),
                       giver_before(image, start), "had just returned, last running",
                       BLAME_INNERMOST);
    if (!block || block->is_used)
        return NO_CLUE;
    const char *const fact = kit_format("%s %s of the %s, of size %s.", took, text_count(size),
                                        survey_name(image, block->header), text_count(block->size));
    /* With either of these, the function's own arithmetic is wrong. */
    const bool is_the_rest = block->size - size - request < AMPLE_TAGS;
    const bool is_the_sum = size - block->size - request < AMPLE_TAGS;
    if ((size < request + image->layout.payload && !is_the_rest) ||
        (size > block->size && has_grown))
        return clue_at(fact, marking, "worked out the sizes", BLAME_ENTRY);
    return size > block->size && was_handed && !is_the_sum
               ? clue_at(fact, start - 1, "had just chosen it", BLAME_INNERMOST)
               : NO_CLUE;
}

struct clue clue_of_placing(struct image *image, size_t call)
{
    const struct access *const marking = request_of(image, call) ? find_marking(image, call) : NULL;
    if (!marking)
        return NO_CLUE;
    const struct access *const start = blame_start(image, marking);
    struct clue clue = judge_placing(image, start, marking);
    clue.seen = start;
    return clue;
}
