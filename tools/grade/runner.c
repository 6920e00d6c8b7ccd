/*
 * Runs mdriver as the student would: on mm.c, in its folder, with the course's files beside it. Its
 * text is then right for the student as it stands.
 */
#include "grade.h"

#include <sys/statvfs.h>

/* Each of the two drivers keeps its own budget, unless the file has hung it. */
enum { BUDGETS_A_RUN = 2 * 5, SPARE_SECONDS = 4 * BUILD_SECONDS, ROOM_FOR_A_BUILD = 16 << 20 };

static struct options options; /* with the paths in its switches as a student's folder has them */
static struct words link_targets, link_names;
static struct suite suite;
static const char *driver;
static bool is_size_open; /* Neither BITS nor the handout says 32 or 64. */

struct outcome {
    const char *command;           /* as the student would type it */
    struct child driver;           /* its text and its status */
    const struct json_value *json; /* NULL if the file stopped the driver */
};

/* An option's value is the end of one of the switches, as in -t DIR, -tDIR or --handout=DIR. */
static void reach_through_link(const char *value, const char *name)
{
    if (!value || access(value, F_OK) != 0) /* Such a trace is in the -t folder. */
        return;
    if (words_have(link_names, name))
        name = kit_format("%zu/%s", link_names.count, name);
    words_add(&link_targets, value);
    words_add(&link_names, name);
    for (const char **word = options.switches.list; word && *word; word++)
        if (strchr(*word, '\0') == strchr(value, '\0'))
            *word = kit_format("%.*s%s", (int)(value - *word), *word, name);
}

void runner_prepare(const struct arguments *arguments)
{
    options = arguments->options;
    suite = arguments->suite;
    const char *const handout = options.overrides.handout;
    reach_through_link(handout, "handout");
    reach_through_link(options.folder || handout ? options.folder : files_in_kit("traces"),
                       "traces");
    for (size_t i = 0; i < options.files.count; i++)
        reach_through_link(options.files.list[i], files_name(options.files.list[i]));
    words_add(&options.switches, handout || options.ignore_handout ? NULL : "--no-handout");
    const struct words flags = build_course_flags(handout);
    is_size_open = !words_value(options.settings, "BITS") && !words_have(flags, "-m32") &&
                   !words_have(flags, "-m64");
    const struct child make = build_driver(handout, options.settings);
    if (make.status != 0)
        kit_fatal("%sThe driver does not build, so no grade was changed.", make.output);
    driver = make.output;
}

/* -g makes it a recorded grade, for which mdriver chooses the course's driver. */
static struct outcome run_once(const char *folder, const char *bits, bool is_ours_alone)
{
    const char *const json_path = cleanup_scratch_path("result.json");
    struct words command = WORDS("mdriver", "mm.c");
    words_add_all(&command, options.settings.list);
    words_add(&command, bits);
    for (const char **word = options.switches.list; *word; word++)
        words_add(&command, is_ours_alone && !strcmp(*word, "--course-driver") ? NULL : *word);
    words_add(&command, "-v", "-g", is_ours_alone ? "--no-course-driver" : NULL);
    struct outcome outcome = {.command = words_for_shell(command)};
    words_add(&command, "--quick", kit_format("--json=%s", json_path));

    struct statvfs disk; /* A disk that fills during a build can make a sound file look broken. */
    if (statvfs(folder, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize < ROOM_FOR_A_BUILD)
        kit_fatal("%s: the disk is full, so no grade was changed. TMPDIR names another.", folder);
    for (size_t i = 0; i < link_names.count; i++) {
        const char *const place = files_join(folder, link_names.list[i]);
        rename(place, cleanup_scratch_path("displaced")); /* The student may have a traces/ too. */
        files_link(link_targets.list[i], place);
    }
    setenv("PWD", folder, 1); /* so that the build's shell keeps this plain name for it */
    const double seconds = BUDGETS_A_RUN * limits_budget(&options) + SPARE_SECONDS;
    outcome.driver = child_run((struct child){command, driver, folder, .most_seconds = seconds});
    outcome.json = json_parse(files_read(json_path));
    return outcome;
}

/* A file is blamed for having no result only if our own replay of it has none, and others do. */
static struct outcome run(const char *folder, const char *bits)
{
    struct outcome outcome = run_once(folder, bits, false);
    outcome = outcome.json ? outcome : run_once(folder, bits, false); /* Once may be bad luck. */
    const char *const text = outcome.driver.output, *const bump = cleanup_scratch_path("bump");
    files_link(files_in_kit("driver/allocator/bump.c"), files_join(bump, "mm.c"));
    if (!outcome.json && outcome.driver.status == STATUS_BAD_INPUT &&
        run_once(folder, bits, true).json)
        kit_fatal("%sThe course's driver cannot grade, so no grade was changed.", text);
    if (!outcome.json && !json_member(run_once(bump, bits, true).json, "edition"))
        kit_fatal("%sThis machine cannot run even a bump allocator. No grade was changed.", text);
    if (json_member(outcome.json, "edition") && !json_first_in(outcome.json, "traces"))
        kit_fatal("Every trace was skipped, because %s. No grade was changed.",
                  json_string_in(json_first_in(outcome.json, "skipped"), "reason"));
    return outcome;
}

/* The driver tries only the first failed trace at 32 bits, so any others may yet pass there. */
static struct outcome run_at_best_size(const char *folder, struct row *row)
{
    const struct outcome outcome = run(folder, NULL);
    const char *const tried = json_string_in(outcome.json, "at_32_bits");
    const bool may_build = is_size_open && json_number_in(outcome.json, "build_timed_out") == 0;
    if (json_first_in(outcome.json, "course_driver") || /* Its Makefile chose the word size. */
        !(tried[0] || may_build) || build_driver(NULL, WORDS("BITS=32")).status != 0)
        return outcome;
    const struct outcome retry = run(folder, "BITS=32");
    if (!json_member(retry.json, "edition") ||
        (strcmp(tried, "no-better") == 0 &&
         json_number_in(retry.json, "errors") >= json_number_in(outcome.json, "errors")))
        return outcome;
    row->hint = json_number_in(retry.json, "errors") ? "It gets further at 32 bits than at 64."
                                                     : "It fails at 64 bits, and was graded at 32.";
    return retry;
}

void runner_grade(struct student *student, const struct student *nobody)
{
    struct row *const row = student->row;
    row->trace_checksum = suite_checksum(&suite);
    row->traces = 0;
    for (size_t i = 0; i < suite.count; i++)
        row->traces += !limits_skip(&options, &suite.traces[i]);
    if (!student->allocator)
        return;
    const struct outcome outcome = run_at_best_size(submission_lay_out(student, nobody), row);
    char *const text = outcome.driver.output, *const for_scripts = strstr(text, "correct:");
    row_read_run(row, outcome.json, options.strict);
    if (!outcome.json)
        row->hint = kit_format("This file %s the driver twice, and a bump allocator did not.",
                               outcome.driver.timed_out ? "hung" : "stopped");
    if (for_scripts)
        *for_scripts = '\0';
    student->report = kit_format(
        "\nTo run it yourself, in the folder with your mm.c and the lab's files:\n  %s\n\n%s%s",
        outcome.command, text, outcome.json ? "" : row->hint);
}
