#include "hotspots.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "driver/support/kit.h"
#include "driver/support/system.h"
#include "locate.h"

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

static struct sources look_up(const struct weighted_sample samples[], size_t count)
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
            addresses = kit_append(addresses, distinct, sizeof *addresses);
            addresses[distinct++] = at->sample.frames.addresses[i];
            *number = (uint32_t)distinct;
        }
    }
    sources.places = system_find_source(addresses, distinct, &found);
    sources.starts = kit_alloc(distinct + 1, sizeof *sources.starts);
    for (size_t number = 0, place = 0; number <= distinct; number++) {
        while (place < found && sources.places[place].address_number < number)
            place++;
        sources.starts[number] = place;
    }
    free(addresses);
    return sources;
}

/* A library's fast versions of memcpy and the like have no public names, but dlsym finds them. */
static char *name_library_function(uintptr_t pc, const struct subject *subject)
{
    Dl_info info;
    if (dladdr((void *)pc, &info) && info.dli_sname)
        return kit_format("%s", info.dli_sname);
    char *const names = kit_format("%s memcpy memset", subject->build->calls), *rest = names;
    const char *nearest = "the C library";
    uintptr_t least = LARGEST_LIBRARY_FUNCTION;
    for (const char *name; (name = strsep(&rest, " "));) {
        const uintptr_t distance = pc - (uintptr_t)dlsym(RTLD_DEFAULT, name);
        nearest = distance < least ? name : nearest;
        least = distance < least ? distance : least;
    }
    char *const name = kit_format("%s", nearest);
    free(names);
    return name;
}

/* What a sample caught, innermost first. */
struct stack {
    const struct source_place *places[MOST_PLACES]; /* in the allocator's files */
    size_t count;
    char *callee; /* the function of the library or of memlib that they were in, or NULL */
};

static struct stack stack_of(const struct sample *sample, struct sources *sources,
                             const struct subject *subject)
{
    struct stack stack = {0};
    const char *outside = NULL;
    for (size_t i = 0; i < sample->frames.count; i++) {
        const size_t number = *idmap_at(&sources->number_of_address, sample->frames.addresses[i]);
        for (size_t at = sources->starts[number - 1]; at < sources->starts[number]; at++) {
            const struct source_place *const place = &sources->places[at];
            if (stack.count < MOST_PLACES && subject_has_file(subject, place->file))
                stack.places[stack.count++] = place;
            else if (stack.count == 0)
                outside = place->function;
        }
    }
    if (!system_is_own_code(sample->pc))
        stack.callee = name_library_function(sample->pc, subject);
    else if (outside)
        stack.callee = kit_format("%s", stack.count > 0 ? outside : "the driver's loop");
    return stack;
}

/* ---- Sums ---- */

/* Takes over `name`. */
static struct hotspot *spot_named(struct hotspot_list *list, char *name)
{
    uint64_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = kit_random(&(uint64_t){hash + (unsigned char)*at});
    uint32_t *const index = idmap_at(&list->index_of_name, hash);
    if (*index > 0) {
        free(name);
        return &list->spots[*index - 1];
    }
    list->spots = kit_append(list->spots, list->count, sizeof *list->spots);
    list->spots[list->count] = (struct hotspot){.name = name};
    *index = (uint32_t)++list->count;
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
    if (stack->callee) {
        char *const name = stack->count > 0 ? kit_format("%s, called from %s", stack->callee,
                                                         stack->places[0]->function)
                                            : kit_format("%s", stack->callee);
        charge(spot_named(list, name), number, seconds, true);
    }
    for (size_t i = 0; i < stack->count; i++)
        charge(spot_named(list, kit_format("%s", stack->places[i]->function)), number, seconds,
               i == 0 && !stack->callee);
}

/* A line in a helper such as get_size says little without the functions that it works for. */
static char *name_line(const struct stack *stack, const struct subject *subject)
{
    const struct source_place *const *const places = stack->places;
    char *name;
    size_t length;
    FILE *const out = open_memstream(&name, &length);
    fprintf(out, "%s:%ld in %s", locate_short_name(places[0]->file, subject), places[0]->line,
            places[0]->function);
    for (size_t i = 1, callers = 0; i < stack->count && callers < MOST_CALLERS; i++) {
        if (strcmp(places[i]->function, places[i - 1]->function) == 0)
            continue;
        fprintf(out, " < %s", places[i]->function);
        callers++;
    }
    if (stack->callee)
        fprintf(out, ", calling %s", stack->callee);
    fclose(out);
    return name;
}

static void add_line(struct hotspot_list *list, const struct stack *stack, size_t number,
                     double seconds, const struct subject *subject)
{
    const struct source_place *const place = stack->places[0];
    struct hotspot *const spot = spot_named(list, name_line(stack, subject));
    spot->file = place->file;
    spot->line = place->line;
    charge(spot, number, seconds, true);
}

static int greatest_first(const void *one, const void *other)
{
    const struct hotspot *const a = one, *const b = other;
    return a->total != b->total ? (a->total < b->total) - (a->total > b->total)
                                : (a->own > b->own) - (a->own < b->own);
}

static void finish(struct hotspot_list *list)
{
    if (list->count > 0)
        qsort(list->spots, list->count, sizeof *list->spots, greatest_first);
    idmap_free(&list->index_of_name);
}

struct hotspots hotspots_find(const struct weighted_sample samples[], size_t count,
                              const struct subject *subject)
{
    struct hotspots hotspots = {0};
    struct sources sources = look_up(samples, count);
    for (size_t i = 0; sources.places && i < count; i++) {
        const struct stack stack = stack_of(&samples[i].sample, &sources, subject);
        add_functions(&hotspots.functions, &stack, i + 1, samples[i].seconds);
        if (stack.count > 0)
            add_line(&hotspots.lines, &stack, i + 1, samples[i].seconds, subject);
        free(stack.callee);
    }
    finish(&hotspots.functions);
    finish(&hotspots.lines);
    idmap_free(&sources.number_of_address);
    free(sources.places);
    free(sources.starts);
    return hotspots;
}

static void free_list(struct hotspot_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->spots[i].name);
    free(list->spots);
}

void hotspots_free(struct hotspots *hotspots)
{
    free_list(&hotspots->functions);
    free_list(&hotspots->lines);
}
