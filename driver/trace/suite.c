#include "suite.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

static const char *const classic_names[] = {
    "amptjp-bal.rep",     "cccp-bal.rep",    "cp-decl-bal.rep", "expr-bal.rep",
    "coalescing-bal.rep", "random-bal.rep",  "random2-bal.rep", "binary-bal.rep",
    "binary2-bal.rep",    "realloc-bal.rep", "realloc2-bal.rep"};

static const struct trace_list classic_list = {NULL, classic_names, KIT_COUNT(classic_names)};

size_t suite_count_in(const char *folder, struct trace_list list)
{
    size_t found = 0;
    for (size_t i = 0; i < list.count; i++)
        found += files_exists_in(folder, list.names[i]);
    return found;
}

static void add_file(struct suite *suite, const char *folder, const char *name)
{
    char *const path = files_join(folder, name);
    suite->traces = kit_append(suite->traces, suite->count, sizeof *suite->traces);
    suite->traces[suite->count++] = trace_read(path);
    free(path);
}

bool suite_is_classic(const char *folder)
{
    struct suite first = {0};
    if (suite_count_in(folder, classic_list) < classic_list.count)
        return false;
    add_file(&first, folder, classic_names[0]);
    const bool is_classic = first.traces->dialect <= DIALECT_CLASSIC;
    trace_free(first.traces);
    free(first.traces);
    return is_classic;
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

static struct trace_list list_folder(const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_trace, alphasort);
    if (count < 0) {
        const char *const cause = strerror(errno);
        kit_fatal("%s: cannot use the trace folder: %s%s", folder, cause, looked_from(folder));
    }
    const char **const names = kit_alloc((size_t)count, sizeof *names);
    for (int i = 0; i < count; i++)
        names[i] = entries[i]->d_name;
    free(entries);
    return (struct trace_list){NULL, names, (size_t)count};
}

static void put_left_out(FILE *out, struct trace_list all, struct trace_list used)
{
    const char *separator = "\nLeft out: ";
    for (size_t i = 0; i < all.count; i++) {
        size_t match = 0;
        while (match < used.count && strcmp(all.names[i], used.names[match]) != 0)
            match++;
        if (match == used.count) {
            fprintf(out, "%s%s", separator, all.names[i]);
            separator = " ";
        }
    }
}

static void add_all(struct suite *suite, const char *folder, struct trace_list list,
                    const char *description)
{
    size_t length;
    FILE *const out = open_memstream(&suite->choice, &length);
    fprintf(out, "Using %s in %s", description, folder);
    put_left_out(out, list_folder(folder), list);
    fclose(out);
    for (size_t i = 0; i < list.count; i++)
        add_file(suite, folder, list.names[i]);
}

void suite_add_list(struct suite *suite, const char *folder, struct trace_list list)
{
    char *const description =
        list.source ? kit_format("the %s of %s", text_amount(list.count, "trace").text, list.source)
                    : kit_format("the default traces");
    add_all(suite, folder, list, description);
    free(description);
}

void suite_add_folder(struct suite *suite, const char *folder)
{
    const struct trace_list all = list_folder(folder);
    if (all.count == 0)
        kit_fatal("%s: cannot use the trace folder: it has no *.rep files%s", folder,
                  looked_from(folder));
    if (suite_is_classic(folder))
        add_all(suite, folder, classic_list, "the classic eleven traces");
    else
        add_all(suite, folder, all, "every *.rep");
}

/* A file is taken as it stands, or else from the -t folder. */
void suite_add_named(struct suite *suite, const char *file, const char *folder_or_null)
{
    struct stat info;
    const bool exists = stat(file, &info) == 0;
    const char *const cause = strerror(errno);
    if (exists && S_ISDIR(info.st_mode))
        suite_add_folder(suite, file);
    else if (exists || folder_or_null)
        add_file(suite, exists ? "." : folder_or_null, file);
    else
        kit_fatal("%s: cannot open the trace: %s%s", file, cause, looked_from(file));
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
