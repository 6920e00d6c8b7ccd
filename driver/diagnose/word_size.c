#include "word_size.h"

#include <math.h>
#include <stdlib.h>

#include "advice.h"
#include "driver/subject/builder.h"
#include "driver/support/files.h"
#include "driver/support/json_read.h"
#include "driver/support/kit.h"

#if defined(__linux__) && defined(__x86_64__)
#define TO_GET_32_BITS "Install the 32-bit libraries (apt install gcc-multilib), and add BITS=32."
#else
#define TO_GET_32_BITS                                                                             \
    "This machine runs no 32-bit x86 code. Use one that does, or keep each link in a "             \
    "pointer-sized "                                                                               \
    "word or as a 4-byte offset from mem_heap_lo()."
#endif

bool word_size_is_further(struct progress one, struct progress other)
{
    if (one.correct != other.correct)
        return one.correct > other.correct;
    return one.crashed != other.crashed ? other.crashed && one.line >= other.line
                                        : one.line > other.line;
}

static bool may_be_for_32_bits(const struct options *options)
{
    const struct subject *const subject = options->subject;
    const char *const handout = options->course.handout;
    return sizeof(void *) > 4 && subject->edition == SUBJECT_CLASSIC && !subject->policy &&
           !subject_is_stale(subject) && !builder_has_setting(subject->build->settings, "BITS") &&
           options->debug.run == 0 &&
           (!handout || !files_kit() || builder_handout_bits(handout) != 64);
}

/* Returns NULL if there can be none. */
static const char *build_at_32_bits(const struct subject_build *build)
{
    char *const output = builder_new_output();
    struct command command = builder_command(output, build->path, build->handout, build->settings);
    process_add_word(&command, "BITS=32");
    int status;
    free(process_capture(&command, true, &status));
    free(command.words);
    return status == 0 ? output : NULL;
}

static struct json_value *run_on(const char *driver, const struct options *options,
                                 const struct trace *trace)
{
    struct command command = {0};
    process_add_word(&command, driver);
    process_add_words(&command, (char *[]){"--json", "--budget", "5", "-c", trace->path, NULL});
    advice_add_terms(&command, options);
    int status;
    char *const text = process_capture(&command, true, &status);
    struct json_value *const json = json_parse(text);
    free(text);
    free(command.words);
    return json;
}

static char *advise_from(const struct json_value *json, const struct options *options,
                         const struct result *result, bool *helps)
{
    const struct failure *const failure = &result->failure;
    const struct json_value *const error = json_member(json_first_in(json, "traces"), "error");
    const bool in_init = failure->position.stage == STAGE_INIT;
    const struct progress here = {0,
                                  in_init ? 0 : result->trace->origins[failure->position.op].line,
                                  failure->kind == FAIL_CRASH};
    const struct progress there = {json_number_in(json, "correct"), json_number_in(error, "line"),
                                   strcmp(json_string_in(error, "kind"), "crash") == 0};
    *helps =
        json && word_size_is_further(there, here) && (!error || (here.crashed && !there.crashed));
    if (!*helps)
        return kit_format("%s", "");
    const char *const message = json_string_in(error, "message");
    char *const rebuild = advice_rebuild_command(options, "BITS=32");
    char *const text = kit_format("The file seems to be written for 4-byte pointers, and here they "
                                  "are 8. At 32 bits it %s%.*s\n"
                                  "To build it that way:\n  %s\n",
                                  error ? "gets further, to this:\n  " : "passes this trace.",
                                  (int)strcspn(message, "\n"), message, rebuild);
    free(rebuild);
    return text;
}

static char *advise(const struct options *options, const struct result *result, bool *helps)
{
    const struct subject_build *const build = options->subject->build;
    if (!may_be_for_32_bits(options) || result->failure.timed ||
        result->failure.kind >= FAIL_TOO_SLOW)
        return kit_format("%s", "");
    const char *const driver = files_kit() ? build_at_32_bits(build) : NULL;
    if (!driver)
        return kit_format("%s",
                          build->widens_ints_to_pointers
                              ? "The compiler warns that it makes pointers from 4-byte integers, "
                                "which works only at 32 bits. " TO_GET_32_BITS "\n"
                              : "");
    struct json_value *const json = run_on(driver, options, result->trace);
    char *const text = advise_from(json, options, result, helps);
    json_free(json);
    return text;
}

/* One answer serves the whole run, since a second trace would say the same and cost as much. */
const char *word_size_advice(const struct options *options, const struct result *result,
                             bool *helps)
{
    static const struct trace *asked;
    static const char *advice;
    static bool is_the_cause;
    if (!asked) {
        asked = result->trace;
        advice = advise(options, result, &is_the_cause);
    }
    *helps = is_the_cause;
    return asked == result->trace ? advice : "";
}
