/* The split of the heap, in words. */
#include "space.h"

enum { NOTABLE_BYTES = 64 };

static const double LEAST_SHARE = 0.1, NOTABLE_SHARE = 2; /* percentages of the heap */

double space_share(const struct space *space, uint64_t bytes)
{
    return space->heap_size ? 100 * (double)bytes / (double)space->heap_size : 0;
}

static void describe_neighbours(FILE *out, const struct space_group *gaps)
{
    if (gaps->below == 0)
        fputs("at the heap's start", out);
    else if (gaps->below == gaps->above)
        fprintf(out, "between %s-byte blocks", text_count(gaps->below));
    else
        fprintf(out, "between blocks of %s and %s", text_count(gaps->below),
                text_amount(gaps->above, "byte"));
}

static void describe_gaps(FILE *out, const struct space *space, const struct space_group top[],
                          bool are_holes)
{
    for (const struct space_group *gaps = top;
         gaps < top + SPACE_TOP && space_share(space, gaps->bytes) >= LEAST_SHARE; gaps++) {
        fprintf(out, "- %.1f%% of the heap is %s of %s%s", space_share(space, gaps->bytes),
                text_amount(gaps->count, are_holes ? "hole" : "other gap"),
                text_amount(gaps->size, "byte"),
                gaps->unlike > gaps->count / 10 ? ". One is " : ", ");
        fputs(are_holes && gaps->below > 0 ? "pinned " : "", out);
        describe_neighbours(out, gaps);
        if (gaps->tenant)
            fprintf(out, " and left by freed %s-byte blocks", text_count(gaps->tenant));
        fputc('\n', out);
    }
}

static bool is_notable(const struct space *space, uint64_t bytes)
{
    return bytes >= NOTABLE_BYTES && space_share(space, bytes) >= NOTABLE_SHARE;
}

static void describe_overheads(FILE *out, const struct space *space, const struct trace *trace)
{
    if (is_notable(space, space->parts[SPACE_OTHER]))
        fputs("Other gaps are not known to be free. They may be tables, rounding, or space that "
              "was never handed out.\n",
              out);
    if (is_notable(space, space->parts[SPACE_SLACK]))
        fprintf(
            out,
            "Slack lies inside live blocks, which are %.1f times their requests. On line %" PRIu32
            ", %s for %s kept %s more.\n",
            1 + (double)space->parts[SPACE_SLACK] / (double)space->parts[SPACE_PAYLOAD],
            trace->origins[space->slackest_op].line,
            trace->ops[space->slackest_op].kind == OP_REALLOC ? "mm_realloc" : "mm_malloc",
            text_amount(space->slackest.size, "byte"), text_count(space->slackest.slack));
    if (is_notable(space, space->parts[SPACE_TAGS]))
        fprintf(out, "Tags and padding add %.1f bytes to a block, whose payload averages %.1f.\n",
                (double)space->parts[SPACE_TAGS] / (double)space->block_count,
                (double)space->live_bytes / (double)space->block_count);
    if (is_notable(space, space->heap_size - space->reach))
        fprintf(out,
                "No payload ever reached the last %s: does the heap grow by more than it needs?\n",
                text_bytes((double)(space->heap_size - space->reach)));
}

static void describe_growths(FILE *out, const struct space *space, const struct trace *trace)
{
    if (space_share(space, space->growth_bytes) < LEAST_SHARE)
        return;
    fprintf(out, "%s grew the heap while enough freed bytes lay unused, which cost %s:\n",
            text_amount(space->growth_count, "request"), text_bytes((double)space->growth_bytes));
    for (size_t i = 0; i < SPACE_TOP && space->growths[i].count > 0; i++) {
        const struct space_group *const group = &space->growths[i];
        fprintf(out,
                "- %s for %s added %s, first on line %" PRIu32
                ", when the longest freed range was %s%s\n",
                text_amount(group->count, "request"), text_amount(group->size, "byte"),
                text_bytes((double)group->bytes), trace->origins[group->example].line,
                text_amount(group->largest_hole, "byte"),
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
            text_amount(reallocs->count, "realloc"), text_count(reallocs->moved),
            text_bytes((double)reallocs->bytes_copied));
    for (enum needless_move kind = 0; kind < NEEDLESS_KINDS; kind++)
        if (reallocs->needless[kind].count > 0)
            fprintf(out, "- %s that moved %s, first on line %" PRIu32 "\n",
                    text_amount(reallocs->needless[kind].count, "block"), reasons[kind],
                    trace->origins[reallocs->needless[kind].first_op].line);
}

char *space_describe(const struct space *space, const struct trace *trace)
{
    FILE *const out = text_open();
    fprintf(out, "Live bytes peak on line %" PRIu32, trace->origins[space->peak_op].line);
    if (space->split_op > space->peak_op)
        fprintf(out, ", but the heap grows until line %" PRIu32,
                trace->origins[space->split_op].line);
    fprintf(out, ", with %s in a heap of %s.\n", text_amount(space->hole_count, "hole"),
            text_bytes((double)space->heap_size));
    describe_gaps(out, space, space->holes, true);
    describe_gaps(out, space, space->others, false);
    describe_overheads(out, space, trace);
    describe_growths(out, space, trace);
    describe_reallocs(out, &space->reallocs, trace);
    return text_close(out);
}

/* ---- A whole run ---- */

struct gain {
    enum space_part part;
    double points, most; /* from all the traces, and from the one that gives most */
    size_t trace;
};

/* The utilization points that a run would gain if one part of one trace's heap were not there. */
static double points_without(const struct run *run, size_t index, uint64_t bytes)
{
    struct result *const result = &run->results[index];
    const double before = score_run(run).util_points;
    result->heap_size -= (size_t)bytes;
    const double after = score_run(run).util_points;
    result->heap_size += (size_t)bytes;
    return after - before;
}

static int most_points_first(const void *one, const void *other)
{
    return KIT_ORDER(((const struct gain *)other)->points, ((const struct gain *)one)->points);
}

static void print_gains(const struct run *run, const struct space spaces[])
{
    static const char *const remedies[] = {
        [SPACE_TAGS] = "smaller tags, or less rounding",
        [SPACE_SLACK] = "splitting off what a block does not need",
        [SPACE_HOLES] = "a closer fit, or keeping small blocks apart from large ones",
        [SPACE_OTHER] = "using space that is never handed out",
        [SPACE_END] = "growing the heap by less, or resizing in place"};
    struct gain gains[SPACE_PARTS] = {{0}};
    for (enum space_part part = SPACE_TAGS; part < SPACE_PARTS; part++) {
        for (size_t i = 0; i < run->suite.count; i++) {
            const double points = result_is_valid(&run->results[i])
                                      ? points_without(run, i, spaces[i].parts[part])
                                      : 0;
            const struct gain so_far = gains[part];
            gains[part] = (struct gain){part, so_far.points + points, fmax(points, so_far.most),
                                        points > so_far.most ? i : so_far.trace};
        }
    }
    qsort(gains, SPACE_PARTS, sizeof *gains, most_points_first);
    for (const struct gain *gain = gains; gain < gains + SPACE_TOP && gain->points >= LEAST_SHARE;
         gain++) {
        fputs(gain == gains ? "\nWhat would gain the most points, if all of it went\n" : "",
              stdout);
        text_put_lines(stdout, "  ",
                       kit_format("%4.1f from %s, %.1f of it in %s. Try %s.", gain->points,
                                  space_part_names[gain->part], gain->most,
                                  run->suite.traces[gain->trace].name, remedies[gain->part]));
    }
}

void space_print(const struct run *run)
{
    struct space *const spaces = kit_alloc(run->suite.count, sizeof *spaces);
    struct table table = {.corner = "trace"};
    const bool tells_each = run->suite.count == 1 || run->options.progress;
    for (size_t i = 0; i < run->suite.count; i++) {
        if (run->results[i].history_length == 0)
            continue;
        spaces[i] = space_analyse(&run->results[i]);
        table_start_row(&table, run->suite.traces[i].name);
        table_section(&table, "share of the heap");
        for (int part = 0; part < SPACE_PARTS; part++)
            table_add(&table, space_part_names[part],
                      text_figure("%.1f%%", space_share(&spaces[i], spaces[i].parts[part])));
    }
    if (table.row_count == 0)
        return;
    print_gains(run, spaces);
    fputs("\nWhere the space went\n", stdout);
    table_print(&table);
    for (size_t i = 0; tells_each && i < run->suite.count; i++) {
        if (run->results[i].history_length == 0)
            continue;
        fputc('\n', stdout);
        text_put_lines(stdout, "In ", run->suite.traces[i].name);
        text_put_lines(stdout, "  ", space_describe(&spaces[i], &run->suite.traces[i]));
    }
    fputs(tells_each
              ? ""
              : "For the holes, growths and reallocs behind these, add -f TRACE, or -V for all.\n",
          stdout);
}
