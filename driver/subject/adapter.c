/*
 * Turns an allocator of any edition into `subject_mm`. It includes the allocator's source, so that
 * it can reach a static checker. detect.sh defines the MM_ macros. The allocator's own macros are
 * in force below the include, so the names there have a prefix and the fields go by position.
 */
#include "driver/subject/subject.h"

#include MM_SOURCE

#define SUBJECT_IS(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)

#if defined(MM_FORCED_EDITION)
#define SUBJECT_EDITION MM_FORCED_EDITION
#elif defined(malloc)
#define SUBJECT_EDITION (SUBJECT_IS(mm_init(), _Bool) ? SUBJECT_2016 : SUBJECT_2013)
#else
#define SUBJECT_EDITION (SUBJECT_IS(mm_init(), _Bool) ? SUBJECT_2016 : SUBJECT_CLASSIC)
#endif

static int subject_init(void)
{
    const int subject_result = mm_init();
    return SUBJECT_EDITION == SUBJECT_2016 ? subject_result != 0 : subject_result >= 0;
}

#ifdef MM_HAS_REALLOC
#define SUBJECT_REALLOC mm_realloc
#else
#define SUBJECT_REALLOC 0
#endif

#ifdef MM_HAS_CALLOC
#define SUBJECT_CALLOC mm_calloc
#else
#define SUBJECT_CALLOC 0
#endif

#ifdef MM_HAS_TEAM /* Some courses have a team of another shape. */
#define SUBJECT_TEAM (sizeof team == SUBJECT_TEAM_FIELDS * sizeof(char *) ? &team : 0)
#else
#define SUBJECT_TEAM 0
#endif

#ifdef MM_CHECKER /* a call, in terms of subject_line */
static int subject_line;

static int subject_check(int subject_given)
{
    subject_line = subject_given;
#ifndef MM_POLICY
    if (SUBJECT_EDITION != SUBJECT_2016)
        subject_line = 0; /* The argument means "verbose". */
#endif
    return __builtin_choose_expr(SUBJECT_IS(MM_CHECKER, void), (MM_CHECKER, 1), MM_CHECKER) != 0;
}
#define SUBJECT_CHECKER subject_check, SUBJECT_IS(MM_CHECKER, _Bool)
#else
#define SUBJECT_CHECKER 0, 0
#endif

#ifdef MM_POLICY
static struct subject_searches subject_count(void)
{
    return (struct subject_searches){(double)searches, (double)blocks_examined};
}
#define SUBJECT_POLICY MM_POLICY, MM_COUNT_SEARCHES ? subject_count : 0
#else
#define SUBJECT_POLICY 0, 0
#endif

const struct subject subject_mm = {subject_init,   mm_malloc,       mm_free,        SUBJECT_REALLOC,
                                   SUBJECT_CALLOC, SUBJECT_CHECKER, SUBJECT_POLICY, SUBJECT_EDITION,
                                   SUBJECT_TEAM,   &subject_build};
