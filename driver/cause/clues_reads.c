/* A call read a word that could not be trusted. Who should have written it, or not have read it? */
#include "cause.h"

enum { NEAR = 64, RECENT = 4 }; /* bytes, and accesses */

static bool is_near(uint64_t one, uintptr_t other)
{
    return (uintptr_t)one - other + NEAR < 2 * (size_t)NEAR;
}

/* ---- Links ---- */

/* The block or epilogue in which this word would be a link. Its size is 0 if there is none. */
static struct block_tags owner_of_link(struct image *image, const struct survey *survey,
                                       size_t offset)
{
    const struct layout *const layout = &image->layout;
    const struct block_tags *const found = survey_find(survey, offset);
    const struct block_tags epilogue = {image->heap_size - layout->payload, NEAR, .is_used = true};
    const struct block_tags block = offset >= image->heap_size ? epilogue
                                    : found                    ? *found
                                                               : (struct block_tags){0};
    const size_t at = offset - block.header;
    const bool is_link = layout->previous ? at == layout->next || at == layout->previous
                                          : at - layout->payload <= sizeof(void *);
    return at > 0 && is_link && (block.is_used || at + layout->tag < block.size)
               ? block
               : (struct block_tags){0};
}

/* A function that reads only this block, to write through its link, was handed it. */
static bool was_handed(const struct image *image, const struct access *load, size_t header)
{
    const char *const reader = blame_access(image, load, BLAME_ITSELF).place.function;
    for (const struct access *at = load; at >= image_first(image, load->call); at--) {
        const size_t offset = at->address - image->start;
        if (strcmp(blame_access(image, at, BLAME_ITSELF).place.function, reader) != 0)
            break;
        if (offset >= image->layout.lowest && offset < at->heap_size && offset - header > NEAR)
            return false;
    }
    return image_last(image, load->call, ACCESS_STORE, 0, SIZE_MAX) > load;
}

/* The store that made this a free block, though this call may since have marked it as used. */
static const struct access *made_free(struct image *image, size_t header, size_t call)
{
    const struct access *store = image_writer(image, image->start + header);
    if (store && store->call == call && layout_is_used(&image->layout, store->value))
        store = image_overwritten(image, store);
    const bool is_free =
        store && store->kind == ACCESS_STORE && !layout_is_used(&image->layout, store->value);
    return is_free && (store->value & image->layout.mask) ? store : NULL;
}

/* The store that marked a block as used in an earlier call, if a link has just led to it. */
static const struct access *left_listed(struct image *image, const struct access *load,
                                        size_t header)
{
    const struct access *const marking = image_writer(image, image->start + header);
    if (!marking || marking->call == 0 || marking->call == load->call)
        return NULL;
    for (const struct access *at = load;
         load - at < RECENT && at-- > image_first(image, load->call);)
        if (at->kind == ACCESS_LOAD && at->value == image->start + header + image->layout.payload)
            return marking;
    return NULL;
}

/* A link was read from a block that should not have been on a list, or was on none. */
static struct clue bad_link(struct image *image, const struct survey *survey,
                            const struct access *load, bool is_written)
{
    const struct block_tags block = owner_of_link(image, survey, load->address - image->start);
    const struct access *const tag = made_free(image, block.header, load->call);
    const char *const fact =
        kit_format("A link was read from the %s", survey_name(image, block.header));
    if (block.size == 0 ||
        (is_written && tag && (block.list > 0 || block.is_used || !image->layout.next)))
        return NO_CLUE;
    const struct access *const marking = tag ? NULL : left_listed(image, load, block.header);
    if (marking)
        return clue_with(clue_at(kit_format("%s, which is in use.", fact), marking,
                                 "had marked it so, and left it on a list", BLAME_INNERMOST),
                         WAS_READ, load);
    if (!tag)
        return clue_at(kit_format("%s, which is not free.", fact), load, "asked for that",
                       was_handed(image, load, block.header) ? BLAME_CALLER : BLAME_INNERMOST);
    const struct access *const link =
        image_last(image, tag->call, ACCESS_STORE,
                   image->start + block.header + image->layout.payload, 2 * sizeof(void *));
    if (!is_written && link && link > tag && link < load)
        return clue_with(clue_at(kit_format("%s, but had not been written.", fact), link,
                                 "wrote only its other link", BLAME_INNERMOST),
                         WAS_READ, load);
    return clue_with(clue_at(kit_format("%s, which was free but on no list.", fact), tag,
                             "made that block", BLAME_INNERMOST),
                     WAS_READ, load);
}

/* ---- A word that the allocator had not written ---- */

static struct clue unwritten_word(struct image *image, const struct survey *survey,
                                  const struct access *load)
{
    const size_t offset = load->address - image->start;
    const struct access *const end = image_end(image, load->call);
    const struct access *const next = image_next(load + 1, end, load->address, ACCESS_STORE);
    const struct block_tags *const block = survey_find(survey, offset);
    const struct block_tags *const below = survey_find(survey, offset - 1);
    const char *const fact =
        kit_format("The word at offset %s was read, but the allocator had not written it.",
                   text_count(offset));
    const struct clue reader = clue_at(fact, load, "read it", BLAME_IF_OUTERMOST);
    bool was_followed = false; /* or passed on, as a link is */
    for (const struct access *at = load + 1; at < end; at++)
        was_followed |= is_near(load->value, at->address) ||
                        (at->kind == ACCESS_STORE && at->value == load->value);
    if (offset < image->layout.lowest &&
        image_next(image_first(image, 0), image_first(image, load->call), load->address,
                   ACCESS_LOAD))
        return NO_CLUE; /* It has been read before, and no harm came of it. */
    if (offset < image->layout.lowest)
        return clue_with(clue_of_whole_call(image, 0, fact), WAS_READ, load);
    if (next && !was_followed) /* Many keep some bits of a new header, but none of a link. */
        return owner_of_link(image, survey, offset).size > 0 && next < blame_return(image, load)
                   ? reader
                   : NO_CLUE;
    const struct clue link = was_followed ? bad_link(image, survey, load, false) : NO_CLUE;
    if (link.fact)
        return link;
    if (below && !block)
        return clue_with(clue_at(fact, image_writer(image, image->start + below->header),
                                 "made the block below, and no header after it", BLAME_INNERMOST),
                         WAS_READ, load);
    const bool is_footer =
        block && block->is_used && offset + image->layout.tag == block->header + block->size;
    /* Many read the word before a header ahead of the bit that says whether it is a footer. */
    return is_footer ? NO_CLUE : reader;
}

struct clue clue_of_unwritten_word(struct image *image, size_t call)
{
    struct clue clue = NO_CLUE;
    const struct access *const end = image_end(image, call);
    for (const struct access *at = image_first(image, call);
         image->layout.payload && !clue.fact && at < end; at++) {
        uint32_t value;
        image_move(image, at);
        const bool is_copy = image_call_is(image, call, OP_REALLOC) && at + 1 < end &&
                             at[1].kind == ACCESS_STORE && at[1].size == at->size &&
                             (at->size < WORD || at[1].value == at->value);
        if (at->kind != ACCESS_LOAD || access_words(at) == 0 || !image_is_in_heap(image, at) ||
            is_copy || image_read(image, access_word(at), &value))
            continue;
        if (strstr(blame_access(image, at, BLAME_ITSELF).place.function, "check"))
            continue; /* A checker may print any word. */
        image_seek(image, at, call);
        const struct survey survey = survey_take(image);
        clue = unwritten_word(image, &survey, at);
        clue.seen = at;
        survey_free(survey);
    }
    return clue;
}

/* ---- The address that crashed it ---- */

/* Such a pointer is most likely the result of the function that had just returned. */
static struct clue uninitialized(struct image *image, size_t call)
{
    const char *const fact =
        "It used a pointer from a local variable that was never given a value.";
    const struct access *const end = image_end(image, call);
    for (const struct access *at = end - 1; at-- > image_first(image, call);)
        if (blame_return(image, at) < end)
            return clue_at(fact, at, "had just returned, last running", BLAME_INNERMOST);
    return clue_at(fact, end - 1, "used it", BLAME_INNERMOST);
}

/* This needs no layout: the bad value, the word that it came from, and who wrote that. */
static struct clue source_of(struct image *image, const struct access *load, uintptr_t address)
{
    const size_t offset = load->address - image->start;
    const struct access *const writer = image_writer(image, access_word(load));
    const char *const read = kit_format("It read %#" PRIx64 " from %s", load->value,
                                        image_name_word(image, load->address));
    if (offset < image->heap_size && (!writer || writer->kind == ACCESS_PROGRAM))
        return clue_at(
            kit_format("%s, which %s.", read,
                       writer ? "the program wrote last" : "the allocator has not written"),
            load, "read it", BLAME_IF_OUTERMOST);
    if (writer && load->value >= NEAR && is_near(load->value, address))
        return clue_at(kit_format("%s, and took it for an address.", read), writer,
                       "wrote that word last", BLAME_INNERMOST);
    return NO_CLUE;
}

struct clue clue_of_bad_value(struct image *image, size_t call)
{
    static const uintptr_t ONES = UINTPTR_MAX / 0xff, GCC_FILL = 0xfe, CLANG_FILL = 0xaa;
    const struct access *const last = image_end(image, call) - 1;
    if (is_near(ONES * GCC_FILL, last->address) || is_near(ONES * CLANG_FILL, last->address))
        return uninitialized(image, call);
    struct clue clue = NO_CLUE;
    for (const struct access *at = last;
         !clue.fact && last - at < RECENT && at-- > image_first(image, call);) {
        if (at->kind != ACCESS_LOAD || access_words(at) == 0)
            continue;
        image_seek(image, at, call);
        const struct survey survey = survey_take(image);
        clue = image->layout.payload ? bad_link(image, &survey, at, true) : NO_CLUE;
        clue = clue.fact ? clue : source_of(image, at, last->address);
    }
    if (clue.fact || !is_near(0, last->address))
        return clue;
    const bool is_first_access = last == image_first(image, call) ||
                                 blame_return(image, last - 1) <= last ||
                                 blame_access(image, last - 1, BLAME_ITSELF).depth !=
                                     blame_access(image, last, BLAME_ITSELF).depth;
    return clue_at("A NULL pointer was followed.", last,
                   is_first_access ? "passed it on" : "did not test for it",
                   is_first_access ? BLAME_CALLER : BLAME_INNERMOST);
}
