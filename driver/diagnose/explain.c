/* A failure in words. */
#include "diagnose.h"

enum { NULL_PAGE = 4096, NEAR_THE_HEAP = 1 << 20 };

/* What every sentence below draws on. */
struct story {
    FILE *out;
    const struct options *options;
    const struct trace *trace;
    const struct failure *failure;
};

/* ---- Phrases ---- */

static const char *bytes(uint64_t count)
{
    return text_amount(count, "byte");
}

static uint32_t line_of(const struct trace *trace, struct position position)
{
    return trace_line_of_call(trace, result_call(position));
}

static void put_op(const struct story *story, bool with_sizes)
{
    const struct failure *const failure = story->failure;
    const struct op op = story->trace->ops[failure->position.op];
    const size_t size = (size_t)trace_size(story->trace, failure->position.op);
    const size_t unit = replay_calloc_unit(size);
    char pointer[24] = "NULL";
    if (failure->timed && op.slot != NULL_SLOT)
        snprintf(pointer, sizeof pointer, "its pointer");
    else if (failure->argument.address)
        snprintf(pointer, sizeof pointer, "%#" PRIxPTR, failure->argument.address);
    if (op.kind == OP_FREE)
        fprintf(story->out, "mm_free(%s)", pointer);
    else if (op.kind == OP_REALLOC)
        fprintf(story->out, "mm_realloc(%s, %zu)", pointer, size);
    else if (failure->used_calloc)
        fprintf(story->out, "mm_calloc(%zu, %zu)", size / unit, unit);
    else
        fprintf(story->out, "mm_malloc(%zu)", size);
    fprintf(story->out, " for id %" PRId32, story->trace->origins[failure->position.op].id);
    if (with_sizes && op.kind == OP_REALLOC && failure->argument.size > 0)
        fprintf(story->out, ", from %s to %s,", bytes(failure->argument.size), text_count(size));
}

static void put_call(const struct story *story)
{
    const enum stage stage = story->failure->position.stage;
    if (story->failure->kind == FAIL_OVER_BUDGET)
        return;
    if (stage == STAGE_INIT_CHECKER || stage == STAGE_CHECKER)
        fprintf(story->out, "%s, after ", story->options->allocator->checker_name);
    if (stage == STAGE_INIT || stage == STAGE_INIT_CHECKER)
        fputs("mm_init()", story->out);
    else if (stage == STAGE_END)
        fputs("some call", story->out);
    else
        put_op(story, stage != STAGE_CHECKER);
    fputs(stage == STAGE_INIT_CHECKER || stage == STAGE_CHECKER ? ", " : " ", story->out);
}

static const char *spell_block(const struct story *story, struct block block)
{
    const struct op_origin origin = story->trace->origins[block.op];
    return kit_format(
        "id %" PRId32 " (%s at %#" PRIxPTR ", allocated on line %" PRIu32 "%s)", origin.id,
        bytes(block.size), block.address, story->trace->origins[block.born_op].line,
        block.op == block.born_op ? "" : kit_format(", resized on line %" PRIu32, origin.line));
}

static const char *spell_address(const struct story *story, uintptr_t address)
{
    const uintptr_t start = story->failure->heap.start, brk = start + story->failure->heap.size;
    const char *const place =
        address == 0                        ? "which is NULL"
        : address < NULL_PAGE               ? kit_format("%s from NULL", bytes(address))
        : address > UINTPTR_MAX - NULL_PAGE ? "just below NULL, where mem_sbrk's (void *)-1 points"
        : address < start ? kit_format("%s before the heap", bytes(start - address))
        : address == brk  ? "the first byte past brk"
        : address > brk   ? kit_format("%s past brk", bytes(address - brk))
                          : kit_format("%s into the heap", bytes(address - start));
    return kit_format("0x%" PRIxPTR ", %s", address, place);
}

static const char *spell_surroundings(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const struct heap_status *const heap = &failure->heap;
    const uintptr_t from_guard = trial_bad_address(failure) - heap->start + NEAR_THE_HEAP;
    const bool is_near =
        failure->other.size > 0 && from_guard <= heap->size + 2 * (size_t)NEAR_THE_HEAP;
    return kit_format(
        "The heap is %s bytes, from %#" PRIxPTR " up to brk at %#" PRIxPTR ".\n%s",
        text_count(heap->size), heap->start, heap->start + heap->size,
        is_near ? kit_format("The nearest live block is %s.\n", spell_block(story, failure->other))
                : "");
}

static const char *spell_wrong_byte(const struct failure *failure)
{
    return kit_format("The first wrong byte is at offset %zu of %zu (%#" PRIxPTR
                      "): it is 0x%02x and should be 0x%02x.\n",
                      failure->offset, failure->block.size,
                      failure->block.address + failure->offset, failure->found, failure->expected);
}

static void put_refusal(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const struct heap_status *const heap = &failure->heap;
    if (!heap->refused)
        return;
    fprintf(story->out, "mem_sbrk(%" PRIdPTR ") was refused: the heap is %s bytes of at most %s",
            heap->refused, text_count(heap->size), text_count(heap->limit));
    if (!failure->timed)
        fprintf(story->out, ", and %s %s live", bytes(failure->live_bytes),
                failure->live_bytes == 1 ? "is" : "are");
    fputs(".\n", story->out);
    if (heap->refused < 0)
        fputs("The increment is negative: a size has wrapped or been narrowed.\n", story->out);
    else if (trial_gap_would_serve(story->trace, failure))
        fprintf(story->out, "A gap was large enough: %s at heap offset %s hold no live payload.\n",
                bytes(failure->gap.size), text_count(failure->gap.address - heap->start));
}

static void put_earlier_trampling(const struct story *story)
{
    const struct failure *const failure = story->failure;
    if (failure->heap.trampled && failure->kind != FAIL_WROTE_PAST_BRK)
        fprintf(story->out,
                "Before that, the same call wrote past brk, at %#" PRIxPTR ". Fix that first.\n",
                failure->heap.trampled);
}

/* ---- What happened: the rest of the headline, and then lines of facts ---- */

static void put_bad_result(const struct story *story)
{
    FILE *const out = story->out;
    const struct failure *const failure = story->failure;
    const struct block block = failure->block, other = failure->other;
    const struct heap_status *const heap = &failure->heap;
    const size_t alignment = limits_alignment(story->options);
    if (failure->kind == FAIL_MISALIGNED) {
        fprintf(out,
                "returned %#" PRIxPTR
                ", which is not aligned to %zu bytes\nIt is %zu past a multiple of %zu.\n",
                block.address, alignment, (size_t)(block.address % alignment), alignment);
    } else if (failure->kind == FAIL_OVERLAP) {
        const uintptr_t start = KIT_MAX(block.address, other.address);
        const uintptr_t end = KIT_MIN(block.address + block.size, other.address + other.size);
        fprintf(out,
                "returned %#" PRIxPTR
                ", which overlaps %s\nThe new block is %s.\nThey share %s, from offset %" PRIuPTR
                " of the older block.\n",
                block.address, spell_block(story, other), spell_block(story, block),
                bytes(end - start), start - other.address);
    } else {
        fprintf(out, "returned a payload outside the heap: it starts at %s",
                spell_address(story, block.address));
        if (block.address - heap->start < heap->size)
            fprintf(out, ", and ends %s past brk",
                    bytes(block.address + block.size - heap->start - heap->size));
        fprintf(out, "\n%s", spell_surroundings(story));
    }
}

static const char *spell_change(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const bool is_culprit = failure->found_culprit || failure->position.stage == STAGE_END;
    const char *const noticed =
        failure->noticed.stage == STAGE_END ? "The change was noticed at the end of the trace.\n"
        : failure->found_culprit
            ? kit_format("The change was noticed on line %" PRIu32 ", the block's next use.\n",
                         line_of(story->trace, failure->noticed))
            : "";
    return kit_format("%s %s\n%s%s",
                      is_culprit ? "changed the live payload of" : "found an earlier change to",
                      spell_block(story, failure->block), spell_wrong_byte(failure), noticed);
}

/* The allocator returned, and the driver found fault with what it had done. */
static const char *spell_misdeed(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const struct heap_status *const heap = &failure->heap;
    const struct mdriver_adapter *const mm = story->options->allocator->mm;
    switch (failure->kind) {
    case FAIL_INIT:
        return mm->edition == MDRIVER_2016 ? "failed: it returned false\n"
                                           : "failed: it returned a negative number\n";
    case FAIL_NULL:
        return kit_format("returned NULL with room left\nmem_sbrk refused nothing, and the heap "
                          "could grow by another %s.\n",
                          bytes(heap->limit - heap->size));
    case FAIL_EXHAUSTED:
        return failure->block.address
                   ? "ran out of heap, and returned a bad address in place of NULL\n"
                   : "ran out of heap\n";
    case FAIL_PAYLOAD_CHANGED:
        return spell_change(story);
    case FAIL_REALLOC_LOST_DATA:
        return kit_format("did not preserve the data of %s\nThe block %s.\n%s",
                          spell_block(story, failure->block),
                          failure->block.address == failure->argument.address ? "stayed in place"
                                                                              : "moved",
                          spell_wrong_byte(failure));
    case FAIL_REALLOC_READ_PAST_BRK:
        return kit_format("read past brk while it copied\nThe old block was %s.\nCopy the smaller "
                          "of the old size and the new.\n",
                          spell_block(story, failure->argument));
    case FAIL_REALLOC_ZERO:
        return kit_format("returned %#" PRIxPTR ", but must free the block and return NULL\n",
                          failure->block.address);
    case FAIL_NO_REALLOC:
        return "cannot be called: the file does not define mm_realloc\n";
    case FAIL_CALLOC_NOT_ZERO:
        return kit_format("returned memory that is not zero\n%s", spell_wrong_byte(failure));
    case FAIL_WROTE_PAST_BRK:
        return kit_format(
            "wrote outside the heap, at %s%s\n%s", spell_address(story, heap->trampled),
            heap->trampled < heap->start + heap->size ? ", before mem_sbrk had granted it" : "",
            spell_surroundings(story));
    default:
        return mm->checker_is_bool
                   ? "found the heap inconsistent\n"
                   : kit_format("found the heap inconsistent\nIt returned %d. For the new heap it "
                                "returned %s, which is taken to mean sound.\n",
                                failure->checker_result, failure->checker_result ? "0" : "nonzero");
    }
}

/* The allocator never returned. */
static const char *spell_ending(const struct story *story)
{
    const struct exit_info *const ending = &story->failure->ending;
    const char *const where =
        ending->has_address ? kit_format(" on address %s", spell_address(story, ending->address))
        : ending->code == SIGSEGV || ending->code == SIGBUS ? " on a pointer that is garbage"
                                                            : "";
    switch (story->failure->kind) {
    case FAIL_CRASH:
        return kit_format("crashed (%s)%s\n%s", strsignal(ending->code), where,
                          spell_surroundings(story));
    case FAIL_STACK_OVERFLOW:
        return "overflowed the stack: look for recursion that never ends\n";
    case FAIL_ABORT:
        return "aborted; the reason, if it gave one, is in its output\n";
    case FAIL_EXIT:
        return kit_format("called exit(%d)\n", ending->code);
    case FAIL_STUCK:
        return kit_format(
            "timed out: it had not returned after %.2g s, which suggests an endless loop\n",
            ending->seconds);
    case FAIL_TOO_SLOW:
        return kit_format("timed out: the trace passed its limit of %.3g s\nThe allocator was slow "
                          "but not stuck, at op %s of %s. -s and --budget raise the limits.\n",
                          ending->seconds, text_count(story->failure->position.op + 1),
                          text_count(story->trace->count));
    default:
        return kit_format("timed out: earlier traces used up the run's budget of %g s\n",
                          limits_budget(story->options));
    }
}

static const char *const kind_names[] = {[FAIL_INIT] = "init-failed",
                                         [FAIL_NULL] = "null",
                                         [FAIL_EXHAUSTED] = "heap-exhausted",
                                         [FAIL_MISALIGNED] = "misaligned",
                                         [FAIL_OUTSIDE_HEAP] = "outside-heap",
                                         [FAIL_OVERLAP] = "overlap",
                                         [FAIL_PAYLOAD_CHANGED] = "payload-changed",
                                         [FAIL_REALLOC_LOST_DATA] = "realloc-lost-data",
                                         [FAIL_REALLOC_READ_PAST_BRK] = "realloc-read-past-brk",
                                         [FAIL_REALLOC_ZERO] = "realloc-zero",
                                         [FAIL_NO_REALLOC] = "no-realloc",
                                         [FAIL_CALLOC_NOT_ZERO] = "calloc-not-zero",
                                         [FAIL_WROTE_PAST_BRK] = "wrote-past-brk",
                                         [FAIL_CHECKER] = "checker",
                                         [FAIL_CRASH] = "crash",
                                         [FAIL_STACK_OVERFLOW] = "stack-overflow",
                                         [FAIL_ABORT] = "abort",
                                         [FAIL_EXIT] = "exit",
                                         [FAIL_STUCK] = "hang",
                                         [FAIL_TOO_SLOW] = "timeout",
                                         [FAIL_OVER_BUDGET] = "timeout"};

struct explanation explain_failure(const struct options *options, const struct result *result,
                                   const struct failure *failure)
{
    const struct story story = {text_open(), options, result->trace, failure};
    const uint32_t line = line_of(result->trace, failure->position);
    put_call(&story);
    if (failure->kind >= FAIL_MISALIGNED && failure->kind <= FAIL_OVERLAP)
        put_bad_result(&story);
    else
        fputs(failure->kind < FAIL_CRASH ? spell_misdeed(&story) : spell_ending(&story), story.out);
    put_earlier_trampling(&story);
    put_refusal(&story);
    if (failure == &result->warning && !result_has_failed(result))
        fputs(result->missed_by_course
                  ? "The course's driver misses this, so its score stands. It is still a bug.\n"
                  : "A handout's driver lets this pass, so the score stands. It is still a bug, "
                    "and --strict looks for its cause.\n",
              story.out);
    char *facts = text_close(story.out);
    const char *const event = strsep(&facts, "\n");
    FILE *const headline = text_open();
    text_put_plain(headline, result->trace->path);
    fprintf(headline, ":%" PRIu32 ": %s", line, event);
    return (struct explanation){kind_names[failure->kind], line, event, text_close(headline),
                                facts};
}

char *explain_skip(const struct trace *trace)
{
    const bool could_be_sparse =
        trace->peak <= TRACE_SPARSE_PEAK && trace->count <= TRACE_SPARSE_OPS;
    return kit_format("it needs %s at its peak, and %s", text_bytes((double)trace->peak),
                      could_be_sparse
                          ? "only a 64-bit file of the 2016 edition must serve over 1 GiB"
                          : "no heap that can be replayed here is that large");
}
