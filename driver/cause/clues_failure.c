/* A call met a sound heap, and failed by itself. */
#include "cause.h"

static const char SOUND[] = "Nothing was seen wrong with the heap before this call.";

static struct clue stray_store(struct image *image, size_t call, uintptr_t address,
                               const char *where)
{
    const struct access *const store = image_last(image, call, ACCESS_STORE, address, 1);
    const struct clue small = store ? clue_of_small_block(image, store) : NO_CLUE;
    if (!store || small.fact)
        return small;
    return clue_at(kit_format("A store of %s at %s reached %s.", text_amount(store->size, "byte"),
                              image_name_word(image, store->address), where),
                   store, "made it", BLAME_INNERMOST);
}

static struct clue lost_data(struct image *image, size_t call, const struct failure *failure)
{
    const struct access *const to_new =
        image_last(image, call, ACCESS_STORE, failure->block.address + failure->offset, 1);
    const struct access *const to_old =
        image_last(image, call, ACCESS_STORE, failure->argument.address + failure->offset, 1);
    const struct access *const copy =
        image_last(image, call, ACCESS_STORE, failure->block.address, 1);
    if (copy && access_words(copy) == 0 && to_new > copy)
        return stray_store(image, call, failure->block.address + failure->offset,
                           "into the new payload, after the copy");
    if (to_old && to_old <= to_new)
        return clue_at("The old payload was written to while it was still needed.", to_old,
                       "did that", BLAME_OUTERMOST);
    if (copy && access_words(copy) == 0 && copy->size <= failure->offset)
        return clue_at(kit_format("Only %s were copied, of %s.", text_amount(copy->size, "byte"),
                                  text_count(KIT_MIN(failure->argument.size, failure->block.size))),
                       copy, "copied them", BLAME_INNERMOST);
    if (to_new && access_words(to_new) == 0)
        return clue_at("The copy brought other bytes than the old payload's.", to_new, "made it",
                       BLAME_INNERMOST);
    return clue_of_whole_call(
        image, call,
        kit_format("Byte %zu of the payload was not copied, or not kept.", failure->offset));
}

/* The first fault that the call left behind. A checker may have complained of any. */
static struct clue new_fault(struct image *image, size_t call)
{
    const enum fault_kind last =
        image->result.failure.kind >= FAIL_CHECKER ? FAULT_UNLISTED : FAULT_SHORT;
    image_seek_end(image, call);
    const struct survey survey = survey_take(image);
    for (size_t i = 0; i < survey.fault_count; i++)
        if (survey.faults[i].kind <= last && survey.faults[i].is_learnt)
            return clue_of_fault(image, (struct origin){call, survey.faults[i], true});
    return NO_CLUE;
}

/* Where a call merely crashed is no clue: on real files that function is at fault half the time. */
struct clue clue_of_failure(struct image *image, size_t call)
{
    const struct failure *const failure = &image->result.failure;
    if (image_first(image, call) == image_end(image, call))
        return NO_CLUE;
    if (failure->heap.refused > 0 && call > 0)
        return clue_of_exhaustion(image, call);
    switch (failure->kind) {
    case FAIL_PAYLOAD_CHANGED:
        return stray_store(image, call, failure->block.address + failure->offset,
                           "into a live payload");
    case FAIL_WROTE_PAST_BRK:
        return stray_store(image, call, failure->heap.trampled, "past brk");
    case FAIL_REALLOC_LOST_DATA:
        return lost_data(image, call, failure);
    case FAIL_CRASH:
        return clue_of_bad_value(image, call);
    case FAIL_STUCK:
        return image->layout.payload || call <= 1 ? clue_at(SOUND, image_end(image, call) - 1,
                                                            "went round and round", BLAME_INNERMOST)
                                                  : NO_CLUE;
    case FAIL_INIT: /* Once it has begun, it may only pass on a failure of what it calls. */
        if (image_last(image, call, ACCESS_STORE, image->start, failure->heap.size))
            return NO_CLUE;
        return clue_of_whole_call(image, call, SOUND);
    case FAIL_NULL:
    case FAIL_REALLOC_ZERO:
    case FAIL_CALLOC_NOT_ZERO:
    case FAIL_REALLOC_READ_PAST_BRK:
        return clue_of_whole_call(image, call, SOUND);
    case FAIL_MISALIGNED:
        return call == 1 ? clue_of_whole_call(image, 0, "The first block is in the wrong place.")
                         : new_fault(image, call);
    default:
        return new_fault(image, call);
    }
}
