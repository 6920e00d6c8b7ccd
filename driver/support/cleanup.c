/* Leaves no child running and no scratch file behind, whether we exit or are told to stop. */
#include "support.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/* These change only while the signals are held, so the handler never sees them half made. */
static struct cleanup {
    pid_t child;
    int stop_signal;
    char *path; /* NULL for a child */
} * cleanups;
static size_t cleanup_count;
static pid_t owner; /* A child has a copy of the list, but the cleanups are not its own. */

static void remove_tree(const char *path)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return;
    const pid_t remover = fork(); /* A signal handler may not walk a folder itself. */
    if (remover == 0) {
        execlp("rm", "rm", "-rf", "--", path, (char *)NULL);
        _exit(1);
    }
    waitpid(remover, NULL, 0);
}

/* A child that leads a process group is stopped with all of it. */
static void clean_up(void)
{
    if (getpid() != owner)
        return;
    for (size_t i = 0; i < cleanup_count; i++)
        if (!cleanups[i].path && kill(-cleanups[i].child, cleanups[i].stop_signal) != 0)
            kill(cleanups[i].child, cleanups[i].stop_signal);
    for (size_t i = 0; i < cleanup_count; i++)
        if (!cleanups[i].path)
            waitpid(cleanups[i].child, NULL, 0);
    for (size_t i = 0; i < cleanup_count; i++)
        if (cleanups[i].path)
            remove_tree(cleanups[i].path);
    cleanup_count = 0;
}

static void on_stop(int signal_number)
{
    clean_up();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static sigset_t stop_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < KIT_COUNT(stop_signals); i++)
        sigaddset(&set, stop_signals[i]);
    return set;
}

static void take_charge(void)
{
    const struct sigaction action = {.sa_handler = on_stop, .sa_mask = stop_set()};
    for (size_t i = 0; i < KIT_COUNT(stop_signals); i++) {
        struct sigaction old;
        if (sigaction(stop_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(stop_signals[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL); /* If it was inherited as ignored, waitpid has no status. */
    atexit(clean_up);
    cleanup_count = 0;
    owner = getpid();
}

static sigset_t hold_signals(void)
{
    const sigset_t held = stop_set();
    sigset_t before;
    sigprocmask(SIG_BLOCK, &held, &before);
    if (owner != getpid())
        take_charge();
    return before;
}

pid_t cleanup_fork(int stop_signal)
{
    fflush(NULL);
    const sigset_t before = hold_signals();
    const pid_t child = fork();
    if (child < 0)
        kit_fatal("this machine cannot start another process: %s", strerror(errno));
    if (child > 0)
        KIT_PUSH(cleanups, cleanup_count, (struct cleanup){child, stop_signal, NULL});
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

int cleanup_wait(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    const sigset_t before = hold_signals();
    for (size_t i = 0; i < cleanup_count; i++)
        if (cleanups[i].child == child)
            cleanups[i] = cleanups[--cleanup_count];
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

void cleanup_remove_later(const char *path)
{
    const sigset_t before = hold_signals();
    KIT_PUSH(cleanups, cleanup_count, (struct cleanup){.path = kit_format("%s", path)});
    sigprocmask(SIG_SETMASK, &before, NULL);
}

char *cleanup_scratch_path(const char *name)
{
    static char *folder;
    static unsigned count;
    if (!folder) {
        const char *const parent = getenv("TMPDIR");
        folder = kit_format("%s/mdriver.XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
        const sigset_t before = hold_signals();
        if (!mkdtemp(folder))
            kit_fatal("cannot make the scratch folder %s: %s", folder, strerror(errno));
        cleanup_remove_later(folder);
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    return kit_format("%s/%ld.%u-%s", folder, (long)getpid(), ++count, name);
}
