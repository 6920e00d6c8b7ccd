#include "files.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit.h"
#include "system.h"
#include "text.h"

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

char *files_read_all(FILE *stream)
{
    char *text = NULL;
    size_t capacity = 0;
    const bool is_empty = !stream || getdelim(&text, &capacity, '\0', stream) < 0;
    if (stream)
        fclose(stream);
    if (!is_empty)
        return text;
    free(text);
    return kit_alloc(1, 1);
}

char *files_beside_program(const char *relative)
{
    char *const program = system_program_path();
    char *const path = files_join(dirname(program), relative);
    free(program);
    return path;
}

bool files_is_kit(const char *folder)
{
    return files_exists_in(folder, "driver/subject/build.sh");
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
        free(place);
    }
    return kit || !suggested_kit || !files_is_kit(suggested_kit) ? kit : suggested_kit;
}

char *files_in_kit(const char *name)
{
    if (!files_kit())
        kit_fatal("cannot find the kit's folder. Run the mdriver that is in it, or install it.");
    return files_join(files_kit(), name);
}
