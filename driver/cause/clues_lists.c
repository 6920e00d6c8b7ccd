/* A block was left on its list, or put on one twice. */
#include "cause.h"

enum { NEARBY = 64, MOST_TRIED = 16 }; /* accesses, and insertions */

/* A function that read both of a block's links since it was last listed was there to unlink it. */
struct clue clue_of_unlinker(const struct image *image, size_t header, const struct access *moment,
                             const char *fact)
{
    const struct layout *const layout = &image->layout;
    const uintptr_t next = image->start + header + layout->next;
    for (const struct access *at = moment;
         layout->previous && at-- > image_first(image, moment->call);) {
        if (at->kind == ACCESS_STORE && at->address == next)
            break;
        if (at->kind == ACCESS_LOAD && at->address == image->start + header + layout->previous &&
            image_next(blame_start(image, at), blame_return(image, at), next, ACCESS_LOAD))
            return clue_at(fact, at, "read that block's links, but left it listed", BLAME_ITSELF);
    }
    return NO_CLUE;
}

/* An insertion sets a block's next link, and soon after has a head or a link lead to it. */
static const struct access *insertion_before(const struct image *image, const struct access *store,
                                             size_t header)
{
    const struct access *const first = KIT_MAX(image_first(image, store->call), store - NEARBY);
    for (const struct access *link = store;
         store->kind == ACCESS_STORE && !store->is_part && link-- > first;)
        if (link->kind == ACCESS_STORE &&
            link->address == image->start + header + image->layout.next)
            return blame_return(image, link) > store ? link : NULL;
    return NULL;
}

static bool lists_end_broken(struct image *image, size_t call)
{
    image_seek_end(image, call);
    const struct survey survey = survey_take(image);
    for (size_t i = 0; i < survey.fault_count; i++)
        if (survey.faults[i].kind >= FAULT_NEXT_LINK && survey.faults[i].kind <= FAULT_UNLISTED)
            return true;
    return false;
}

/* Whoever last merged or freed such a block should first have unlinked it. */
struct clue clue_of_listing_twice(struct image *image, size_t call)
{
    const struct layout *const layout = &image->layout;
    size_t tried = 0;
    for (const struct access *at = image_first(image, call);
         layout->next && tried < MOST_TRIED && at < image_end(image, call); at++) {
        const size_t header = (uint32_t)at->value - layout->bias,
                     offset = at->address - image->start;
        const struct access *const link = insertion_before(image, at, header);
        if (!link)
            continue;
        tried++;
        image_seek(image, link, call);
        const struct survey survey = survey_take(image);
        const struct block_tags *const block = survey_block_at(&survey, header);
        const struct block_tags *const from = survey_find(&survey, offset);
        const struct access *const tag = image_writer(image, image->start + header);
        if (!block || block->list == 0 || tag->call != call ||
            (from && offset >= layout->lowest && offset != from->header + layout->next) ||
            !lists_end_broken(image, call))
            continue;
        const char *const fact = kit_format("The %s was put on a list while it was still on one.",
                                            survey_name(image, header));
        const struct clue unlinker = clue_of_unlinker(image, header, link, fact);
        return clue_with(unlinker.fact ? unlinker
                                       : clue_at(fact, tag, "had just changed it", BLAME_INNERMOST),
                         "It was listed again", link);
    }
    return NO_CLUE;
}
