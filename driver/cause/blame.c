/* Which of the calls that led to an access is at fault: seldom the helper that made it. */
#include "cause.h"

static struct stack stack_of(const struct image *image, uint32_t site)
{
    static const struct watch *asked; /* One look-up serves all of a replay's sites. */
    for (uint32_t each = 1; asked != image->watch && each <= image->watch->site_count; each++)
        locate_ask(&image->watch->sites[each]);
    asked = image->watch;
    return locate_stack(&image->watch->sites[site], &image->allocator);
}

/* The start of the function that the op calls. */
static struct stack entry_of(const struct image *image, size_t call)
{
    const struct mdriver_adapter *const mm = image->allocator.mm;
    const uintptr_t entries[] = {[OP_ALLOC] = (uintptr_t)mm->allocate,
                                 [OP_FREE] = (uintptr_t)mm->release,
                                 [OP_REALLOC] = (uintptr_t)mm->resize};
    const struct frames frames = {{call > 0 ? entries[image->trace->ops[call - 1].kind] : 0},
                                  .count = call > 0};
    return locate_stack(&frames, &image->allocator);
}

/* What the whole replay shows of one function. */
struct habits {
    size_t lines, callers; /* those that lead to an access, and those that call it */
    bool serves_others;    /* than mm_realloc */
};

static struct habits habits_of(const struct image *image, const char *function)
{
    struct habits habits = {0};
    struct idmap lines = {0}, callers = {0};
    for (uint32_t site = 1; site <= image->watch->site_count; site++) {
        const struct stack stack = stack_of(image, site);
        for (size_t i = 0; i < stack.count; i++) {
            if (strcmp(stack.places[i].function, function) != 0)
                continue;
            habits.lines += (*idmap_at(&lines, (uint64_t)stack.places[i].line))++ == 0;
            habits.serves_others |=
                strcmp(stack.places[stack.count - 1].function, "mm_realloc") != 0;
            if (i + 1 < stack.count)
                habits.callers += (*idmap_at(&callers, (uint64_t)stack.places[i + 1].line))++ == 0;
        }
    }
    idmap_free(&lines);
    idmap_free(&callers);
    return habits;
}

/* Such as get_size or write_header, which do what they are told. */
static bool is_accessor(struct habits habits)
{
    return habits.lines == 1 ||
           (habits.lines <= 4 && habits.callers > habits.lines - (habits.lines > 2));
}

/* Code that passed whole traces is not at fault when only realloc's fail. */
static bool is_cleared(const struct image *image, const struct stack *stack, size_t at)
{
    const char *const function = stack->places[at].function;
    return image->only_reallocs_fail &&
           strcmp(stack->places[stack->count - 1].function, "mm_realloc") == 0 &&
           (habits_of(image, function).serves_others ||
            (image->tutor && habits_of(image->tutor, function).serves_others) ||
            words_have(WORDS("mm_malloc", "mm_free"), function));
}

static size_t choose(const struct image *image, const struct stack *stack, enum blame_rule rule)
{
    const size_t outermost = stack->count - 1;
    size_t at = rule == BLAME_OUTERMOST ? outermost : 0;
    while (at < outermost && is_accessor(habits_of(image, stack->places[at].function)))
        at++;
    for (size_t i = at; rule != BLAME_ITSELF && i < outermost; i++)
        at = is_cleared(image, stack, i) ? i + 1 : at;
    while (rule == BLAME_ENTRY && at < outermost &&
           !words_have(WORDS("mm_malloc", "mm_realloc"), stack->places[at].function))
        at++;
    return at + (rule == BLAME_CALLER && at < outermost);
}

struct blame blame_access(const struct image *image, const struct access *access,
                          enum blame_rule rule)
{
    static const struct source_place nowhere = {0, "", "", 0};
    const struct stack stack = access->kind == ACCESS_RETURN && rule == BLAME_OUTERMOST
                                   ? entry_of(image, access->call)
                                   : stack_of(image, access->site);
    if (stack.count == 0)
        return (struct blame){nowhere, nowhere, true, 0};
    const size_t at = choose(image, &stack, rule);
    return (struct blame){stack.places[at], stack.count > 1 ? stack.places[at == 0] : nowhere,
                          at == 0, stack.count - at};
}

static bool is_within(const struct image *image, const struct access *access, struct blame blame)
{
    const struct stack stack = stack_of(image, access->site);
    return blame.depth > 0 && stack.count >= blame.depth &&
           strcmp(stack.places[stack.count - blame.depth].function, blame.place.function) == 0;
}

const struct access *blame_start(const struct image *image, const struct access *access)
{
    const struct blame blame = blame_access(image, access, BLAME_ITSELF);
    while (access > image_first(image, access->call) && is_within(image, access - 1, blame))
        access--;
    return access;
}

const struct access *blame_return(const struct image *image, const struct access *access)
{
    const struct blame blame = blame_access(image, access, BLAME_ITSELF);
    const struct access *const end = image_end(image, access->call);
    while (access < end && is_within(image, access, blame))
        access++;
    return access;
}

bool blame_was_misled(struct image *image, const struct access *access)
{
    const struct layout *const layout = &image->layout;
    const struct access *const start = blame_start(image, access), *first = start;
    while (first < access && first->address - image->start - layout->lowest >= first->heap_size)
        first++;
    for (const struct access *at = start; at < first; at++)
        if (first->address - at->value + TAG_ROOM <= 2 * (size_t)TAG_ROOM)
            return false; /* It found the place for itself. */
    image_seek(image, start, start->call);
    const struct survey survey = survey_take(image);
    const size_t offset = first->address - image->start;
    const struct block_tags *const block = survey_find(&survey, offset);
    const uintptr_t header = first->address - (offset + layout->payload) % image->alignment;
    return layout->next && block && !block->is_used &&
           offset > block->header + layout->payload + TAG_ROOM &&
           offset + TAG_ROOM < block->header + block->size &&
           image_next(start, blame_return(image, access), header + layout->next, ACCESS_STORE);
}
