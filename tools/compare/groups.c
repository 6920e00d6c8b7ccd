/* Groups of traces, shown apart because one synthetic trace can reverse a mean. */
#include "policies.h"

#include <fnmatch.h>

enum source { RECORDED, SYNTHETIC, OTHER, ORIGIN_COUNT };

/* The kit's traces, and then the classic and 2016 labs'. */
static const char recorded_names[] = "awk gcc git perl python sqlite "
                                     "amptjp* cccp* cp-decl* expr expr-bal bdd-* cbit-* ngram-*";
static const char synthetic_names[] =
    "churn coalesce doubling grow phases pinned random tiny tiny-realloc "
    "binary*-bal coalescing-bal random*-bal realloc*-bal short[12]-bal syn-*";

static bool is_among(const char *names, const struct trace *trace)
{
    const struct words patterns = words_split(names, " ");
    for (size_t i = 0; i < patterns.count; i++)
        if (fnmatch(kit_format("%s.rep", patterns.list[i]), trace->name, 0) == 0)
            return true;
    return false;
}

/* What mmtrace wrote is known for sure, so a name counts only after that. */
static enum source source_of(const struct trace *trace)
{
    return output_is_untouched(trace->path, TRACE_RECORDED)    ? RECORDED
           : output_is_untouched(trace->path, TRACE_GENERATED) ? SYNTHETIC
           : is_among(recorded_names, trace)                   ? RECORDED
           : is_among(synthetic_names, trace)                  ? SYNTHETIC
                                                               : OTHER;
}

struct group *groups_by_origin(const struct comparison *comparison)
{
    const size_t count = comparison->suite.count;
    struct group all[ORIGIN_COUNT] = {
        {.name = "recorded"}, {.name = "synthetic"}, {.name = "other"}};
    for (size_t i = 0; i < count; i++) {
        if (!comparison_scores(comparison, i))
            continue;
        struct group *const group = &all[source_of(&comparison->suite.traces[i])];
        group->has = group->has ? group->has : kit_alloc(count, sizeof *group->has);
        group->has[i] = true;
        group->count++;
    }
    struct group *const groups = kit_alloc(ORIGIN_COUNT + 1, sizeof *groups);
    for (size_t origin = 0, kept = 0; origin < ORIGIN_COUNT; origin++)
        if (all[origin].count > 0)
            groups[kept++] = all[origin];
    return groups;
}

struct figures groups_figures(const struct run *run, const bool has[])
{
    const char *const error = comparison_first_error(run, has);
    const struct score score = score_part(run, has);
    return error ? (struct figures){NAN, NAN, NAN, NAN, error}
                 : (struct figures){score.util, score.kops[MEAN_GEOMETRIC], score.times_libc,
                                    score.examined, NULL};
}
