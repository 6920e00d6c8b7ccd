/*
 * `make compare`: policies and files, side by side. Its arguments are the build's settings and
 * mdriver's options. make's other settings come as KIT_NAME in the environment.
 */
#include <stdlib.h>

#include "driver/compare/compare.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/output.h"
#include "study.h"

enum { ROUNDS = 5, SECONDS_A_POLICY = 2 };

static const char csv_path[] = "build/compare.csv", plot_path[] = "build/compare.svg";
static const struct output_kind csv_kind = {"comparison", NULL, {"policy,traces,*"}};
static const struct output_kind plot_kind = {"plot", NULL, {"<svg *"}};

static const char *setting(const char *name)
{
    const char *const value = getenv(name);
    return value ? value : "";
}

static void add_switch(struct options *options, const char *name, const char *value)
{
    process_add_word(&options->switches, name);
    process_add_word(&options->switches, value);
}

/* TRACES is a folder or one trace. */
static struct options gather_options(int argc, char *argv[])
{
    struct options options = options_parse(argc, argv, NULL);
    compare_refuse_options(&options);
    if (options.json || options.sources.count > 0)
        kit_fatal("FLAGS cannot have --json or a file: the figures go to %s, and files in MM",
                  csv_path);
    options.time_libc = !options.skip_timing;
    if (!*setting("KIT_TRACES"))
        return options;
    const char *const traces = study_find(setting("KIT_TRACES"));
    if (options.folder || options.files.count > 0)
        kit_fatal("Name the traces in TRACES or in FLAGS, but not in both.");
    const bool is_folder = files_exists_in(traces, ".");
    add_switch(&options, is_folder ? "-t" : "-f", traces);
    if (is_folder)
        options.folder = traces;
    else
        process_add_word(&options.files, traces);
    return options;
}

static bool wants_each_trace(const char *view)
{
    if (*view && strcmp(view, "groups") != 0 && strcmp(view, "traces") != 0)
        kit_fatal("VIEW=%s is not valid. VIEW is one of: groups traces", view);
    return strcmp(view, "traces") == 0;
}

static void save(const char *path, const struct output_kind *kind,
                 void (*write)(FILE *, const struct study *), const struct study *study)
{
    struct output output = output_open(path, kind);
    write(output.stream, study);
    output_commit(&output);
}

int main(int argc, char *argv[])
{
    files_suggest_kit(realpath(".", NULL));
    struct options options = gather_options(argc, argv);
    struct study study = {{&options, ROUNDS, SECONDS_A_POLICY, .count = 0},
                          .shows_traces = wants_each_trace(setting("KIT_VIEW"))};
    study_enter(&study, setting("KIT_POLICIES"), setting("KIT_MM"), setting("KIT_SWEEP"));
    output_claim(csv_path, &csv_kind);
    output_claim(plot_path, &plot_kind);

    contest_run(&study.contest);
    study_group_traces(&study);
    save(csv_path, &csv_kind, study_write_csv, &study);
    save(plot_path, &plot_kind, study.sweep.flag ? study_draw_sweep : study_draw_scatter, &study);
    study_print(&study);
    printf("Wrote %s and %s.\n", csv_path, plot_path);
    kit_flush_stdout();
    return 0;
}
