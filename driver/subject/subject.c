#include "subject.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/system.h"
#include "driver/support/text.h"

static int libc_init(void)
{
    return 1;
}

const struct subject *subject_libc(void)
{
    static const struct subject libc = {
        .init = libc_init, .allocate = malloc, .release = free, .resize = realloc};
#ifdef __GLIBC__
    /* The simulated heap makes no system calls either. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
    return &libc;
}

const char *subject_edition_name(const struct subject *subject)
{
    const int edition = subject->edition;
    return edition == SUBJECT_CLASSIC ? "classic" : edition == SUBJECT_2013 ? "2013" : "2016";
}

const char *subject_source(const struct subject *subject)
{
    const struct subject_build *const build = subject->build;
    return files_same(build->source, build->path) ? build->source : build->path;
}

int subject_is_stale(const struct subject *subject)
{
    char *const program = system_program_path();
    struct stat built, source;
    const bool is_stale = stat(program, &built) == 0 && stat(subject->build->path, &source) == 0 &&
                          source.st_mtime > built.st_mtime && source.st_mtime <= time(NULL);
    free(program);
    return is_stale;
}

int subject_has_file(const struct subject *subject, const char *file)
{
    const char *const name = files_name(file);
    return strcmp(name, files_name(subject->build->source)) == 0 ||
           text_has_word(subject->build->files, name);
}

char *subject_title(const struct subject *subject, size_t alignment)
{
    return kit_format("%s (%s%s, %zu-bit, alignment %zu)", subject_source(subject),
                      subject->policy ? "the kit's own solution, " : subject_edition_name(subject),
                      subject->policy ? subject->policy : " edition", sizeof(void *) * CHAR_BIT,
                      alignment);
}
