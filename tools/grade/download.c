#include "download.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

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

void download_allow(struct item *item, uint64_t bytes)
{
    item->allowance = kit_alloc(1, sizeof *item->allowance);
    *item->allowance = bytes;
}

static bool leaves_its_archive(const struct item *item)
{
    char *const target = realpath(item->path, NULL);
    const size_t length = strlen(item->unpacked_in);
    const bool leaves =
        !target || strncmp(target, item->unpacked_in, length) != 0 || target[length] != '/';
    free(target);
    return leaves;
}

/* An instructor may link to each student's folder. Any other link to a folder could be a loop. */
static const char *reason_to_ignore(const struct item *item, struct stat *info)
{
    const bool is_link = lstat(item->path, info) == 0 && S_ISLNK(info->st_mode);
    if (item->depth > 0 && (item->name[0] == '.' || strcmp(item->name, "__MACOSX") == 0))
        return "it is hidden";
    if (item->depth > MOST_DEPTH)
        return "it is nested too deeply";
    if (is_link && item->unpacked_in && leaves_its_archive(item))
        return "it is a link out of its archive";
    if (stat(item->path, info) != 0 || !(S_ISREG(info->st_mode) || S_ISDIR(info->st_mode)))
        return "it is not a file or a folder";
    return is_link && S_ISDIR(info->st_mode) && (item->unpacked_in || item->depth > 1)
               ? "it is a link to a folder"
               : NULL;
}

static void classify(struct item *item)
{
    struct stat info;
    item->ignored = reason_to_ignore(item, &info);
    if (item->ignored)
        return;
    item->kind = S_ISDIR(info.st_mode) ? ITEM_FOLDER : ending_of(item->name).kind;
    /* Every student may have handed in the traces too, and the disk need not hold them all. */
    if (item->unpacked_in && item->kind == ITEM_OTHER && text_ends_with(item->name, ".rep"))
        unlink(item->path);
}

struct item download_at(const char *path)
{
    struct item item = {path, path, files_name(path), .kind = ITEM_OTHER};
    classify(&item);
    return item;
}

static void read_folder(struct item *item, const char *folder, const char *unpacked_in)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        kit_fatal("%s: cannot read it: %s", item->shown, strerror(errno));
    item->contents = kit_alloc((size_t)count, sizeof *item->contents);
    for (int i = 0; i < count; i++) {
        const char *const name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            const char *const shown = files_join(item->shown, name);
            item->contents[item->count] = (struct item){files_join(folder, name),
                                                        shown,
                                                        files_name(shown),
                                                        .unpacked_in = unpacked_in,
                                                        .allowance = item->allowance,
                                                        .depth = item->depth + 1};
            classify(&item->contents[item->count++]);
        }
        free(entries[i]);
    }
    free(entries);
}

void download_open(struct item *item)
{
    if (item->is_open || item->ignored)
        return;
    item->is_open = true;
    if (item->kind == ITEM_FOLDER)
        read_folder(item, item->path, item->unpacked_in);
    const char *const folder = item->kind == ITEM_ARCHIVE
                                   ? archive_unpack(item->path, item->allowance, &item->ignored)
                                   : NULL;
    if (folder)
        read_folder(item, folder, folder);
}

char *download_read(const struct item *item)
{
    FILE *const file = fopen(item->path, "r");
    if (!file)
        kit_fatal("%s: cannot read it: %s", item->shown, strerror(errno));
    return files_read_all(file);
}
