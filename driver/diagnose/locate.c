/* A crash's stack as functions and lines of the allocator's source. */
#include "diagnose.h"

enum { MAX_SHOWN = 8 };

const char *locate_short_name(const char *file, const struct allocator *allocator)
{
    const char *const name = files_name(file);
    return strcmp(name, files_name(allocator->source)) == 0 ? allocator_source(allocator) : name;
}

const char *locate_source_text(const char *file, long line, const struct allocator *allocator)
{
    char *rest = files_read(allocator->path), *text = NULL;
    while (line-- > 0)
        text = strsep(&rest, "\n");
    if (!text || strcmp(files_name(file), files_name(allocator->source)) != 0)
        return "";
    text[strcspn(text, "\r")] = '\0';
    return text + strspn(text, " \t");
}

/* The function that an address is really in, whatever was inlined there. */
static const char *outermost_function(const struct source_place places[], size_t count,
                                      size_t address_number)
{
    const char *function = "";
    for (size_t i = 0; i < count; i++)
        if (places[i].address_number == address_number)
            function = places[i].function;
    return function;
}

/* A return address that was taken on trust may repeat the frame before it or the one after. */
static bool is_second_stale(const struct frames *frames, const struct source_place places[],
                            size_t count)
{
    return frames->second_may_be_stale &&
           ((frames->count > 2 && frames->addresses[1] == frames->addresses[2]) ||
            !strcmp(outermost_function(places, count, 0), outermost_function(places, count, 1)));
}

void locate_print(FILE *out, const struct frames *frames, const struct allocator *allocator)
{
    size_t count;
    if (frames->count == 0)
        return;
    const struct source_place *const places =
        system_find_source(allocator->code, frames->addresses, frames->count, &count);
    if (!places) {
        fprintf(out, "Install %s to see the function and line here.\n", system_symbolizer);
        return;
    }
    const bool skips_second = is_second_stale(frames, places, count);
    int shown = 0;
    for (const struct source_place *at = places; at < places + count && shown < MAX_SHOWN; at++) {
        if (!allocator_has_file(allocator, at->file) || (skips_second && at->address_number == 1))
            continue;
        fprintf(out, "%s %s, %s", shown++ ? "  called from" : "In", at->function,
                locate_short_name(at->file, allocator));
        fprintf(out, at->line > 0 ? ":%ld\n" : "\n", at->line);
    }
}
