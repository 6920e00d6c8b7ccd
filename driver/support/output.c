#include "output.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cleanup.h"
#include "files.h"
#include "kit.h"

enum { OPENING_LENGTH = 1024 };

/* The files of this run. An input has no kind. */
static struct known_file {
    char *path;
    const struct output_kind *kind;
} * known;
static size_t known_count;

static void remember(const char *path, const struct output_kind *kind)
{
    known = kit_append(known, known_count, sizeof *known);
    known[known_count++] = (struct known_file){kit_format("%s", path), kind};
}

void output_protect(const char *path)
{
    remember(path, NULL);
}

/* A device, a pipe or our own stdout cannot be replaced, only added to. */
static bool is_special(const char *path)
{
    struct stat info;
    return (stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) ||
           files_same(path, "/dev/stdout") || files_same(path, "/dev/stderr");
}

static bool is_of_kind(const char *path, const struct output_kind *kind)
{
    if (kind->recognise)
        return kind->recognise(path, kind);
    char opening[OPENING_LENGTH + 1] = "";
    FILE *const file = fopen(path, "r");
    if (file) {
        opening[fread(opening, 1, OPENING_LENGTH, file)] = '\0';
        fclose(file);
    }
    for (char *at = opening; *at; at++) /* In some locales, * does not match half a character. */
        *at = (char)(*at & 0x7f);
    for (size_t i = 0; i < KIT_COUNT(kind->patterns) && kind->patterns[i]; i++)
        if (fnmatch(kind->patterns[i], opening, 0) == 0)
            return true;
    return false;
}

static struct output open_draft(const char *path)
{
    struct output output = {.path = realpath(path, NULL)}; /* Write through a link, not over it. */
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!output.path)
        output.path = kit_format("%s", path);
    if (!is_special(path)) {
        output.draft = kit_format("%s.%ld.part", output.path, (long)getpid());
        cleanup_remove_later(output.draft);
    }
    fflush(stdout);
    if (!exists || access(path, W_OK) == 0)
        output.stream = output.draft ? fopen(output.draft, "wx") : fopen(path, "a");
    if (!output.stream)
        kit_fatal("%s: cannot write: %s", path, strerror(errno));
    if (exists && output.draft)
        fchmod(fileno(output.stream), old.st_mode & 0777);
    return output;
}

static bool is_claimed(const char *path, const struct output_kind *kind)
{
    bool claimed = false;
    for (const struct known_file *file = known; file < known + known_count; file++) {
        if (strcmp(path, file->path) != 0 && !files_same(path, file->path))
            continue;
        if (file->kind != kind)
            kit_fatal("%s: refusing to write the %s there: it is %s of this run", path, kind->name,
                      file->kind ? "another output" : "an input");
        claimed = true;
    }
    return claimed;
}

void output_claim(const char *path, const struct output_kind *kind)
{
    if (is_special(path) || is_claimed(path, kind))
        return;
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        kit_fatal("%s: cannot write: it is a folder", path);
    if (exists && old.st_size > 0 && !is_of_kind(path, kind))
        kit_fatal("%s: refusing to overwrite it, since it is not an earlier %s. Choose another "
                  "name, or delete it.",
                  path, kind->name);
    const struct output trial = open_draft(path);
    fclose(trial.stream);
    if (trial.draft)
        unlink(trial.draft);
    free(trial.draft);
    free(trial.path);
    remember(path, kind);
}

struct output output_open(const char *path, const struct output_kind *kind)
{
    output_claim(path, kind);
    return open_draft(path);
}

void output_commit(struct output *output)
{
    const bool had_error = ferror(output->stream);
    if (fclose(output->stream) != 0 || had_error ||
        (output->draft && rename(output->draft, output->path) != 0))
        kit_fatal("%s: cannot write: %s", output->path, strerror(errno));
    free(output->draft);
    free(output->path);
}
