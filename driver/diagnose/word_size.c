/* Whether a file that fails here was written for 32 bits. */
#include "diagnose.h"

#if defined(__linux__) && defined(__x86_64__)
#define TO_GET_32_BITS "Install the 32-bit libraries (apt install gcc-multilib), and add BITS=32."
#else
#define TO_GET_32_BITS                                                                             \
    "This machine runs no 32-bit x86 code. Use one that does, or keep each link in a "             \
    "pointer-sized word or as a 4-byte offset from mem_heap_lo()."
#endif

static bool may_be_for_32_bits(const struct options *options, const struct failure *failure)
{
    const struct allocator *const allocator = options->allocator;
    return sizeof(void *) > 4 && allocator->mm->edition != MDRIVER_2016 && !allocator->mm->policy &&
           !allocator_is_stale(allocator) && !words_value(words_of(allocator->settings), "BITS") &&
           !words_have(build_course_flags(options->course.handout), "-m64") &&
           options->debug.run == 0 && !failure->timed && failure->kind < FAIL_TOO_SLOW &&
           files_kit();
}

/* The command that builds the same file at 32 bits, as the user would type it. */
static char *rebuild_command(const struct options *options)
{
    const struct allocator *const allocator = options->allocator;
    struct words command = options->sources.count > 0
                               ? WORDS(options->program, allocator->source, "BITS=32",
                                       options->ignore_handout ? "--no-handout" : NULL)
                               : WORDS("make", "BITS=32", kit_format("MM=%s", allocator->source));
    words_add_all(&command, allocator->settings);
    return words_for_shell(command);
}

/* Of two builds of a file that both fail, the one that gets further shows its real bug. */
static struct word_size judge(const struct options *options, const struct result *result,
                              const struct json_value *answer)
{
    const struct json_value *const error = json_member(json_first_in(answer, "traces"), "error");
    const double line = explain_failure(options, result, &result->failure).line;
    const bool crashed = result->failure.kind == FAIL_CRASH;
    const bool crashes_there = strcmp(json_string_in(error, "kind"), "crash") == 0;
    const bool is_further = crashed == crashes_there
                                ? json_number_in(error, "line") > line
                                : crashed && json_number_in(error, "line") >= line;
    if (!answer || (error && !is_further))
        return (struct word_size){"no-better", "", false};
    if (error && crashed == crashes_there)
        return (struct word_size){"further", "", false};
    return (struct word_size){
        "further",
        kit_format("The file seems to be written for 4-byte pointers, and here they are 8. At 32 "
                   "bits it %s%s\nTo build it that way:\n  %s\n",
                   error ? "gets further, to this:\n  " : "passes this trace.",
                   json_string_in(error, "summary"), rebuild_command(options)),
        true};
}

static struct word_size try_32_bits(const struct options *options, const struct result *result)
{
    const struct allocator *const allocator = options->allocator;
    struct words settings = words_of(allocator->settings);
    words_add(&settings, "BITS=32");
    const struct child make = build_driver(NULL, settings);
    if (make.status != 0)
        return (struct word_size){"cannot-build",
                                  allocator->widens_ints_to_pointers
                                      ? "The compiler warns that it makes pointers from 4-byte "
                                        "integers, which works only at 32 bits. " TO_GET_32_BITS
                                        "\n"
                                      : "",
                                  false};
    struct words command =
        WORDS(make.output, allocator->path, "--json", "--no-cause", "--budget", "5", "-c",
              result->trace->path, options->overrides.handout ? NULL : "--no-handout");
    words_add_all(&command, settings.list);
    words_add_all(&command, advice_flags(options).list);
    return judge(options, result,
                 json_parse(child_run((struct child){command, .drops_errors = true}).output));
}

struct word_size word_size_try(const struct options *options, const struct result *result)
{
    static const struct trace *asked;
    static struct word_size answer = {NULL, "", false};
    if (!asked && may_be_for_32_bits(options, &result->failure))
        answer = try_32_bits(options, result);
    asked = asked ? asked : result->trace;
    return (struct word_size){answer.outcome, asked == result->trace ? answer.advice : "",
                              answer.is_the_cause};
}
