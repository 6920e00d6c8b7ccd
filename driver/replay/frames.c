#include "frames.h"

#include <string.h>

#include "driver/support/system.h"

#ifdef MM_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

#define READS_THE_STACK __attribute__((no_sanitize_address))

enum {
    CALL_OPCODE = 0xe8, /* x86's direct call, which a 4-byte distance follows */
    LIBRARY_WORDS = 64, /* how far up the stack a library function's return address may be */
    LARGEST_LEAF = 4096,
};

/* What a function that keeps a frame pointer leaves where it points. */
struct frame_record {
    uintptr_t caller_frame, return_address;
};

static void add(struct frames *frames, uintptr_t address)
{
    if (frames->count < MAX_FRAMES && system_is_own_code(address))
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

/* What the call before a return address called, or 0 if there is no such call. */
READS_THE_STACK static uintptr_t callee_before(uintptr_t return_address)
{
    int32_t distance;
    const uintptr_t call = return_address - sizeof distance - 1;
    if (!system_is_own_code(call) || !system_is_own_code(return_address) ||
        *(const unsigned char *)call != CALL_OPCODE)
        return 0;
    memcpy(&distance, (const void *)(call + 1), sizeof distance);
    return return_address + (uintptr_t)(intptr_t)distance;
}

/* A leaf or a library function may keep no frame pointer, and then the chain misses its caller. */
READS_THE_STACK static uintptr_t unchained_return_address(struct registers at, uintptr_t stack_top)
{
    const uintptr_t *const stack = (const uintptr_t *)at.stack;
    if (at.link)
        return at.link;
    if (system_is_own_code(at.pc))
        return at.pc - callee_before(stack[0]) < LARGEST_LEAF ? stack[0] : 0;
    for (size_t i = 0; i < LIBRARY_WORDS && (uintptr_t)&stack[i] < stack_top; i++)
        if (callee_before(stack[i]))
            return (uintptr_t)&stack[i] == at.frame + sizeof at.frame ? 0 : stack[i];
    return 0;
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
    const struct registers at = system_registers(signal_context);
    add(frames, at.pc);
    if (at.stack == 0 || at.stack >= stack_top)
        return;
    const size_t before = frames->count;
    if (!overflowed)
        add(frames, unchained_return_address(at, stack_top) - 1);
    frames->second_may_be_stale = before == 1 && frames->count == 2;
    follow(frames, at.frame, at.stack, stack_top);
}
