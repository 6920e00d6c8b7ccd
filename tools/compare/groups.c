/* Groups of traces, and what an entrant scores on each. */
#include <math.h>
#include <stdlib.h>

#include "driver/support/kit.h"
#include "origin.h"
#include "study.h"

static struct group new_group(const char *name, size_t traces)
{
    return (struct group){name, kit_alloc(traces, sizeof(bool)), 0, false};
}

static void add_trace(struct group *group, size_t index)
{
    group->has[index] = true;
    group->count++;
}

static bool is_scored(const struct contest *contest, size_t index)
{
    for (size_t i = 0; i < contest->count; i++) {
        const struct result *const results = contest->entrants[i].results;
        if (score_counts(results, contest->suite.count, &results[index], WEIGHT_UTIL) ||
            score_counts(results, contest->suite.count, &results[index], WEIGHT_SPEED))
            return true;
    }
    return false;
}

void study_group_traces(struct study *study)
{
    const struct suite *const suite = &study->contest.suite;
    study->all = new_group("all", suite->count);
    study->traces = kit_alloc(suite->count, sizeof *study->traces);
    study->origins = kit_alloc(ORIGIN_COUNT, sizeof *study->origins);
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
        study->origins[origin] = new_group(origin_names[origin], suite->count);
    for (size_t i = 0; i < suite->count; i++) {
        study->traces[i] = new_group(suite->traces[i].name, suite->count);
        study->traces[i].is_one_trace = true;
        add_trace(&study->traces[i], i);
        add_trace(&study->all, i);
        if (is_scored(&study->contest, i))
            add_trace(&study->origins[origin_of(&suite->traces[i])], i);
    }
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
        if (study->origins[origin].count > 0)
            study->origins[study->origin_count++] = study->origins[origin];
}

static double examined_a_search(const struct result results[], size_t count)
{
    double searches = 0, examined = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (score_counts(results, count, result, WEIGHT_SPEED)) {
            searches += result->searches.searches;
            examined += result->searches.examined;
        }
    }
    return searches > 0 ? examined / searches : NAN;
}

/* Scored alone, a group with no weight would count in full, which it does not in the suite. */
static bool is_scored_for(const struct study *study, const struct entrant *entrant,
                          const struct group *group, enum weight aspect)
{
    const size_t count = study->contest.suite.count;
    for (size_t i = 0; i < count; i++)
        if (group->has[i] && score_counts(entrant->results, count, &entrant->results[i], aspect))
            return true;
    return false;
}

struct figures study_figures(const struct study *study, const struct entrant *entrant,
                             const struct group *group)
{
    struct result *const results = kit_alloc(group->count, sizeof *results);
    struct figures figures = {NAN, NAN, NAN, NAN, NULL};
    for (size_t i = 0, count = 0; count < group->count; i++) {
        if (!group->has[i])
            continue;
        results[count++] = entrant->results[i];
        figures.error = figures.error ? figures.error : entrant->records[i].error;
    }
    const struct score score =
        score_results(results, group->count, &study->contest.options->course);
    if (!figures.error)
        figures = (struct figures){score.util, score.kops[MEAN_GEOMETRIC], score.times_libc,
                                   examined_a_search(results, group->count), NULL};
    free(results);
    if (!group->is_one_trace && !is_scored_for(study, entrant, group, WEIGHT_UTIL))
        figures.util = NAN;
    if (!group->is_one_trace && !is_scored_for(study, entrant, group, WEIGHT_SPEED))
        figures.kops = figures.times_libc = figures.examined = NAN;
    return figures;
}
