/*
 * Runs mdriver as the student would: on mm.c, in its folder, with the course's files beside it. Its
 * text is then right for the student as it stands.
 */
#include "grade.h"

enum {
    BUDGETS_A_RUN = 5,   /* The driver keeps its own budget, unless the file has hung the driver. */
    SPARE_SECONDS = 150, /* for its builds, which it limits to a minute each */
    ROOM_FOR_A_BUILD = 16 << 20,
};

static struct options options; /* with the paths in its switches as a student's folder has them */
static struct words link_targets, link_names;

static struct driver {
    struct words settings;
    struct child make; /* whose output is the driver's path */
} usual, at_32_bits;
static bool is_word_size_open;

/* ---- The course's files ---- */

static const char *link_for(const char *target, const char *name)
{
    for (size_t i = 0; i < link_targets.count; i++)
        if (files_same(target, link_targets.list[i]))
            return link_names.list[i];
    if (words_have(link_names, name))
        name = kit_format("%s-%zu", name, link_names.count + 1);
    words_add(&link_targets, target);
    words_add(&link_names, name);
    return name;
}

/* An option's value is the end of one of the switches, as in -t DIR, -tDIR or --handout=DIR. */
static void reach_through_link(const char *value, const char *name)
{
    struct stat info;
    if (!value || stat(value, &info) != 0) /* Such a trace is in the -t folder. */
        return;
    const char *const path =
        S_ISDIR(info.st_mode) ? link_for(value, name)
                              : files_join(link_for(files_folder(value), name), files_name(value));
    for (const char **word = options.switches.list; *word; word++)
        if (strchr(*word, '\0') == strchr(value, '\0'))
            *word = kit_format("%.*s%s", (int)(value - *word), *word, path);
}

static void link_course_into(const char *folder)
{
    for (size_t i = 0; i < link_names.count; i++) {
        const char *const place = files_join(folder, link_names.list[i]);
        rename(place, cleanup_scratch_path("displaced")); /* The student may have a traces/ too. */
        submission_link(link_targets.list[i], place);
    }
}

/* ---- Running ---- */

static struct outcome run_once(const struct driver *driver, const char *folder)
{
    const char *const json_path = cleanup_scratch_path("result.json");
    struct words command = WORDS("mdriver", "mm.c");
    words_add_all(&command, driver->settings.list);
    words_add_all(&command, options.switches.list);
    words_add(&command, "-v");
    struct outcome outcome = {.command = words_for_shell(command)};
    words_add(&command, "--quick", kit_format("--json=%s", json_path));

    /* A disk that fills during a build can make a sound file look broken. */
    archive_require_room(folder, ROOM_FOR_A_BUILD);
    link_course_into(folder);
    setenv("PWD", folder, 1); /* so that the build's shell keeps this plain name for it */
    outcome.driver = child_run(
        (struct child){command, driver->make.output, folder,
                       .most_seconds = BUDGETS_A_RUN * limits_budget(&options) + SPARE_SECONDS});
    outcome.json = json_parse(files_read(json_path));
    return outcome;
}

static bool has_run(struct outcome outcome)
{
    return json_member(outcome.json, "traces") != NULL;
}

/* A file is blamed for stopping the driver only if the machine is sound and it does so again. */
static struct outcome run(const struct driver *driver, const char *folder)
{
    struct outcome outcome = run_once(driver, folder);
    if (!outcome.json) {
        const char *const bump = cleanup_scratch_path("bump");
        submission_link(files_in_kit("driver/allocator/bump.c"), files_join(bump, "mm.c"));
        const struct outcome control = run_once(driver, bump);
        if (!has_run(control))
            kit_fatal("%sThis machine cannot run even a bump allocator (status %d), so no grade "
                      "was changed.",
                      control.driver.output, control.driver.status);
        outcome = run_once(driver, folder);
    }
    if (has_run(outcome) && !json_first_in(outcome.json, "traces"))
        kit_fatal("Every trace was skipped, so there is nothing to grade on: %s.\n"
                  "No grade was changed.",
                  json_string_in(json_first_in(outcome.json, "skipped"), "reason"));
    return outcome;
}

/* It is made when it is first needed. If that is `required`, failure would cost grades. */
static bool make_driver(struct driver *driver, bool required)
{
    if (!driver->make.output)
        driver->make = build_driver(options.overrides.handout, driver->settings);
    if (driver->make.status != 0 && required)
        kit_fatal("%sThe driver does not build, so no grade was changed.", driver->make.errors);
    return driver->make.status == 0;
}

void runner_prepare(const struct arguments *arguments)
{
    options = arguments->options;
    const char *const handout = options.overrides.handout;
    reach_through_link(handout, "handout");
    reach_through_link(options.folder, "traces");
    for (size_t i = 0; i < options.files.count; i++)
        reach_through_link(options.files.list[i], "traces");
    if (link_names.count == 0)
        link_for(files_in_kit("traces"), "traces");
    words_add(&options.switches, handout || options.ignore_handout ? NULL : "--no-handout");

    const char *const bits = words_value(options.settings, "BITS");
    const bool has_bits = bits && bits[0];
    const bool course_is_32_bit = words_have(build_course_flags(handout), "-m32");
    is_word_size_open = sizeof(void *) > 4 && !has_bits && !course_is_32_bit &&
                        !words_have(build_course_flags(handout), "-m64");
    at_32_bits.settings = words_of(options.settings.list);
    words_add(&at_32_bits.settings, "BITS=32");
    /* Left to itself, mdriver would settle for 64 bits on a machine that lacks 32. */
    usual.settings = course_is_32_bit && !has_bits ? at_32_bits.settings : options.settings;
    make_driver(&usual, true);
}

/* The driver tries only the first failed trace at 32 bits, so any others may yet pass there. */
struct outcome runner_run(const char *folder)
{
    struct outcome outcome = run(&usual, folder);
    const char *const tried = json_string_in(outcome.json, "at_32_bits");
    const bool is_further = strcmp(tried, "further") == 0;
    const bool may_pass_more =
        strcmp(tried, "no-better") == 0 && json_number_in(outcome.json, "errors") > 1;
    const bool may_build = is_word_size_open && json_member(outcome.json, "build_error");
    outcome.missed_32_bits = strcmp(tried, "cannot-build") == 0;
    if (!(is_further || may_pass_more || may_build) || !make_driver(&at_32_bits, !may_build))
        return outcome;
    struct outcome retry = run(&at_32_bits, folder);
    retry.needs_32_bits = true;
    const bool passes_more =
        json_number_in(retry.json, "correct") > json_number_in(outcome.json, "correct");
    return has_run(retry) && (passes_more || !may_pass_more) ? retry : outcome;
}
