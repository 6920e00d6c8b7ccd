/* What to do about a failure: its likely cause, and commands to paste. */
#include "diagnose.h"

static void put_run(FILE *out, const struct failure *failure)
{
    if (failure->timed)
        fprintf(out,
                "This is replay %u of the timed run. The checked runs passed, so look for state "
                "that mm_init does not reset, or for a read of memory that was never written.\n",
                failure->position.run);
    else if (failure->position.run > 1 && !failure->cause)
        fputs("This is the second run in one process, which starts with other bytes in the heap "
              "and the globals.\n",
              out);
}

static void put_heap_address(FILE *out, const struct allocator *allocator,
                             const struct failure *failure)
{
    if (allocator->mm->edition == MDRIVER_2013 && sizeof(void *) > 4 && failure->heap.start &&
        failure->heap.start != REPLAY_HEAP_ADDRESS)
        fprintf(out, "Some files rely on a heap at 0x800000000, which %s does not allow.\n",
                strstr(KIT_MACHINE, "-fsanitize") ? "SANITIZE=1" : "this system");
}

static bool needs_no_advice(const struct failure *failure)
{
    return failure->kind == FAIL_OVER_BUDGET || failure->kind == FAIL_NO_REALLOC;
}

char *advice_hint(const struct options *options, const struct result *result,
                  const struct failure *failure)
{
    const struct word_size word_size = failure == &result->failure && !needs_no_advice(failure)
                                           ? word_size_try(options, result)
                                           : (struct word_size){.advice = ""};
    FILE *const out = text_open();
    fputs(failure->cause ? failure->cause->message : "", out);
    locate_print(out, &failure->ending.frames, options->allocator);
    fputs(explain_failure(options, result, failure).facts, out);
    if (!word_size.is_the_cause)
        put_run(out, failure);
    fputs(word_size.advice, out);
    put_heap_address(out, options->allocator, failure);
    return text_close(out);
}

/* ---- Commands ---- */

struct words advice_flags(const struct options *options)
{
    struct words flags = {0};
    if (options->overrides.handout && !options->found_handout)
        words_add(&flags, "--handout", options->overrides.handout);
    words_add(&flags, options->call_checker ? "-D" : NULL);
    words_add(&flags, options->strict ? "--strict" : NULL);
    if (options->heap_limit)
        words_add(&flags, "--heap", kit_format("%zu", options->heap_limit));
    return flags;
}

char *advice_command(const struct options *options, const struct trace *trace, struct words more)
{
    struct words command = WORDS(options->program);
    words_add_all(&command, options->sources.list);
    words_add_all(&command, options->settings.list);
    words_add(&command, options->ignore_handout ? "--no-handout" : NULL);
    words_add_all(&command, advice_flags(options).list);
    words_add(&command, "-f", trace->path);
    words_add_all(&command, more.list);
    return words_for_shell(command);
}

static const char *failing_function(const struct allocator *allocator, const struct trace *trace,
                                    const struct failure *failure)
{
    const enum stage stage = failure->position.stage;
    if (stage == STAGE_INIT)
        return "mm_init";
    if (stage == STAGE_CHECKER || stage == STAGE_INIT_CHECKER)
        return allocator->checker_name;
    const bool is_calloc =
        failure->used_calloc && trace->ops[failure->position.op].kind == OP_ALLOC;
    return is_calloc ? "mm_calloc" : trace_function_of(trace, failure->position.op);
}

static void put_debugger_command(FILE *out, const struct options *options,
                                 const struct trace *trace, const struct failure *failure)
{
    const uintptr_t damaged =
        failure->found_culprit ? failure->block.address + failure->offset : failure->heap.trampled;
    char *const where = options_spell_debug(failure->timed     ? "timed"
                                            : failure->guarded ? "run"
                                                               : "plain",
                                            failure->position);
    fprintf(out, "To stop in %s as this call starts%s:\n  ", system_debugger,
            damaged ? " (then `continue` to each write of that byte)" : "");
    system_put_debugger(out, failing_function(options->allocator, trace, failure), damaged);
    fprintf(out, "%s\n", advice_command(options, trace, WORDS("--debug", where)));
}

char *advice_in_full(const struct options *options, const struct result *result,
                     const struct failure *failure)
{
    enum { FEW_OPS = 4 };
    const struct trace *const trace = result->trace;
    FILE *const out = text_open();
    fputs(advice_hint(options, result, failure), out);
    if (needs_no_advice(failure))
        return text_close(out);
    if (failure->kind == FAIL_EXHAUSTED && !options->space)
        fprintf(out, "To see where the space went:\n  %s\n",
                advice_command(options, trace, WORDS("--space")));
    if (!options->shrink && shrink_can_help(failure) && trace->count > FEW_OPS)
        fprintf(out, "To cut the trace down to a few ops:\n  %s\n",
                advice_command(options, trace, WORDS("--shrink", shrink_suggest_name(trace))));
    put_debugger_command(out, options, trace, failure);
    return text_close(out);
}
