/* Reads a config.h by having the C compiler build config_values.c with it. */
#include "run.h"

static char *listing_of(const char *handout, struct words settings)
{
    const char *const given = words_value(settings, "CC");
    const char *const compiler = given ? given : getenv("CC");
    const char *const traces = words_value(build_course_flags(handout), "-DDEFAULT_TRACEFILES");
    const char *const program = build_scratch_program("config");
    struct words command = words_split(compiler && compiler[0] ? compiler : "cc", " ");
    words_add(&command, "-w", "-DDRIVER", "-DHANDOUT_PROGRAM", "-iquote", handout, "-o", program,
              files_in_kit("driver/run/config_values.c"));
    if (traces)
        words_add(&command, kit_format("-DDEFAULT_TRACEFILES=%s", traces));
    if (strstr(files_read(files_join(handout, "memlib.h")), "ALIGNMENT"))
        words_add(&command, "-DHANDOUT_MEMLIB=\"memlib.h\"");
    struct child child = child_run((struct child){.command = command});
    if (child.status == 0)
        child = child_run((struct child){.command = WORDS(program)});
    if (child.status != 0)
        kit_fatal("%s%s: the C compiler cannot read it", child.output,
                  files_join(handout, "config.h"));
    return child.output;
}

static char *own_listing(void)
{
    FILE *const out = text_open();
    config_print_values(out);
    return text_close(out);
}

struct config config_read(const char *handout, struct words settings)
{
    if (handout && !files_exists_in(handout, "config.h"))
        kit_fatal("%s: a handout's folder has a config.h, and this has none", handout);
    const struct words values =
        words_split(handout ? listing_of(handout, settings) : own_listing(), "\n");
    return (struct config){values,
                           words_value(values, "TRACEDIR"),
                           {handout ? files_join(handout, "config.h") : NULL,
                            words_split(words_value(values, "TRACES"), "\t")}};
}

double config_number(const struct config *config, const char *name)
{
    const char *const value = words_value(config->values, name);
    return value ? strtod(value, NULL) : NAN;
}
