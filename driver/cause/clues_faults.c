/* Which store of a call is to blame for a fault in the tags or the lists. */
#include "cause.h"

/* For a store that is missing, or a bad result: the call's own function should have seen to it. */
struct clue clue_of_whole_call(const struct image *image, size_t call, const char *fact)
{
    const struct access *last = image_last(image, call, ACCESS_STORE, 0, SIZE_MAX);
    last = last ? last : image_last(image, call, ACCESS_LOAD, 0, SIZE_MAX);
    return clue_at(fact, last ? last : image_last(image, call, ACCESS_RETURN, 0, 1),
                   last ? "last touched the heap" : "never touched the heap", BLAME_OUTERMOST);
}

/*
 * The store that gave a block its size. If that was for a request, the caller worked it out, unless
 * a far larger free block was not split.
 */
static struct clue wrong_size(struct image *image, size_t header, const char *fact, bool is_slack)
{
    const struct access *const last = image_writer(image, image->start + header);
    const struct access *store = last, *older;
    while (store && (older = image_overwritten(image, store)) &&
           !((older->value ^ store->value) & image->layout.mask))
        store = older;
    if (!store || store->kind != ACCESS_STORE)
        return NO_CLUE;
    const bool was_whole = !layout_is_used(&image->layout, store->value);
    if (was_whole && layout_is_used(&image->layout, last->value))
        return clue_at(fact, last, "took it whole", is_slack ? BLAME_INNERMOST : BLAME_ENTRY);
    return clue_at(fact, store, "gave it that size", was_whole ? BLAME_INNERMOST : BLAME_ENTRY);
}

/* A link or a payload that lands on a tag is in its right place, in a block that is too small. */
struct clue clue_of_small_block(struct image *image, const struct access *store)
{
    const struct layout *const layout = &image->layout;
    const bool is_link = store->kind == ACCESS_STORE;
    const size_t offset =
        is_link ? store->address - image->start : image->result.history[store->call - 1].offset;
    const size_t places[] = {is_link ? layout->next : layout->payload,
                             is_link ? layout->previous : 0};
    image_seek(image, store, store->call);
    const struct survey survey = survey_take(image);
    for (size_t i = 0; i < KIT_COUNT(places) && places[i] > 0; i++) {
        const struct block_tags *const block = survey_block_at(&survey, offset - places[i]);
        if (!block ||
            (is_link && (block->is_used || places[i] + store->size + layout->tag <= block->size)))
            continue;
        const char *const fact = kit_format(
            "The %s has a size of %zu, too small for its tags and its %s.",
            survey_name(image, block->header), block->size, is_link ? "links" : "payload");
        return clue_with(wrong_size(image, block->header, fact, false), "A link overwrote a tag",
                         is_link ? store : NULL);
    }
    return NO_CLUE;
}

static bool leads_astray(struct fault fault)
{
    return fault.kind == FAULT_NEXT_LINK || fault.kind == FAULT_PREVIOUS_LINK ||
           fault.kind == FAULT_STRAY_ROOT || fault.kind == FAULT_USED_ROOT;
}

/* A link that was only passed on is the fault of whoever had just done away with its block. */
static const struct access *did_away_with_target(struct image *image, struct fault fault,
                                                 const struct access *writer)
{
    const struct survey survey = survey_take(image);
    const struct block_tags *const block =
        leads_astray(fault) ? survey_find(&survey, fault.other) : NULL;
    const struct access *const tag =
        block ? image_writer(image, image->start + block->header) : NULL;
    for (const struct access *at = writer; tag && tag->call == writer->call && at-- > tag;)
        if (at->kind == ACCESS_LOAD && at->value == writer->value)
            return tag;
    return NULL;
}

/* `store` made the fault, which is told as it stood at `moment`. */
static struct clue blame_store(struct image *image, struct origin origin,
                               const struct access *store, const struct access *moment)
{
    const struct fault fault = origin.fault;
    const struct clue small = clue_of_small_block(image, store);
    if (small.fact || store->kind != ACCESS_STORE)
        return small;
    image_seek(image, moment, origin.call);
    const char *const fact = survey_describe(image, fault);
    const struct access *writer = image_writer(image, fault.word);
    writer = writer && writer->kind == ACCESS_STORE ? writer : NULL;
    const struct access *const tag =
        writer && writer >= store ? did_away_with_target(image, fault, writer) : NULL;
    /* A function that read this block's link was told to unlink it, and its caller to list it. */
    if (fault.kind == FAULT_UNLISTED &&
        image_next(blame_start(image, store), store + 1, fault.word, ACCESS_LOAD))
        return clue_at(fact, store, "had it unlinked", BLAME_CALLER);
    const struct clue unlinker = leads_astray(fault) && (tag || writer < store)
                                     ? clue_of_unlinker(image, fault.other, moment - 1, fact)
                                     : NO_CLUE;
    if (unlinker.fact)
        return unlinker;
    if (writer && writer >= store && !tag)
        return fault.kind == FAULT_ODD_SIZE ? wrong_size(image, fault.block, fact, false)
                                            : clue_at(fact, writer, "wrote that", BLAME_INNERMOST);
    return clue_with(clue_at(fact, tag ? tag : store, "made it so", BLAME_INNERMOST),
                     "That word was last written", writer);
}

/* No store made it: the op's own block is not as it should be. Who was marking that as used? */
static struct clue blame_result(struct image *image, struct origin origin)
{
    const struct layout *const layout = &image->layout;
    const struct fault fault = origin.fault;
    const struct access *const last = image_last(image, origin.call, ACCESS_STORE, fault.word, 1);
    image_seek_end(image, origin.call);
    const char *const fact = survey_describe(image, fault);
    for (const struct access *at = image_first(image, origin.call);
         fault.kind != FAULT_LEAKED && at < image_end(image, origin.call); at++) {
        const bool is_tag = at->kind == ACCESS_STORE && at->size == layout->tag &&
                            (at->value & layout->mask) && at->value <= at->heap_size;
        if (!is_tag || !(!last || layout_is_used(layout, at->value)) ||
            at->address - image->start - fault.block > fault.size)
            continue;
        if (fault.kind == FAULT_LIVE_FREE && last > at)
            return clue_at(fact, last, "wrote that", BLAME_INNERMOST);
        return fault.kind != FAULT_LIVE_FREE && layout_size(layout, at->value) == fault.size
                   ? wrong_size(image, fault.block, fact, fault.kind == FAULT_SLACK)
                   : clue_at(fact, at, "was marking it", BLAME_INNERMOST);
    }
    /* After the search, whoever reads the header last was to place the block. */
    const struct access *const search = image_first_load(image, origin.call, fault.word);
    const struct access *const placer = image_last(image, origin.call, ACCESS_LOAD, fault.word, 1);
    if (fault.kind == FAULT_LIVE_FREE && !last && search && blame_return(image, search) <= placer)
        return clue_at(fact, placer, "was the last to read it", BLAME_INNERMOST);
    return clue_of_whole_call(image, origin.call, fact);
}

struct clue clue_of_fault(struct image *image, struct origin origin)
{
    const struct access *const store = origin_store(image, origin);
    return store ? blame_store(image, origin, store, image_end(image, origin.call))
                 : blame_result(image, origin);
}

/* One function may leave the tags broken for the next in the same call to build on. */
struct clue clue_of_broken_tags(struct image *image, size_t call)
{
    const struct access *const store =
        origin_store(image, (struct origin){call, {.kind = FAULT_KINDS}, true});
    if (!store || store->kind != ACCESS_STORE)
        return NO_CLUE;
    const struct access *const moment = store->is_part ? store + 1 : blame_return(image, store);
    const struct origin origin = origin_of_unsound(image, call, moment);
    /* If it crashed before it could finish, what it had done so far may have been right. */
    const bool is_unfinished = moment == image_end(image, call) &&
                               !image_last(image, call, ACCESS_LOAD, origin.fault.word, 1);
    return origin.has_fault && !is_unfinished ? blame_store(image, origin, store, moment) : NO_CLUE;
}
