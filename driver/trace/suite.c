#include "suite.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "driver/support/kit.h"
#include "driver/support/process.h"
#include "driver/support/text.h"

static const char *const classic_names[] = {
    "amptjp-bal.rep",     "cccp-bal.rep",    "cp-decl-bal.rep", "expr-bal.rep",
    "coalescing-bal.rep", "random-bal.rep",  "random2-bal.rep", "binary-bal.rep",
    "binary2-bal.rep",    "realloc-bal.rep", "realloc2-bal.rep"};

static const char *const default_names[] = {DEFAULT_TRACEFILES};

static bool has_all(const char *folder, const char *const names[], size_t count)
{
    bool found = true;
    for (size_t i = 0; found && i < count; i++) {
        char *const path = process_path_in(folder, names[i]);
        found = access(path, F_OK) == 0;
        free(path);
    }
    return found;
}

static void add_file(struct suite *suite, const char *path)
{
    suite->traces = kit_append(suite->traces, suite->count, sizeof *suite->traces);
    suite->traces[suite->count++] = trace_read(path);
}

static void add_names(struct suite *suite, const char *folder, const char *const names[],
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *const path = process_path_in(folder, names[i]);
        add_file(suite, path);
        free(path);
    }
}

/* A relative path alone does not say where the driver looked. */
static const char *looked_from(const char *path)
{
    const char *const here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    return here ? kit_format(" (looked in %s)", here) : "";
}

static int is_trace(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".rep");
}

static void add_folder(struct suite *suite, const char *folder)
{
    if (has_all(folder, classic_names, KIT_COUNT(classic_names))) {
        add_names(suite, folder, classic_names, KIT_COUNT(classic_names));
        suite->choice = kit_format("Using the classic eleven traces in %s", folder);
        return;
    }
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_trace, alphasort);
    if (count <= 0) {
        const char *const cause = count < 0 ? strerror(errno) : "it has no *.rep files";
        kit_fatal("%s: cannot use the trace folder: %s%s", folder, cause, looked_from(folder));
    }
    for (int i = 0; i < count; i++) {
        const char *const name = entries[i]->d_name;
        add_names(suite, folder, &name, 1);
        free(entries[i]);
    }
    free(entries);
    suite->choice = kit_format("Using every *.rep in %s, by name", folder);
}

static void add_defaults(struct suite *suite, const char *program)
{
    char *const beside = process_beside(program, TRACEDIR);
    char *const installed = process_beside(program, "../share/mdriver/traces");
    const char *const places[] = {beside, installed, TRACEDIR};
    size_t place = 0;
    while (place < KIT_COUNT(places) && !has_all(places[place], default_names, 1))
        place++;
    if (place == KIT_COUNT(places))
        kit_fatal("cannot find the default traces: there is no %s in %s, %s or %s%s; name a folder "
                  "with -t",
                  default_names[0], beside, installed, TRACEDIR, looked_from(TRACEDIR));
    /* The short spelling of the same folder keeps messages short. */
    const char *const folder = kit_same_file(places[place], TRACEDIR) ? TRACEDIR : places[place];
    add_names(suite, folder, default_names, KIT_COUNT(default_names));
    suite->choice = kit_format("Using the default traces in %s", folder);
    free(beside);
    free(installed);
}

/* A file is taken as it stands, or else from the -t folder. */
static void add_named(struct suite *suite, const char *file, const char *folder)
{
    struct stat info;
    const bool exists = stat(file, &info) == 0;
    const char *const cause = strerror(errno);
    if (exists && S_ISDIR(info.st_mode))
        add_folder(suite, file);
    else if (exists)
        add_file(suite, file);
    else if (folder)
        add_names(suite, folder, &file, 1);
    else
        kit_fatal("%s: cannot open the trace: %s%s", file, cause, looked_from(file));
}

struct suite suite_load(char *const files[], size_t file_count, const char *folder,
                        const char *program)
{
    struct suite suite = {0};
    for (size_t i = 0; i < file_count; i++)
        add_named(&suite, files[i], folder);
    if (file_count == 0 && folder)
        add_folder(&suite, folder);
    else if (file_count == 0)
        add_defaults(&suite, program);
    return suite;
}

bool suite_is_scored(const struct suite *suite, const struct trace *trace)
{
    bool any_has_weight = false;
    for (const struct trace *other = suite->traces; other < suite->traces + suite->count; other++)
        any_has_weight |= other->weight != WEIGHT_NONE && !trace_is_skipped(other);
    return !trace_is_skipped(trace) && (trace->weight != WEIGHT_NONE || !any_has_weight);
}

static uint64_t mix(uint64_t sum, uint64_t value)
{
    sum ^= value;
    return kit_random(&sum);
}

char *suite_checksum(const struct suite *suite)
{
    uint64_t sum = 0;
    for (const struct trace *trace = suite->traces; trace < suite->traces + suite->count; trace++) {
        sum = mix(mix(sum, trace->weight), trace->count);
        for (const struct op *op = trace->ops; op < trace->ops + trace->count; op++)
            sum = mix(sum, (uint64_t)op->size << 32 | (uint64_t)op->slot << 2 | op->kind);
    }
    return kit_format("%016" PRIx64, sum);
}
