/* How a course scores: one formula, with the constants of its config.h. */
#include "run.h"

static const double CLASSIC_WEIGHT = 0.6, CLASSIC_OPS = 600e3, USUAL_REFERENCE_KOPS = 10000;

const char *const course_mean_names[] = {"", "total", "harmonic", "geometric"};

struct loader {
    struct course course;
    const struct course_overrides *overrides;
    bool has_checkpoint;
};

bool course_is_handout(const char *folder)
{
    return strstr(files_read(files_join(folder, "config.h")), "TRACEFILES") &&
           !files_is_kit(folder);
}

static double either(double number, double otherwise)
{
    return isnan(number) ? otherwise : number;
}

/* In checkpoint mode a name gives way to the same with _CHECKPOINT, where that exists. */
static double value_of(struct loader *loader, const char *name, double otherwise)
{
    char *const longer = kit_format("%s_CHECKPOINT", name);
    const struct config *const config = &loader->course.config;
    const double special = loader->overrides->checkpoint ? config_number(config, longer) : NAN;
    loader->has_checkpoint |= !isnan(special);
    return either(special, either(config_number(config, name), otherwise));
}

static bool defines(struct loader *loader, const char *name)
{
    return !isnan(value_of(loader, name, NAN));
}

/* ---- Speed ---- */

static double load_reference(struct loader *loader)
{
    struct course *const course = &loader->course;
    const struct course_overrides *const given = loader->overrides;
    course->reference_kops = !isnan(given->reference_kops) ? given->reference_kops
                             : given->is_untimed           ? 0
                                                 : reference_kops(course, given->checkpoint);
    if (course->reference_kops > 0)
        return course->reference_kops;
    if (!given->is_untimed)
        words_add(&course->notes,
                  "Assumed a reference speed of 10,000 Kops, since throughputs.txt does not list "
                  "this processor and no mdriver-ref runs here. --reference-kops sets it.");
    return USUAL_REFERENCE_KOPS;
}

static void assume_mean(struct loader *loader, enum mean mean)
{
    loader->course.mean = mean;
    if (loader->overrides->mean == MEAN_DEFAULT)
        words_add(&loader->course.notes,
                  kit_format("Assumed the %s mean of the traces' speeds, which config.h does "
                             "not say. --mean sets it.",
                             course_mean_names[mean]));
}

/* Each family of courses has names of its own for the ramp, and these tell the families apart. */
static void load_speed(struct loader *loader)
{
    struct course *const course = &loader->course;
    if (defines(loader, "MAX_SPEED_RATIO")) {
        const double reference = load_reference(loader);
        const bool is_penn_state = defines(loader, "MAX_HEAP_SIZE");
        course->kops = (struct ramp){reference * value_of(loader, "MIN_SPEED_RATIO", 0),
                                     reference * value_of(loader, "MAX_SPEED_RATIO", 0),
                                     reference * value_of(loader, "REQ_SPEED_RATIO", 0)};
        assume_mean(loader, is_penn_state ? MEAN_TOTAL : MEAN_HARMONIC);
    } else if (defines(loader, "MAX_THROUGHPUT")) {
        course->kops = (struct ramp){value_of(loader, "MIN_THROUGHPUT", 0),
                                     value_of(loader, "MAX_THROUGHPUT", 0), 0};
        assume_mean(loader, MEAN_GEOMETRIC);
    } else {
        const double most =
            value_of(loader, "MAX_SPEED", value_of(loader, "AVG_LIBC_THRUPUT", NAN));
        course->kops = (struct ramp){value_of(loader, "MIN_SPEED", 0) / 1e3,
                                     either(most, CLASSIC_OPS) / 1e3, 0};
        if (isnan(most) && isnan(loader->overrides->kops_cap))
            words_add(&course->notes, "Assumed full marks at 600 Kops, since config.h names no "
                                      "speed. --kops-cap sets it.");
    }
    course->kops.most = either(loader->overrides->kops_cap, course->kops.most);
    course->mean = loader->overrides->mean ? loader->overrides->mean : course->mean;
}

/* ---- The rest ---- */

static void load_heap(struct loader *loader)
{
    struct course *const course = &loader->course;
    /* The kit's own ALIGNMENT and MAX_HEAP are only defaults, which depend on the edition. */
    const double alignment = course->handout ? value_of(loader, "ALIGNMENT", 0) : 0;
    const double classic_limit = course->handout ? value_of(loader, "MAX_HEAP", 0) : 0;
    if (alignment != 0 && alignment != 4 && alignment != 8 && alignment != 16)
        kit_fatal("%s: ALIGNMENT is %g, and must be 4, 8 or 16", course->config.traces.source,
                  alignment);
    course->alignment = (size_t)alignment;
    course->heap_limit = (uint64_t)fmax(
        0, value_of(loader, "MAX_DENSE_HEAP", value_of(loader, "MAX_HEAP_SIZE", classic_limit)));
}

/* TRACEDIR may be a path that exists only at the university. */
static const char *find_traces(struct course *course)
{
    const struct config *const config = &course->config;
    const char *const places[] = {config->trace_folder, "traces", "tracefiles", "."};
    for (size_t i = 0; course->handout && i < KIT_COUNT(places); i++) {
        const char *const folder = files_join(course->handout, places[i]);
        if (!places[i][0] || !suite_is_in(folder, config->traces))
            continue;
        if (i > 0)
            words_add(&course->notes,
                      kit_format("Assumed the traces in %s, since TRACEDIR (%s) has none.", folder,
                                 config->trace_folder));
        return folder;
    }
    return NULL;
}

struct course course_load(const struct course_overrides *overrides, struct words settings,
                          const char *folder)
{
    struct loader loader = {.course = {overrides->handout,
                                       config_read(overrides->handout, settings),
                                       .mean = MEAN_TOTAL},
                            overrides,
                            false};
    struct course *const course = &loader.course;
    course->trace_folder = folder ? folder : find_traces(course);
    course->util_weight =
        either(overrides->util_weight, value_of(&loader, "UTIL_WEIGHT", CLASSIC_WEIGHT));
    if (course->util_weight < 0 || course->util_weight > 1)
        kit_fatal("UTIL_WEIGHT in config.h is %g, and must be from 0 to 1", course->util_weight);
    if (!defines(&loader, "UTIL_WEIGHT") && isnan(overrides->util_weight))
        words_add(&course->notes, "Assumed a UTIL_WEIGHT of 0.60. --util-weight sets it.");
    course->util =
        (struct ramp){value_of(&loader, "MIN_SPACE", 0), value_of(&loader, "MAX_SPACE", 1),
                      value_of(&loader, "REQ_SPACE", 0)};
    load_speed(&loader);
    course->takes_lesser = defines(&loader, "ALT_GRADING");
    if (overrides->checkpoint)
        course->pass_mark = value_of(&loader, "CHECKPOINT_THRESHOLD", 0);
    if (course->pass_mark == 0)
        course->least_index = value_of(&loader, "PERF_THRESHHOLD", 0);
    if (overrides->checkpoint && !loader.has_checkpoint && course->pass_mark == 0)
        words_add(&course->notes, "config.h has no checkpoint, so this is the final score.");
    load_heap(&loader);
    return *course;
}

char *course_describe(const struct course *course)
{
    FILE *const out = text_open();
    const double util_points = course->takes_lesser ? 100 : 100 * course->util_weight;
    fprintf(out, "%s%g points for utilization from %g%% to %g%%, and %g for ",
            course->takes_lesser ? "the lesser of " : "", util_points, 100 * course->util.least,
            100 * course->util.most, course->takes_lesser ? 100 : 100 - util_points);
    fprintf(out, "%s%s speed from %g to %g Kops", course_mean_names[course->mean],
            course->mean == MEAN_TOTAL ? "" : " mean", course->kops.least, course->kops.most);
    if (course->util.required > 0 || course->kops.required > 0)
        fprintf(out, "; 0 under %g%% or %g Kops", 100 * course->util.required,
                course->kops.required);
    if (course->least_index > 0)
        fprintf(out, "; 0 under %g points", course->least_index);
    if (course->pass_mark > 0)
        fprintf(out, "; 100 from %g points, or else 0", course->pass_mark);
    return text_close(out);
}
