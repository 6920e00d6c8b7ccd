#include "errand.h"

#include <math.h>
#include <stdlib.h>

#include "driver/report/report.h"
#include "driver/run/evaluate.h"
#include "driver/run/notes.h"
#include "driver/run/terms.h"
#include "driver/run/workload.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

/* Its value is "check", or else "mm" or "libc", the heap's limit and size, and a trace's path. */
#define ERRAND "MDRIVER_ERRAND"

/* Turns are short, so that both sides of a comparison meet the same moments of a busy machine. */
static const double SECONDS_A_TURN = 0.004;

void errand_ask_check(void)
{
    setenv(ERRAND, "check", 1);
}

/* The limit goes along because a driver would need the compiler to read it from a handout. */
void errand_ask_timing(const struct options *options, const struct trace *trace, size_t heap_size,
                       bool of_libc)
{
    struct options for_anyone = *options;
    for_anyone.subject = subject_libc();
    char *const errand =
        kit_format("%s %zu %zu %s", of_libc ? "libc" : "mm",
                   terms_plan(&for_anyone, trace).heap_limit, heap_size, trace->path);
    setenv(ERRAND, errand, 1);
    free(errand);
}

/* Advice on a failure would try a 32-bit build, and a comparison shows no advice. */
static void settle_word_size(struct options *options)
{
    static const char *const settings[] = {"BITS=64", NULL};
    static struct subject subject;
    static struct subject_build build;
    subject = *options->subject;
    build = *subject.build;
    build.settings = settings;
    subject.build = &build;
    options->subject = &subject;
}

_Noreturn static void answer(struct options *options, const struct suite *suite,
                             const struct result results[])
{
    settle_word_size(options);
    const struct report report = {options, suite, results, rules_check(options->subject),
                                  score_results(results, suite->count, &options->course)};
    printf("{\"excess_bytes\": %zu, \"skips\": \"", report.rules.excess_bytes);
    for (size_t i = 0; i < suite->count; i++)
        putchar(results[i].skipped ? '1' : '0');
    fputs("\", \"report\": ", stdout);
    report_json(stdout, &report);
    puts("}");
    kit_flush_stdout();
    exit(0);
}

/* The checked replay's time stands in until there is a better one, as in any other run. */
_Noreturn static void check_suite(struct options *options)
{
    options_load_course(options);
    const struct suite suite = workload_load(options);
    notes_add(options);
    if (options->call_checker && !options->subject->check)
        course_add_note(&options->course, "-D has no effect, since it has no heap checker.");
    struct result *const results = kit_alloc(suite.count, sizeof *results);
    for (size_t i = 0; i < suite.count; i++) {
        evaluate_correctness(options, &suite, results, i);
        results[i].secs = options->skip_timing ? 0 : fmax(results[i].checked_secs, 1e-9);
    }
    answer(options, &suite, results);
}

_Noreturn static void time_trace(struct options *options, char *errand)
{
    const bool of_libc = strcmp(strsep(&errand, " "), "libc") == 0;
    options->heap_limit = (size_t)strtoull(strsep(&errand, " "), NULL, 10);
    const size_t heap_size = (size_t)strtoull(strsep(&errand, " "), NULL, 10);
    struct trace trace = trace_read(errand);
    struct replay_plan plan = terms_plan(options, &trace);
    plan.subject = of_libc ? subject_libc() : plan.subject;
    plan.heap_size = heap_size;
    plan.seconds = SECONDS_A_TURN;
    struct result result = trial_run(TRIAL_TIMED, &plan, terms_limits(options, &trace));
    if (result.failure.kind == FAIL_TOO_SLOW || (of_libc && result_has_failed(&result)))
        result = (struct result){.trace = &trace};
    answer(options, &(struct suite){&trace, 1, NULL}, &result);
}

void errand_run_if_sent(struct options *options)
{
    const char *const errand = getenv(ERRAND);
    if (errand && strcmp(errand, "check") == 0)
        check_suite(options);
    if (errand)
        time_trace(options, kit_format("%s", errand));
}

/* Warnings about the traces may come first, and the user has seen those. */
struct json_value *errand_answer(const char *output)
{
    for (const char *brace = output; (brace = strchr(brace, '{')); brace++) {
        struct json_value *const value = json_parse(brace);
        if (value)
            return value;
    }
    text_put_lines(stderr, "", output);
    kit_fatal("The comparison stopped, because one of its drivers did.");
}
