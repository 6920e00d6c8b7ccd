#include "system.h"

#ifdef __linux__

#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#include "files.h"
#include "kit.h"
#include "process.h"

extern const char __executable_start[], etext[]; /* from the linker */

const char system_symbolizer[] = "addr2line (in binutils)", system_debugger[] = "gdb";

char *system_program_path(void)
{
    char *const path = realpath("/proc/self/exe", NULL);
    return path ? path : kit_format("./mdriver");
}

char *system_processor(void)
{
    char *const info = files_read_all(fopen("/proc/cpuinfo", "r"));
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
    char *const stat = files_read_all(fopen(path, "r")); /* PID (NAME) STATE ... */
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

bool system_is_own_code(uintptr_t address)
{
    return address >= (uintptr_t)__executable_start && address < (uintptr_t)etext;
}

static uintptr_t load_offset(void)
{
    Elf32_Ehdr header; /* e_type is in the same place at 64 bits. */
    memcpy(&header, __executable_start, sizeof header);
    return header.e_type == ET_DYN ? (uintptr_t)__executable_start : 0;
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
        places = kit_append(places, *found, sizeof *places);
        places[(*found)++] =
            (struct source_place){addresses - 1, function, file, strtol(colon + 1, NULL, 10)};
    }
    return places;
}

struct source_place *system_find_source(const uintptr_t addresses[], size_t count, size_t *found)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){"addr2line", "-afie", system_program_path(), NULL});
    for (size_t i = 0; i <= count; i++) /* With no address at all, it would read its input. */
        process_add_word(&command,
                         kit_format("%#" PRIxPTR, i < count ? addresses[i] - load_offset() : 0));
    int status;
    char *const listing = process_capture(&command, true, &status);
    *found = 0;
    return status == 0 ? read_places(listing, found) : NULL;
}

void system_put_debugger(FILE *out, const char *function, uintptr_t watched)
{
    fprintf(out, "gdb -q -ex 'tbreak replay_pause' -ex run -ex 'tbreak %s' -ex continue", function);
    if (watched)
        fprintf(out, " -ex 'watch *(char *)%#" PRIxPTR "'", watched);
    fputs(" --args ", out);
}

#endif
