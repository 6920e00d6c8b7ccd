/* Chooses a run's traces from its options and its course. */
#include "run.h"

static void add_defaults(struct suite *suite)
{
    const struct config config = config_read(NULL, (struct words){0});
    const char *const in_kit = files_join(files_kit() ? files_kit() : ".", config.trace_folder);
    /* The short spelling of the same folder keeps messages short. */
    const bool is_here =
        files_same(in_kit, config.trace_folder) || !suite_is_in(in_kit, config.traces);
    const char *const folder = is_here ? config.trace_folder : in_kit;
    if (!suite_is_in(folder, config.traces))
        kit_fatal("cannot find the default traces in %s or ./%s; name a folder with -t", in_kit,
                  config.trace_folder);
    suite_add_folder(suite, folder, config.traces);
}

/* A later edition's folder has more traces than its course runs. The config.h above says which. */
static void add_plain_folder(struct suite *suite, const char *folder)
{
    const char *const parent = realpath(files_join(folder, ".."), NULL);
    const struct trace_list none = {0};
    const struct trace_list list = parent && !suite_is_classic(folder) && course_is_handout(parent)
                                       ? config_read(parent, (struct words){0}).traces
                                       : none;
    suite_add_folder(suite, folder, suite_count_in(folder, list) == list.names.count ? list : none);
}

static void add_handouts(struct suite *suite, struct options *options)
{
    struct course *const course = &options->course;
    if (course->trace_folder) {
        if (options->folder && suite_count_in(options->folder, course->config.traces) == 0)
            words_add(&course->notes, "These are not the traces that the course's config.h lists.");
        suite_add_folder(suite, course->trace_folder, course->config.traces);
        return;
    }
    if (!options->found_handout || options->is_recorded)
        kit_fatal("%s: its traces are not in TRACEDIR (%s); name their folder with -t",
                  course->handout, course->config.trace_folder);
    words_add(&course->notes,
              "This is not your course's score: its traces are not here, so the kit's "
              "were used. Name their folder with -t.");
    course->heap_limit = 0;
    add_defaults(suite);
}

struct suite workload_load(struct options *options)
{
    struct course *const course = &options->course;
    struct suite suite = {0};
    options->overrides.is_untimed = options->skip_timing;
    *course = course_load(&options->overrides, options->settings, options->folder);
    for (size_t i = 0; i < options->files.count; i++)
        suite_add_named(&suite, options->files.list[i], options->folder);
    if (options->files.count > 0)
        options->named_trace = suite.count == 1 ? suite.traces[0].path : NULL;
    else if (course->handout)
        add_handouts(&suite, options);
    else if (options->folder)
        add_plain_folder(&suite, options->folder);
    else
        add_defaults(&suite);
    return suite;
}
