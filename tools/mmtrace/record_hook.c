/* libmmrecord.so is preloaded into each recorded process, and logs its calls to malloc. */
#include "record_log.h"

#include <alloca.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* The functions that ours stand in front of. */
static struct {
    void *(*malloc)(size_t), *(*valloc)(size_t), *(*pvalloc)(size_t);
    void *(*calloc)(size_t, size_t), *(*aligned_alloc)(size_t, size_t),
        *(*memalign)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} real;
#define FIND_REAL(name) (*(void **)&real.name = dlsym(RTLD_NEXT, #name))

static char log_setting[PATH_MAX - 64]; /* a copy, since a program may clear its environment */
static const char *folder;
static uint64_t most_ops;
static Dl_info library;

/* All zeros in a child of fork, which so starts a log of its own at its first call. */
static struct writer {
    pthread_mutex_t lock; /* The log's order is the order in which threads hold it. */
    struct log *log;
    char path[PATH_MAX]; /* empty until a log has been tried */
} * writer;

/* ---- The log. No descriptor stays open for the program to see. ---- */

static void find_unused_log(char path[PATH_MAX], const char *in_folder)
{
    int number = 0;
    do
        snprintf(path, PATH_MAX, "%s/%d.%d", in_folder, getpid(), number++);
    while (access(path, F_OK) == 0);
}

/* Space is taken now, since a store to a mapping on a full disk would kill the program. */
static void create_log(void)
{
    find_unused_log(writer->path, folder);
    const int file = open(writer->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct log *log = MAP_FAILED;
    if (sizeof *log <= limit_on(RLIMIT_FSIZE) && posix_fallocate(file, 0, sizeof *log) == 0)
        log = mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (log == MAP_FAILED)
        return;
    const int command = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (read(command, log->command, sizeof log->command - 1) <= 0)
        log->command[0] = '?';
    close(command);
    log->pid = getpid();
    writer->log = log;
}

/* A write past `ulimit -f` would kill the program, so the limit is checked first. */
static void write_buffer(void)
{
    struct log *const log = writer->log;
    if (log_offset(log->events) > limit_on(RLIMIT_FSIZE)) {
        log->error = EFBIG;
        return;
    }
    errno = ENOSPC; /* what a short write means */
    const int file = open(writer->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || write(file, log->buffer, sizeof log->buffer) != sizeof log->buffer)
        log->error = errno;
    close(file);
}

/* Unlike a call on a file, malloc is no place to cancel a thread, and free leaves errno alone. */
static void do_unnoticed(void (*work)(void))
{
    const int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    work();
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

/* Needs the lock. */
static void log_event(const void *before, const void *after, size_t size)
{
    if (!writer->path[0])
        do_unnoticed(create_log);
    struct log *const log = writer->log;
    if (!log)
        return;
    if (!log->error && log->allocations < most_ops) {
        const uint32_t number = log->events;
        log->buffer[number % BUFFER_EVENTS] =
            (struct event){(uintptr_t)before & ADDRESS_MASK, (uintptr_t)after & ADDRESS_MASK,
                           (uint32_t)KIT_MIN(size, UINT32_MAX)};
        atomic_store_explicit(&log->events, number + 1, memory_order_release);
        if ((number + 1) % BUFFER_EVENTS == 0)
            do_unnoticed(write_buffer);
    }
    /* A child of fork may free more than it allocates. Those were its parent's, and are no ops. */
    const bool frees = before && log->live > 0, allocates = after != NULL;
    log->live = log->live + allocates - frees;
    log->allocations += allocates;
    log->ops += allocates || frees;
}

/* ---- Starting ---- */

static void forget_parent(void)
{
    memset(writer, 0, sizeof *writer);
}

static void find_real_functions(void)
{
    FIND_REAL(malloc);
    FIND_REAL(free);
    FIND_REAL(calloc);
    FIND_REAL(realloc);
    FIND_REAL(posix_memalign);
    FIND_REAL(aligned_alloc);
    FIND_REAL(memalign);
    FIND_REAL(valloc);
#ifdef __GLIBC__
    FIND_REAL(pvalloc);
#endif
    FIND_REAL(execve);
    FIND_REAL(execvpe);
    FIND_REAL(posix_spawn);
    FIND_REAL(posix_spawnp);
}

static void set_up(void)
{
    find_real_functions();
    const char *const value = getenv(LOG_VARIABLE);
    if (!value || !strchr(value, ':') || strlen(value) + sizeof LOG_VARIABLE >= sizeof log_setting)
        return;
    void *const memory =
        mmap(NULL, sizeof *writer, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED)
        return;
    pthread_atfork(NULL, NULL, forget_parent);
    madvise(memory, sizeof *writer, MADV_WIPEONFORK); /* A bare clone runs no such handler. */
    stpcpy(stpcpy(log_setting, LOG_VARIABLE "="), value);
    most_ops = strtoull(value, NULL, 10);
    folder = strchr(log_setting, ':') + 1;

    /* A program with its own malloc gets no log unless it calls ours, and so is reported. */
    Dl_info first_malloc = {0};
    dladdr(&library, &library);
    dladdr(dlsym(RTLD_DEFAULT, "malloc"), &first_malloc);
    writer = memory;
    if (first_malloc.dli_fbase == library.dli_fbase)
        do_unnoticed(create_log);
}

/* Another library's constructor may run before this one, so every way in calls it too. */
__attribute__((constructor)) static void start(void)
{
    static bool started;
    if (started)
        return;
    started = true;
    const int saved_errno = errno;
    set_up();
    errno = saved_errno;
}

/* ---- The malloc family ---- */

/* Only the outermost call counts: one libc's calloc calls malloc, and so may a signal handler. */
static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

static void enter(void)
{
    start();
    depth++;
}

static bool lock_if_logged(void)
{
    return depth == 1 && writer && pthread_mutex_lock(&writer->lock) == 0;
}

static void note(const void *before, const void *after, size_t size)
{
    if ((before || after) && lock_if_logged()) {
        log_event(before, after, size);
        pthread_mutex_unlock(&writer->lock);
    }
}

static void *leave_with(void *block, size_t size)
{
    note(NULL, block, size);
    depth--;
    return block;
}

void *malloc(size_t size)
{
    enter();
    return leave_with(real.malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    enter(); /* An older dlsym calls calloc, and copes with NULL. */
    return leave_with(real.calloc ? real.calloc(count, size) : NULL, count * size);
}

void free(void *block)
{
    if (!block)
        return;
    enter();
    note(block, NULL, 0); /* first, since another thread may be given this address at once */
    real.free(block);
    depth--;
}

/* It both frees and allocates, so it keeps its place in the log by holding the lock throughout. */
void *realloc(void *block, size_t size)
{
    enter();
    const bool is_logged = lock_if_logged();
    void *const moved = real.realloc(block, size);
    if (is_logged && (moved || (block && size == 0)))
        log_event(block, moved, size);
    if (is_logged)
        pthread_mutex_unlock(&writer->lock);
    depth--;
    return moved;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    enter();
    const int error = real.posix_memalign(block, alignment, size);
    leave_with(error == 0 ? *block : NULL, size);
    return error;
}

void *aligned_alloc(size_t alignment, size_t size)
{
    enter();
    return leave_with(real.aligned_alloc(alignment, size), size);
}

void *memalign(size_t alignment, size_t size)
{
    enter();
    return leave_with(real.memalign(alignment, size), size);
}

void *valloc(size_t size)
{
    enter();
    return leave_with(real.valloc(size), size);
}

#ifdef __GLIBC__
void *pvalloc(size_t size)
{
    enter();
    return leave_with(real.pvalloc(size), size);
}
#endif

/* ---- Starting other programs. A child of vfork may do this, so memory is from the stack. ---- */

/* A call to exec or to posix_spawn, less its environment. */
struct launch {
    const char *name;
    char *const *words;
    __typeof__(execve) *exec;
    __typeof__(posix_spawn) *spawn;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int launch_as_asked(struct launch call, char *const environment[])
{
    if (call.exec)
        return call.exec(call.name, call.words, environment);
    return call.spawn(call.child, call.name, call.actions, call.attributes, call.words,
                      environment);
}

/* An exec leaves the name first, since it does not return. A spawn must learn the pid first. */
static int launch_and_leave_name(struct launch call, char *const environment[],
                                 const char *in_folder)
{
    char link[PATH_MAX + sizeof NAME_SUFFIX];
    if (call.exec) {
        find_unused_log(link, in_folder);
        stpcpy(link + strlen(link), NAME_SUFFIX);
        const bool is_left = symlink(call.name, link) == 0;
        launch_as_asked(call, environment);
        const int error = errno;
        if (is_left)
            unlink(link);
        errno = error;
        return -1;
    }
    pid_t unwanted;
    call.child = call.child ? call.child : &unwanted;
    const int error = launch_as_asked(call, environment);
    if (error)
        return error;
    snprintf(link, sizeof link, "%s/%d.0" NAME_SUFFIX, in_folder, *call.child);
    (void)!symlink(call.name, link); /* If it fails, only a report is lost. */
    return 0;
}

/* Puts the hook back into the environment, for as long as the recording lasts. */
static int launch(struct launch call, char *const environment[])
{
    if (!writer || access(folder, F_OK) != 0)
        return launch_as_asked(call, environment);
    size_t count = 0, kept = 0;
    while (environment && environment[count])
        count++;
    char **const entries = alloca((count + 3) * sizeof *entries);
    char *setting = log_setting;
    const char *others = "";
    for (size_t i = 0; i < count; i++)
        if (strncmp(environment[i], "LD_PRELOAD=", sizeof "LD_PRELOAD") == 0)
            others = environment[i] + sizeof "LD_PRELOAD";
        else if (strncmp(environment[i], LOG_VARIABLE "=", sizeof LOG_VARIABLE) != 0)
            entries[kept++] = environment[i];
        else if (strchr(environment[i], ':'))
            setting = environment[i]; /* It may be that of an mmtrace within ours. */

    const char *const hook = strstr(others, library.dli_fname) ? "" : library.dli_fname;
    char *const preload = alloca(sizeof "LD_PRELOAD=:" + strlen(hook) + strlen(others));
    sprintf(preload, "LD_PRELOAD=%s%s%s", hook, hook[0] && others[0] ? ":" : "", others);
    entries[kept++] = preload;
    entries[kept++] = setting;
    entries[kept] = NULL;
    return launch_and_leave_name(call, entries, strchr(setting, ':') + 1);
}

int execve(const char *path, char *const words[], char *const environment[])
{
    start();
    return launch((struct launch){path, words, .exec = real.execve}, environment);
}

int execvpe(const char *file, char *const words[], char *const environment[])
{
    start();
    return launch((struct launch){file, words, .exec = real.execvpe}, environment);
}

int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

int execvp(const char *file, char *const words[])
{
    return execvpe(file, words, environ);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    start();
    return launch((struct launch){path, words, NULL, real.posix_spawn, child, actions, attributes},
                  environment);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const words[],
                 char *const environment[])
{
    start();
    return launch((struct launch){file, words, NULL, real.posix_spawnp, child, actions, attributes},
                  environment);
}
