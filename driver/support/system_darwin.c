/* What macOS does in its own way. */
#include "support.h"

#ifdef __APPLE__

#include <libproc.h>
#include <mach-o/dyld.h>
#include <mach/mach_time.h>
#include <sys/ucontext.h>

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

/*
 * atos prints "FUNCTION (in PROGRAM) (FILE:LINE)" for each place, and after each address a blank
 * line, or two if it found no function.
 */
static struct source_place *read_places(char *listing, size_t *found)
{
    struct source_place *places = kit_alloc(1, sizeof *places);
    size_t address_number = 0;
    bool follows_blank = false;
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *const file = strstr(line, ") ("), *const colon = strrchr(line, ':');
        address_number += line[0] == '\0' && !follows_blank;
        follows_blank = line[0] == '\0';
        if (!file || !colon || colon < file)
            continue;
        *colon = line[strcspn(line, " ")] = '\0';
        KIT_PUSH(
            places, *found,
            (struct source_place){address_number, line, file + 3, strtol(colon + 1, NULL, 10)});
    }
    return places;
}

struct source_place *system_find_source(struct code code, const uintptr_t addresses[], size_t count,
                                        size_t *found)
{
    struct words command = WORDS("atos", "-i", "-o", code.path ? code.path : system_program_path(),
                                 "-l", kit_format("%p", (const void *)code.start));
    for (size_t i = 0; i < count; i++)
        words_add(&command, kit_format("0x%" PRIxPTR, addresses[i]));
    const struct child tool = child_run((struct child){command, .drops_errors = true});
    *found = 0;
    return tool.status == 0 ? read_places(tool.output, found) : NULL;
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
