/* The split of the heap, in words. */
#include "space.h"

enum { NOTABLE_BYTES = 64 };

static const double LEAST_SHARE = 0.1, NOTABLE_SHARE = 2; /* percentages of the heap */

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

static void describe_neighbours(FILE *out, const struct space_group *gaps)
{
    if (gaps->below == 0)
        fputs("at the heap's start", out);
    else if (gaps->below == gaps->above)
        fprintf(out, "between %s-byte blocks", text_count(gaps->below).text);
    else
        fprintf(out, "between blocks of %s and %s", text_count(gaps->below).text,
                text_amount(gaps->above, "byte").text);
}

static void describe_gaps(FILE *out, const struct space *space, const struct space_group top[],
                          bool are_holes)
{
    for (const struct space_group *gaps = top;
         gaps < top + SPACE_TOP && space_share(space, gaps->bytes) >= LEAST_SHARE; gaps++) {
        fprintf(out, "- %.1f%% of the heap is %s of %s%s", space_share(space, gaps->bytes),
                text_amount(gaps->count, are_holes ? "hole" : "other gap").text,
                text_amount(gaps->size, "byte").text,
                gaps->unlike > gaps->count / 10 ? ". One is " : ", ");
        fputs(are_holes && gaps->below > 0 ? "pinned " : "", out);
        describe_neighbours(out, gaps);
        if (gaps->tenant)
            fprintf(out, " and left by freed %s-byte blocks", text_count(gaps->tenant).text);
        fputc('\n', out);
    }
}

static bool is_notable(const struct space *space, uint64_t bytes)
{
    return bytes >= NOTABLE_BYTES && space_share(space, bytes) >= NOTABLE_SHARE;
}

static void describe_overheads(FILE *out, const struct space *space)
{
    if (is_notable(space, space->parts[SPACE_OTHER]))
        fputs("Other gaps are not known to be free. They may be tables, rounding, or space that "
              "was never handed out.\n",
              out);
    if (is_notable(space, space->parts[SPACE_TAGS]))
        fprintf(out, "Tags and padding add %.1f bytes to a block, whose payload averages %.1f.\n",
                (double)space->parts[SPACE_TAGS] / (double)space->block_count,
                (double)space->parts[SPACE_PAYLOAD] / (double)space->block_count);
    if (is_notable(space, space->heap_size - space->reach))
        fprintf(out,
                "No payload ever reached the last %s: does the heap grow by more than it needs?\n",
                text_bytes((double)(space->heap_size - space->reach)).text);
}

static void describe_growths(FILE *out, const struct space *space, const struct trace *trace)
{
    if (space_share(space, space->growth_bytes) < LEAST_SHARE)
        return;
    fprintf(out, "%s grew the heap while enough freed bytes lay unused, which cost %s:\n",
            text_amount(space->growth_count, "request").text,
            text_bytes((double)space->growth_bytes).text);
    for (size_t i = 0; i < SPACE_TOP && space->growths[i].count > 0; i++) {
        const struct space_group *const group = &space->growths[i];
        fprintf(out,
                "- %s for %s added %s, first on line %" PRIu32
                ", when the longest freed range was %s%s\n",
                text_amount(group->count, "request").text, text_amount(group->size, "byte").text,
                text_bytes((double)group->bytes).text, trace->origins[group->example].line,
                text_amount(group->largest_hole, "byte").text,
                group->largest_hole >= group->size + TAG_ROOM ? ": was it not merged, or not found?"
                                                              : "");
    }
}

static void describe_reallocs(FILE *out, const struct space_reallocs *reallocs,
                              const struct trace *trace)
{
    static const char *const reasons[] = {
        [DID_NOT_GROW] = "did not grow",
        [HAD_ROOM_ABOVE] = "had room above, before the next live block",
        [WAS_LAST] = "had no live block above, so could have grown with the heap"};
    if (reallocs->count == 0)
        return;
    fprintf(out, "Of %s, %s moved the block, which copied %s.\n",
            text_amount(reallocs->count, "realloc").text, text_count(reallocs->moved).text,
            text_bytes((double)reallocs->bytes_copied).text);
    for (enum needless_move kind = 0; kind < NEEDLESS_KINDS; kind++)
        if (reallocs->needless[kind].count > 0)
            fprintf(out, "- %s that moved %s, first on line %" PRIu32 "\n",
                    text_amount(reallocs->needless[kind].count, "block").text, reasons[kind],
                    trace->origins[reallocs->needless[kind].first_op].line);
}

char *space_describe(const struct space *space, const struct trace *trace)
{
    FILE *const out = text_open();
    fprintf(out, "Live bytes peak on line %" PRIu32 ", with %s in a heap of %s",
            trace->origins[space->peak_op].line, text_amount(space->hole_count, "hole").text,
            text_bytes((double)space->heap_size).text);
    if (space->grown_after_peak > 0)
        fprintf(out, " (%s of it added later)", text_bytes((double)space->grown_after_peak).text);
    fputs(".\n", out);
    describe_gaps(out, space, space->holes, true);
    describe_gaps(out, space, space->others, false);
    describe_overheads(out, space);
    describe_growths(out, space, trace);
    describe_reallocs(out, &space->reallocs, trace);
    return text_close(out);
}
