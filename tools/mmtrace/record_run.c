#include "record_run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/idmap.h"
#include "driver/support/kit.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, GRACE_SECONDS = 1 };

static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};

static struct record_log *shared;
static volatile pid_t recorded;
static sigset_t stop_signals; /* those that mean "stop", unless we were started ignoring them */
static volatile sig_atomic_t was_stopped;

/* ---- Starting ---- */

static char *find_hook(void)
{
    const char *const beside = files_beside_program("libmmrecord.so");
    const char *const installed = files_beside_program("../lib/libmmrecord.so");
    char *const path = realpath(access(beside, R_OK) == 0 ? beside : installed, NULL);
    if (!path)
        kit_fatal("mmtrace: cannot find %s or %s", beside, installed);
    if (!strpbrk(path, " :")) /* LD_PRELOAD splits at spaces and colons. */
        return path;
    return kit_format("/proc/%ld/fd/%d", (long)getpid(), open(path, O_RDONLY | O_CLOEXEC));
}

static void put_first_in(const char *variable, const char *item)
{
    const char *const others = getenv(variable);
    setenv(variable, others ? kit_format("%s:%s", item, others) : item, 1);
}

/* Returns only if it cannot, with the reason. */
static int become(char *const command[], const char *hook, int log_id)
{
    shared->rings[0].pid = getpid();
    put_first_in("LD_PRELOAD", hook);
    put_first_in("ASAN_OPTIONS", "verify_asan_link_order=0"); /* or it would refuse to run */
    setenv(RECORD_VARIABLE, kit_format(RECORD_VALUE, log_id, 0), 1);
    execvp(command[0], command);
    return errno;
}

/* ---- Signals ---- */

/* The terminal signals the program too. A signal from a process reached only us. */
static void on_signal(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    const int saved_errno = errno;
    if (sigismember(&stop_signals, signal_number))
        was_stopped = true;
    if (signal_number != SIGCHLD && info->si_code != SI_KERNEL && recorded > 0)
        kill(recorded, signal_number);
    shared->bell++;
    errno = saved_errno;
}

/* We outlive any signal that ends the program, to write its trace. */
static void catch_signals(void)
{
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGCHLD, &action, NULL);
    for (size_t i = 0; i < KIT_COUNT(passed_on); i++) {
        struct sigaction old;
        const int number = passed_on[i];
        sigaction(number, &action, &old);
        if (old.sa_handler != SIG_IGN && number != SIGUSR1 && number != SIGUSR2)
            sigaddset(&stop_signals, number);
    }
}

/* ---- Waiting ---- */

/* Reaps whoever has ended, and sets the command's status. Returns whether any child is left. */
static bool reap(int *status)
{
    for (;;) {
        siginfo_t child = {0};
        if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (child.si_pid == 0)
            return true;
        const bool is_command = child.si_pid == recorded;
        if (is_command)
            recorded = 0;
        const int child_status = cleanup_wait(child.si_pid);
        if (is_command)
            *status = child_status;
    }
}

/* Returns at once if the bell has rung since it was `heard`. */
static void collect_and_nap(struct collector *collector, uint32_t *heard)
{
    collect_some(collector);
    record_await(&shared->bell, *heard);
    *heard = shared->bell;
}

/* Each is asked once. When one ends, its own children become ours, and are asked in turn. */
static void signal_orphans(struct idmap *asked, bool by_force)
{
    char *const path = kit_format("/proc/self/task/%ld/children", (long)getpid());
    char *const list = files_read_all(fopen(path, "r"));
    char *rest = list;
    for (long pid; (pid = strtol(rest, &rest, 10)) > 0;)
        if ((*idmap_at(asked, (uint64_t)pid))++ == 0 || by_force)
            kill((pid_t)pid, by_force ? SIGKILL : SIGTERM);
    free(list);
    free(path);
}

/* One that has become another user's cannot be killed, so the wait has an end. */
static void stop_orphans(struct collector *collector)
{
    struct idmap asked = {0};
    const double start = kit_now();
    int unused;
    for (uint32_t heard = shared->bell; reap(&unused) && kit_now() < start + 5 * GRACE_SECONDS;) {
        signal_orphans(&asked, kit_now() > start + GRACE_SECONDS);
        collect_and_nap(collector, &heard);
    }
    idmap_free(&asked);
}

int record_run(char *const command[], struct collector *collector, void (*on_child)(int))
{
    const char *const hook = find_hook();
    int *const exec_error = kit_alloc_shared(sizeof *exec_error);
    shared = collector->log;
    prctl(PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L); /* Orphans come to us, and not to init. */

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    recorded = cleanup_fork(SIGKILL);
    if (recorded == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        *exec_error = become(command, hook, collector->log_id);
        _exit(STATUS_NOT_FOUND);
    }
    catch_signals();
    sigprocmask(SIG_SETMASK, &before, NULL);

    int status = 0;
    for (uint32_t heard = shared->bell; reap(&status) && recorded;)
        collect_and_nap(collector, &heard);
    if (was_stopped)
        stop_orphans(collector);
    collect_end(collector);
    if (*exec_error) {
        fprintf(stderr, "mmtrace: cannot run %s: %s\n", command[0],
                *exec_error == ENOENT ? "command not found" : strerror(*exec_error));
        exit(*exec_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    return status;
}

void record_end_as(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WEXITSTATUS(status));
}
