#include "subject.h"

#include <limits.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "config.h"
#include "driver/support/kit.h"

static int libc_init(void)
{
    return 1;
}

static struct subject_facts libc_facts(void)
{
    return (struct subject_facts){0};
}

const struct subject *subject_libc(void)
{
    static const struct subject libc = {libc_init, malloc, free, realloc, NULL, NULL, libc_facts};
#ifdef __GLIBC__
    /* The simulated heap makes no system calls either. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
    return &libc;
}

size_t subject_alignment(const struct subject *subject)
{
    const struct subject_facts facts = subject->facts();
    if (facts.alignment)
        return (size_t)facts.alignment;
    return facts.edition == SUBJECT_2016 ? 16 : ALIGNMENT;
}

/*
 * A fixed address makes a failure repeat under gdb. Some later files rely on their handout's
 * address. A classic file gets one whose low half is easy to recognise in a truncated pointer.
 */
size_t subject_heap_address(const struct subject *subject)
{
    const bool is_classic = subject->facts().edition == SUBJECT_CLASSIC;
    return (size_t)(is_classic || sizeof(void *) == 4 ? 0x7a50000000ULL : 0x800000000ULL);
}

const char *subject_edition_name(const struct subject *subject)
{
    const int edition = subject->facts().edition;
    return edition == SUBJECT_CLASSIC ? "classic" : edition == SUBJECT_2013 ? "2013" : "2016";
}

char *subject_title(const struct subject *subject)
{
    const struct subject_facts facts = subject->facts();
    return kit_format("%s (%s%s, %zu-bit, alignment %zu)", facts.source,
                      facts.policy ? facts.policy : subject_edition_name(subject),
                      facts.policy ? "" : " edition", sizeof(void *) * CHAR_BIT,
                      subject_alignment(subject));
}
