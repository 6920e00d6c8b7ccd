/*
 * Turns an allocator of any edition into `subject_mm`. It includes the allocator's source, so that
 * it can reach a static checker. driver/subject/build.sh reads that source and defines the MM_
 * macros. The allocator's own macros are in force below the include, so the names there have a
 * prefix.
 */
#include "driver/subject/subject.h"

static struct subject_facts subject_facts_with(const void *team, const char *policy,
                                               int counts_searches, double searches,
                                               double examined)
{
    struct subject_facts facts = {
        .source = MM_SOURCE_NAME,
        .policy = policy,
        .edition = MM_EDITION,
        .alignment = MM_ALIGNMENT,
        .assumes_short_pointers = MM_SHORT_POINTERS,
#ifdef MM_CHECKER
        .checker_name = MM_CHECKER_NAME,
        .checker_is_bool = MM_CHECKER_IS_BOOL,
#endif
        .counts_searches = counts_searches,
        .searches = searches,
        .examined = examined,
    };
    if (team)
        __builtin_memcpy(facts.team, team, sizeof facts.team);
    return facts;
}

#include MM_SOURCE

#ifdef MM_POLICY
#define SUBJECT_POLICY MM_POLICY, MM_COUNT_SEARCHES, (double)searches, (double)blocks_examined
#else
#define SUBJECT_POLICY NULL, 0, 0, 0
#endif

#if MM_HAS_TEAM
#define SUBJECT_TEAM &team
#else
#define SUBJECT_TEAM NULL
#endif

#if MM_HAS_CALLOC
#define SUBJECT_CALLOC mm_calloc
#else
#define SUBJECT_CALLOC NULL
#endif

static int subject_init(void)
{
    const int subject_result = mm_init();
    return MM_EDITION == SUBJECT_2016 ? subject_result != 0 : subject_result >= 0;
}

#ifdef MM_CHECKER
/* MM_CHECKER is a call, in terms of subject_line, whose value is the checker's result or else 1. */
static int subject_check(int subject_line)
{
    (void)subject_line;
    return MM_CHECKER;
}
#else
#define subject_check NULL
#endif

static struct subject_facts subject_facts(void)
{
    return subject_facts_with(SUBJECT_TEAM, SUBJECT_POLICY);
}

const struct subject subject_mm = {subject_init,   mm_malloc,     mm_free,      mm_realloc,
                                   SUBJECT_CALLOC, subject_check, subject_facts};
