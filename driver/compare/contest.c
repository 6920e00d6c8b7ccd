#include "contest.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "driver/run/terms.h"
#include "driver/run/workload.h"
#include "driver/subject/builder.h"
#include "driver/support/batch.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "errand.h"

struct entrant *contest_enter(struct contest *contest, const char *label, const char *source)
{
    if (source && !files_exists_in(".", source))
        kit_fatal("%s: there is no such file", source);
    contest->entrants = kit_append(contest->entrants, contest->count, sizeof *contest->entrants);
    contest->entrants[contest->count] = (struct entrant){.label = label, .source = source};
    return &contest->entrants[contest->count++];
}

static void load_suite(struct contest *contest)
{
    options_load_course(contest->options);
    contest->suite = workload_load(contest->options);
    for (size_t i = 0; i < contest->suite.count; i++) {
        const char *const path = contest->suite.traces[i].path;
        struct stat info;
        if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
            kit_fatal("%s: a comparison reads each trace many times, so it must be a file", path);
    }
}

static void add_all(struct command *command, struct command more)
{
    for (size_t i = 0; i < more.count; i++)
        process_add_word(command, more.words[i]);
}

/* ---- Building ---- */

static struct command build_command(const struct options *options, const struct entrant *entrant,
                                    const char *output)
{
    struct command command =
        builder_command(output, entrant->source, options->wishes.handout, options->settings.words);
    add_all(&command, entrant->policy);
    return command;
}

/* Counting costs time, so the kit's allocator is timed in a second build that does not count. */
static void plan_builds(const struct options *options, struct entrant *entrant,
                        struct batch_job pair[2])
{
    entrant->checker = builder_new_output();
    process_add_word(&entrant->timers, entrant->source ? entrant->checker : builder_new_output());
    pair[0].command = build_command(options, entrant, entrant->checker);
    if (entrant->source)
        return;
    process_add_word(&pair[0].command, "MM_OPTIONS=-DMM_COUNT_SEARCHES=1");
    if (!options->skip_timing)
        pair[1].command = build_command(options, entrant, entrant->timers.words[0]);
}

static void build_all(const struct contest *contest)
{
    const struct options *const options = contest->options;
    char *log;
    if (!builder_prepare(options->wishes.handout, options->settings.words, &log))
        kit_fatal("%sNothing can be built with these settings.", log);
    struct batch_job *const jobs = kit_alloc(2 * contest->count, sizeof *jobs);
    for (size_t i = 0; i < contest->count; i++)
        plan_builds(options, &contest->entrants[i], &jobs[2 * i]);
    batch_run(jobs, 2 * contest->count, "Building");
    for (size_t i = 0; i < 2 * contest->count; i++) {
        if (!jobs[i].output)
            continue;
        builder_trim_log(jobs[i].output);
        text_put_lines(stderr, "", jobs[i].output);
        if (jobs[i].status != 0)
            kit_fatal("%s does not build", contest->entrants[i / 2].label);
    }
    free(jobs);
}

/* ---- Checking ---- */

/* With its file named, a driver finds the same handout as we did. */
static struct command run_command(const struct contest *contest, const struct entrant *entrant,
                                  const char *driver)
{
    struct command command = {0};
    process_add_word(&command, driver);
    add_all(&command, contest->options->switches);
    if (entrant->source) {
        process_add_word(&command, "--");
        process_add_word(&command, entrant->source);
    }
    return command;
}

static const char *headline_of(const struct json_value *problem)
{
    const char *const message = json_string_in(problem, "message");
    return problem ? kit_format("%.*s", (int)strcspn(message, "\n"), message) : NULL;
}

/* A score asks only whether a trace failed, and the record says how. */
static void read_verdict(const struct json_value *entry, struct result *result,
                         struct record *record)
{
    record->error = headline_of(json_member(entry, "error"));
    result->failure.kind = record->error ? FAIL_ABORT : FAIL_NONE;
    result->timed_with_checks &= !record->error;
    if (json_number_in(entry, "heap") > 0)
        result->heap_size = (size_t)json_number_in(entry, "heap");
}

static struct rules read_rules(const struct json_value *answer, const struct json_value *report)
{
    struct rules rules = {.excess_bytes = (size_t)json_number_in(answer, "excess_bytes")};
    for (const struct json_value *at = json_first_in(report, "rules"); at; at = at->next) {
        rules.broken_count++;
        for (enum rule rule = 0; rule < RULE_COUNT; rule++)
            if (strcmp(json_string_in(at, "kind"), rules_kinds[rule]) == 0)
                rules.broken[rule] = kit_format("%s", json_string_in(at, "message"));
    }
    return rules;
}

static void read_check(const struct suite *suite, struct entrant *entrant, const char *output)
{
    const struct json_value *const answer = errand_answer(output);
    const char *const skips = json_string_in(answer, "skips");
    if (strlen(skips) != suite->count)
        kit_fatal("The traces changed during the comparison.");
    entrant->report = json_member(answer, "report");
    entrant->rules = read_rules(answer, entrant->report);
    entrant->results = kit_alloc(suite->count, sizeof *entrant->results);
    entrant->records = kit_alloc(suite->count, sizeof *entrant->records);
    const struct json_value *entry = json_first_in(entrant->report, "traces");
    for (size_t i = 0; i < suite->count; i++) {
        struct result *const result = &entrant->results[i];
        *result = (struct result){.trace = &suite->traces[i], .skipped = skips[i] == '1'};
        if (result->skipped)
            continue;
        read_verdict(entry, result, &entrant->records[i]);
        entrant->records[i].warning = headline_of(json_first_in(entry, "warnings"));
        result->secs = result->slowest_secs = fmax(0, json_number_in(entry, "secs"));
        result->timed_with_checks = result->secs > 0;
        result->searches.searches = json_number_in(entry, "searches");
        result->searches.examined = json_number_in(entry, "examined");
        entrant->seconds_spent += result->secs;
        entry = entry->next;
    }
}

static void check_all(const struct contest *contest)
{
    struct batch_job *const jobs = kit_alloc(contest->count, sizeof *jobs);
    for (size_t i = 0; i < contest->count; i++)
        jobs[i].command = run_command(contest, &contest->entrants[i], contest->entrants[i].checker);
    errand_ask_check();
    batch_run(jobs, contest->count, "Checking");
    for (size_t i = 0; i < contest->count; i++)
        read_check(&contest->suite, &contest->entrants[i], jobs[i].output);
    free(jobs);
}

/* ---- Timing ---- */

/*
 * Of identical program files, one can run 15% slower every time, as if by where its pages lie in
 * memory. So the rounds are spread over copies.
 */
static void copy_timer(struct entrant *entrant, size_t rounds)
{
    enum { ROUNDS_A_COPY = 3 };
    while (entrant->timers.count * ROUNDS_A_COPY < rounds) {
        const char *words[] = {"cp", entrant->timers.words[0], builder_new_output(), NULL};
        int status;
        free(process_capture(&(struct command){words, KIT_COUNT(words) - 1}, false, &status));
        if (status != 0)
            kit_fatal("cannot copy the driver of %s", entrant->label);
        process_add_word(&entrant->timers, words[2]);
    }
}

static bool gets_a_turn(const struct contest *contest, const struct entrant *entrant, size_t index)
{
    const struct result *const result = &entrant->results[index];
    return result_is_valid(result) && !trace_is_huge(result->trace) &&
           entrant->records[index].seconds_spent <
               contest->seconds / (double)contest->suite.count &&
           entrant->seconds_spent + result->secs < terms_budget(contest->options);
}

static void take_turn(const struct contest *contest, struct entrant *entrant, size_t index,
                      bool of_libc)
{
    struct result *const result = &entrant->results[index];
    struct record *const record = &entrant->records[index];
    const char *const timer = entrant->timers.words[record->timings.count % entrant->timers.count];
    const struct command command = run_command(contest, entrant, timer);
    const double start = kit_now();
    int status;
    errand_ask_timing(contest->options, result->trace, result->heap_size, of_libc);
    char *const output = process_capture_both(&command, &status);
    struct json_value *const answer = errand_answer(output);
    const struct json_value *const entry = json_first_in(json_member(answer, "report"), "traces");
    read_verdict(entry, result, record);
    if (json_number_in(entry, "secs") > 0) {
        noise_add(&record->timings, json_number_in(entry, "secs"));
        result->secs = record->timings.secs[0];
        result->slowest_secs = noise_usual_secs(&record->timings);
        result->timed_with_checks = false;
    }
    record->seconds_spent += kit_now() - start;
    entrant->seconds_spent += kit_now() - start;
    json_free(answer);
    free(output);
    free(command.words);
}

/* Every other round runs backwards, so that no entrant always goes first. */
static void time_trace(const struct contest *contest, struct entrant *libc, size_t index)
{
    libc->results[index].trace = &contest->suite.traces[index];
    for (size_t round = 0; round < contest->rounds; round++) {
        for (size_t i = 0; i < contest->count; i++) {
            struct entrant *const next = &contest->entrants[round % 2 ? contest->count - 1 - i : i];
            if (gets_a_turn(contest, next, index))
                take_turn(contest, next, index, false);
        }
        if (contest->options->time_libc && gets_a_turn(contest, libc, index))
            take_turn(contest, libc, index, true);
    }
    for (size_t i = 0; i < contest->count; i++)
        contest->entrants[i].results[index].libc_secs = libc->results[index].secs;
}

static void time_all(const struct contest *contest)
{
    const size_t count = contest->suite.count;
    const bool names_each = contest->options->progress;
    for (size_t i = 0; i < contest->count; i++)
        copy_timer(&contest->entrants[i], contest->rounds);
    struct entrant libc = {.timers = contest->entrants[0].timers,
                           .source = contest->entrants[0].source,
                           .results = kit_alloc(count, sizeof *libc.results),
                           .records = kit_alloc(count, sizeof *libc.records)};
    fprintf(stderr, "Timing %s%c", text_amount(count, "trace").text, names_each ? '\n' : ' ');
    for (size_t i = 0; i < count; i++) {
        if (names_each)
            text_put_lines(stderr, "  ", contest->suite.traces[i].path);
        else
            fputs(i + 1 < count ? "." : ".\n", stderr);
        time_trace(contest, &libc, i);
    }
    free(libc.results);
    free(libc.records);
}

void contest_run(struct contest *contest)
{
    if (contest->options->quick)
        contest->rounds = (contest->rounds + 2) / 3;
    load_suite(contest);
    build_all(contest);
    check_all(contest);
    if (!contest->options->skip_timing)
        time_all(contest);
}

struct score contest_score(const struct contest *contest, const struct entrant *entrant)
{
    const struct options *const options = contest->options;
    struct score score = score_results(entrant->results, contest->suite.count, &options->course);
    score_apply_rules(&score, &entrant->rules, &options->course, options->strict);
    return score;
}
