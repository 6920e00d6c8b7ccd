#include "system.h"

#ifdef __APPLE__

#include <inttypes.h>
#include <libproc.h>
#include <mach-o/dyld.h>
#include <mach/mach_time.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ucontext.h>

#include "kit.h"
#include "process.h"

/* From the linker. The segment starts where the program is loaded. */
extern const char text_start[] __asm__("segment$start$__TEXT");
extern const char text_end[] __asm__("segment$end$__TEXT");

const char system_symbolizer[] = "atos (xcode-select --install)", system_debugger[] = "lldb";

char *system_program_path(void)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    uint32_t size = sizeof path;
    char *const real = _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
    return real ? real : kit_format("./mdriver");
}

char *system_processor(void)
{
    return kit_alloc(1, 1); /* Courses list only their Linux machines. */
}

struct process_state system_process_state(pid_t child)
{
    struct proc_taskinfo task = {0};
    mach_timebase_info_data_t tick;
    proc_pidinfo(child, PROC_PIDTASKINFO, 0, &task, sizeof task);
    mach_timebase_info(&tick);
    const double ticks = (double)(task.pti_total_user + task.pti_total_system);
    return (struct process_state){1e-9 * ticks * tick.numer / tick.denom, task.pti_numrunning == 0};
}

struct registers system_registers(const void *signal_context)
{
    const mcontext_t at = ((const ucontext_t *)signal_context)->uc_mcontext;
#ifdef __aarch64__
    return (struct registers){at->__ss.__pc, at->__ss.__sp, at->__ss.__fp, at->__ss.__lr};
#else
    return (struct registers){at->__ss.__rip, at->__ss.__rsp, at->__ss.__rbp, 0};
#endif
}

bool system_is_own_code(uintptr_t address)
{
    return address >= (uintptr_t)text_start && address < (uintptr_t)text_end;
}

/* atos prints "FUNCTION (in PROGRAM) (FILE:LINE)" for each place, and a blank line after each
 * address. */
static struct source_place *read_places(char *listing, size_t *found)
{
    struct source_place *places = kit_alloc(1, sizeof *places);
    size_t address_number = 0;
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *const file = strstr(line, ") ("), *const colon = strrchr(line, ':');
        address_number += line[0] == '\0';
        if (!file || !colon || colon < file)
            continue;
        *colon = line[strcspn(line, " ")] = '\0';
        places = kit_append(places, *found, sizeof *places);
        places[(*found)++] =
            (struct source_place){address_number, line, file + 3, strtol(colon + 1, NULL, 10)};
    }
    return places;
}

struct source_place *system_find_source(const uintptr_t addresses[], size_t count, size_t *found)
{
    char *const base = kit_format("%p", (const void *)text_start);
    struct command command = {0};
    process_add_words(&command,
                      (char *[]){"atos", "-i", "-o", system_program_path(), "-l", base, NULL});
    for (size_t i = 0; i <= count; i++) /* With no address at all, it would read its input. */
        process_add_word(&command, kit_format("%#" PRIxPTR, i < count ? addresses[i] : 0));
    int status;
    char *const listing = process_capture(&command, true, &status);
    *found = 0;
    return status == 0 ? read_places(listing, found) : NULL;
}

void system_put_debugger(FILE *out, const char *function, uintptr_t watched)
{
    fprintf(out,
            "lldb -o 'settings set target.process.stop-on-exec false' -o 'tbreak replay_pause' "
            "-o run -o 'tbreak %s' -o continue",
            function);
    if (watched)
        fprintf(out, " -o 'watchpoint set expression -s 1 -- %#" PRIxPTR "'", watched);
    fputs(" -- ", out);
}

#endif
