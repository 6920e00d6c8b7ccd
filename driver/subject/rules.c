#include "rules.h"

#include <stdlib.h>

#include "driver/support/kit.h"
#include "driver/support/text.h"

enum { LARGEST_SCALAR = 8 };

const char *const rules_kinds[] = {"forbidden-call", "globals", "macro"};

static const char forbidden[] =
    "malloc calloc realloc reallocarray free strdup posix_memalign aligned_alloc memalign valloc "
    "pvalloc sbrk brk mmap mmap64 mremap munmap mem_init mem_deinit mem_reset_brk ";

static void add_name(char **names, const char *name)
{
    char *const old = *names;
    *names = kit_format("%s%s%s", old ? old : "", old ? ", " : "", name);
    free(old);
}

static char *names_among(const char *words, bool (*offends)(const char *name))
{
    char *const copy = kit_format("%s", words), *names = NULL;
    for (const char *name = strtok(copy, " "); name; name = strtok(NULL, " "))
        if (offends(name))
            add_name(&names, name);
    free(copy);
    return names;
}

static bool is_forbidden_call(const char *name)
{
    return text_has_word(forbidden, name);
}

static bool is_banned_macro(const char *name)
{
    return strncmp(name, "dbg_", strlen("dbg_")) != 0;
}

/* The globals of at least `least` bytes, and their total. */
static char *globals_from(const char *words, size_t least, size_t *total)
{
    char *const copy = kit_format("%s", words), *names = NULL;
    for (char *name = strtok(copy, " "); name; name = strtok(NULL, " ")) {
        const size_t size = (size_t)strtoull(strtok(NULL, " "), NULL, 10);
        if (size < least)
            continue;
        char *const entry = kit_format("%s (%s)", name, text_amount(size, "byte").text);
        add_name(&names, entry);
        free(entry);
        *total += size;
    }
    free(copy);
    return names;
}

static void report(struct rules *rules, enum rule rule, const char *sentence, char *names)
{
    rules->broken[rule] = names ? kit_format("%s: %s", sentence, names) : NULL;
    rules->broken_count += names != NULL;
    free(names);
}

static void check_global_bytes(struct rules *rules, const char *globals)
{
    size_t total = 0;
    char *const names = globals_from(globals, 1, &total);
    if (total <= RULES_GLOBAL_BYTES) {
        free(names);
        return;
    }
    char *const sentence = kit_format("Globals take %s, and the lab allows %d",
                                      text_amount(total, "byte").text, RULES_GLOBAL_BYTES);
    report(rules, RULE_GLOBALS, sentence, names);
    rules->excess_bytes = total - RULES_GLOBAL_BYTES;
    free(sentence);
}

struct rules rules_check(const struct subject *subject)
{
    const struct subject_build *const build = subject->build;
    struct rules rules = {0};
    report(&rules, RULE_FORBIDDEN_CALL, "All memory must come from mem_sbrk, but it calls",
           names_among(build->calls, is_forbidden_call));
    if (subject->edition == SUBJECT_2016) {
        check_global_bytes(&rules, build->globals);
        report(&rules, RULE_MACRO, "The lab bans function-like macros, but it defines",
               names_among(build->macros, is_banned_macro));
    } else {
        report(&rules, RULE_GLOBALS,
               "Arrays and structs must be kept in the heap, but as globals it has",
               globals_from(build->globals, LARGEST_SCALAR + 1, &(size_t){0}));
    }
    return rules;
}
