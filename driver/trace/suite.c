/* Which traces a run uses. */
#include "trace.h"

static const char *classic_names[] = {"amptjp-bal.rep",  "cccp-bal.rep",       "cp-decl-bal.rep",
                                      "expr-bal.rep",    "coalescing-bal.rep", "random-bal.rep",
                                      "random2-bal.rep", "binary-bal.rep",     "binary2-bal.rep",
                                      "realloc-bal.rep", "realloc2-bal.rep"};

static const struct trace_list classic_list = {NULL, {classic_names, KIT_COUNT(classic_names)}};

size_t suite_count_in(const char *folder, struct trace_list list)
{
    size_t found = 0;
    for (size_t i = 0; i < list.names.count; i++)
        found += files_exists_in(folder, list.names.list[i]);
    return found;
}

bool suite_is_in(const char *folder, struct trace_list list)
{
    return list.names.count > 0 ? suite_count_in(folder, list) > 0 : files_exists_in(folder, "");
}

static void add_file(struct suite *suite, const char *folder, const char *name)
{
    KIT_PUSH(suite->traces, suite->count, trace_read(files_join(folder, name)));
}

bool suite_is_classic(const char *folder)
{
    return suite_count_in(folder, classic_list) == classic_list.names.count &&
           trace_read(files_join(folder, classic_names[0])).dialect <= DIALECT_CLASSIC;
}

/* A relative path alone does not say where the driver looked. */
static const char *looked_from(const char *path)
{
    const char *const here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    return here ? kit_format(" (looked in %s)", here) : "";
}

static struct trace_list list_folder(const char *folder)
{
    struct words all;
    struct trace_list list = {0};
    if (!files_list(folder, &all)) {
        const char *const cause = strerror(errno);
        kit_fatal("%s: cannot use the trace folder: %s%s", folder, cause, looked_from(folder));
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.list[i][0] != '.' && text_ends_with(all.list[i], ".rep"))
            words_add(&list.names, all.list[i]);
    return list;
}

static void add_all(struct suite *suite, const char *folder, struct trace_list list,
                    const char *description)
{
    struct words all = list_folder(folder).names, left_out = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!words_have(list.names, all.list[i]))
            words_add(&left_out, all.list[i]);
    suite->choice = kit_format("Using %s in %s%s%s", description, folder,
                               left_out.count > 0 ? "\nLeft out: " : "", words_join(left_out, " "));
    for (size_t i = 0; i < list.names.count; i++)
        add_file(suite, folder, list.names.list[i]);
}

void suite_add_list(struct suite *suite, const char *folder, struct trace_list list)
{
    char *const description =
        list.source
            ? kit_format("the %s of %s", text_amount(list.names.count, "trace").text, list.source)
            : kit_format("the default traces");
    add_all(suite, folder, list, description);
}

void suite_add_folder(struct suite *suite, const char *folder)
{
    const struct trace_list all = list_folder(folder);
    if (all.names.count == 0)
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

char *suite_checksum(const struct suite *suite)
{
    uint64_t sum = 0;
    for (const struct trace *trace = suite->traces; trace < suite->traces + suite->count; trace++) {
        sum = kit_mix(kit_mix(sum, trace->weight), trace->count);
        for (const struct op *op = trace->ops; op < trace->ops + trace->count; op++)
            sum = kit_mix(sum, (uint64_t)op->size << 32 | (uint64_t)op->slot << 2 | op->kind);
    }
    return kit_format("%016" PRIx64, sum);
}
