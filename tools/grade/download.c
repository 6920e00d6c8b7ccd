/* A class's download as a tree, in which an archive opens like a folder. */
#include "grade.h"

enum { MOST_DEPTH = 32 };

static const struct ending {
    const char *text;
    enum item_kind kind;
} endings[] = {
    {".c", ITEM_SOURCE},        {".c.txt", ITEM_SOURCE},   {".h", ITEM_HEADER},
    {".inc", ITEM_HEADER},      {".def", ITEM_HEADER},     {".zip", ITEM_ARCHIVE},
    {".tar", ITEM_ARCHIVE},     {".tgz", ITEM_ARCHIVE},    {".tar.gz", ITEM_ARCHIVE},
    {".tar.bz2", ITEM_ARCHIVE}, {".tar.xz", ITEM_ARCHIVE}, {".rar", ITEM_ARCHIVE},
    {".7z", ITEM_ARCHIVE},
};

static struct ending ending_of(const char *name)
{
    for (const struct ending *ending = endings; ending < endings + KIT_COUNT(endings); ending++)
        if (strlen(name) > strlen(ending->text) &&
            strcasecmp(name + strlen(name) - strlen(ending->text), ending->text) == 0)
            return *ending;
    return (struct ending){"", ITEM_OTHER};
}

void download_rename(struct item *item, const char *name)
{
    item->name = name;
    if (item->kind != ITEM_FOLDER && !item->ignored)
        item->kind = ending_of(name).kind;
}

char *download_stem(const struct item *item)
{
    const size_t cut = item->kind == ITEM_FOLDER ? 0 : strlen(ending_of(item->name).text);
    return kit_format("%.*s", (int)(strlen(item->name) - cut), item->name);
}

bool download_is_container(const struct item *item)
{
    return item->kind == ITEM_FOLDER || item->kind == ITEM_ARCHIVE;
}

static bool leaves_its_archive(const struct item *item)
{
    const char *const target = realpath(item->path, NULL);
    const char *const inside = kit_format("%s/", item->unpacked_in);
    return !target || strncmp(target, inside, strlen(inside)) != 0;
}

/* An instructor may link to each student's folder. Any other link to a folder could be a loop. */
static struct item classify(struct item item)
{
    struct stat info;
    const bool is_link = lstat(item.path, &info) == 0 && S_ISLNK(info.st_mode);
    if (item.depth > 0 && (item.name[0] == '.' || strcmp(item.name, "__MACOSX") == 0))
        item.ignored = "it is hidden";
    else if (item.depth > MOST_DEPTH)
        item.ignored = "it is nested too deeply";
    else if (is_link && item.unpacked_in && leaves_its_archive(&item))
        item.ignored = "it is a link out of its archive";
    else if (stat(item.path, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        item.ignored = "it is not a file or a folder";
    else if (is_link && S_ISDIR(info.st_mode) && (item.unpacked_in || item.depth > 1))
        item.ignored = "it is a link to a folder";
    else
        item.kind = S_ISDIR(info.st_mode) ? ITEM_FOLDER : ending_of(item.name).kind;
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
    if (item->is_open || item->ignored || !download_is_container(item))
        return;
    item->is_open = true;
    const char *const folder = item->kind == ITEM_ARCHIVE ? archive_unpack(item) : item->path;
    struct words names = {0};
    if (folder && !files_list(folder, &names))
        kit_fatal("%s: cannot read it: %s", item->shown, strerror(errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *const name = names.list[i];
        const struct item inside = {files_join(folder, name),
                                    files_join(item->shown, name),
                                    name,
                                    .unpacked_in =
                                        item->kind == ITEM_ARCHIVE ? folder : item->unpacked_in,
                                    .allowance = item->allowance,
                                    .depth = item->depth + 1};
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
