/* The lab's written rules, which depend on the allocator's edition. */
#ifndef RULES_H
#define RULES_H

#include "subject.h"

enum rule { RULE_FORBIDDEN_CALL, RULE_GLOBALS, RULE_MACRO, RULE_COUNT };
enum { RULES_GLOBAL_BYTES = 128 }; /* what 2016 and later allow */

struct rules {
    char *broken[RULE_COUNT]; /* a sentence that names the offenders, or NULL */
    size_t broken_count;
    size_t excess_bytes;       /* over RULES_GLOBAL_BYTES */
    double wide_sizes_penalty; /* Only a replay can find this, so rules_check leaves it 0. */
};

extern const char *const rules_kinds[RULE_COUNT]; /* one word each, for programs */

struct rules rules_check(const struct subject *subject);

#endif
