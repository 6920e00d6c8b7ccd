/* Each broken rule in words. A block is named by the offset of its payload, as in --steps. */
#include "heap.h"

const char *survey_name(const struct image *image, size_t header)
{
    return kit_format("block at offset %s", text_count(header + image->layout.payload));
}

static const char *target_of(struct image *image, struct fault fault)
{
    const struct survey survey = survey_take(image);
    const struct block_tags *const block = survey_find(&survey, fault.other);
    const char *const offset = text_count(fault.other + image->layout.payload);
    const char *const text =
        !block ? kit_format("offset %s, where there is no block", offset)
        : block->header == fault.other
            ? kit_format("the %s, which is in use", survey_name(image, fault.other))
            : kit_format("offset %s, inside the %s", offset, survey_name(image, block->header));
    survey_free(survey);
    return text;
}

/* What is said of a word that the allocator did not write last, or NULL if it did. */
static const char *absence(struct image *image, uintptr_t word)
{
    const struct access *const store = image_writer(image, word);
    return !store                          ? "was never written"
           : store->kind == ACCESS_PROGRAM ? "holds the program's data"
                                           : NULL;
}

static char *describe_tags(struct image *image, struct fault fault, const char *block)
{
    const char *const size = text_count(fault.size), *const other = text_count(fault.other);
    const char *const absent = absence(image, fault.word);
    switch (fault.kind) {
    case FAULT_GAP:
    case FAULT_SHORT:
        if (fault.size == 0)
            return kit_format("The header of the %s %s.", block,
                              absent ? absent : "has a size of 0");
        return kit_format(
            "The %s has a size of %s, but the header after it %s, though the heap goes on.", block,
            size, absent ? absent : "has a size of 0");
    case FAULT_EPILOGUE:
        return kit_format("The header that ends the heap %s.",
                          absent ? absent : "says that it is free");
    case FAULT_OVERRUN:
        return kit_format("The %s has a size of %s, but the heap has only %s.", block, size,
                          text_amount(image->heap_size, "byte"));
    case FAULT_ODD_SIZE:
        return kit_format("The %s has a size of %s, which is no multiple of %zu.", block, size,
                          image->alignment);
    case FAULT_TOO_SMALL:
        return kit_format("The %s has a size of %s, too small for its tags and a payload of %s.",
                          block, size, other);
    case FAULT_SLACK:
        return kit_format("The %s has a size of %s, for a payload of only %s.", block, size, other);
    case FAULT_COVERS:
        return kit_format("The %s has a size of %s, and so covers the live %s.", block, size,
                          survey_name(image, fault.other));
    case FAULT_LIVE_FREE:
        return kit_format("The %s is live, but its header says that it is free.", block);
    case FAULT_LEAKED:
        return kit_format("The %s, of size %s, is not live, but its header says that it is used.",
                          block, size);
    case FAULT_PREVIOUS_BIT:
        return kit_format("The header of the %s says that the block below is %s, but it is %s.",
                          block, fault.other ? "free" : "used", fault.other ? "used" : "free");
    case FAULT_UNMERGED:
        return kit_format("The free %s is not merged with the free %s.", block,
                          survey_name(image, fault.other));
    default:
        return kit_format("The %s %s has a header of %s, but its footer %s.",
                          fault.kind == FAULT_FREE_FOOTER ? "free" : "used", block, size,
                          absent                      ? absent
                          : fault.other != fault.size ? kit_format("says %s", other)
                                                      : "differs in the used bit");
    }
}

char *survey_describe(struct image *image, struct fault fault)
{
    const char *const block = survey_name(image, fault.block);
    const char *const absent = absence(image, fault.word);
    switch (fault.kind) {
    case FAULT_NEXT_LINK:
    case FAULT_PREVIOUS_LINK:
        return kit_format("The %s link of the free %s %s.",
                          fault.kind == FAULT_NEXT_LINK ? "next" : "previous", block,
                          absent ? absent
                          : fault.other == SIZE_MAX
                              ? "holds part of something else"
                              : kit_format("leads to %s", target_of(image, fault)));
    case FAULT_BACK_LINK:
        return kit_format("The %s leads on to the %s, whose previous link does not lead back.",
                          survey_name(image, fault.other), block);
    case FAULT_CYCLE:
        return kit_format(
            "The next link of the free %s leads back to %s, so the list never ends.", block,
            fault.other == fault.block ? "itself"
                                       : kit_format("the %s", survey_name(image, fault.other)));
    case FAULT_STRAY_ROOT:
    case FAULT_USED_ROOT:
        return kit_format(
            "%s leads to %s.",
            image_is_global(image, fault.word)
                ? "A global pointer"
                : kit_format("The list head at offset %" PRIuPTR, fault.word - image->start),
            target_of(image, fault));
    case FAULT_UNLISTED:
        return kit_format("The free %s, of size %s, is on no list.", block, text_count(fault.size));
    default:
        return describe_tags(image, fault, block);
    }
}
