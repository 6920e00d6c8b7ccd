/*
 * Learns how the allocator lays out its blocks. Each question has a few possible answers. All are
 * tried on samples of the replay, and the one under which the rules hold most often is kept.
 */
#include "heap.h"

enum {
    MOST_TRIED = 256,
    MOST_LINK_OFFSET = 40,
    MOST_BASE = 512,
    MOST_VOTERS = 64,
    CLEAR_LEAD = 8,
    ALL_SAMPLED = 24
};

struct election {
    struct layout candidates[MOST_TRIED];
    size_t count;
    int32_t lead; /* by which the first must be beaten */
};

struct sample_point {
    struct image *image;
    size_t next;
};

/* The last call that returned. */
static size_t last_sample(const struct image *image)
{
    return image->calls - 1 - (image->calls > 1 && image->result.failure.kind >= FAIL_CRASH);
}

/* Early calls are the likeliest to have gone well, so samples thin out. Then come the tutor's. */
static bool next_sample(struct sample_point *sample)
{
    if (sample->next > last_sample(sample->image))
        *sample = (struct sample_point){sample->image->tutor, 0};
    if (!sample->image)
        return false;
    const size_t last = last_sample(sample->image);
    image_seek_end(sample->image, sample->next);
    const size_t step = sample->next < ALL_SAMPLED ? 1 : sample->next / 3;
    sample->next = sample->next == last ? last + 1 : KIT_MIN(sample->next + step, last);
    return true;
}

static struct layout *nominate(struct election *election, const struct image *image)
{
    struct layout *const layout = &election->candidates[election->count++];
    *layout = image->layout;
    layout->votes = (struct idmap){0};
    return layout;
}

/* The usual answers come first, so a later one must win clearly. `kinds` ends with FAULT_KINDS. */
static bool elect(struct election *election, struct image *image, const enum fault_kind kinds[])
{
    for (struct sample_point sample = {image, 0}; next_sample(&sample);)
        for (size_t i = 0; i < election->count; i++)
            survey_free(survey_vote(sample.image, &election->candidates[i]));
    int32_t best = 0;
    for (size_t i = 0; i < election->count; i++) {
        int32_t score = 0;
        for (const enum fault_kind *kind = kinds; *kind < FAULT_KINDS; kind++)
            score += survey_votes(&election->candidates[i], *kind);
        if (score <= best + best / 4 + (i > 0 ? election->lead : 0)) {
            idmap_free(&election->candidates[i].votes);
            continue;
        }
        image->layout = election->candidates[i];
        best = score;
    }
    election->count = 0;
    election->lead = 0;
    return best > 0;
}
#define ELECT(election, image, ...)                                                                \
    elect(election, image, (const enum fault_kind[]){__VA_ARGS__, FAULT_KINDS})

/* ---- Tags ---- */

/* Goes to the end of the call that returned the lowest payload of all. Returns its image, if there
 * is one. */
static struct image *seek_lowest_payload(struct image *image, size_t *lowest)
{
    struct image *found = NULL;
    size_t when = 0;
    for (*lowest = SIZE_MAX; image; image = image->tutor) {
        for (size_t call = 1; call < image->calls; call++) {
            const bool has_step = call <= image->result.history_length;
            const size_t offset = has_step ? image->result.history[call - 1].offset
                                           : image->result.failure.block.address - image->start;
            if (offset < KIT_MIN(*lowest, image->result.failure.heap.size) &&
                trace_size(image->trace, call - 1) > 0) {
                *lowest = offset;
                found = image;
                when = call;
            }
        }
    }
    if (found)
        image_seek_end(found, when);
    return found;
}

/* The first free block shows the tags even if no op goes well: its size reaches the heap's end. */
static const struct access *find_first_header(struct image *image)
{
    for (size_t i = 0; i < image->watch->count; i++) {
        const struct access *const store = &image->watch->accesses[i];
        const size_t offset = store->address - image->start;
        const uint64_t size = store->value & ~(uint64_t)6, room = store->heap_size - offset;
        if (store->kind == ACCESS_STORE && offset < store->heap_size && size >= TAG_ROOM &&
            size % 2 == 0 && room - size <= store->size &&
            (offset + store->size) % image->alignment == 0)
            return store;
    }
    return NULL;
}

static bool learn_sizes(struct election *election, struct image *image)
{
    static const uint32_t masks[] = {~7U, ~15U, ~3U}, extras[] = {0, 8, 16, 4, 24, 32};
    static const size_t payloads[] = {4, 8, 16, 12, 24, 32};
    size_t lowest;
    seek_lowest_payload(image, &lowest);
    const struct access *const header = find_first_header(image);
    if (header) {
        const size_t offset = header->address - image->start;
        image->layout =
            (struct layout){header->size, header->size, ~7U, .first = offset, .lowest = offset};
        nominate(election, image);
        election->lead = CLEAR_LEAD;
    }
    for (size_t i = 0; i < KIT_COUNT(payloads) * KIT_COUNT(extras) * KIT_COUNT(masks); i++) {
        const size_t payload = payloads[i % KIT_COUNT(payloads)], rest = i / KIT_COUNT(payloads);
        if (lowest != SIZE_MAX && lowest >= payload && lowest % WORD == 0)
            *nominate(election, image) = (struct layout){payload,
                                                         KIT_MIN(payload, sizeof(size_t)),
                                                         masks[rest % KIT_COUNT(masks)],
                                                         extras[rest / KIT_COUNT(masks)],
                                                         .first = lowest - payload,
                                                         .lowest = lowest - payload};
    }
    ELECT(election, image, FAULT_GAP, FAULT_OVERRUN, FAULT_ODD_SIZE, FAULT_COVERS, FAULT_TOO_SMALL,
          FAULT_SHORT);
    return image->layout.payload > 0;
}

/* Takes in the blocks that lead up to the first, as they are at this moment. */
static void extend_downwards(struct layout *layout, struct image *image)
{
    for (size_t at = layout->first; at >= WORD;) {
        uint32_t header;
        at -= WORD;
        if (!image_read(image, image->start + at, &header) || !(header & layout->mask) ||
            at + layout_size(layout, header) != layout->first)
            continue;
        layout->first = at;
        layout->lowest = layout_is_used(layout, header) ? layout->lowest : at;
    }
}

/* A prologue is looked for before it can be damaged. A block split at its top shows only later. */
static void find_first_block(struct image *image)
{
    size_t lowest;
    const struct access *const first_header = find_first_header(image);
    image_move(image, first_header ? first_header : image_end(image, 0));
    extend_downwards(&image->layout, image);
    struct image *const found = seek_lowest_payload(image, &lowest);
    extend_downwards(&image->layout, found ? found : image);
}

static void learn_tags(struct election *election, struct image *image)
{
    for (uint32_t bit = 2; bit-- > 0;)
        nominate(election, image)->used_bit = bit;
    /* With the bit never set, every block would pass for used. */
    if (!ELECT(election, image, FAULT_LIVE_FREE) ||
        survey_votes(&image->layout, FAULT_UNMERGED) <= 0)
        image->layout.used_bit = 1;
    find_first_block(image);
    for (size_t tag = WORD; tag <= 2 * (size_t)WORD; tag += WORD)
        nominate(election, image)->tag = tag;
    ELECT(election, image, FAULT_FREE_FOOTER);
    for (uint32_t bit = 2; bit-- > 0;)
        nominate(election, image)->after_used = bit;
    ELECT(election, image, FAULT_PREVIOUS_BIT);
}

/* ---- Links ---- */

/* A list's head may be any global, or any word below the blocks. */
static void find_fixed_words(struct image *image, size_t lowest)
{
    struct idmap is_known = {0};
    size_t count = 0;
    for (size_t i = 0; i < image->watch->count; i++) {
        const struct access *const store = &image->watch->accesses[i];
        const size_t offset = store->address - image->start;
        const bool is_fixed = offset < lowest || image_is_global(image, store->address);
        if (store->kind == ACCESS_STORE && store->address % WORD == 0 && is_fixed &&
            (*idmap_at(&is_known, store->address))++ == 0)
            KIT_PUSH(image->fixed, count, store->address);
    }
    KIT_PUSH(image->fixed, count, 0);
    idmap_free(&is_known);
}

/* A whole pointer is no offset, though its low bits may look like one. */
static bool leads_to_free_block(struct image *image, const struct survey *survey, uintptr_t word)
{
    const struct block_tags *const target = survey_follow(image, survey, word);
    if (!target || target->is_used)
        return false;
    const uint64_t offset = image_writer(image, word)->value - image->start;
    return offset >= image->heap_size || offset - target->header <= MOST_LINK_OFFSET;
}

/* How many words lead to a free block, of the roots and the first words of some free blocks. */
static size_t count_links(struct image *image, const struct survey *survey)
{
    size_t links = 0, voters = 0;
    for (const uintptr_t *root = image->fixed; *root; root++) {
        links += leads_to_free_block(image, survey, *root);
    }
    for (size_t i = 0; i < survey->count && voters < MOST_VOTERS; i++) {
        const struct block_tags block = survey->blocks[i];
        voters += !block.is_used;
        for (size_t at = image->layout.tag;
             !block.is_used && at < KIT_MIN(block.size - image->layout.tag, MOST_LINK_OFFSET);
             at += WORD) {
            links += leads_to_free_block(image, survey, image->start + block.header + at);
        }
    }
    return links;
}

/* A link is a pointer to some part of a block, or its offset from near the heap's start. */
static void learn_bias(struct image *image)
{
    struct layout *const layout = &image->layout;
    uint32_t biases[MOST_TRIED] = {(uint32_t)(image->start + layout->payload),
                                   (uint32_t)image->start};
    size_t links[MOST_TRIED] = {0}, count = 2, best = 0;
    for (size_t at = WORD; at <= 2 * layout->payload + sizeof(void *); at += WORD)
        biases[count++] = (uint32_t)(image->start + at);
    for (size_t base = 0;
         base <= KIT_MIN(layout->lowest + layout->payload, MOST_BASE) + layout->payload;
         base += WORD)
        biases[count++] = (uint32_t)(layout->payload - base);
    for (struct sample_point sample = {image, 0}; next_sample(&sample);) {
        const struct survey survey = survey_vote(sample.image, layout);
        for (size_t i = 0; i < count; i++) {
            sample.image->layout = *layout;
            sample.image->layout.bias = biases[i];
            links[i] += count_links(sample.image, &survey);
            best = links[i] > links[best] ? i : best;
        }
        survey_free(survey);
    }
    layout->bias = biases[links[best] > 2 * links[0] ? best : 0];
}

static void learn_links(struct election *election, struct image *image)
{
    for (struct image *each = image; each; each = each->tutor)
        find_fixed_words(each, image->layout.lowest);
    learn_bias(image);
    for (size_t at = image->layout.tag; at < MOST_LINK_OFFSET; at += WORD)
        nominate(election, image)->next = at;
    if (!ELECT(election, image, FAULT_NEXT_LINK))
        return;
    for (size_t at = image->layout.tag; at < MOST_LINK_OFFSET; at += WORD)
        if (at != image->layout.next)
            nominate(election, image)->previous = at;
    ELECT(election, image, FAULT_PREVIOUS_LINK, FAULT_BACK_LINK);
}

void layout_learn(struct image *image)
{
    struct election *const election = kit_alloc(1, sizeof *election);
    if (learn_sizes(election, image)) {
        learn_tags(election, image);
        learn_links(election, image);
        nominate(election, image);
        ELECT(election, image, FAULT_OVERRUN); /* Now every rule has its votes. */
    }
    free(election);
}
