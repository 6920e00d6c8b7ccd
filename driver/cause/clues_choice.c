/* mm_malloc took a block that would not do, or passed over one that would. */
#include "cause.h"

enum { AMPLE_TAGS = 32 };

/* 0 unless the call is to mm_malloc. */
static size_t request_of(const struct image *image, size_t call)
{
    return call > 0 && image->trace->ops[call - 1].kind == OP_ALLOC
               ? image->trace->ops[call - 1].size
               : 0;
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
        if (!block->is_used &&
            block->size >= request_of(image, call)) /* Only its tags do not fit. */
            return clue_at(fact, load, "asked for too little", BLAME_ENTRY);
        return clue_at(fact, load, "read its header and chose it", BLAME_INNERMOST);
    }
    return NO_CLUE;
}

static struct clue passed_over(struct image *image, const struct survey *survey, size_t call)
{
    const size_t wanted = (size_t)trace_size(image->trace, call - 1);
    for (const struct block_tags *block = survey->blocks; block < survey->blocks + survey->count;
         block++) {
        const bool would_serve = !block->is_used && block->size >= wanted + AMPLE_TAGS;
        const struct access *const load =
            would_serve ? image_first_load(image, call, image->start + block->header) : NULL;
        if (load)
            return clue_at(kit_format("For %s it passed over the free %s, of size %s.",
                                      text_amount(wanted, "byte"),
                                      survey_name(image, block->header), text_count(block->size)),
                           load, "read its header", BLAME_INNERMOST);
    }
    return NO_CLUE;
}

/* Where a quarter of the heap went. A block that is on no list is often not merged either. */
struct clue clue_of_exhaustion(struct image *image, size_t call)
{
    image_seek_end(image, call - 1);
    const struct survey survey = survey_take(image);
    const struct clue search = passed_over(image, &survey, call);
    const size_t heap_size = image->heap_size;
    for (enum fault_kind kind = FAULT_UNLISTED; kind < FAULT_KINDS; kind++) {
        struct fault largest = {0};
        size_t bytes = 0;
        for (const struct fault *fault = survey.faults; fault < survey.faults + survey.fault_count;
             fault++) {
            bytes +=
                fault->kind != kind ? 0 : fault->size - (kind == FAULT_SLACK ? fault->other : 0);
            largest = fault->kind == kind && fault->size > largest.size ? *fault : largest;
        }
        if (bytes <= heap_size / 4 || (kind == FAULT_UNMERGED && search.fact))
            continue;
        struct clue clue = clue_of_fault(image, origin_of_fault(image, largest, call - 1));
        if (clue.fact)
            clue.fact = kit_format("%s In the end, such blocks waste %.0f%% of the heap.",
                                   clue.fact, 100 * (double)bytes / (double)heap_size);
        return clue;
    }
    return search;
}
