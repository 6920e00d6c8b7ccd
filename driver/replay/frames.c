/* The calls that led to a moment, found by following frame pointers. Safe in a signal handler. */
#include "replay.h"

#ifdef MM_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

#define READS_THE_STACK __attribute__((no_sanitize_address))

enum {
    LIBRARY_WORDS = 8192, /* how far up the stack a library function's return address may be */
    LARGEST_LEAF = 4096,
    ADDRESS_BITS = 48, /* ARM may sign a return address in the bits above. */
};

/* A 4-byte distance follows x86's direct call. Three bits after INDIRECT say what it does. */
enum { DIRECT_CALL = 0xe8, INDIRECT = 0xff, INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };
enum { LONGEST_CALL = 7, LONGEST_STUB_PREFIX = 5 };

/* What a function that keeps a frame pointer leaves where it points. */
struct frame_record {
    uintptr_t caller_frame, return_address;
};

static struct code trusted_module;

void frames_trust(struct code module)
{
    trusted_module = module;
}

bool frames_is_trusted(uintptr_t address)
{
    return system_code_has(trusted_module, address) ||
           system_code_has((struct code){system_code_start, system_code_end, NULL}, address);
}

static void add(struct frames *frames, uintptr_t address)
{
    address &= (uintptr_t)((1ULL << ADDRESS_BITS) - 1);
    if (frames->count < MAX_FRAMES && frames_is_trusted(address))
        frames->addresses[frames->count++] = address;
}

/* A return address belongs to the line after the call, so each is stepped back into the call. */
READS_THE_STACK static void follow(struct frames *frames, uintptr_t frame, uintptr_t floor,
                                   uintptr_t stack_top)
{
    while (frame >= floor && frame < stack_top && frame % sizeof frame == 0 &&
           frames->count < MAX_FRAMES) {
        const struct frame_record *const record = (const struct frame_record *)frame;
        add(frames, record->return_address - 1);
        floor = frame + sizeof *record;
        frame = record->caller_frame;
    }
}

void frames_from_call(struct frames *frames, const void *frame, uintptr_t stack_top)
{
    follow(frames, (uintptr_t)frame, (uintptr_t)frame, stack_top);
}

/* ---- x86 keeps a return address on the stack, among other words. Its call tells it apart. ---- */

/* The `length` bytes that end at `end`, or NULL if they are not all our own code. */
static const unsigned char *code_before(uintptr_t end, size_t length)
{
    return frames_is_trusted(end - length) && frames_is_trusted(end)
               ? (const unsigned char *)(end - length)
               : NULL;
}

/* What the direct call before a return address called, or 0 if there is no such call. */
READS_THE_STACK static uintptr_t callee_before(uintptr_t return_address)
{
    int32_t distance;
    const unsigned char *const call = code_before(return_address, 1 + sizeof distance);
    if (!call || call[0] != DIRECT_CALL)
        return 0;
    memcpy(&distance, call + 1, sizeof distance);
    return return_address + (uintptr_t)(intptr_t)distance;
}

static bool is_indirect(const unsigned char *code, unsigned action)
{
    return code && code[0] == INDIRECT && (code[1] >> 3 & 7) == action;
}

READS_THE_STACK static bool follows_indirect_call(uintptr_t return_address)
{
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (is_indirect(code_before(return_address, length), INDIRECT_CALL))
            return true;
    return false;
}

/* A library is called through a pointer, or through a stub that soon jumps through one. */
READS_THE_STACK static bool follows_stub_call(uintptr_t return_address)
{
    const uintptr_t callee = callee_before(return_address);
    for (size_t at = 0; callee && at <= LONGEST_STUB_PREFIX; at++)
        if (is_indirect(code_before(callee + at + 2, 2), INDIRECT_JUMP))
            return true;
    return false;
}

static bool follows_call_out(uintptr_t return_address)
{
    return callee_before(return_address) ? follows_stub_call(return_address)
                                         : follows_indirect_call(return_address);
}

/* Whether an unbroken chain of our own frames leads from this one to the top. */
READS_THE_STACK static bool is_live_frame(uintptr_t frame, uintptr_t floor, uintptr_t stack_top)
{
    while (frame > floor && frame < stack_top && frame % sizeof frame == 0) {
        const struct frame_record *const record = (const struct frame_record *)frame;
        if (!frames_is_trusted(record->return_address) || follows_stub_call(record->return_address))
            return false;
        floor = frame;
        frame = record->caller_frame;
    }
    return frame == stack_top;
}

/* A library that puts the frame pointer to another use first saves ours, somewhere below it. */
READS_THE_STACK static uintptr_t innermost_own_frame(struct registers at, uintptr_t stack_top)
{
    if (is_live_frame(at.frame, at.stack, stack_top))
        return at.frame;
    uintptr_t frame = stack_top;
    const uintptr_t *const stack = (const uintptr_t *)at.stack;
    for (const uintptr_t *word = stack; (uintptr_t)word < frame && word < stack + LIBRARY_WORDS;
         word++)
        if (*word < frame && is_live_frame(*word, (uintptr_t)word, stack_top))
            frame = *word;
    return frame;
}

/*
 * Goes back to where our code called a library. Earlier calls have left their return addresses on
 * the stack too, so we take the one that is nearest the start of the function whose frame it is.
 */
READS_THE_STACK static struct registers leave_library(struct registers at, uintptr_t stack_top)
{
    const uintptr_t *const stack = (const uintptr_t *)at.stack;
    at.frame = innermost_own_frame(at, stack_top);
    if (follows_call_out(stack[0])) {
        at.link = stack[0];
        return at;
    }
    const uintptr_t start = callee_before(((const struct frame_record *)at.frame)->return_address);
    for (const uintptr_t *word = stack; (uintptr_t)word < at.frame && word < stack + LIBRARY_WORDS;
         word++)
        if (follows_call_out(*word) && (!at.link || (start && *word - start < at.link - start)))
            at.link = *word;
    return at;
}

/* A leaf or a library function may keep no frame pointer, and then the chain misses its caller. */
READS_THE_STACK static struct registers with_link(struct registers at, uintptr_t stack_top)
{
    if (!frames_is_trusted(at.pc))
        return leave_library(at, stack_top);
    const uintptr_t top_word = *(const uintptr_t *)at.stack;
    if (at.pc - callee_before(top_word) < LARGEST_LEAF || follows_indirect_call(top_word))
        at.link = top_word;
    return at;
}

void frames_from_signal(struct frames *frames, const void *signal_context, bool overflowed,
                        uintptr_t stack_top)
{
#ifdef MM_SANITIZE
    if (__asan_report_present()) {
        frames_from_call(frames, __asan_get_report_bp(), stack_top);
        return;
    }
#endif
    struct registers at = system_registers(signal_context);
    add(frames, at.pc);
    if (at.stack == 0 || at.stack >= stack_top)
        return;
    if (!overflowed && !at.link)
        at = with_link(at, stack_top);
    const size_t before = frames->count;
    if (!overflowed)
        add(frames, at.link - 1);
    frames->second_may_be_stale = before == 1 && frames->count == 2;
    follow(frames, at.frame, at.stack, stack_top);
    if (before == 0 && frames->count > 1 && frames->addresses[0] == frames->addresses[1])
        frames->second_may_be_stale = true; /* The library had saved the link too. */
}
