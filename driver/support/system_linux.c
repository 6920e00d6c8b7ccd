/* What Linux does in its own way. */
#include "support.h"

#ifdef __linux__

#include <elf.h>
#include <ucontext.h>

const char system_symbolizer[] = "addr2line (in binutils)", system_debugger[] = "gdb";

/* make may have replaced the program since it started, and then the link says so. */
char *system_program_path(void)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0 && text_ends_with(path, " (deleted)"))
        *strrchr(path, ' ') = '\0';
    return kit_format("%s", path[0] ? path : "./mdriver");
}

char *system_processor(void)
{
    char *const info = files_read("/proc/cpuinfo");
    const char *const line = strstr(info, "model name");
    size_t length = 0;
    for (const char *at = line ? strchr(line, ':') : NULL; at && *++at && *at != '\n';)
        if (*at != ' ')
            info[length++] = *at;
    info[length] = '\0';
    return info;
}

struct process_state system_process_state(pid_t child)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(child, &clock) == 0)
        clock_gettime(clock, &used);
    char path[32];
    snprintf(path, sizeof path, "/proc/%ld/stat", (long)child);
    char *const stat = files_read(path); /* PID (NAME) STATE ... */
    const char *const name_end = strrchr(stat, ')');
    const bool is_asleep = !name_end || name_end[2] == 'S' || name_end[2] == 'T';
    free(stat);
    return (struct process_state){(double)used.tv_sec + 1e-9 * (double)used.tv_nsec, is_asleep};
}

struct registers system_registers(const void *signal_context)
{
    const mcontext_t *const at = &((const ucontext_t *)signal_context)->uc_mcontext;
#if defined(__x86_64__)
    return (struct registers){(uintptr_t)at->gregs[REG_RIP], (uintptr_t)at->gregs[REG_RSP],
                              (uintptr_t)at->gregs[REG_RBP], 0};
#elif defined(__i386__)
    return (struct registers){(uintptr_t)at->gregs[REG_EIP], (uintptr_t)at->gregs[REG_ESP],
                              (uintptr_t)at->gregs[REG_EBP], 0};
#elif defined(__aarch64__)
    return (struct registers){at->pc, at->sp, at->regs[29], at->regs[30]};
#else
    (void)at;
    return (struct registers){0};
#endif
}

/* For each address, addr2line prints it, and then a function and a FILE:LINE on alternate lines. */
static struct source_place *read_places(char *listing, size_t *found)
{
    struct source_place *places = kit_alloc(1, sizeof *places);
    size_t addresses = 0;
    for (char *function; (function = strsep(&listing, "\n")) && listing;) {
        if (strncmp(function, "0x", 2) == 0) {
            addresses++;
            continue;
        }
        char *const file = strsep(&listing, "\n"), *const colon = strrchr(file, ':');
        if (!colon)
            break;
        *colon = '\0';
        KIT_PUSH(places, *found,
                 (struct source_place){addresses - 1, function, file, strtol(colon + 1, NULL, 10)});
    }
    return places;
}

struct source_place *system_find_source(struct code code, const uintptr_t addresses[], size_t count,
                                        size_t *found)
{
    Elf32_Ehdr header; /* e_type is in the same place at 64 bits. */
    memcpy(&header, code.start, sizeof header);
    const uintptr_t base = header.e_type == ET_DYN ? (uintptr_t)code.start : 0;
    struct words command =
        WORDS("addr2line", "-afie", code.path ? code.path : system_program_path());
    for (size_t i = 0; i < count; i++)
        words_add(&command,
                  kit_format("0x%" PRIxPTR,
                             system_code_has(code, addresses[i]) ? addresses[i] - base : 0));
    const struct child tool = child_run((struct child){command, .drops_errors = true});
    *found = 0;
    return tool.status == 0 ? read_places(tool.output, found) : NULL;
}

void system_put_debugger(FILE *out, const char *function, uintptr_t watched)
{
    fprintf(out, "gdb -q -ex 'tbreak replay_pause' -ex run -ex 'tbreak %s' -ex continue", function);
    if (watched)
        fprintf(out, " -ex 'watch *(char *)%#" PRIxPTR "'", watched);
    fputs(" --args ", out);
}

#endif
