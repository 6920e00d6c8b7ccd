#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit.h"

static bool is_special(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

struct output output_open(const char *path)
{
    struct output output = {.path = realpath(path, NULL)}; /* Write through a link, not over it. */
    struct stat info;
    if (!output.path)
        output.path = kit_format("%s", path);
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        kit_fatal("%s: cannot write: it is a folder", path);
    if (!is_special(path))
        output.draft = kit_format("%s.%ld.part", output.path, (long)getpid());
    output.stream = output.draft ? fopen(output.draft, "wx") : fopen(path, "w");
    if (!output.stream)
        kit_fatal("%s: cannot write: %s", path, strerror(errno));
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
