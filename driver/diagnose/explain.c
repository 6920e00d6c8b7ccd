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

static struct short_text bytes(uint64_t count)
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
        fprintf(story->out, ", from %s to %s,", bytes(failure->argument.size).text,
                text_count(size).text);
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

static void put_block(const struct story *story, struct block block)
{
    const struct op_origin origin = story->trace->origins[block.op];
    fprintf(story->out, "id %" PRId32 " (%s at %#" PRIxPTR ", allocated on line %" PRIu32,
            origin.id, bytes(block.size).text, block.address,
            story->trace->origins[block.born_op].line);
    if (block.op != block.born_op)
        fprintf(story->out, ", resized on line %" PRIu32, origin.line);
    fputc(')', story->out);
}

static void put_address(const struct story *story, uintptr_t address)
{
    const struct heap_status *const heap = &story->failure->heap;
    const uintptr_t brk = heap->start + heap->size;
    fprintf(story->out, "0x%" PRIxPTR ", ", address);
    if (address == 0)
        fputs("which is NULL", story->out);
    else if (address < NULL_PAGE)
        fprintf(story->out, "%s from NULL", bytes(address).text);
    else if (address > UINTPTR_MAX - NULL_PAGE)
        fputs("just below NULL, where mem_sbrk's (void *)-1 points", story->out);
    else if (address < heap->start)
        fprintf(story->out, "%s before the heap", bytes(heap->start - address).text);
    else if (address == brk)
        fputs("the first byte past brk", story->out);
    else if (address > brk)
        fprintf(story->out, "%s past brk", bytes(address - brk).text);
    else
        fprintf(story->out, "%s into the heap", bytes(address - heap->start).text);
}

static void put_heap_and_nearest(const struct story *story)
{
    const struct failure *const failure = story->failure;
    fprintf(story->out, "The heap is %s bytes, from %#" PRIxPTR " up to brk at %#" PRIxPTR ".\n",
            text_count(failure->heap.size).text, failure->heap.start,
            failure->heap.start + failure->heap.size);
    const uintptr_t from_guard = trial_bad_address(failure) - failure->heap.start + NEAR_THE_HEAP;
    if (failure->other.size == 0 || from_guard > failure->heap.size + 2 * (size_t)NEAR_THE_HEAP)
        return;
    fputs("The nearest live block is ", story->out);
    put_block(story, failure->other);
    fputs(".\n", story->out);
}

static void put_wrong_byte(const struct story *story)
{
    const struct failure *const failure = story->failure;
    fprintf(story->out,
            "The first wrong byte is at offset %zu of %zu (%#" PRIxPTR
            "): it is 0x%02x and should be 0x%02x.\n",
            failure->offset, failure->block.size, failure->block.address + failure->offset,
            failure->found, failure->expected);
}

static void put_refusal(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const struct heap_status *const heap = &failure->heap;
    if (!heap->refused)
        return;
    fprintf(story->out, "mem_sbrk(%" PRIdPTR ") was refused: the heap is %s bytes of at most %s",
            heap->refused, text_count(heap->size).text, text_count(heap->limit).text);
    if (!failure->timed)
        fprintf(story->out, ", and %s %s live", bytes(failure->live_bytes).text,
                failure->live_bytes == 1 ? "is" : "are");
    fputs(".\n", story->out);
    if (heap->refused < 0)
        fputs("The increment is negative: a size has wrapped or been narrowed.\n", story->out);
    else if (trial_gap_would_serve(story->trace, failure))
        fprintf(story->out, "A gap was large enough: %s at heap offset %s hold no live payload.\n",
                bytes(failure->gap.size).text, text_count(failure->gap.address - heap->start).text);
}

static void put_earlier_trampling(const struct story *story)
{
    const struct failure *const failure = story->failure;
    if (failure->heap.trampled && failure->kind != FAIL_WROTE_PAST_BRK)
        fprintf(story->out,
                "Before that, the same call wrote past brk, at %#" PRIxPTR ". Fix that first.\n",
                failure->heap.trampled);
}

/* ---- One teller for each kind: the rest of the headline, then lines of facts ---- */

static void tell_init(const struct story *story)
{
    fprintf(story->out, "failed: it returned %s\n",
            story->options->allocator->mm->edition == MDRIVER_2016 ? "false" : "a negative number");
}

static void tell_null(const struct story *story)
{
    const struct heap_status *const heap = &story->failure->heap;
    fprintf(story->out,
            "returned NULL with room left\nmem_sbrk refused nothing, and the heap could grow by "
            "another %s.\n",
            bytes(heap->limit - heap->size).text);
}

static void tell_exhausted(const struct story *story)
{
    fprintf(story->out, "ran out of heap%s\n",
            story->failure->block.address ? ", and returned a bad address in place of NULL" : "");
}

static void tell_misaligned(const struct story *story)
{
    const size_t alignment = limits_alignment(story->options);
    const uintptr_t address = story->failure->block.address;
    fprintf(story->out,
            "returned %#" PRIxPTR ", which is not aligned to %zu bytes\nIt is %zu past a multiple "
            "of %zu. Check the padding at the heap's start and the rounding of sizes.\n",
            address, alignment, (size_t)(address % alignment), alignment);
}

static void tell_outside(const struct story *story)
{
    const struct block block = story->failure->block;
    const struct heap_status *const heap = &story->failure->heap;
    fputs("returned a payload outside the heap: it starts at ", story->out);
    put_address(story, block.address);
    if (block.address - heap->start < heap->size)
        fprintf(story->out, ", and ends %s past brk",
                bytes(block.address + block.size - heap->start - heap->size).text);
    fputc('\n', story->out);
    put_heap_and_nearest(story);
}

static void tell_overlap(const struct story *story)
{
    const struct block block = story->failure->block, other = story->failure->other;
    const uintptr_t start = block.address > other.address ? block.address : other.address;
    const uintptr_t end = block.address + block.size, other_end = other.address + other.size;
    fprintf(story->out, "returned %#" PRIxPTR ", which overlaps ", block.address);
    put_block(story, other);
    fputs("\nThe new block is ", story->out);
    put_block(story, block);
    fprintf(story->out, ".\nThey share %s, from offset %" PRIuPTR " of the older block.\n",
            bytes((end < other_end ? end : other_end) - start).text, start - other.address);
}

static void tell_changed(const struct story *story)
{
    const struct failure *const failure = story->failure;
    const bool is_culprit = failure->found_culprit || failure->position.stage == STAGE_END;
    fputs(is_culprit ? "changed the live payload of " : "found an earlier change to ", story->out);
    put_block(story, failure->block);
    fputc('\n', story->out);
    put_wrong_byte(story);
    if (failure->noticed.stage == STAGE_END)
        fputs("The change was noticed at the end of the trace.\n", story->out);
    else if (failure->found_culprit)
        fprintf(story->out, "The change was noticed on line %" PRIu32 ", the block's next use.\n",
                line_of(story->trace, failure->noticed));
}

static void tell_lost_data(const struct story *story)
{
    const struct failure *const failure = story->failure;
    fputs("did not preserve the data of ", story->out);
    put_block(story, failure->block);
    fprintf(story->out, "\nThe block %s.\n",
            failure->block.address == failure->argument.address ? "stayed in place" : "moved");
    put_wrong_byte(story);
}

static void tell_long_copy(const struct story *story)
{
    fputs("read past brk while it copied\nThe old block was ", story->out);
    put_block(story, story->failure->argument);
    fputs(".\nCopy the smaller of the old size and the new.\n", story->out);
}

static void tell_realloc_zero(const struct story *story)
{
    fprintf(story->out, "returned %#" PRIxPTR ", but must free the block and return NULL\n",
            story->failure->block.address);
}

static void tell_no_realloc(const struct story *story)
{
    fputs("cannot be called: the file does not define mm_realloc\n", story->out);
}

static void tell_not_zero(const struct story *story)
{
    fputs("returned memory that is not zero\n", story->out);
    put_wrong_byte(story);
}

static void tell_trampled(const struct story *story)
{
    fputs("wrote outside the heap, at ", story->out);
    put_address(story, story->failure->heap.trampled);
    fputs(story->failure->heap.trampled < story->failure->heap.start + story->failure->heap.size
              ? ", before mem_sbrk had granted it\n"
              : "\n",
          story->out);
    put_heap_and_nearest(story);
}

static void tell_checker(const struct story *story)
{
    const int result = story->failure->checker_result;
    fputs("found the heap inconsistent\n", story->out);
    if (!story->options->allocator->mm->checker_is_bool)
        fprintf(story->out,
                "It returned %d. For the new heap it returned %s, which is taken to mean sound.\n",
                result, result ? "0" : "nonzero");
}

static void tell_crash(const struct story *story)
{
    const struct exit_info *const ending = &story->failure->ending;
    fprintf(story->out, "crashed (%s)", strsignal(ending->code));
    if (ending->has_address) {
        fputs(" on address ", story->out);
        put_address(story, ending->address);
    } else if (ending->code == SIGSEGV || ending->code == SIGBUS) {
        fputs(" on a pointer that is garbage", story->out);
    }
    fputc('\n', story->out);
    put_heap_and_nearest(story);
}

static void tell_stack_overflow(const struct story *story)
{
    fputs("overflowed the stack: look for recursion that never ends\n", story->out);
}

static void tell_abort(const struct story *story)
{
    fputs("aborted; the reason, if it gave one, is in its output\n", story->out);
}

static void tell_exit(const struct story *story)
{
    fprintf(story->out, "called exit(%d)\n", story->failure->ending.code);
}

static void tell_stuck(const struct story *story)
{
    fprintf(story->out,
            "timed out: it had not returned after %.2g s, which suggests an endless loop\n",
            story->failure->ending.seconds);
}

static void tell_too_slow(const struct story *story)
{
    fprintf(
        story->out,
        "timed out: the trace passed its limit of %.3g s\nThe allocator was slow but not stuck, "
        "at op %s of %s. -s and --budget raise the limits.\n",
        story->failure->ending.seconds, text_count(story->failure->position.op + 1).text,
        text_count(story->trace->count).text);
}

static void tell_over_budget(const struct story *story)
{
    fprintf(story->out, "timed out: earlier traces used up the run's budget of %g s\n",
            limits_budget(story->options));
}

static const struct {
    const char *name;
    void (*tell)(const struct story *story);
} kinds[] = {
    [FAIL_INIT] = {"init-failed", tell_init},
    [FAIL_NULL] = {"null", tell_null},
    [FAIL_EXHAUSTED] = {"heap-exhausted", tell_exhausted},
    [FAIL_MISALIGNED] = {"misaligned", tell_misaligned},
    [FAIL_OUTSIDE_HEAP] = {"outside-heap", tell_outside},
    [FAIL_OVERLAP] = {"overlap", tell_overlap},
    [FAIL_PAYLOAD_CHANGED] = {"payload-changed", tell_changed},
    [FAIL_REALLOC_LOST_DATA] = {"realloc-lost-data", tell_lost_data},
    [FAIL_REALLOC_READ_PAST_BRK] = {"realloc-read-past-brk", tell_long_copy},
    [FAIL_REALLOC_ZERO] = {"realloc-zero", tell_realloc_zero},
    [FAIL_NO_REALLOC] = {"no-realloc", tell_no_realloc},
    [FAIL_CALLOC_NOT_ZERO] = {"calloc-not-zero", tell_not_zero},
    [FAIL_WROTE_PAST_BRK] = {"wrote-past-brk", tell_trampled},
    [FAIL_CHECKER] = {"checker", tell_checker},
    [FAIL_CRASH] = {"crash", tell_crash},
    [FAIL_STACK_OVERFLOW] = {"stack-overflow", tell_stack_overflow},
    [FAIL_ABORT] = {"abort", tell_abort},
    [FAIL_EXIT] = {"exit", tell_exit},
    [FAIL_STUCK] = {"hang", tell_stuck},
    [FAIL_TOO_SLOW] = {"timeout", tell_too_slow},
    [FAIL_OVER_BUDGET] = {"timeout", tell_over_budget},
};

struct explanation explain_failure(const struct options *options, const struct result *result,
                                   const struct failure *failure)
{
    const struct story story = {text_open(), options, result->trace, failure};
    const uint32_t line = line_of(result->trace, failure->position);
    put_call(&story);
    kinds[failure->kind].tell(&story);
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
    return (struct explanation){kinds[failure->kind].name, line, event, text_close(headline),
                                facts};
}

char *explain_skip(const struct trace *trace)
{
    const bool could_be_sparse =
        trace->peak <= TRACE_SPARSE_PEAK && trace->count <= TRACE_SPARSE_OPS;
    return kit_format("it needs %s at its peak, and %s", text_bytes((double)trace->peak).text,
                      could_be_sparse
                          ? "only a 64-bit file of the 2016 edition must serve over 1 GiB"
                          : "no heap that can be replayed here is that large");
}
