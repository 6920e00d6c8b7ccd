/* --inside: what a call stored, and the blocks and lists as the allocator's words have them. */
#include "space.h"

enum { MOST_STORES = 24, MOST_BLOCKS = 8, MOST_LISTS = 6, MOST_LISTED = 10, MOST_FAULTS = 3 };

const char inside_key[] = "Under each op: its stores, the blocks as [payload offset: size] or "
                          "(free), each list, and ! any broken rule.";

struct view {
    FILE *out;
    const char *indent;
    struct image *image;
    struct survey survey;
};

static size_t name_of(const struct view *view, size_t header)
{
    return header + view->image->layout.payload;
}

/* A store is named for what its word has become by the end of the call. */
static void put_store(const struct view *view, const struct access *store)
{
    const struct layout *const layout = &view->image->layout;
    const size_t offset = store->address - view->image->start;
    const struct block_tags *const block = survey_find(&view->survey, offset);
    const size_t at = block ? offset - block->header : SIZE_MAX;
    const uint32_t value = (uint32_t)store->value, target = value - layout->bias;
    const bool is_link = block && access_words(store) > 0 && at > 0 &&
                         (at == layout->next || at == layout->previous);
    const bool is_tag = block && !is_link && (at == 0 || at + layout->tag == block->size) &&
                        access_words(store) > 0;
    if (is_tag || is_link)
        fprintf(view->out, "%s of %zu",
                is_tag               ? (at ? "footer" : "header")
                : at == layout->next ? "next"
                                     : "previous",
                name_of(view, block->header));
    else
        fputs(image_name_word(view->image, store->address), view->out);
    if (access_words(store) == 0)
        fprintf(view->out, ": %s", text_amount(store->size, "byte"));
    else if (is_tag)
        fprintf(view->out, " = %zu %s", layout_size(layout, value),
                layout_is_used(layout, value) ? "used" : "free");
    else if (layout->payload && value && target < view->image->heap_size && (is_link || !block))
        fprintf(view->out, " -> %zu", name_of(view, target));
    else
        fprintf(view->out, " = %#" PRIx64, store->value);
}

static void put_stores(const struct view *view, size_t call)
{
    const struct image *const image = view->image;
    size_t count = 0;
    for (const struct access *store = image_first(image, call); store < image_end(image, call);
         store++) {
        if (store->kind != ACCESS_STORE || store->is_part || count++ >= MOST_STORES)
            continue;
        const struct source_place place = blame_access(image, store, BLAME_ITSELF).place;
        fputs(view->indent, view->out);
        text_put_plain(view->out, kit_format("%s:%-4ld %-16s ", files_name(place.file), place.line,
                                             place.function));
        put_store(view, store);
        fputc('\n', view->out);
    }
    if (count > MOST_STORES)
        fprintf(view->out, "%sand %s\n", view->indent,
                text_amount(count - MOST_STORES, "more store"));
}

static void put_blocks(const struct view *view, size_t focus)
{
    const struct survey *const survey = &view->survey;
    const struct block_tags *const centre = survey_find(survey, focus);
    const size_t middle = centre ? (size_t)(centre - survey->blocks) : survey->count;
    const size_t end = KIT_MIN(KIT_MAX(middle + MOST_BLOCKS / 2, MOST_BLOCKS), survey->count),
                 first = end - KIT_MIN(end, MOST_BLOCKS);
    fprintf(view->out, "%sblocks %s", view->indent, first > 0 ? "~" : "");
    for (const struct block_tags *block = survey->blocks + first; block < survey->blocks + end;
         block++)
        fprintf(view->out, block->is_used ? "[%zu: %zu]" : "(%zu: %zu)",
                name_of(view, block->header), block->size);
    fputs(end < survey->count ? "~\n" : "\n", view->out);
}

static void put_lists(const struct view *view)
{
    struct image *const image = view->image;
    size_t lists = 0;
    for (const uintptr_t *root = image->fixed; image->layout.next && *root; root++) {
        const struct block_tags *block = survey_follow(image, &view->survey, *root);
        if (!block || block->list != (size_t)(root - image->fixed) + 1 || lists++ >= MOST_LISTS)
            continue;
        fprintf(view->out, "%slist from %s", view->indent, image_name_word(image, *root));
        for (size_t listed = 0; block && listed < MOST_LISTED; listed++) {
            fprintf(view->out, " -> %zu%s", name_of(view, block->header),
                    block->is_used ? " (used)" : "");
            block = block->is_used
                        ? NULL
                        : survey_follow(image, &view->survey,
                                        image->start + block->header + image->layout.next);
        }
        fputs(block ? " ...\n" : "\n", view->out);
    }
    if (lists > MOST_LISTS)
        fprintf(view->out, "%sand %s\n", view->indent,
                text_amount(lists - MOST_LISTS, "more list"));
}

void inside_print(FILE *out, const char *indent, struct image *image, size_t call, size_t focus)
{
    if (call >= image->calls)
        return;
    image_seek_end(image, call);
    const struct view view = {out, indent, image, survey_take(image)};
    put_stores(&view, call);
    if (view.survey.count > 0) {
        put_blocks(&view, focus);
        put_lists(&view);
    }
    const bool has_returned = call + 1 < image->calls || image->result.failure.kind < FAIL_CRASH;
    for (size_t i = 0, shown = 0;
         has_returned && i < view.survey.fault_count && shown < MOST_FAULTS; i++)
        if (view.survey.faults[i].kind < FAULT_LEAKED && ++shown)
            fprintf(out, "%s! %s\n", indent, survey_describe(image, view.survey.faults[i]));
    survey_free(view.survey);
}
