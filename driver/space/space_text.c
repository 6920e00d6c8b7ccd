/* The split of the heap, in words. */
#include <inttypes.h>

#include "driver/support/text.h"
#include "space.h"

double space_share(const struct space *space, uint64_t bytes)
{
    return space->heap_size ? 100 * (double)bytes / (double)space->heap_size : 0;
}

void space_print_split(FILE *out, const struct space *space)
{
    static const char bar[] = "########################################";
    for (int part = 0; part < SPACE_PARTS; part++) {
        const double share = space_share(space, space->parts[part]);
        const int length = (int)(share / 100 * (sizeof bar - 1) + 0.5);
        fprintf(out, "  %-17s %5.1f%% %10s%s%.*s\n", space_part_names[part], share,
                text_bytes((double)space->parts[part]).text, length ? "  " : "", length, bar);
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void describe_holes(FILE *out, const struct space *space, const struct space_group *holes)
{
    fprintf(out, "- %.1f%% of the heap is %s hole%s of %s bytes%s",
            space_share(space, holes->bytes), text_count(holes->count).text, plural(holes->count),
            text_count(holes->size).text, holes->unlike > holes->count / 10 ? ". One is " : ", ");
    if (holes->tenant)
        fprintf(out, "left by freed %s-byte blocks and ", text_count(holes->tenant).text);
    if (holes->below == 0)
        fputs("at the heap's start\n", out);
    else if (holes->below == holes->above)
        fprintf(out, "pinned between %s-byte blocks\n", text_count(holes->below).text);
    else
        fprintf(out, "pinned between blocks of %s and %s bytes\n", text_count(holes->below).text,
                text_count(holes->above).text);
}

static void describe_growths(FILE *out, const struct space *space, const struct trace *trace)
{
    if (space->growth_count == 0) {
        fputs("No request grew the heap while enough bytes were free.\n", out);
        return;
    }
    fprintf(out, "%s request%s grew the heap, by %s in all, although enough bytes were free:\n",
            text_count(space->growth_count).text, plural(space->growth_count),
            text_bytes((double)space->growth_bytes).text);
    for (size_t i = 0; i < SPACE_TOP && space->growths[i].count > 0; i++) {
        const struct space_group *const group = &space->growths[i];
        fprintf(out, "- %s request%s for %s bytes added %s, first on line %" PRIu32 "\n",
                text_count(group->count).text, plural(group->count), text_count(group->size).text,
                text_bytes((double)group->bytes).text, trace->origins[group->example].line);
    }
}

char *space_describe(const struct space *space, const struct trace *trace)
{
    char *text;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    fprintf(out, "Live bytes peak on line %" PRIu32 ", with %s hole%s in a heap of %s",
            trace->origins[space->peak_op].line, text_count(space->hole_count).text,
            plural(space->hole_count), text_bytes((double)space->heap_size).text);
    if (space->grown_after_peak > 0)
        fprintf(out, " (%s of it added later)", text_bytes((double)space->grown_after_peak).text);
    fputs(".\n", out);
    for (size_t i = 0; i < SPACE_TOP && space_share(space, space->holes[i].bytes) >= 0.1; i++)
        describe_holes(out, space, &space->holes[i]);
    describe_growths(out, space, trace);
    fclose(out);
    return text;
}
