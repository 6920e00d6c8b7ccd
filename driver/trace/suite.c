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

static struct words list_folder(const char *folder, bool may_be_empty)
{
    struct words all, traces = {0};
    const char *const cause = files_list(folder, &all) ? "it has no *.rep files" : strerror(errno);
    for (size_t i = 0; i < all.count; i++)
        if (all.list[i][0] != '.' && text_ends_with(all.list[i], ".rep"))
            words_add(&traces, all.list[i]);
    if (traces.count == 0 && !may_be_empty)
        kit_fatal("%s: cannot use the trace folder: %s%s", folder, cause, looked_from(folder));
    return traces;
}

void suite_add_folder(struct suite *suite, const char *folder, struct trace_list list)
{
    const bool is_listed = suite_count_in(folder, list) > 0,
               is_classic = !is_listed && suite_is_classic(folder);
    struct words all = list_folder(folder, is_listed), left_out = {0};
    const struct words names = is_listed ? list.names : is_classic ? classic_list.names : all;
    const char *const which =
        !is_listed    ? (is_classic ? "the classic eleven traces" : "every *.rep")
        : list.source ? kit_format("the %s of %s", text_amount(names.count, "trace"), list.source)
                      : "the default traces";
    for (size_t i = 0; i < all.count; i++)
        words_add(&left_out, words_have(names, all.list[i]) ? NULL : all.list[i]);
    suite->choice = kit_format("Using %s in %s%s%s", which, folder,
                               left_out.count > 0 ? "\nLeft out: " : "", words_join(left_out, " "));
    for (size_t i = 0; i < names.count; i++)
        add_file(suite, folder, names.list[i]);
}

/* A file is taken as it stands, or else from the -t folder. */
void suite_add_named(struct suite *suite, const char *file, const char *folder_or_null)
{
    struct stat info;
    const bool exists = stat(file, &info) == 0;
    const char *const cause = strerror(errno);
    if (exists && S_ISDIR(info.st_mode))
        suite_add_folder(suite, file, (struct trace_list){0});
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
