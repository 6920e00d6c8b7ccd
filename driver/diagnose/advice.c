#include "advice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "driver/replay/trial.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "shrink.h"

static bool has_junk_in_a_register(const struct failure *failure)
{
    const uint32_t junk = replay_junk(failure->position.run) * 0x01010101U;
    for (size_t i = 0; failure->kind == FAIL_CRASH && !failure->timed && i < MAX_REGISTERS; i++)
        if ((uint32_t)failure->ending.registers[i] >> 4 == junk >> 4) /* It may be a masked tag. */
            return true;
    return false;
}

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
    else if (has_junk_in_a_register(failure))
        fprintf(out,
                "It was using a word of 0x%02x bytes, which is what new heap memory holds: a tag "
                "or a link is read before it is written.\n",
                replay_junk(failure->position.run));
    else if (failure->cause == CAUSE_TAGS_IN_PAYLOAD)
        fputs("It passes when payloads are never written, so the allocator reads bytes that the "
              "program owns: is a block too small for its tags, or a stale link or footer used?\n",
              out);
    else if (failure->timed)
        fprintf(out,
                "This is replay %u of the timed run. The checked runs passed, so look for state "
                "that mm_init does not reset, or for a read of memory that was never written.\n",
                failure->position.run);
    else if (failure->position.run > 1 && !failure->used_calloc)
        fputs("This is the second run, which fills payloads and new memory with other bytes.\n",
              out);
}

/* ---- Files that take a pointer to be 4 bytes ---- */

static bool is_low_half_of_heap_address(const struct heap_status *heap, uint64_t value)
{
    enum { SLACK = 4096 };
    return (uint32_t)heap->start != 0 &&
           (uint32_t)(value - heap->start + SLACK) < heap->size + 2 * (size_t)SLACK;
}

/* A heap address with one half lost or overwritten, or with a half in the other's place. */
static bool is_torn_pointer(const struct heap_status *heap, uint64_t value)
{
    const uint64_t high = value >> 32, low = (uint32_t)value,
                   heap_high = (uint64_t)heap->start >> 32;
    if (high == heap_high)
        return low < heap->size || low == heap_high; /* A tag, or that other half. */
    const bool wrapped =
        high == heap_high + 1 || high == heap_high - 1; /* A negative size did this. */
    return low == heap_high || is_low_half_of_heap_address(heap, high) ||
           (!wrapped && is_low_half_of_heap_address(heap, low));
}

static bool points_to_short_pointers(const struct failure *failure)
{
    const struct subject_facts facts = subject_mm.facts();
    if (sizeof(void *) == 4 || facts.edition != SUBJECT_CLASSIC || facts.policy)
        return false;
    if (facts.assumes_short_pointers || is_torn_pointer(&failure->heap, trial_bad_address(failure)))
        return true;
    const bool address_is_unknown = failure->kind == FAIL_CRASH && !failure->ending.has_address;
    for (size_t i = 0; address_is_unknown && i < MAX_REGISTERS; i++)
        if (is_torn_pointer(&failure->heap, failure->ending.registers[i]))
            return true;
    return false;
}

static void put_word_size_advice(FILE *out)
{
    fputs("This can be a sign of 4-byte pointers, which the classic handout has. Here they are 8. "
          "If the file keeps them in 4-byte words, or two in a 16-byte block, build it with:\n  "
          "make BITS=32 MM=",
          out);
    text_put_shell(out, subject_mm.facts().source);
    fputc('\n', out);
}

/* ---- Commands ---- */

void advice_print_run(FILE *out, const struct options *options, const struct trace *trace)
{
    text_put_shell(out, options->program);
    if (options->call_checker)
        fputs(" -D", out);
    if (options->heap_limit)
        fprintf(out, " --heap %zu", options->heap_limit);
    fputs(" -f ", out);
    text_put_shell(out, trace->path);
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

static const char *failing_function(const struct trace *trace, const struct failure *failure)
{
    const enum stage stage = failure->position.stage;
    const unsigned kind = trace->ops[failure->position.op].kind;
    if (stage == STAGE_INIT)
        return "mm_init";
    if (stage == STAGE_CHECKER || stage == STAGE_INIT_CHECKER)
        return subject_mm.facts().checker_name;
    if (kind == OP_ALLOC)
        return failure->used_calloc ? "mm_calloc" : "mm_malloc";
    return kind == OP_FREE ? "mm_free" : "mm_realloc";
}

static void put_gdb_command(FILE *out, const struct options *options, const struct result *result)
{
    const struct failure *const failure = &result->failure;
    const uintptr_t damaged =
        failure->found_culprit ? failure->block.address + failure->offset : failure->heap.trampled;
    char *const where = options_spell_debug(failure->position, failure->timed);
    fprintf(out, "To stop in gdb as this call starts%s:\n",
            damaged ? " (then `continue` to each write of that byte)" : "");
    fprintf(out, "  gdb -q -ex 'tbreak replay_pause' -ex run -ex 'tbreak %s' -ex continue",
            failing_function(result->trace, failure));
    if (damaged)
        fprintf(out, " -ex 'watch *(char *)%#" PRIxPTR "'", damaged);
    fputs(" --args ", out);
    advice_print_run(out, options, result->trace);
    fprintf(out, " --debug %s\n", where);
    free(where);
}

void advice_print(FILE *out, const struct options *options, const struct result *result)
{
    enum { FEW_OPS = 4 };
    const bool may_be_word_size = points_to_short_pointers(&result->failure);
    if (!may_be_word_size || result->failure.cause == CAUSE_STALE_STATE)
        put_cause(out, &result->failure);
    if (may_be_word_size)
        put_word_size_advice(out);
    if (subject_mm.facts().edition == SUBJECT_2013 &&
        result->failure.heap.start != subject_heap_address(&subject_mm))
        fputs("The heap is not at 0x800000000, which SANITIZE=1 does not allow. A file that relies "
              "on that address must be built without it.\n",
              out);
    if (!options->shrink && shrink_can_help(&result->failure) && result->trace->count > FEW_OPS)
        put_shrink_command(out, options, result->trace);
    put_gdb_command(out, options, result);
}
