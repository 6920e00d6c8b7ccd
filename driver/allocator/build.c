/* Runs build.sh, which makes a module of a file, and make.sh, which makes a driver for it. */
#include "allocator.h"

struct words build_course_flags(const char *handout)
{
    static const char *asked;
    static struct words flags;
    if (handout && files_kit() && !(asked && files_same(asked, handout))) {
        const char *const script = files_in_kit("driver/allocator/handout.sh");
        flags = words_split(
            child_run((struct child){.command = WORDS("sh", script, handout)}).output, "\n");
        asked = handout;
    }
    return handout ? flags : (struct words){0};
}

char *build_scratch_program(const char *name)
{
    char *const folder = cleanup_scratch_path("build"), *const path = files_join(folder, name);
    files_make_folder(folder);
    const int file = open(path, O_WRONLY | O_CREAT, 0700);
    if (file >= 0 && close(file) == 0 && access(path, X_OK) != 0)
        kit_fatal("%s is mounted noexec, so nothing that is built there can run. Set TMPDIR to "
                  "another folder.",
                  files_folder(files_folder(folder)));
    return path;
}

static struct child child_for(struct build *build, bool is_announced)
{
    build->module = build_scratch_program("module.so");
    struct words command = WORDS("sh", files_in_kit("driver/allocator/build.sh"), "-W",
                                 files_folder(build->module), "-M", KIT_MACHINE);
    if (build->handout)
        words_add(&command, "-H", build->handout, "-F",
                  words_join(build_course_flags(build->handout), " "));
    words_add(&command, build->watching ? "-w" : NULL,
              build->watching == WATCHED_PLAIN ? "plain" : "optimized");
    words_add(&command, "--", build->module, build->source);
    words_add_all(&command, build->settings.list);
    return (struct child){command, .most_seconds = BUILD_SECONDS,
                          .activity =
                              is_announced ? NULL : kit_format("Building %s", build->source)};
}

const char *build_log(const struct child *child, const char *source)
{
    return !child->timed_out
               ? child->output
               : kit_format("%s:1: error: the compiler had not finished after %d s, so it was "
                            "stopped. Does a macro or an #include never end?\n",
                            source, BUILD_SECONDS);
}

void build_all(struct build builds[], size_t count, const char *label)
{
    struct child *const children = kit_alloc(count, sizeof *children);
    for (size_t i = 0; i < count; i++)
        children[i] = child_for(&builds[i], label);
    child_run_all(children, count, label);
    for (size_t i = 0; i < count; i++) {
        builds[i].module = children[i].status == 0 ? builds[i].module : NULL;
        builds[i].log = build_log(&children[i], builds[i].source);
        builds[i].timed_out = children[i].timed_out;
    }
}

/* Any sound machine can build the bump allocator. */
bool build_blames_file(struct build failed)
{
    failed.source = files_in_kit("driver/allocator/bump.c");
    build_all(&failed, 1, NULL);
    return failed.module != NULL;
}

/* ---- A driver for the module ---- */

static bool changes_machine(const char *setting)
{
    return strncmp(setting, "CC=", 3) == 0 || strstr(setting, "-m32") ||
           strstr(setting, "-fsanitize");
}

struct child build_driver(const char *handout, struct words settings)
{
    struct words command = WORDS("sh", files_in_kit("driver/allocator/make.sh"), "bare-driver");
    const bool is_32_bit_course = words_have(build_course_flags(handout), "-m32");
    words_add(&command, is_32_bit_course ? "COURSE_FLAGS=-m32" : NULL);
    for (size_t i = 0; i < settings.count; i++) {
        const char *const setting = settings.list[i];
        if (changes_machine(setting) || !strncmp(setting, "BITS=", 5) ||
            !strncmp(setting, "SANITIZE=", 9))
            words_add(&command, setting);
    }
    struct child make = child_run(
        (struct child){command, .activity = "Building a driver for these settings, once"});
    if (make.status == 0 && strrchr(make.output, '\n')) /* Warnings come before the path. */
        make.output = strrchr(make.output, '\n') + 1;
    return make;
}

static bool is_set_to(struct words settings, const char *name, const char *otherwise,
                      const char *value)
{
    const char *const given = words_value(settings, name);
    return strcmp(given && given[0] ? given : otherwise, value) == 0;
}

/* The usual cases are plain without asking make. */
static bool is_sure_to_suit(const char *handout, struct words settings)
{
    for (size_t i = 0; i < settings.count; i++)
        if (changes_machine(settings.list[i]))
            return false;
    const char *const course_bits = words_have(build_course_flags(handout), "-m32") ? "32" : "64";
    return is_set_to(settings, "BITS", course_bits, strstr(KIT_MACHINE, "-m32") ? "32" : "64") &&
           is_set_to(settings, "SANITIZE", "0", strstr(KIT_MACHINE, "-fsanitize") ? "1" : "0");
}

void build_become_driver(const char *handout, struct words settings, bool must_match, char *argv[])
{
    settings = words_of(settings.list);
    if (must_match && !words_value(settings, "BITS") &&
        words_have(build_course_flags(handout), "-m32"))
        words_add(&settings, "BITS=32");
    if (is_sure_to_suit(handout, settings))
        return;
    const struct child make = build_driver(handout, settings);
    if (make.status != 0)
        kit_fatal("%sNo driver can be built with these settings.", make.output);
    if (files_same(make.output, system_program_path()))
        return;
    execv(make.output, argv);
    kit_fatal("cannot run %s: %s", make.output, strerror(errno));
}
