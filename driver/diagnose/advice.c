#include "advice.h"

#include <stdlib.h>

#include "driver/replay/replay.h"
#include "driver/support/kit.h"
#include "driver/support/system.h"
#include "driver/support/text.h"
#include "shrink.h"
#include "word_size.h"

static void put_cause(FILE *out, const struct failure *failure)
{
    if (failure->cause == CAUSE_STALE_STATE)
        fputs("This is the second run in one process, and it passes when it runs alone: mm_init "
              "does not reset some global or static variable.\n",
              out);
    else if (failure->cause == CAUSE_EXPECTS_ZEROS)
        fputs("It passes when new heap memory is zero, which mem_sbrk does not promise: something "
              "is read before it is written.\n",
              out);
    else if (failure->cause == CAUSE_TAGS_IN_PAYLOAD)
        fputs("It passes when payloads are never written, so the allocator reads bytes that the "
              "program owns: is a block too small for its tags, or a stale link or footer used?\n",
              out);
    else if (failure->timed)
        fprintf(out,
                "This is replay %u of the timed run. The checked runs passed, so look for state "
                "that mm_init does not reset, or for a read of memory that was never written.\n",
                failure->position.run);
    else if (failure->position.run > 1 && !failure->used_calloc && failure->guarded)
        fputs("This is the second run, which fills payloads and new memory with other bytes.\n",
              out);
}

/* ---- Commands ---- */

void advice_add_terms(struct command *command, const struct options *options)
{
    if (options->wishes.handout) {
        process_add_word(command, "--handout");
        process_add_word(command, options->wishes.handout);
    }
    if (options->call_checker)
        process_add_word(command, "-D");
    if (options->strict)
        process_add_word(command, "--strict");
    if (options->heap_limit)
        process_add_words(command,
                          (char *[]){"--heap", kit_format("%zu", options->heap_limit), NULL});
}

static void put_words(FILE *out, const char *const words[])
{
    for (; words && *words; words++) {
        fputc(' ', out);
        text_put_shell(out, *words);
    }
}

static void put_program(FILE *out, const struct options *options)
{
    text_put_shell(out, options->program);
    put_words(out, options->sources.words);
    put_words(out, options->settings.words);
    fputs(options->ignore_handout ? " --no-handout" : "", out);
}

void advice_print_run(FILE *out, const struct options *options, const struct trace *trace)
{
    struct command terms = {0};
    struct options typed = *options;
    typed.wishes.handout = options->found_handout ? NULL : options->wishes.handout;
    advice_add_terms(&terms, &typed);
    process_add_words(&terms, (char *[]){"-f", trace->path, NULL});
    put_program(out, options);
    put_words(out, terms.words);
    free(terms.words);
}

char *advice_rebuild_command(const struct options *options, const char *setting)
{
    char *text;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    if (options->sources.count > 0) {
        put_program(out, options);
        fprintf(out, " %s", setting);
    } else {
        fprintf(out, "make %s MM=", setting);
        text_put_shell(out, options->subject->build->source);
        put_words(out, options->subject->build->settings);
    }
    fclose(out);
    return text;
}

static void put_shrink_command(FILE *out, const struct options *options, const struct trace *trace)
{
    char *const name = shrink_suggest_name(trace);
    fputs("To cut the trace down to a few ops:\n  ", out);
    advice_print_run(out, options, trace);
    fputs(" --shrink ", out);
    text_put_shell(out, name);
    fputc('\n', out);
    free(name);
}

static void put_space_command(FILE *out, const struct options *options, const struct trace *trace)
{
    fputs("To see where the space went:\n  ", out);
    advice_print_run(out, options, trace);
    fputs(" --space\n", out);
}

static const char *failing_function(const struct subject *subject, const struct trace *trace,
                                    const struct failure *failure)
{
    const enum stage stage = failure->position.stage;
    const unsigned kind = trace->ops[failure->position.op].kind;
    if (stage == STAGE_INIT)
        return "mm_init";
    if (stage == STAGE_CHECKER || stage == STAGE_INIT_CHECKER)
        return subject->build->checker_name;
    if (kind == OP_ALLOC)
        return failure->used_calloc ? "mm_calloc" : "mm_malloc";
    return kind == OP_FREE ? "mm_free" : "mm_realloc";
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
    system_put_debugger(out, failing_function(options->subject, trace, failure), damaged);
    advice_print_run(out, options, trace);
    fprintf(out, " --debug %s\n", where);
    free(where);
}

static void put_heap_address(FILE *out, const struct subject *subject,
                             const struct failure *failure)
{
    if (subject->edition != SUBJECT_2013 || sizeof(void *) == 4 ||
        failure->heap.start == REPLAY_HEAP_ADDRESS)
        return;
#ifdef MM_SANITIZE
    const char *const cause = "SANITIZE=1";
#else
    const char *const cause = "this system";
#endif
    fprintf(out, "Some files rely on a heap at 0x800000000, which %s does not allow.\n", cause);
}

void advice_print(FILE *out, const struct options *options, const struct result *result,
                  const struct failure *failure)
{
    enum { FEW_OPS = 4 };
    if (failure->kind == FAIL_OVER_BUDGET || failure->kind == FAIL_NO_REALLOC)
        return;
    bool is_word_size = false;
    const char *const word_size =
        failure == &result->failure ? word_size_advice(options, result, &is_word_size) : "";
    if (!is_word_size)
        put_cause(out, failure);
    fputs(word_size, out);
    put_heap_address(out, options->subject, failure);
    if (failure->kind == FAIL_EXHAUSTED && !options->space)
        put_space_command(out, options, result->trace);
    if (!options->shrink && shrink_can_help(failure) && result->trace->count > FEW_OPS)
        put_shrink_command(out, options, result->trace);
    put_debugger_command(out, options, result->trace, failure);
}
