/* From POLICIES and SWEEP to candidates. Only scripts/policy.sh knows the flags. */
#include "policies.h"

/* A policy is flags joined by commas, or one of these names. */
static const char named_policies[] =
    "textbook-implicit=LIST=implicit,PLACE=textbook,FOOTERS=all "
    "textbook-next-fit=LIST=implicit,FIT=next,PLACE=textbook,FOOTERS=all "
    "textbook-explicit=PLACE=textbook,FOOTERS=all default=POLICY=default tuned=POLICY=tuned "
    "plain-first-fit=MM_OPTIONS=-DMM_PLAIN_SEARCH=1";

static const char usual_policies[] =
    "textbook-implicit textbook-next-fit textbook-explicit default plain-first-fit FIT=next "
    "FIT=best FIT=good "
    "FIT=worst ORDER=fifo ORDER=address LINKS=pointer LIST=segregated LIST=segregated,FIT=best "
    "tuned";

static const char usual_values[] = "0 16 32 64 128 256 1024 4096 16384 65536";

/* NULL if the flags are a policy. The first word keeps the script from taking one for an option. */
static const char *objection_to(struct words flags)
{
    struct words command = WORDS("sh", files_in_kit("scripts/policy.sh"), "POLICY=default");
    for (size_t i = 0; i < flags.count; i++) {
        const char *const name =
            kit_format("%.*s", (int)strcspn(flags.list[i], "="), flags.list[i]);
        if (words_value((struct words){flags.list, i}, name))
            return kit_format("%s is set twice.\n", name);
        words_add(&command, strcmp(name, "MM_OPTIONS") == 0 ? NULL : flags.list[i]);
    }
    const struct child script = child_run((struct child){.command = command});
    return script.status == 0 ? NULL : script.output;
}

static void add_policy(struct comparison *comparison, const char *label)
{
    const struct words parts = words_split(label, ",");
    struct words flags = {0};
    for (size_t i = 0; i < parts.count; i++) {
        const char *const meaning = words_value(words_split(named_policies, " "), parts.list[i]);
        words_add_all(&flags, words_split(meaning ? meaning : parts.list[i], ",").list);
    }
    const char *const objection = objection_to(flags);
    if (objection)
        kit_fatal("%sThe policy '%s' cannot be built. The usual ones are: %s", objection, label,
                  usual_policies);
    comparison_add(comparison, (struct candidate){label, .settings = flags});
}

void candidates_add_policies(struct comparison *comparison, const char *policies)
{
    const struct words labels = words_split(*policies ? policies : usual_policies, " \t");
    for (size_t i = 0; i < labels.count && strcmp(policies, "none") != 0; i++)
        add_policy(comparison, labels.list[i]);
}

static int by_number(const void *one, const void *other)
{
    return KIT_ORDER(strtod(*(char *const *)one, NULL), strtod(*(char *const *)other, NULL));
}

/* `given` is what follows the flag's name. If that is nothing, the usual values that suit it. */
static struct words values_of(const char *flag, const char *given)
{
    const struct words listed = words_split(*given ? given : usual_values, "=, ");
    struct words values = {0};
    for (size_t i = 0; i < listed.count; i++) {
        if (!isdigit((unsigned char)listed.list[i][0]))
            return (struct words){0};
        if (*given || !objection_to(WORDS(kit_format("%s=%s", flag, listed.list[i]))))
            words_add(&values, listed.list[i]);
    }
    return values;
}

struct sweep candidates_add_sweep(struct comparison *comparison, const char *policies,
                                  const char *text)
{
    const char *const flag = kit_format("%.*s", (int)strcspn(text, "="), text);
    const struct sweep sweep = {flag, words_split(*policies ? policies : "default", " \t"),
                                values_of(flag, text + strlen(flag))};
    if (sweep.values.count < 2)
        kit_fatal("SWEEP takes a flag that is a number, alone or with two or more values, as in "
                  "SWEEP=CHUNK or SWEEP=CHUNK=0,4096,65536. It cannot be '%s'.",
                  text);
    if (sweep.policies.count == 0 || sweep.policies.count > MOST_SWEPT_POLICIES)
        kit_fatal("A sweep draws from 1 to %d policies.", MOST_SWEPT_POLICIES);
    qsort(sweep.values.list, sweep.values.count, sizeof *sweep.values.list, by_number);
    for (size_t policy = 0; policy < sweep.policies.count; policy++)
        for (size_t value = 0; value < sweep.values.count; value++)
            add_policy(comparison, kit_format("%s,%s=%s", sweep.policies.list[policy], flag,
                                              sweep.values.list[value]));
    return sweep;
}
