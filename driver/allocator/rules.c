/* The lab's written rules, which depend on the allocator's edition. */
#include "allocator.h"

enum { LARGEST_SCALAR = 8, BYTES_FROM_2016 = 128 };

const char *const rules_kinds[] = {"forbidden-call", "globals", "macro"};

static bool is_forbidden_call(const char *name)
{
    return words_have(WORDS("malloc", "calloc", "realloc", "reallocarray", "free", "strdup",
                            "posix_memalign", "aligned_alloc", "memalign", "valloc", "pvalloc",
                            "sbrk", "brk", "mmap", "mmap64", "mremap", "munmap", "mem_init",
                            "mem_deinit", "mem_reset_brk"),
                      name);
}

static bool is_banned_macro(const char *name)
{
    return strncmp(name, "dbg_", strlen("dbg_")) != 0;
}

static struct words names_among(const char *list, bool (*offends)(const char *name))
{
    struct words all = words_split(list, " "), names = {0};
    for (size_t i = 0; i < all.count; i++)
        if (offends(all.list[i]))
            words_add(&names, all.list[i]);
    return names;
}

/* The globals of at least `least` bytes, and their total. */
static struct words globals_from(const char *list, size_t least, size_t *total)
{
    struct words all = words_split(list, " "), names = {0};
    for (size_t i = 0; i + 1 < all.count; i += 2) {
        const size_t size = (size_t)strtoull(all.list[i + 1], NULL, 10);
        if (size < least)
            continue;
        words_add(&names, kit_format("%s (%s)", all.list[i], text_amount(size, "byte")));
        *total += size;
    }
    return names;
}

static void report(struct rules *rules, enum rule rule, const char *sentence, struct words names)
{
    if (names.count == 0)
        return;
    rules->broken[rule] = kit_format("%s: %s", sentence, words_join(names, ", "));
    rules->broken_count++;
}

struct rules rules_check(const struct allocator *allocator)
{
    const bool is_2016 = allocator->mm->edition == MDRIVER_2016;
    struct rules rules = {0};
    size_t total = 0;
    const struct words globals =
        globals_from(allocator->globals, is_2016 ? 1 : LARGEST_SCALAR + 1, &total);
    report(&rules, RULE_FORBIDDEN_CALL, "All memory must come from mem_sbrk, but it calls",
           names_among(allocator->calls, is_forbidden_call));
    if (!is_2016) {
        report(&rules, RULE_GLOBALS,
               "Arrays and structs must be kept in the heap, but as globals it has", globals);
        return rules;
    }
    if (total > BYTES_FROM_2016)
        report(&rules, RULE_GLOBALS,
               kit_format("Globals take %s, and the lab allows %d", text_amount(total, "byte"),
                          BYTES_FROM_2016),
               globals);
    report(&rules, RULE_MACRO, "The lab bans function-like macros, but it defines",
           names_among(allocator->macros, is_banned_macro));
    return rules;
}

struct words rules_sentences(const struct rules *rules)
{
    struct words sentences = {0};
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        words_add(&sentences, rules->broken[rule]);
    return sentences;
}
