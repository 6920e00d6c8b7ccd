/*
 * Turns an allocator of any edition into `mdriver_adapter`. It is compiled as the end of the
 * allocator's own file, so that it can reach a static checker. detect.sh defines the MM_ macros.
 * The allocator's macros are in force here, so the names have a prefix and the fields go by
 * position.
 */
#define MDRIVER_IS(expression, type) __builtin_types_compatible_p(__typeof__(expression), type)

#if defined(MM_FORCED_EDITION)
#define MDRIVER_EDITION MM_FORCED_EDITION
#elif defined(malloc)
#define MDRIVER_EDITION (MDRIVER_IS(mm_init(), _Bool) ? MDRIVER_2016 : MDRIVER_2013)
#else
#define MDRIVER_EDITION (MDRIVER_IS(mm_init(), _Bool) ? MDRIVER_2016 : MDRIVER_CLASSIC)
#endif

static int mdriver_init(void)
{
    const int mdriver_result = mm_init();
    return MDRIVER_EDITION == MDRIVER_2016 ? mdriver_result != 0 : mdriver_result >= 0;
}

#ifdef MM_HAS_REALLOC
#define MDRIVER_REALLOC mm_realloc
#else
#define MDRIVER_REALLOC 0
#endif

#ifdef MM_HAS_CALLOC
#define MDRIVER_CALLOC mm_calloc
#else
#define MDRIVER_CALLOC 0
#endif

#ifdef MM_HAS_TEAM /* Some courses have a team of another shape. */
#define MDRIVER_TEAM (sizeof team == MDRIVER_TEAM_FIELDS * sizeof(char *) ? &team : 0)
#else
#define MDRIVER_TEAM 0
#endif

#ifdef MM_CHECKER /* a call, in terms of mdriver_line */
static int mdriver_line;

static int mdriver_check(int mdriver_given)
{
    mdriver_line = mdriver_given;
#ifndef MM_POLICY
    if (MDRIVER_EDITION != MDRIVER_2016)
        mdriver_line = 0; /* The argument means "verbose". */
#endif
    return __builtin_choose_expr(MDRIVER_IS(MM_CHECKER, void), (MM_CHECKER, 1), MM_CHECKER) != 0;
}
#define MDRIVER_CHECKER mdriver_check, MDRIVER_IS(MM_CHECKER, _Bool)
#else
#define MDRIVER_CHECKER 0, 0
#endif

#ifdef MM_POLICY
static struct mdriver_searches mdriver_count(void)
{
    return (struct mdriver_searches){(double)searches, (double)blocks_examined};
}
#define MDRIVER_POLICY MM_POLICY, MM_COUNT_SEARCHES ? mdriver_count : 0
#else
#define MDRIVER_POLICY 0, 0
#endif

const struct mdriver_adapter mdriver_adapter = {mdriver_init,    mm_malloc,       mm_free,
                                                MDRIVER_REALLOC, MDRIVER_CALLOC,  MDRIVER_CHECKER,
                                                MDRIVER_POLICY,  MDRIVER_EDITION, MDRIVER_TEAM};
