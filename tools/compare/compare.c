/* `make compare`: builds policies and times them one at a time. Usage: compare TRACES MM POLICIES
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "comparison.h"
#include "driver/support/batch.h"
#include "driver/support/json_read.h"
#include "driver/support/kit.h"
#include "driver/trace/suite.h"

/* A policy is flags joined by commas, or one of these names. */
static const char *const named_policies[][2] = {
    {"textbook-implicit", "LIST=implicit,PLACE=textbook,FOOTERS=all"},
    {"textbook-next-fit", "LIST=implicit,FIT=next,PLACE=textbook,FOOTERS=all"},
    {"textbook-explicit", "PLACE=textbook,FOOTERS=all"},
    {"default", "POLICY=default"},
    {"tuned", "POLICY=tuned"},
};

static const char usual_policies[] =
    "textbook-implicit textbook-next-fit textbook-explicit default FIT=next FIT=best ORDER=fifo "
    "ORDER=address LINKS=pointer LIST=segregated LIST=segregated,FIT=best tuned";

/* A trace does not say where it came from, so the generator's names and the lab's are listed. */
static const char *const synthetic_prefixes[] = {"tiny",   "coalesc",  "random", "pinned",
                                                 "grow",   "doubling", "churn",  "phases",
                                                 "binary", "realloc",  "short",  "syn-"};

struct contender {
    const char *label;
    char *settings; /* for make */
    bool is_users;  /* the user's own file, which has no counters */
    char *timed_driver, *counting_driver;
    char *timed_json, *counted_json;
};

struct contest {
    struct contender *contenders;
    size_t count;
    const char *folder; /* NULL for the default traces */
    struct suite suite;
};

/* ---- Building and running ---- */

static void add_contender(struct contest *contest, const char *label, const char *settings,
                          bool is_users)
{
    const size_t number = contest->count++;
    contest->contenders = kit_append(contest->contenders, number, sizeof *contest->contenders);
    contest->contenders[number] = (struct contender){
        .label = label,
        .settings = kit_format("%s%s", is_users ? "MM=" : "", settings),
        .is_users = is_users,
        .timed_driver = kit_format("build/compare/timed-%zu", number),
        .counting_driver = kit_format("build/compare/counting-%zu", number),
    };
}

/* make would take any other word for a target or a variable of its own. */
static void require_valid(const char *label, const char *settings)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){"sh", "scripts/policy.sh", NULL});
    for (char *rest = kit_format("%s", settings); rest;)
        process_add_word(&command, strsep(&rest, ","));
    int status;
    free(process_capture(&command, false, &status));
    if (status != 0)
        kit_fatal("POLICIES cannot have '%s'. The usual ones are: %s", label, usual_policies);
}

static void add_policies(struct contest *contest, char *list)
{
    for (const char *label = strtok(list, " \t"); label; label = strtok(NULL, " \t")) {
        const char *settings = label;
        for (size_t i = 0; i < KIT_COUNT(named_policies); i++)
            if (strcmp(label, named_policies[i][0]) == 0)
                settings = named_policies[i][1];
        require_valid(label, settings);
        add_contender(contest, label, settings, false);
    }
}

static struct command build_command(const struct contender *contender, bool counting)
{
    struct command command =
        batch_make_driver(counting ? contender->counting_driver : contender->timed_driver);
    /* Settings given to `make compare` itself would otherwise reach every row. */
    process_add_words(&command, (char *[]){"MM=", "POLICY=", "LIST=", "FIT=", "ORDER=", "LINKS=",
                                           "FOOTERS=", "PLACE=", NULL});
    for (char *rest = kit_format("%s", contender->settings); rest;)
        process_add_word(&command, strsep(&rest, contender->is_users ? "" : ","));
    if (counting)
        process_add_word(&command, "MM_OPTIONS=-DMM_COUNT_SEARCHES=1");
    return command;
}

static void build_all(const struct contest *contest)
{
    struct batch_job *const jobs = kit_alloc(2 * contest->count, sizeof *jobs);
    for (size_t i = 0; i < 2 * contest->count; i++)
        if (i % 2 == 0 || !contest->contenders[i / 2].is_users)
            jobs[i].command = build_command(&contest->contenders[i / 2], i % 2);
    batch_run(jobs, 2 * contest->count, "Building");
    for (size_t i = 0; i < 2 * contest->count; i++)
        if (jobs[i].status != 0)
            kit_fatal("%s%s does not build", jobs[i].output, contest->contenders[i / 2].label);
    free(jobs);
}

static struct command run_command(const struct contest *contest, char *driver, char *option)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){driver, "--json", option, NULL});
    if (contest->folder) {
        process_add_word(&command, "-t");
        process_add_word(&command, contest->folder);
    }
    return command;
}

static void count_all(const struct contest *contest)
{
    struct batch_job *const jobs = kit_alloc(contest->count, sizeof *jobs);
    for (size_t i = 0; i < contest->count; i++)
        if (!contest->contenders[i].is_users)
            jobs[i].command =
                run_command(contest, contest->contenders[i].counting_driver, "--no-timing");
    batch_run(jobs, contest->count, "Counting the searches of");
    for (size_t i = 0; i < contest->count; i++)
        contest->contenders[i].counted_json = jobs[i].output;
    free(jobs);
}

/* Returns a result that has libc's times for every trace, or NULL if all the contenders fail. */
static const char *time_all(const struct contest *contest)
{
    const char *with_libc = NULL;
    fprintf(stderr, "Timing %zu ", contest->count);
    for (size_t i = 0; i < contest->count; i++) {
        struct contender *const contender = &contest->contenders[i];
        const struct command command =
            run_command(contest, contender->timed_driver, with_libc ? NULL : "-l");
        int status;
        contender->timed_json = process_capture(&command, true, &status);
        if (status == 0 && !with_libc)
            with_libc = contender->timed_json;
        fputs(i + 1 < contest->count ? "." : ".\n", stderr);
    }
    return with_libc;
}

/* ---- From results to figures ---- */

static bool is_in_group(const struct trace *trace, enum group group)
{
    bool is_synthetic = false;
    for (size_t i = 0; i < KIT_COUNT(synthetic_prefixes); i++)
        is_synthetic |= !strncmp(trace->name, synthetic_prefixes[i], strlen(synthetic_prefixes[i]));
    return group == GROUP_ALL || is_synthetic == (group == GROUP_SYNTHETIC);
}

static struct figures sum_up(const struct contest *contest, const struct contender *contender,
                             const char *libc, enum group group, size_t *trace_count)
{
    const char *timed = contender->timed_json, *counted = contender->counted_json;
    double traces = 0, util = 0, log_kops = 0, log_ratio = 0, searches = 0, examined = 0;
    for (size_t i = 0; i < contest->suite.count; i++) {
        const struct trace *const trace = &contest->suite.traces[i];
        if (trace_is_skipped(trace))
            continue;
        timed = json_find(timed, "valid"); /* Each of these moves on to the next trace. */
        counted = json_find(counted, "valid");
        libc = json_find(libc, "valid");
        if (!is_in_group(trace, group) || !suite_is_scored(&contest->suite, trace))
            continue;
        const double secs = json_find_number(timed, "secs");
        traces++;
        util += json_find_number(timed, "util");
        log_kops += log((double)trace->count / secs / 1e3);
        log_ratio += log(json_find_number(libc, "libc_secs") / secs);
        searches += json_find_number(counted, "searches");
        examined += json_find_number(counted, "examined");
    }
    *trace_count = (size_t)traces;
    return (struct figures){util / traces, exp(log_kops / traces), exp(log_ratio / traces),
                            examined / searches};
}

static struct comparison tabulate(const struct contest *contest, const char *libc)
{
    struct comparison table = {.rows = kit_alloc(contest->count, sizeof *table.rows),
                               .count = contest->count};
    for (size_t i = 0; i < contest->count; i++) {
        const struct contender *const contender = &contest->contenders[i];
        struct comparison_row *const row = &table.rows[i];
        row->label = contender->label;
        row->index = json_find_number(contender->timed_json, "perfidx");
        if (json_find_number(contender->timed_json, "errors") != 0) {
            char *message = json_find_string(contender->timed_json, "message");
            row->error = strsep(&message, "\n");
        }
        for (enum group group = 0; group < GROUP_COUNT; group++)
            row->groups[group] = sum_up(contest, contender, libc, group, &table.traces[group]);
    }
    return table;
}

int main(int argc, char *argv[])
{
    if (argc != 4)
        kit_fatal("Run this as: make compare [TRACES=dir] [MM=file] [POLICIES='...']");
    struct contest contest = {.folder = argv[1][0] ? argv[1] : NULL};
    contest.suite = suite_load(NULL, 0, contest.folder, argv[0]);
    add_policies(&contest, kit_format("%s", argv[3][0] ? argv[3] : usual_policies));
    if (argv[2][0])
        add_contender(&contest, argv[2], argv[2], true);

    build_all(&contest);
    count_all(&contest);
    const struct comparison table = tabulate(&contest, time_all(&contest));
    comparison_print(&table);
    comparison_save_csv(&table, "build/compare.csv");
    comparison_save_plot(&table, "build/compare.svg");
    puts("Wrote build/compare.csv and build/compare.svg.");
    return 0;
}
