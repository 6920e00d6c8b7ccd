/* Loads an allocator, and says what it is. */
#include "allocator.h"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static struct allocator *load(const char *module)
{
    void *const handle = dlopen(module, RTLD_NOW | RTLD_LOCAL);
    const struct allocator *const exported = handle ? dlsym(handle, "mdriver_allocator") : NULL;
    if (!exported)
        kit_fatal("this machine cannot load the allocator that it built: %s", dlerror());
    struct allocator *const allocator = kit_alloc(1, sizeof *allocator);
    *allocator = *exported;
    allocator->code.path = module;
    return allocator;
}

const struct allocator *allocator_load(const char *module)
{
    struct allocator *const allocator = load(module);
    const char *const timed = kit_format(ALLOCATOR_TIMED, module);
    allocator->timed = access(timed, F_OK) == 0 ? load(timed) : NULL;
    return allocator;
}

static int libc_init(void)
{
    return 1;
}

const struct allocator *allocator_libc(void)
{
    static const struct mdriver_adapter functions = {
        .init = libc_init, .allocate = malloc, .release = free, .resize = realloc};
    static const struct allocator libc = {.mm = &functions};
#ifdef __GLIBC__
    /* The simulated heap makes no system calls either. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
#endif
    return &libc;
}

const char *allocator_edition_name(const struct allocator *allocator)
{
    const int edition = allocator->mm->edition;
    return edition == MDRIVER_CLASSIC ? "classic" : edition == MDRIVER_2013 ? "2013" : "2016";
}

char *allocator_title(const struct allocator *allocator, size_t alignment)
{
    const char *const policy = allocator->mm->policy;
    return kit_format("%s (%s%s, %zu-bit, alignment %zu)", allocator_source(allocator),
                      policy ? "the kit's own solution, " : allocator_edition_name(allocator),
                      policy ? policy : " edition", sizeof(void *) * CHAR_BIT, alignment);
}

const char *allocator_source(const struct allocator *allocator)
{
    return files_same(allocator->source, allocator->path) ? allocator->source : allocator->path;
}

bool allocator_is_stale(const struct allocator *allocator)
{
    struct stat built, source;
    return !allocator->code.path && stat(system_program_path(), &built) == 0 &&
           stat(allocator->path, &source) == 0 && source.st_mtime > built.st_mtime &&
           source.st_mtime <= time(NULL);
}

bool allocator_has_file(const struct allocator *allocator, const char *file)
{
    const char *const name = files_name(file);
    char word[NAME_MAX + 3];
    snprintf(word, sizeof word, " %s ", name);
    return strcmp(name, files_name(allocator->source)) == 0 || strstr(allocator->files, word);
}
