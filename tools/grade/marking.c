#include "marking.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/diagnose/word_size.h"
#include "driver/run/terms.h"
#include "driver/subject/builder.h"
#include "driver/support/batch.h"
#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "folders.h"

enum {
    WAVE = 16,           /* so many are built, and then run, before any more are built */
    BUILD_SECONDS = 300, /* by the clock, as are the next */
    BUDGETS_A_RUN = 5,   /* The driver keeps its own budget, unless the file has hung the driver. */
    SPARE_SECONDS = 10,
    ROOM_FOR_A_BUILD = 4 << 20,
};

/* One allocator to build and run. With no `source` it is passed over. */
struct task {
    const char *source;
    struct outcome outcome;
};

struct round {
    const struct grade_request *request;
    int bits;
    struct command settings;
};

static struct round round_at(const struct grade_request *request, int bits)
{
    struct round round = {request, bits, {0}};
    for (const char **setting = request->options.settings.words; *setting; setting++)
        process_add_word(&round.settings, *setting);
    process_add_word(&round.settings, kit_format("BITS=%d", bits)); /* The driver tries no other. */
    return round;
}

/* ---- Building and running ---- */

static void run(const struct grade_request *request, struct outcome *outcome)
{
    const struct options *const options = &request->options;
    struct batch_job job = {.most_seconds =
                                (unsigned)(BUDGETS_A_RUN * terms_budget(options)) + SPARE_SECONDS};
    process_add_word(&job.command, outcome->driver);
    process_add_words(&job.command, (char *[]){"--json", "--quick", NULL});
    for (size_t i = 0; i < options->switches.count; i++)
        process_add_word(&job.command, options->switches.words[i]);
    batch_run(&job, 1, NULL);

    /* The result comes last, after any progress or warning. */
    const char *const json = strstr(job.output, "{\n  \"format\": ");
    outcome->result = json && job.status <= STATUS_ALLOCATOR_FAILED ? json_parse(json) : NULL;
    outcome->last_words =
        kit_format("status %d%s%.1000s", job.status, job.output[0] ? ": " : "", job.output);
    if (outcome->result && !json_first_in(outcome->result, "traces"))
        kit_fatal("Every trace was skipped, so there is nothing to grade on: %s.\n"
                  "No grade was changed.",
                  json_string_in(json_first_in(outcome->result, "skipped"), "reason"));
    free(job.output);
    free(job.command.words);
}

static void build(const struct round *round, struct task tasks[], size_t count)
{
    struct batch_job *const jobs = kit_alloc(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++) {
        if (!tasks[i].source)
            continue;
        tasks[i].outcome = (struct outcome){builder_new_output(), .built = false};
        jobs[i].command =
            builder_command(tasks[i].outcome.driver, tasks[i].source,
                            round->request->options.wishes.handout, round->settings.words);
        jobs[i].most_seconds = BUILD_SECONDS;
    }
    /* A disk that fills during a build can make a sound file look broken. */
    folders_require_scratch_room(count * ROOM_FOR_A_BUILD);
    batch_run(jobs, count, NULL);
    for (size_t i = 0; i < count; i++) {
        if (!tasks[i].source)
            continue;
        builder_trim_log(jobs[i].output);
        tasks[i].outcome.log = jobs[i].output;
        tasks[i].outcome.built = jobs[i].status == 0;
    }
    free(jobs);
}

/* ---- Whose fault is it when there is no result? ---- */

static void require_sound_machine(const struct round *round, bool must_run)
{
    struct task task = {.source = files_in_kit(BUILDER_HARMLESS)};
    build(round, &task, 1);
    if (task.outcome.built && must_run)
        run(round->request, &task.outcome);
    if (!task.outcome.built || (must_run && !task.outcome.result))
        kit_fatal("This machine cannot %s even a harmless allocator, so no grade was changed.\n%s",
                  task.outcome.built ? "run" : "build",
                  task.outcome.built ? task.outcome.last_words : task.outcome.log);
}

/*
 * Builds side by side, and then runs one at a time with nothing else going. A student is blamed for
 * the lack of a result only if the machine then proves sound, and only if it happens again or the
 * compiler has named a line.
 */
static void attempt(const struct round *round, struct task tasks[], size_t count)
{
    bool can_build = false;
    build(round, tasks, count);
    for (struct task *task = tasks; task < tasks + count; task++) {
        if (!task->source || task->outcome.built)
            continue;
        if (!can_build)
            require_sound_machine(round, false);
        can_build = true;
        if (fnmatch("*.[ch]:[0-9]*[0-9]: error: *", task->outcome.log, 0) != 0)
            build(round, task, 1);
    }
    for (struct task *task = tasks; task < tasks + count; task++) {
        if (!task->outcome.built)
            continue;
        run(round->request, &task->outcome);
        if (!task->outcome.result) {
            require_sound_machine(round, true);
            run(round->request, &task->outcome);
        }
        unlink(task->outcome.driver);
    }
}

/* ---- The word size ---- */

const struct json_value *marking_first_failed(const struct json_value *result)
{
    const struct json_value *trace = json_first_in(result, "traces");
    while (trace && !json_member(trace, "error"))
        trace = trace->next;
    return trace;
}

/* The word size that the user or the handout asks for, or 0. */
static int stated_bits(const struct options *options)
{
    int bits = options->wishes.handout ? builder_handout_bits(options->wishes.handout) : 0;
    for (const char **setting = options->settings.words; *setting; setting++)
        if (strncmp(*setting, "BITS=", strlen("BITS=")) == 0 && (*setting)[strlen("BITS=")])
            bits = (int)text_to_size("BITS", *setting + strlen("BITS="), 32, 64);
    return bits;
}

static bool may_be_for_32_bits(const struct outcome *outcome)
{
    return !outcome->built || (marking_first_failed(outcome->result) &&
                               strcmp(json_string_in(outcome->result, "edition"), "2016") != 0);
}

static struct progress progress_of(const struct json_value *result)
{
    const struct json_value *const error = json_member(marking_first_failed(result), "error");
    return (struct progress){json_number_in(result, "correct"), json_number_in(error, "line"),
                             strcmp(json_string_in(error, "kind"), "crash") == 0};
}

static bool is_better(const struct outcome *one, const struct outcome *other)
{
    return one->result && (!other->result || word_size_is_further(progress_of(one->result),
                                                                  progress_of(other->result)));
}

static bool prepare(const struct round *round, char **log)
{
    return builder_prepare(round->request->options.wishes.handout, round->settings.words, log);
}

/* Only a machine with no 32-bit compiler is excused. Any other failure here would cost grades. */
static bool can_build_32_bits(const struct round *round)
{
    char *log;
    const bool is_ready = prepare(round, &log);
    if (!is_ready && (!strstr(log, "gcc-multilib") || strstr(log, strerror(ENOSPC))))
        kit_fatal("%sThe 32-bit driver does not build, so no grade was changed.", log);
    return is_ready;
}

static const char *source_of(const struct mark *mark)
{
    return mark->submission.allocator ? files_join(mark->submission.folder, "mm.c") : NULL;
}

static void retry_at_32_bits(const struct grade_request *request, struct mark marks[], size_t count)
{
    const struct round round = round_at(request, 32);
    struct task tasks[WAVE] = {{0}};
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        tasks[i].source = may_be_for_32_bits(&marks[i].outcome) ? source_of(&marks[i]) : NULL;
        waiting += tasks[i].source != NULL;
    }
    const bool is_possible = waiting > 0 && can_build_32_bits(&round);
    if (is_possible)
        attempt(&round, tasks, count);
    for (size_t i = 0; i < count; i++) {
        marks[i].missed_32_bits = tasks[i].source && !is_possible && marks[i].outcome.built;
        marks[i].needs_32_bits = is_better(&tasks[i].outcome, &marks[i].outcome);
        if (marks[i].needs_32_bits)
            marks[i].outcome = tasks[i].outcome;
    }
}

void marking_run(const struct grade_request *request, struct mark marks[], size_t count,
                 void (*announce)(const struct grade_request *, const struct mark *, size_t number,
                                  size_t count))
{
    const int stated = stated_bits(&request->options), native = sizeof(void *) * CHAR_BIT;
    const struct round round = round_at(request, stated ? stated : native);
    char *log;
    if (!prepare(&round, &log))
        kit_fatal("%sThe %d-bit driver does not build, so no grade was changed.", log, round.bits);
    for (size_t first = 0; first < count; first += WAVE) {
        const size_t size = count - first < WAVE ? count - first : WAVE;
        struct task tasks[WAVE] = {{0}};
        for (size_t i = 0; i < size; i++)
            tasks[i].source = source_of(&marks[first + i]);
        attempt(&round, tasks, size);
        for (size_t i = 0; i < size; i++)
            marks[first + i].outcome = tasks[i].outcome;
        if (!stated && native > 32)
            retry_at_32_bits(request, marks + first, size);
        for (size_t i = first; i < first + size; i++)
            announce(request, &marks[i], i + 1, count);
    }
}
