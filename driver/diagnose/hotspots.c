/* Samples of a replay, summed by the allocator's functions and lines. */
#include "diagnose.h"

#include <dlfcn.h>

enum {
    MOST_PLACES = 4 * MAX_FRAMES,
    MOST_CALLERS = 2,
    LARGEST_LIBRARY_FUNCTION = 4096,
};

/* ---- From addresses to source ---- */

struct sources {
    struct idmap number_of_address; /* from 1 */
    struct source_place *places;    /* or NULL */
    size_t *starts;                 /* of each address's places, and then their end */
};

static struct sources look_up(const struct weighted_sample samples[], size_t count,
                              struct code code)
{
    struct sources sources = {0};
    uintptr_t *addresses = NULL;
    size_t distinct = 0, found;
    for (const struct weighted_sample *at = samples; at < samples + count; at++) {
        for (size_t i = 0; i < at->sample.frames.count; i++) {
            uint32_t *const number =
                idmap_at(&sources.number_of_address, at->sample.frames.addresses[i]);
            if (*number > 0)
                continue;
            KIT_PUSH(addresses, distinct, at->sample.frames.addresses[i]);
            *number = (uint32_t)distinct;
        }
    }
    sources.places = system_find_source(code, addresses, distinct, &found);
    sources.starts = kit_alloc(distinct + 1, sizeof *sources.starts);
    for (size_t number = 0, place = 0; number <= distinct; number++) {
        while (place < found && sources.places[place].address_number < number)
            place++;
        sources.starts[number] = place;
    }
    return sources;
}

/* A library's fast versions of memcpy and the like have no public names, but dlsym finds them. */
static const char *name_library_function(uintptr_t pc, const struct allocator *allocator)
{
    Dl_info info;
    if (dladdr((void *)pc, &info) && info.dli_sname)
        return info.dli_sname;
    char *rest = kit_format("%s memcpy memset", allocator->calls);
    const char *nearest = "the C library";
    uintptr_t least = LARGEST_LIBRARY_FUNCTION;
    for (const char *name; (name = strsep(&rest, " "));) {
        const uintptr_t distance = pc - (uintptr_t)dlsym(RTLD_DEFAULT, name);
        nearest = distance < least ? name : nearest;
        least = KIT_MIN(distance, least);
    }
    return nearest;
}

/* What a sample caught, innermost first. */
struct stack {
    const struct source_place *places[MOST_PLACES]; /* in the allocator's files */
    size_t count;
    const char *callee; /* the function of the library or of memlib that they were in, or NULL */
};

static struct stack stack_of(const struct sample *sample, struct sources *sources,
                             const struct allocator *allocator)
{
    struct stack stack = {0};
    const char *outside = NULL;
    for (size_t i = 0; i < sample->frames.count; i++) {
        const size_t number = *idmap_at(&sources->number_of_address, sample->frames.addresses[i]);
        for (size_t at = sources->starts[number - 1]; at < sources->starts[number]; at++) {
            const struct source_place *const place = &sources->places[at];
            if (stack.count < MOST_PLACES && allocator_has_file(allocator, place->file))
                stack.places[stack.count++] = place;
            else if (stack.count == 0)
                outside = place->function;
        }
    }
    if (!system_code_has(allocator->code, sample->pc) && !frames_is_trusted(sample->pc))
        stack.callee = name_library_function(sample->pc, allocator);
    else
        stack.callee = stack.count > 0 ? outside : "the driver's loop";
    return stack;
}

/* ---- Sums ---- */

static struct hotspot *spot_named(struct hotspot_list *list, const char *name)
{
    uint32_t *const index = idmap_at(&list->index_of_name, kit_hash(0, name, strlen(name)));
    if (*index == 0) {
        KIT_PUSH(list->spots, list->count, (struct hotspot){.name = name});
        *index = (uint32_t)list->count;
    }
    return &list->spots[*index - 1];
}

static void charge(struct hotspot *spot, size_t sample_number, double seconds, bool is_innermost)
{
    spot->own += is_innermost ? seconds : 0;
    spot->total += spot->last_sample == sample_number ? 0 : seconds;
    spot->last_sample = sample_number;
}

static void add_functions(struct hotspot_list *list, const struct stack *stack, size_t number,
                          double seconds)
{
    if (stack->callee)
        charge(spot_named(list, stack->count == 0 ? stack->callee
                                                  : kit_format("%s, called from %s", stack->callee,
                                                               stack->places[0]->function)),
               number, seconds, true);
    for (size_t i = 0; i < stack->count; i++)
        charge(spot_named(list, stack->places[i]->function), number, seconds,
               i == 0 && !stack->callee);
}

/* A line in a helper such as get_size says little without the functions that it works for. */
static char *name_line(const struct stack *stack, const struct allocator *allocator)
{
    const struct source_place *const *const places = stack->places;
    FILE *const out = text_open();
    fprintf(out, "%s:%ld in %s", locate_short_name(places[0]->file, allocator), places[0]->line,
            places[0]->function);
    for (size_t i = 1, callers = 0; i < stack->count && callers < MOST_CALLERS; i++) {
        if (strcmp(places[i]->function, places[i - 1]->function) == 0)
            continue;
        fprintf(out, " < %s", places[i]->function);
        callers++;
    }
    if (stack->callee)
        fprintf(out, ", calling %s", stack->callee);
    return text_close(out);
}

static void add_line(struct hotspot_list *list, const struct stack *stack, size_t number,
                     double seconds, const struct allocator *allocator)
{
    const struct source_place *const place = stack->places[0];
    struct hotspot *const spot = spot_named(list, name_line(stack, allocator));
    spot->file = place->file;
    spot->line = place->line;
    charge(spot, number, seconds, true);
}

static int greatest_first(const void *one, const void *other)
{
    const struct hotspot *const a = one, *const b = other;
    return a->total != b->total ? KIT_ORDER(b->total, a->total) : KIT_ORDER(a->own, b->own);
}

struct hotspots hotspots_find(const struct weighted_sample samples[], size_t count,
                              const struct allocator *allocator)
{
    struct hotspots hotspots = {0};
    struct sources sources = look_up(samples, count, allocator->code);
    for (size_t i = 0; sources.places && i < count; i++) {
        const struct stack stack = stack_of(&samples[i].sample, &sources, allocator);
        add_functions(&hotspots.functions, &stack, i + 1, samples[i].seconds);
        if (stack.count > 0)
            add_line(&hotspots.lines, &stack, i + 1, samples[i].seconds, allocator);
    }
    if (hotspots.functions.count > 0)
        qsort(hotspots.functions.spots, hotspots.functions.count, sizeof(struct hotspot),
              greatest_first);
    if (hotspots.lines.count > 0)
        qsort(hotspots.lines.spots, hotspots.lines.count, sizeof(struct hotspot), greatest_first);
    return hotspots;
}
