#include "locate.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "driver/support/text.h"

enum { MAX_SHOWN = 8 };

/* The offset of a code address in this program's file, or 0 if it is in a library. */
static uintptr_t offset_in_program(const void *address)
{
    static const char in_this_program;
    Dl_info ours, theirs;
    if (!dladdr(&in_this_program, &ours) || !dladdr(address, &theirs) ||
        theirs.dli_fbase != ours.dli_fbase)
        return 0;
#ifdef __PIE__
    return (uintptr_t)address - (uintptr_t)ours.dli_fbase;
#else
    return (uintptr_t)address;
#endif
}

/* Returns a function's name and its FILE:LINE on alternate lines, or NULL with no tool for it. */
static char *symbolize(const struct ending *ending, const char *program)
{
    static const char *const tools[] = {"addr2line", "llvm-addr2line"};
    char offsets[MAX_FRAMES][24];
    char *const path = process_own_path(program);
    struct command command = {0};
    process_add_words(&command, (char *[]){"", "-f", "-i", "-e", path, "0", NULL});
    for (size_t i = 0; i < MAX_FRAMES && ending->frames[i]; i++) {
        /* A return address belongs to the line after the call, so step back into the call. */
        const bool is_exact = i == 0 && ending->first_frame_is_exact;
        const uintptr_t offset = offset_in_program((char *)ending->frames[i] - !is_exact);
        snprintf(offsets[i], sizeof offsets[i], "%#zx", (size_t)offset);
        process_add_word(&command, offsets[i]);
    }
    char *listing = NULL;
    int status = 1;
    for (size_t i = 0; i < KIT_COUNT(tools) && status != 0; i++) {
        free(listing);
        command.words[0] = tools[i];
        listing = process_capture(&command, true, &status);
    }
    free(command.words);
    free(path);
    if (status == 0)
        return listing;
    free(listing);
    return NULL;
}

static bool is_in_driver(const char *file)
{
    static const char *const files[] = {"/isolate.c", "/memlib.c", "/memlib_2016.c", "/adapter.c",
                                        "/kit.c"};
    for (size_t i = 0; i < KIT_COUNT(files); i++)
        if (text_ends_with(file, files[i]))
            return true;
    return strstr(file, "sanitizer") || strstr(file, "/usr/include/");
}

void locate_print(FILE *out, const struct ending *ending, const char *program, const char *source)
{
    char *const listing = symbolize(ending, program);
    if (!listing) {
        fputs("Install addr2line (in binutils) to see the function and line here.\n", out);
        return;
    }
    char *rest = listing;
    for (int shown = 0; shown < MAX_SHOWN;) {
        const char *const function = strsep(&rest, "\n");
        char *const file = strsep(&rest, "\n");
        char *const colon = file ? strrchr(file, ':') : NULL;
        if (!colon || strstr(file, "/replay_checked.c:") || strstr(file, "/replay_timed.c:"))
            break;
        *colon = '\0';
        const long line = strtol(colon + 1, NULL, 10);
        if (line > 0 && !is_in_driver(file))
            fprintf(out, "%s %s, %s:%ld\n", shown++ ? "  called from" : "In", function,
                    text_ends_with(file, source) ? source : file, line);
    }
    free(listing);
}
