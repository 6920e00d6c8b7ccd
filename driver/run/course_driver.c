/* The handout is the authority: this runs its own driver, and reads the verdict and the score. */
#include "run.h"

#include <regex.h>

enum { SECONDS_AFTER_A_HANG = 20, MOST_TRIES = 3, MOST_QUOTED = 2000 };

/* A copy of the handout, in which its driver is built and run. */
struct copy {
    const struct options *options;
    const char *folder, *program;
    struct words command;
    struct exit_info ending; /* of the last run */
    const char *printed;     /* by the driver itself */
    struct captured other_output;
};

/* Why the course's driver cannot give the score that these options ask for, or NULL. */
static const char *obstacle(const struct options *options)
{
    const struct course_overrides *const given = &options->overrides;
    const struct allocator *const allocator = options->allocator;
    if (!given->handout || !files_exists_in(given->handout, "mdriver.c") ||
        !(files_exists_in(given->handout, "Makefile") ||
          files_exists_in(given->handout, "makefile")))
        return "there is no handout with a Makefile and an mdriver.c";
    if (given->mean || !isnan(given->util_weight) || !isnan(given->kops_cap) || options->heap_limit)
        return "--mean, --util-weight, --kops-cap and --heap change what it fixes";
    if (options->skip_timing || (options->files.count > 0 && !options->named_trace))
        return "it always times, and takes all its traces or one";
    if (allocator && allocator->mm->policy &&
        (options->sources.count == 0 || options->settings.count > 0))
        return "it passes no policy flags. Name the file that make handin writes";
    return NULL;
}

bool course_driver_is_used(const struct options *options)
{
    if (options->course_driver && obstacle(options))
        kit_fatal("The course's driver cannot be used: %s.", obstacle(options));
    return options->course_driver ||
           (options->is_recorded && !options->no_course_driver && !obstacle(options));
}

/* ---- Building and running ---- */

static const char *driver_source(const char *handout)
{
    return files_read(files_join(handout, "mdriver.c"));
}

/* The driver's call to getopt says which options it has. */
static bool takes_option(const char *handout, char letter)
{
    const char *const call = strstr(driver_source(handout), "getopt(argc");
    const char *const letters = call ? strchr(call, '"') : NULL;
    return letters && memchr(letters + 1, letter, strcspn(letters + 1, "\""));
}

/* Every student meets the same reference speed, and none waits for it to be measured again. */
static void settle_reference(const char *folder, double kops)
{
    const char *const files[][2] = {{"mdriver-ref", kit_format("#!/bin/sh\necho %f\n", kops)},
                                    {"mdriver-cp-ref", kit_format("#!/bin/sh\necho %f\n", kops)},
                                    {"throughputs.txt", ""}};
    for (size_t i = 0; kops > 0 && i < KIT_COUNT(files); i++)
        files_write(files_join(folder, files[i][0]), files[i][1]);
}

static struct copy begin_copy(const struct options *options)
{
    const struct course *const course = &options->course;
    struct copy copy = {options, files_folder(build_scratch_program(".runs")),
                        .program = words_value(build_course_flags(course->handout), "program")};
    if (!copy.program)
        kit_fatal("%s: its Makefile builds no mdriver%s", course->handout, COURSE_NO_GRADE);
    if (!course->trace_folder && options->files.count == 0)
        kit_fatal("%s: its traces are not there. Name their folder with -t%s", course->handout,
                  COURSE_NO_GRADE);
    copy.command = WORDS(kit_format("./%s", copy.program));
    if (options->files.count > 0) {
        files_link(options->named_trace, files_join(copy.folder, "named.rep"));
        words_add(&copy.command, "-f", "named.rep");
    } else {
        files_link(course->trace_folder, files_join(copy.folder, "traces"));
        if (takes_option(course->handout, 't'))
            words_add(&copy.command, "-t", "traces/");
    }
    if (strstr(driver_source(course->handout), "driver_post"))
        words_add(&copy.command, "-A"); /* Or it would send each result to its university. */
    words_add(&copy.command,
              options->overrides.checkpoint && takes_option(course->handout, 'p') ? "-p" : NULL);
    settle_reference(copy.folder, course->reference_kops);
    return copy;
}

/* With no `source`, the stub. */
static struct child build_copy(const struct copy *copy, const char *source)
{
    const struct words command =
        WORDS("sh", files_in_kit("driver/run/course_build.sh"),
              realpath(copy->options->course.handout, NULL), copy->folder, copy->program, source);
    return child_run((struct child){command, .most_seconds = BUILD_SECONDS,
                                    .activity = "Building the course's driver"});
}

static const char *last_line_with(const char *text, const char *pattern, regmatch_t groups[],
                                  size_t count)
{
    regex_t regex;
    const struct words lines = words_split(text, "\r\n");
    regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE);
    size_t i = lines.count;
    while (i > 0 && regexec(&regex, lines.list[i - 1], count, groups, 0) != 0)
        i--;
    regfree(&regex);
    return i > 0 ? lines.list[i - 1] : NULL;
}

static void become_driver(void *context)
{
    const struct copy *const copy = context;
    if (chdir(copy->folder) == 0 &&
        dup2(open("printed", O_WRONLY | O_CREAT | O_TRUNC, 0600), 3) == 3)
        execv(copy->command.list[0], (char *const *)(uintptr_t)copy->command.list);
    kit_fatal("cannot run it: %s", strerror(errno));
}

static void run_once(struct copy *copy, double seconds)
{
    const struct job job = {become_driver, copy, &(struct position){0}, {seconds, INFINITY}};
    copy->ending = isolate_run(&job, &copy->other_output);
    copy->printed = files_read(files_join(copy->folder, "printed"));
}

static void run_copy(struct copy *copy, double seconds)
{
    run_once(copy, seconds);
    if (!last_line_with(copy->printed, "^ERROR.*team", NULL, 0))
        return;
    words_add(&copy->command, "-a"); /* A blank team name is no reason for a zero. */
    run_once(copy, seconds);
}

/* ---- Reading ---- */

/* The score ends the last line that speaks of an index or a score: as N/M, N (out of M) or = N. */
static void read_score(struct course_grade *grade, const char *printed, bool is_checkpoint)
{
    enum { SCORE = 2, OUT_OF = 5, GROUPS };
    static const char *const patterns[] = {
        "(checkpoint[^,]*[=:]) *([0-9.]+)( *(/) *([0-9.]+)|$)",
        "(index|score).*[^-0-9.](-?[0-9.]+)( *(/|\\(out of) *([0-9.]+))[^0-9]*$",
        "(index|score).*= *(-?[0-9.]+) *$"};
    regmatch_t groups[GROUPS];
    *grade = (struct course_grade){.ran = true, .out_of = 100};
    for (size_t i = !is_checkpoint; !grade->line && i < KIT_COUNT(patterns); i++)
        grade->line = last_line_with(printed, i > 0 ? patterns[i] : kit_format(".*%s", patterns[i]),
                                     groups, GROUPS);
    if (!grade->line)
        return;
    grade->score = strtod(grade->line + groups[SCORE].rm_so, NULL);
    if (groups[OUT_OF].rm_so >= 0)
        grade->out_of = strtod(grade->line + groups[OUT_OF].rm_so, NULL);
}

static bool found_errors(const struct copy *copy)
{
    return strstr(copy->printed, "Terminated with") != NULL;
}

static const char *quote(const struct copy *copy)
{
    const size_t length = strlen(copy->printed);
    return kit_format("%s%s%s", copy->printed + length - KIT_MIN(length, MOST_QUOTED),
                      copy->other_output.head, copy->other_output.tail);
}

static const char *describe_failure(const struct copy *copy)
{
    const struct exit_info *const ending = &copy->ending;
    const char *const error = strstr(copy->printed, "ERROR");
    if (ending->kind == FAIL_TOO_SLOW)
        return kit_format("it had not finished after %g s", ending->seconds);
    if (ending->kind != FAIL_EXIT)
        return kit_format("it crashed (%s)", strsignal(ending->code));
    if (error)
        return kit_format("%.*s", (int)strcspn(error, "\n"), error);
    return found_errors(copy) ? "it found errors"
                              : kit_format("it ended with status %d and no score", ending->code);
}

/* A student is blamed for the lack of a verdict only if the handout has one for the stub. */
static void require_sound_handout(struct copy copy, const char *evidence)
{
    const char *const handout = copy.options->course.handout;
    const struct child build = build_copy(&copy, NULL);
    if (build.status != 0)
        kit_fatal("%s%s: the handout does not build on this machine%s", build.output, handout,
                  COURSE_NO_GRADE);
    run_copy(&copy, SECONDS_AFTER_A_HANG);
    if (!found_errors(&copy) && !strstr(copy.printed, "ERROR"))
        kit_fatal("%s%s: its driver does not run on this machine%s", evidence, handout,
                  COURSE_NO_GRADE);
}

struct course_grade course_driver_grade(const struct options *options, const char *source,
                                        enum failure_kind known)
{
    struct course_grade grade = {.ran = true, .out_of = 100};
    struct copy copy = begin_copy(options);
    const struct child build = build_copy(&copy, source);
    if (build.status != 0) {
        require_sound_handout(copy, build.output);
        grade.build_error = build_log(&build, files_name(source));
        grade.build_timed_out = build.timed_out;
        grade.failure = "the file does not build with the handout's Makefile";
        return grade;
    }
    fputs("Running the course's driver\n", stderr);
    const double seconds =
        fmin(limits_budget(options), known == FAIL_STUCK ? SECONDS_AFTER_A_HANG : INFINITY);
    /* On a busy machine the old cycle counters can give a negative time, and so a score. */
    for (int tries = 0; tries == 0 || (grade.score < 0 && tries < MOST_TRIES); tries++) {
        run_copy(&copy, seconds);
        read_score(&grade, copy.ending.kind == FAIL_EXIT ? copy.printed : "",
                   options->overrides.checkpoint);
    }
    if (grade.score < 0)
        kit_fatal("%s: its driver's timer does not work here (%s)%s", options->course.handout,
                  grade.line, COURSE_NO_GRADE);
    const bool exited = copy.ending.kind == FAIL_EXIT;
    grade.valid = grade.line && !found_errors(&copy);
    grade.failure = grade.valid ? NULL : describe_failure(&copy);
    if (grade.line || found_errors(&copy))
        return grade;
    if ((exited && known == FAIL_NONE && !strstr(copy.printed, "ERROR")) ||
        (copy.ending.kind == FAIL_CRASH && copy.ending.code == SIGKILL))
        kit_fatal("%s%s: its driver gave no score that can be read%s", quote(&copy),
                  options->course.handout, COURSE_NO_GRADE);
    require_sound_handout(copy, quote(&copy));
    return grade;
}

/* ---- The verdict on a run ---- */

void course_driver_judge(struct run *run)
{
    struct result *const end = run->results + run->suite.count;
    enum failure_kind known = FAIL_NONE;
    for (const struct result *result = run->results; result < end; result++)
        known = known == FAIL_STUCK || !result_has_failed(result) ? known : result->failure.kind;
    run->grade = course_driver_grade(&run->options, run->options.allocator->path, known);
    for (struct result *result = run->results; run->grade.valid && result < end; result++) {
        const bool is_only_slow = result->failure.kind >= FAIL_TOO_SLOW; /* under our checks */
        if (!result_has_failed(result) || (run->options.strict && !is_only_slow))
            continue;
        result->unmeasured = true;
        result->missed_by_course = !is_only_slow;
        result->warning = is_only_slow ? result->warning : result->failure;
        result->failure = (struct failure){0};
    }
}
