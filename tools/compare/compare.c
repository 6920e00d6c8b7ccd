/* The arguments are the build's settings and mdriver's options. make's others are KIT_NAME. */
#include "policies.h"

enum { ROUNDS = 5, SECONDS_A_POLICY = 2 };

static const char csv_path[] = "build/compare.csv", csv_kind[] = "comparison";
static const char plot_path[] = "build/compare.svg", plot_kind[] = "plot";

static const char *setting(const char *name)
{
    const char *const value = getenv(kit_format("KIT_%s", name));
    return value ? value : "";
}

/* The user's own folder comes before the kit's, which differs under `make -C`. */
static const char *find(const char *path)
{
    const char *const from = setting("FROM");
    return !files_same(from, ".") && files_exists_in(from, path) ? files_join(from, path) : path;
}

static struct options gather_options(int argc, char *argv[])
{
    struct options options = options_parse(argc, argv);
    options_refuse_for_one(&options, "a comparison");
    if (options.json || options.json_file || options.sources.count > 0)
        kit_fatal("FLAGS cannot have --json or a file: the figures go to %s, and files in MM",
                  csv_path);
    options.time_libc = !options.skip_timing;
    if (!*setting("TRACES"))
        return options;
    if (options.folder || options.files.count > 0)
        kit_fatal("Name the traces in TRACES or in FLAGS, but not in both.");
    const char *const traces = find(setting("TRACES"));
    if (files_exists_in(traces, "."))
        options.folder = traces;
    else
        words_add(&options.files, traces);
    return options;
}

static struct sweep add_candidates(struct comparison *comparison, const char *mm)
{
    if (*setting("SWEEP") && *mm)
        kit_fatal("SWEEP varies a flag of the kit's own allocator, so it cannot go with MM.");
    if (*setting("SWEEP"))
        return candidates_add_sweep(comparison, setting("POLICIES"), setting("SWEEP"));
    candidates_add_policies(comparison, setting("POLICIES"));
    /* One file may have spaces in its name. */
    const struct words files = words_split(mm, files_exists_in(".", find(mm)) ? "" : " \t");
    for (size_t i = 0; i < files.count; i++)
        comparison_add(comparison,
                       (struct candidate){files.list[i], .source = find(files.list[i])});
    if (comparison->count == 0)
        kit_fatal("There is nothing to compare: name POLICIES, or files in MM.");
    return (struct sweep){0};
}

int main(int argc, char *argv[])
{
    files_suggest_kit(realpath(".", NULL));
    struct options options = gather_options(argc, argv);
    const bool shows_traces = strcmp(setting("VIEW"), "traces") == 0;
    if (*setting("VIEW") && !shows_traces && strcmp(setting("VIEW"), "groups") != 0)
        kit_fatal("VIEW=%s is not valid. VIEW is one of: groups traces", setting("VIEW"));
    struct comparison comparison = {&options, ROUNDS, SHORT_TURN, SECONDS_A_POLICY,
                                    .counts_searches = true};
    const struct sweep sweep = add_candidates(&comparison, setting("MM"));
    if (strcmp(setting("FORCE"), "1") == 0)
        output_force();
    output_claim(csv_path, csv_kind);
    output_claim(plot_path, plot_kind);

    comparison_run(&comparison);
    const struct group *const groups = groups_by_origin(&comparison);
    struct output csv = output_open(csv_path, csv_kind), plot = output_open(plot_path, plot_kind);
    tables_write_csv(csv.stream, &comparison, groups, shows_traces);
    plots_draw(plot.stream, &comparison, groups, &sweep);
    output_commit(&csv);
    output_commit(&plot);
    tables_print(&comparison, groups, shows_traces);
    printf("Wrote %s and %s.\n", csv_path, plot_path);
    kit_flush_stdout();
    return 0;
}
