/* A class's download as a tree, in which an archive opens like a folder. */
#include "grade.h"

/* ---- Archives: unzip and tar keep entries with .., a full path or a link from escaping ---- */

/* Entries and archives are charged for too, so that one limit also bounds their number. */
enum { ENTRY_COST = 4096, ARCHIVE_COST = 1 << 20, MOST_SECONDS = 600, MOST_DEPTH = 32 };

/*
 * unzip's listing shows what is encrypted (T or B), and Moodle's zips (hpf), whose names it
 * garbles. Its status 1 is only a warning.
 */
static const char unzip[] =
    "unzip -Z packed | grep -Eq '^([^ ]+ +){4}[TB]' && echo it is encrypted && exit 1\n"
    "unzip -Z packed | grep -Eq '^([^ ]+ +){2}hpf' && export LC_ALL=C.UTF-8 &&\n"
    "    { bsdtar xof packed -C files || python3 -I -m zipfile -e packed files; } 2>/dev/null ||\n"
    "    { rm -rf files; unzip -qo -P none packed -d files || [ $? = 1 ]; }";

#define TAR(compression)                                                                           \
    "tar tf packed", "tar xOf packed", "tar xof packed -C files",                                  \
        "tar -c " compression " -f sample packed && tar tf sample"

/* Shell commands, run beside a link called "packed", since unzip takes a name for a pattern. */
static const struct format {
    const char *first_bytes, *list, *print, *unpack, *self_test;
} formats[] = {{"PK\3", "unzip -Z1 packed", "unzip -p -P none packed", unzip, "unzip -v"},
               {"\x1f\x8b", TAR("--gzip")},
               {"BZh", TAR("--bzip2")},
               {"\3757zXZ", TAR("--xz")},
               {"\x28\xb5\x2f\xfd", TAR("--zstd")},
               {"", TAR("")}};

static struct child run_in(const char *folder, const char *script)
{
    return child_run((struct child){WORDS("env", "LC_ALL=C", "sh", "-c", script), .folder = folder,
                                    .most_seconds = MOST_SECONDS});
}

/* An archive's own word for its size may be false, so this counts, but never far past `most`. */
static uint64_t measure(const char *folder, const struct format *format, unsigned long long most)
{
    const char *const script =
        kit_format("exec 2>/dev/null; %s | head -n %llu | wc -l; %s | head -c %llu | wc -c",
                   format->list, most / ENTRY_COST + 1, format->print, most + 1);
    char *bytes;
    const uint64_t entries = strtoull(run_in(folder, script).output, &bytes, 10);
    return ARCHIVE_COST + entries * ENTRY_COST + strtoull(bytes, NULL, 10);
}

/* Returns the new folder, or NULL if the archive is at fault. Exits if the machine is. */
static char *unpack(struct item *archive)
{
    const char *const bytes = download_read(archive); /* Students give them the wrong ending. */
    const struct format *format = formats;
    while (strncmp(bytes, format->first_bytes, strlen(format->first_bytes)) != 0)
        format++;
    const char *const folder = cleanup_scratch_path("archive");
    uint64_t *const allowance = archive->allowance;
    files_make_folder(files_join(folder, "files"));
    files_link(archive->path, files_join(folder, "packed"));
    const uint64_t size =
        *allowance < ARCHIVE_COST ? UINT64_MAX : measure(folder, format, *allowance);
    if (size > *allowance) {
        archive->ignored = kit_format("it unpacks to more than the %s that is allowed",
                                      text_bytes((double)*allowance));
        *allowance = 0;
        return NULL;
    }
    *allowance -= size;
    const struct child tool = run_in(
        folder, kit_format("%s; status=$?; chmod -R u+rwX files; exit $status", format->unpack));
    if (tool.status == 0)
        return realpath(files_join(folder, "files"), NULL);
    /* An archive is blamed only if the tool works, and a file of that size can be written. */
    const char *const room = kit_format("head -c %" PRIu64 " /dev/zero >room && rm room", size);
    const struct child test = run_in(
        folder, kit_format("rm -rf files; %s && { %s; } >/dev/null", room, format->self_test));
    if (test.status != 0)
        kit_fatal("%sThis machine cannot unpack such an archive. No grade was changed.",
                  test.output);
    archive->ignored = kit_format("it cannot be unpacked as a zip or tar archive (%.120s)",
                                  words_join(words_split(tool.output, " \n"), " "));
    return NULL;
}

static const char *const endings[] = {
    [ITEM_SOURCE] = "^(.+)\\.c(\\.txt)?$",
    [ITEM_HEADER] = "^(.+)\\.(h|inc|def)$",
    [ITEM_ARCHIVE] = "^(.+)\\.(zip|tar|tgz|tar\\.(gz|bz2|xz)|rar|7z)$",
};

enum item_kind download_kind(const char *name)
{
    enum item_kind kind = ITEM_ARCHIVE;
    while (kind != ITEM_OTHER && !pattern_extract(name, endings[kind], ""))
        kind--;
    return kind;
}

const char *download_stem(const struct item *item)
{
    const bool has_ending = item->kind != ITEM_FOLDER && item->kind != ITEM_OTHER;
    return has_ending ? pattern_extract(item->name, endings[item->kind], "$1") : item->name;
}

/* An instructor may link to each student's folder. Any other link to a folder could be a loop. */
static struct item classify(struct item item)
{
    struct stat info;
    const bool is_link = lstat(item.path, &info) == 0 && S_ISLNK(info.st_mode);
    const char *const target = is_link ? realpath(item.path, NULL) : NULL;
    const char *const inside = item.unpacked_in ? files_join(item.unpacked_in, "") : "";
    if (item.depth > 0 && (item.name[0] == '.' || strcmp(item.name, "__MACOSX") == 0))
        item.ignored = "it is hidden";
    else if (item.depth > MOST_DEPTH)
        item.ignored = "it is nested too deeply";
    else if (is_link && item.unpacked_in && (!target || strstr(target, inside) != target))
        item.ignored = "it is a link out of its archive";
    else if (stat(item.path, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        item.ignored = "it is not a file or a folder";
    else if (is_link && S_ISDIR(info.st_mode) && (item.unpacked_in || item.depth > 1))
        item.ignored = "it is a link to a folder";
    else
        item.kind = S_ISDIR(info.st_mode) ? ITEM_FOLDER : download_kind(item.name);
    /* Every student may have handed in the traces too, and the disk need not hold them all. */
    if (item.unpacked_in && item.kind == ITEM_OTHER && text_ends_with(item.name, ".rep"))
        unlink(item.path);
    return item;
}

struct item download_at(const char *path)
{
    return classify((struct item){path, path, files_name(path), .kind = ITEM_OTHER});
}

void download_open(struct item *item)
{
    if (item->is_open || item->ignored || item->kind < ITEM_ARCHIVE)
        return;
    item->is_open = true;
    const char *const folder = item->kind == ITEM_ARCHIVE ? unpack(item) : item->path;
    struct words names = {0};
    if (folder && !files_list(folder, &names))
        kit_fatal("%s: cannot read it: %s", item->shown, strerror(errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.list[i];
        struct item inside = {files_join(folder, name), files_join(item->shown, name), name,
                              .allowance = item->allowance, .depth = item->depth + 1};
        inside.unpacked_in = item->kind == ITEM_ARCHIVE ? folder : item->unpacked_in;
        KIT_PUSH(item->contents, item->count, classify(inside));
    }
}

/* A file that cannot be read is no fault of the student's. */
char *download_read(const struct item *item)
{
    if (access(item->path, R_OK) != 0)
        kit_fatal("%s: cannot read it: %s", item->shown, strerror(errno));
    return files_read(item->path);
}
