#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit.h"

/* A device, a pipe or our own stdout cannot be replaced, only added to. */
static bool is_special(const char *path)
{
    struct stat info;
    return (stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) ||
           kit_same_file(path, "/dev/stdout") || kit_same_file(path, "/dev/stderr");
}

struct output output_open(const char *path)
{
    struct output output = {.path = realpath(path, NULL)}; /* Write through a link, not over it. */
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!output.path)
        output.path = kit_format("%s", path);
    if (exists && S_ISDIR(old.st_mode))
        kit_fatal("%s: cannot write: it is a folder", path);
    if (!is_special(path))
        output.draft = kit_format("%s.%ld.part", output.path, (long)getpid());
    fflush(stdout);
    if (!exists || access(path, W_OK) == 0)
        output.stream = output.draft ? fopen(output.draft, "wx") : fopen(path, "a");
    if (!output.stream)
        kit_fatal("%s: cannot write: %s", path, strerror(errno));
    if (exists && output.draft)
        fchmod(fileno(output.stream), old.st_mode & 0777);
    return output;
}

static void forget(struct output *output)
{
    if (output->draft)
        unlink(output->draft);
    free(output->draft);
    free(output->path);
}

void output_commit(struct output *output)
{
    const bool had_error = ferror(output->stream);
    const bool written = fclose(output->stream) == 0 && !had_error &&
                         (!output->draft || rename(output->draft, output->path) == 0);
    char *const problem =
        written ? NULL : kit_format("%s: cannot write: %s", output->path, strerror(errno));
    forget(output);
    if (problem)
        kit_fatal("%s", problem);
}

void output_require_writable(const char *path)
{
    if (is_special(path))
        return;
    struct output trial = output_open(path);
    fclose(trial.stream);
    forget(&trial);
}
