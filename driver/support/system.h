/* All that differs between systems. Each has a file: system_linux.c and system_darwin.c. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

char *system_program_path(void);

/* The processor's model as throughputs.txt spells it, with no spaces, or "". */
char *system_processor(void);

struct process_state {
    double cpu_seconds;
    bool is_asleep; /* by its own choice, and not for want of a processor or a page */
};

struct process_state system_process_state(pid_t child);

/* The registers at a signal. `link` is 0 where a call leaves its return address on the stack. */
struct registers {
    uintptr_t pc, stack, frame, link;
};

struct registers system_registers(const void *signal_context);

/* Whether an address is in this program's own code, and not a library's. Safe in a handler. */
bool system_is_own_code(uintptr_t address);

struct source_place {
    size_t address_number;
    char *function, *file;
    long line;
};

/*
 * The source of addresses in this program's code. Inlined code has several places, innermost first.
 * Returns NULL without the tool that system_symbolizer names.
 */
struct source_place *system_find_source(const uintptr_t addresses[], size_t count, size_t *found);
extern const char system_symbolizer[];

/*
 * The start of a command for the debugger, up to the program's name. It runs to replay_pause, then
 * to `function`, and watches the byte at `watched` unless that is 0.
 */
void system_put_debugger(FILE *out, const char *function, uintptr_t watched);
extern const char system_debugger[];

#endif
