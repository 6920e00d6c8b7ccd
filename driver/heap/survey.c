/* Walks the blocks and the lists as the allocator's words describe them, and checks each rule. */
#include "heap.h"

enum { MINI_BLOCK = 16, LINK_WEIGHT = 8, END_ROOM = 24, AMPLE_TAGS = 64 };

struct surveyor {
    struct image *image;
    struct layout *layout;
    bool is_voting;
    struct survey survey;
};

/* Each root has rules of its own, and so do mini blocks, which have no room for every tag. */
static uint32_t *votes_for(struct layout *layout, struct fault fault)
{
    const bool is_root = fault.kind == FAULT_STRAY_ROOT || fault.kind == FAULT_USED_ROOT;
    const bool is_mini = fault.kind > FAULT_SHORT && fault.size > 0 && fault.size <= MINI_BLOCK;
    return idmap_at(&layout->votes,
                    (uint64_t)(is_root ? fault.word : is_mini) * FAULT_KINDS + fault.kind);
}

int32_t survey_votes(struct layout *layout, enum fault_kind kind)
{
    return (int32_t)(*votes_for(layout, (struct fault){.kind = kind}) +
                     (kind > FAULT_SHORT
                          ? *votes_for(layout, (struct fault){kind, .size = MINI_BLOCK})
                          : 0));
}

/*
 * A rule applies if it has mostly held. But a bug can break one from the start, so some apply
 * anyway, where no allocator would read the word unless it relied on it.
 */
static bool applies(struct surveyor *surveyor, struct fault fault, int32_t votes)
{
    struct layout *const layout = surveyor->layout;
    uint32_t value;
    const bool is_unwritten = !image_read(surveyor->image, fault.word, &value);
    const bool is_roomy = fault.size > 2 * (size_t)MINI_BLOCK;
    const bool needs_footers = survey_votes(layout, FAULT_PREVIOUS_BIT) <= 0;
    switch (fault.kind) {
    case FAULT_FREE_FOOTER:
        return is_roomy || is_unwritten || needs_footers;
    case FAULT_USED_FOOTER:
        return needs_footers;
    case FAULT_UNLISTED:
        return is_roomy || is_unwritten;
    case FAULT_EPILOGUE:
        return is_unwritten ? fault.block < surveyor->image->heap_size
                            : layout->first < layout->lowest;
    case FAULT_BACK_LINK:
        return votes == 0;
    default:
        return fault.kind >= FAULT_LEAKED;
    }
}

static void check(struct surveyor *surveyor, bool holds, struct fault fault)
{
    if (surveyor->is_voting)
        *votes_for(surveyor->layout, fault) += holds ? 1 : UINT32_MAX;
    if (surveyor->is_voting || holds)
        return;
    const int32_t votes = (int32_t)*votes_for(surveyor->layout, fault);
    fault.is_learnt = votes > 0 || fault.kind < FAULT_SHORT;
    if (fault.is_learnt || applies(surveyor, fault, votes))
        KIT_PUSH(surveyor->survey.faults, surveyor->survey.fault_count, fault);
}

static struct fault fault_in(const struct surveyor *surveyor, enum fault_kind kind,
                             struct block_tags block, size_t offset, size_t other)
{
    return (struct fault){kind, surveyor->image->start + block.header + offset, block.header,
                          block.size, .other = other};
}

/* ---- Tags ---- */

static void check_neighbours(struct surveyor *surveyor, struct block_tags block, uint32_t header)
{
    const struct survey *const survey = &surveyor->survey;
    const struct block_tags below = survey->count > 0 ? survey->blocks[survey->count - 1] : block;
    if (below.header + below.size != block.header)
        return;
    const uint32_t bit = header >> 1 & 1;
    const bool agrees = (bit == surveyor->layout->after_used) == below.is_used;
    if (bit || !agrees) /* A bit that is never set agrees often enough by chance. */
        check(surveyor, agrees, fault_in(surveyor, FAULT_PREVIOUS_BIT, block, 0, below.is_used));
    if (!block.is_used && block.size > 0)
        check(surveyor, below.is_used, fault_in(surveyor, FAULT_UNMERGED, block, 0, below.header));
}

static void check_footer(struct surveyor *surveyor, struct block_tags block, uint32_t header)
{
    const struct layout *const layout = surveyor->layout;
    struct fault fault = fault_in(surveyor, block.is_used ? FAULT_USED_FOOTER : FAULT_FREE_FOOTER,
                                  block, block.size - layout->tag, 0);
    uint32_t footer;
    const bool has_footer = image_read(surveyor->image, fault.word, &footer);
    fault.other = layout_size(layout, footer);
    check(surveyor, has_footer && ((footer ^ header) & (layout->mask | 1)) == 0, fault);
}

static void check_size(struct surveyor *surveyor, struct block_tags block)
{
    const struct layout *const layout = surveyor->layout;
    check(surveyor, block.size % surveyor->image->alignment == 0,
          fault_in(surveyor, FAULT_ODD_SIZE, block, 0, 0));
    if (block.is_used)
        check(surveyor, block.payload > 0, fault_in(surveyor, FAULT_LEAKED, block, 0, 0));
    if (block.payload == 0)
        return;
    check(surveyor, block.is_used, fault_in(surveyor, FAULT_LIVE_FREE, block, 0, 0));
    check(surveyor, layout->payload + block.payload <= block.size,
          fault_in(surveyor, FAULT_TOO_SMALL, block, 0, block.payload));
    check(surveyor, block.size < block.payload + block.payload / 2 + AMPLE_TAGS,
          fault_in(surveyor, FAULT_SLACK, block, 0, block.payload));
}

/* Returns the first live payload past the block. A used block that is not live may be a slab. */
static const struct extent *pass_payloads(struct surveyor *surveyor, struct block_tags *block,
                                          const struct extent *live)
{
    const size_t payload = surveyor->layout->payload;
    for (; live->size > 0 && live->offset < block->header + block->size + payload; live++) {
        const bool is_own = live->offset == block->header + payload && block->payload == 0;
        if (is_own || !block->is_used || block->payload > 0)
            check(surveyor, is_own,
                  fault_in(surveyor, FAULT_COVERS, *block, 0, live->offset - payload));
        block->payload = is_own ? live->size : block->payload;
    }
    return live;
}

/* Where the chain of sizes breaks, the walk goes on from the next live block. */
static void walk_blocks(struct surveyor *surveyor)
{
    struct image *const image = surveyor->image;
    const struct layout *const layout = surveyor->layout;
    struct survey *const survey = &surveyor->survey;
    const struct extent *live = image->live;
    for (struct block_tags block = {0}, below = {.header = layout->first};
         layout->first < image->heap_size; below = block) {
        uint32_t header;
        block = (struct block_tags){.header = below.header + below.size};
        const bool has_header = image_read(image, image->start + block.header, &header);
        const uint64_t size = has_header && (header & layout->mask)
                                  ? (uint64_t)(header & layout->mask) + layout->extra
                                  : 0;
        const bool overruns = size > image->heap_size - block.header + layout->extra;
        block.size = (size_t)size;
        block.is_used = layout_is_used(layout, header);
        if (size > 0)
            check(surveyor, !overruns, fault_in(surveyor, FAULT_OVERRUN, block, 0, 0));
        if (has_header && !overruns)
            check_neighbours(surveyor, block, header);
        if (size > 0 && !overruns) {
            live = pass_payloads(surveyor, &block, live);
            check_footer(surveyor, block, header);
            if (block.header >= layout->lowest)
                check_size(surveyor, block);
            KIT_PUSH(survey->blocks, survey->count, block);
            continue;
        }
        if (!overruns)
            check(
                surveyor, live->size == 0 && block.header + END_ROOM >= image->heap_size,
                fault_in(surveyor, live->size > 0 ? FAULT_GAP : FAULT_SHORT, below, below.size, 0));
        if (size == 0 && block.header + END_ROOM >= image->heap_size)
            check(surveyor, has_header && block.is_used,
                  fault_in(surveyor, FAULT_EPILOGUE, block, 0, 0));
        while (live->size > 0 && live->offset <= block.header + layout->payload)
            live++;
        if (live->size == 0)
            return;
        block = (struct block_tags){.header = live->offset - layout->payload};
    }
}

struct block_tags *survey_find(const struct survey *survey, size_t offset)
{
    size_t low = 0, high = survey->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (survey->blocks[middle].header + survey->blocks[middle].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < survey->count && survey->blocks[low].header <= offset ? &survey->blocks[low]
                                                                       : NULL;
}

/* ---- Links ---- */

/* SIZE_MAX where a list ends: at NULL, or at a sentinel outside the blocks. */
static size_t target_of(struct image *image, const struct layout *layout, uintptr_t word)
{
    uint32_t value;
    const bool is_link = image_read(image, word, &value) && value != 0;
    const size_t target = value - layout->bias;
    return is_link && target >= layout->lowest && target + END_ROOM / 2 < image->heap_size
               ? target
               : SIZE_MAX;
}

struct block_tags *survey_block_at(const struct survey *survey, size_t header)
{
    struct block_tags *const block = survey_find(survey, header);
    return block && block->header == header ? block : NULL;
}

struct block_tags *survey_follow(struct image *image, const struct survey *survey, uintptr_t word)
{
    return survey_block_at(survey, target_of(image, &image->layout, word));
}

static void check_link(struct surveyor *surveyor, struct block_tags block, enum fault_kind kind,
                       size_t link)
{
    struct fault fault = fault_in(surveyor, kind, block, link, 0);
    const struct access *const store = image_writer(surveyor->image, fault.word);
    fault.other = target_of(surveyor->image, surveyor->layout, fault.word);
    const struct block_tags *const target = survey_block_at(&surveyor->survey, fault.other);
    if (surveyor->is_voting && target && !target->is_used)
        *votes_for(surveyor->layout, fault) +=
            LINK_WEIGHT; /* Any word that stays 0 passes for NULL. */
    check(surveyor,
          store && store->kind == ACCESS_STORE && store->address == fault.word &&
              (fault.other == SIZE_MAX || (target && !target->is_used)),
          fault);
}

static void check_back_link(struct surveyor *surveyor, struct block_tags from, struct block_tags to)
{
    const struct fault fault =
        fault_in(surveyor, FAULT_BACK_LINK, to, surveyor->layout->previous, from.header);
    const size_t back = target_of(surveyor->image, surveyor->layout, fault.word);
    if (back != SIZE_MAX ||
        !surveyor->is_voting) /* One that is never set is no evidence against. */
        check(surveyor, back == from.header, fault);
}

static void walk_list(struct surveyor *surveyor, struct block_tags *block, size_t list)
{
    const struct layout *const layout = surveyor->layout;
    while (block && !block->is_used && block->list == 0) {
        const struct block_tags from = *block;
        struct fault fault = fault_in(surveyor, FAULT_CYCLE, from, layout->next, 0);
        block->list = list;
        fault.other = target_of(surveyor->image, layout, fault.word);
        block = survey_block_at(&surveyor->survey, fault.other);
        if (block && !block->is_used && layout->previous)
            check_back_link(surveyor, from, *block);
        if (!block && surveyor->is_voting)
            *votes_for(surveyor->layout, fault) += LINK_WEIGHT; /* A ring never ends. */
        if (!block || block->list == list)
            check(surveyor, !block, fault);
    }
}

static void walk_lists(struct surveyor *surveyor)
{
    const struct layout *const layout = surveyor->layout;
    const struct survey *const survey = &surveyor->survey;
    for (size_t i = 0; surveyor->image->fixed[i]; i++) {
        const uintptr_t root = surveyor->image->fixed[i];
        const size_t target = target_of(surveyor->image, layout, root);
        struct block_tags *const block = survey_block_at(survey, target);
        if (target != SIZE_MAX)
            check(surveyor, block, (struct fault){FAULT_STRAY_ROOT, root, .other = target});
        if (!block || !layout->next)
            continue;
        check(surveyor, !block->is_used, (struct fault){FAULT_USED_ROOT, root, .other = target});
        walk_list(surveyor, block, i + 1);
    }
    for (size_t i = 0; layout->next && i < survey->count; i++) {
        const struct block_tags block = survey->blocks[i];
        if (block.is_used)
            continue;
        check(surveyor, block.list > 0, fault_in(surveyor, FAULT_UNLISTED, block, layout->next, 0));
        if (block.list == 0 && surveyor->is_voting)
            continue;
        check_link(surveyor, block, FAULT_NEXT_LINK, layout->next);
        if (layout->previous)
            check_link(surveyor, block, FAULT_PREVIOUS_LINK, layout->previous);
    }
}

static struct survey walk(struct surveyor surveyor)
{
    if (surveyor.layout->payload > 0)
        walk_blocks(&surveyor);
    if (surveyor.image->fixed)
        walk_lists(&surveyor);
    return surveyor.survey;
}

struct survey survey_take(struct image *image)
{
    return walk((struct surveyor){image, &image->layout, .is_voting = false});
}

struct survey survey_vote(struct image *image, struct layout *layout)
{
    return walk((struct surveyor){image, layout, .is_voting = true});
}

void survey_free(struct survey survey)
{
    free(survey.blocks);
    free(survey.faults);
}
