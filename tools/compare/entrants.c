/* From POLICIES, MM and SWEEP to the entrants. Only scripts/policy.sh knows the flags. */
#include <ctype.h>
#include <stdlib.h>

#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/output.h"
#include "study.h"

/* A policy is flags joined by commas, or one of these names. */
static const char *const named_policies[][2] = {
    {"textbook-implicit", "LIST=implicit,PLACE=textbook,FOOTERS=all"},
    {"textbook-next-fit", "LIST=implicit,FIT=next,PLACE=textbook,FOOTERS=all"},
    {"textbook-explicit", "PLACE=textbook,FOOTERS=all"},
    {"default", "POLICY=default"},
    {"tuned", "POLICY=tuned"},
};

static const char usual_policies[] =
    "textbook-implicit textbook-next-fit textbook-explicit default FIT=next FIT=best FIT=good "
    "FIT=worst ORDER=fifo ORDER=address LINKS=pointer LIST=segregated LIST=segregated,FIT=best "
    "tuned";

static const char usual_sweep[] = "0 16 32 64 128 256 1024 4096 16384 65536";

static struct command split(const char *text, const char *separators)
{
    struct command words = {0};
    for (char *rest = kit_format("%s", text), *word; (word = strsep(&rest, separators));)
        if (*word)
            process_add_word(&words, word);
    return words;
}

/* NULL if the settings are a policy. make would take any other word for one of its own. */
static const char *objection_to(struct command settings)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){"sh", files_in_kit("scripts/policy.sh"), NULL});
    for (size_t i = 0; i < settings.count; i++) {
        const size_t length = strcspn(settings.words[i], "=");
        if (settings.words[i][0] == '-')
            return kit_format("%s: no such flag.\n", settings.words[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strncmp(settings.words[earlier], settings.words[i], length + 1) == 0)
                return kit_format("%.*s is set twice.\n", (int)length, settings.words[i]);
        process_add_word(&command, settings.words[i]);
    }
    int status;
    const char *const message = process_capture_both(&command, &status);
    free(command.words);
    return status == 0 ? NULL : message;
}

static void enter_policy(struct contest *contest, const char *label)
{
    const struct command parts = split(label, ",");
    struct command settings = {0};
    for (size_t part = 0; part < parts.count; part++) {
        const char *flags = parts.words[part];
        for (size_t i = 0; i < KIT_COUNT(named_policies); i++)
            if (strcmp(parts.words[part], named_policies[i][0]) == 0)
                flags = named_policies[i][1];
        const struct command words = split(flags, ",");
        for (size_t i = 0; i < words.count; i++)
            process_add_word(&settings, words.words[i]);
    }
    const char *const objection = objection_to(settings);
    if (objection)
        kit_fatal("%sThe policy '%s' cannot be built. The usual ones are: %s", objection, label,
                  usual_policies);
    contest_enter(contest, label, NULL)->policy = settings;
}

/* ---- Sweeps ---- */

static struct command usual_values_of(const char *flag)
{
    const struct command usual = split(usual_sweep, " ");
    struct command values = {0};
    for (size_t i = 0; i < usual.count; i++)
        if (!objection_to(split(kit_format("%s=%s", flag, usual.words[i]), "")))
            process_add_word(&values, usual.words[i]);
    return values;
}

static int by_number(const void *one, const void *other)
{
    const double a = strtod(*(char *const *)one, NULL), b = strtod(*(char *const *)other, NULL);
    return (a > b) - (a < b);
}

static struct sweep parse_sweep(const char *text, const char *policies)
{
    const size_t length = strcspn(text, "=");
    struct sweep sweep = {kit_format("%.*s", (int)length, text), split(policies, " \t"), {0}};
    sweep.values = text[length] ? split(text + length + 1, ", ") : usual_values_of(sweep.flag);
    bool is_numeric = sweep.values.count > 1;
    for (size_t i = 0; i < sweep.values.count; i++)
        is_numeric &= isdigit((unsigned char)sweep.values.words[i][0]) != 0;
    if (!is_numeric)
        kit_fatal("SWEEP takes a flag that is a number, alone or with two or more values, as in "
                  "SWEEP=CHUNK or SWEEP=CHUNK=0,4096,65536. It cannot be '%s'.",
                  text);
    if (sweep.policies.count > MOST_SWEPT_POLICIES)
        kit_fatal("A sweep can draw at most %d policies.", MOST_SWEPT_POLICIES);
    qsort(sweep.values.words, sweep.values.count, sizeof *sweep.values.words, by_number);
    return sweep;
}

static void enter_sweep(struct contest *contest, const struct sweep *sweep)
{
    for (size_t policy = 0; policy < sweep->policies.count; policy++)
        for (size_t value = 0; value < sweep->values.count; value++)
            enter_policy(contest, kit_format("%s,%s=%s", sweep->policies.words[policy], sweep->flag,
                                             sweep->values.words[value]));
}

/* ---- Files ---- */

const char *study_find(const char *path)
{
    const char *const from = getenv("KIT_FROM");
    const bool is_elsewhere = from && !files_same(from, ".") && files_exists_in(from, path);
    return is_elsewhere ? files_join(from, path) : path;
}

/* One file may have spaces in its name. */
static void enter_files(struct contest *contest, const char *text)
{
    const struct command files = split(text, files_exists_in(".", study_find(text)) ? "" : " \t");
    for (size_t i = 0; i < files.count; i++)
        output_protect(contest_enter(contest, files.words[i], study_find(files.words[i]))->source);
}

void study_enter(struct study *study, const char *policies, const char *files, const char *sweep)
{
    if (*sweep && *files)
        kit_fatal("SWEEP varies a flag of the kit's own allocator, so it cannot go with MM.");
    if (*sweep) {
        study->sweep = parse_sweep(sweep, *policies ? policies : "default");
        enter_sweep(&study->contest, &study->sweep);
    } else if (strcmp(policies, "none") != 0) {
        const struct command labels = split(*policies ? policies : usual_policies, " \t");
        for (size_t i = 0; i < labels.count; i++)
            enter_policy(&study->contest, labels.words[i]);
    }
    enter_files(&study->contest, files);
    if (study->contest.count == 0)
        kit_fatal("There is nothing to compare: name POLICIES, or files in MM.");
}
