/* What lies outside the blocks was set up wrongly: the prologue, or a pointer to start from. */
#include "cause.h"

/* The first merge follows the footer below the first block, and must find a used block. */
struct clue clue_of_prologue(struct image *image)
{
    const struct layout *const layout = &image->layout;
    const uintptr_t lowest = image->start + layout->lowest;
    const struct access *at = image_first(image, 0), *const end =
                                                         image_end(image, image->calls > 1);
    while (at + 1 < end && !(at->kind == ACCESS_LOAD && at->address + layout->tag == lowest &&
                             at->value >= WORD && at->value <= layout->lowest + TAG_ROOM))
        at++;
    if (!layout->payload || at + 1 >= end ||
        at[1].address + layout_size(layout, at->value) != lowest ||
        (at->value & at[1].value & 1 && at[1].value & layout->mask))
        return NO_CLUE;
    image_move(image, at);
    const struct access *const footer = image_writer(image, at->address);
    const struct access *const header =
        at[1].address < lowest ? image_writer(image, at[1].address) : NULL;
    const struct clue clue = clue_at("The footer below the first block leads to no used block.",
                                     KIT_MAX(footer, header), "wrote that", BLAME_INNERMOST);
    return footer ? clue_with(clue, WAS_READ, at) : NO_CLUE;
}

/* Whether this loads a global or a list's head, and then the header that it leads to. */
static bool follows_root(const struct image *image, const struct access *load)
{
    return load[0].kind == ACCESS_LOAD && load[1].kind == ACCESS_LOAD && load->value != 0 &&
           load[1].address + image->layout.payload == load->value &&
           (load->address - image->start < image->layout.first ||
            image_is_global(image, load->address)) &&
           !image_is_global(image, load[1].address);
}

/* One that an earlier op has followed without harm may lead to a sentinel. */
static bool is_first_use(const struct image *image, const struct access *writer, size_t call)
{
    return writer->call == call || (writer->call == 0 ? call == 1
                                                      : !image_next(image_end(image, writer->call),
                                                                    image_first(image, call),
                                                                    writer->address, ACCESS_LOAD));
}

struct clue clue_of_stray_root(struct image *image, size_t call)
{
    for (const struct access *at = image_first(image, call);
         image->layout.payload && at + 1 < image_end(image, call); at++) {
        image_move(image, at);
        const struct access *const writer =
            follows_root(image, at) ? image_writer(image, at->address) : NULL;
        if (!writer || !is_first_use(image, writer, call))
            continue;
        image_seek(image, at, call);
        const struct survey survey = survey_take(image);
        const struct fault fault = {FAULT_STRAY_ROOT, at->address,
                                    .other = at[1].address - image->start};
        const struct block_tags *const block = survey_find(&survey, fault.other);
        const bool is_epilogue = at->heap_size - 1 - fault.other < TAG_ROOM;
        if (block ? block->header == fault.other : is_epilogue)
            continue;
        const struct access *const tag = block && fault.other >= image->layout.lowest
                                             ? image_writer(image, image->start + block->header)
                                             : NULL;
        return clue_with(clue_at(survey_describe(image, fault), KIT_MAX(tag, writer), "made it so",
                                 BLAME_INNERMOST),
                         WAS_READ, at);
    }
    return NO_CLUE;
}

/* A global that is read before it is written, and points into a heap that is gone. */
struct clue clue_of_stale_global(struct image *image)
{
    struct idmap is_known = {0};
    const struct failure *const failure = &image->result.failure;
    for (const struct access *at = image_first(image, 0);
         failure->position.run > 1 && at < image_end(image, image->calls - 1); at++) {
        if (image_is_in_heap(image, at) || (*idmap_at(&is_known, at->address))++ > 0 ||
            at->kind != ACCESS_LOAD || at->value - image->start > failure->heap.limit ||
            !image_is_global(image, at->address))
            continue;
        struct clue clue = clue_of_whole_call(
            image, 0,
            "This is the second run, and a global still points into the first run's heap.");
        clue.verb = "did not reset it, and last touched the heap";
        return clue_with(clue, WAS_READ, at);
    }
    return NO_CLUE;
}
