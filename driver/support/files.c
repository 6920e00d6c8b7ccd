/* Paths, whole files, and where the kit's own files are. */
#include "support.h"

#include <dirent.h>

static const char *suggested_kit;

char *files_join(const char *folder, const char *name)
{
    if (name[0] == '/' || strcmp(folder, ".") == 0)
        return kit_format("%s", name);
    name += strncmp(name, "./", 2) == 0 && name[2] ? 2 : 0;
    return kit_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

const char *files_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *files_folder(const char *path)
{
    const int length = (int)(files_name(path) - path);
    return kit_format("%.*s", length > 1 ? length - 1 : 1, length > 0 ? path : ".");
}

bool files_exists_in(const char *folder, const char *name)
{
    char *const path = files_join(folder, name);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool files_same(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

char *files_read(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *const file = fopen(path, "r");
    const bool is_empty = !file || getdelim(&text, &capacity, '\0', file) < 0;
    if (file)
        fclose(file);
    if (!is_empty)
        return text;
    free(text);
    return kit_alloc(1, 1);
}

bool files_list(const char *folder, struct words *names)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    *names = (struct words){0};
    for (int i = 0; i < count; i++)
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            words_add(names, entries[i]->d_name);
    if (count >= 0)
        free(entries);
    return count >= 0;
}

void files_make_folder(const char *path)
{
    char *const whole = kit_format("%s/", path);
    for (char *slash = whole; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(whole, 0777) != 0 && errno != EEXIST)
            kit_fatal("%s: cannot write: %s", whole, strerror(errno));
    }
}

void files_copy(const char *from, const char *to)
{
    char block[1 << 16];
    const int in = open(from, O_RDONLY), out = open(to, O_WRONLY | O_CREAT | O_EXCL, 0700);
    for (ssize_t length; (length = read(in, block, sizeof block)) != 0;)
        if (length < 0 || write(out, block, (size_t)length) != length)
            kit_fatal("cannot copy %s to %s: %s", from, to, strerror(errno));
    close(in);
    close(out);
}

void files_link(const char *target, const char *place)
{
    const char *const full = realpath(target, NULL);
    files_make_folder(files_folder(place));
    if (!full || (symlink(full, place) != 0 && errno != EEXIST))
        kit_fatal("cannot link %s to %s: %s", place, target, strerror(errno));
}

bool files_write(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0666);
    const bool is_written = write(file, text, strlen(text)) == (ssize_t)strlen(text);
    close(file);
    return is_written;
}

const char *files_cache(void)
{
    const char *const chosen = getenv("XDG_CACHE_HOME"), *const home = getenv("HOME");
    const char *const caches =
        chosen && chosen[0] ? chosen : files_join(home ? home : "/", ".cache");
    mkdir(caches, 0700);
    mkdir(files_join(caches, "mdriver"), 0700);
    return files_join(caches, "mdriver");
}

char *files_beside_program(const char *relative)
{
    return files_join(files_folder(system_program_path()), relative);
}

bool files_is_kit(const char *folder)
{
    return files_exists_in(folder, "driver/allocator/build.sh");
}

void files_suggest_kit(const char *folder)
{
    suggested_kit = folder;
}

const char *files_kit(void)
{
    static const char *const places[] = {".", "../share/mdriver", "../..",
                                         "../../.." /* from build/ */};
    static const char *kit;
    for (size_t i = 0; !kit && i < KIT_COUNT(places); i++) {
        char *const place = files_beside_program(places[i]);
        kit = files_is_kit(place) ? realpath(place, NULL) : NULL;
    }
    return kit || !suggested_kit || !files_is_kit(suggested_kit) ? kit : suggested_kit;
}

char *files_in_kit(const char *name)
{
    if (!files_kit())
        kit_fatal("cannot find the kit's folder. Run the mdriver that is in it, or install it.");
    return files_join(files_kit(), name);
}
