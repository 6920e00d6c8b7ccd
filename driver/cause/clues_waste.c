/* The heap ran out. Who wasted it? */
#include "cause.h"

/* Whoever looked at the neighbour should have merged with it. If nobody did, whoever freed it. */
static struct clue wasted_by(struct image *image, struct fault fault, size_t seen)
{
    const struct origin made = origin_of_fault(image, fault, seen);
    const struct origin earlier = origin_trace_back(image, made.call, false);
    struct clue clue = clue_of_fault(image, earlier.has_fault ? earlier : made);
    const struct access *const look = image_last(
        image, made.call, ACCESS_LOAD, fault.word - image->layout.tag, 2 * image->layout.tag);
    if (!earlier.has_fault && fault.kind == FAULT_UNMERGED && clue.access && look > clue.access)
        return clue_at(clue.fact, look, "was the last to look there", BLAME_INNERMOST);
    return clue;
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
        struct clue clue = wasted_by(image, largest, call - 1);
        if (clue.fact)
            clue.fact = kit_format("%s In the end, %.0f%% of the heap is wasted.", clue.fact,
                                   100 * (double)bytes / (double)heap_size);
        return clue;
    }
    return search;
}
