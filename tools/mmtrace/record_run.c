/* Runs the recorded command so that its input, output, signals and exit status stay its own. */
#include "mmtrace.h"
#include "record_log.h"

enum { STATUS_CANNOT_RUN = 126, GRACE_SECONDS = 1, NAP_MICROSECONDS = 20000 };

static volatile pid_t recorded;
static sigset_t stop_signals; /* those that mean "stop", unless we were started ignoring them */
static volatile sig_atomic_t was_stopped;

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
static int exec_with_hook(char *const command[], const char *hook, const char *folder,
                          size_t most_ops)
{
    put_first_in("LD_PRELOAD", hook);
    put_first_in("ASAN_OPTIONS", "verify_asan_link_order=0"); /* or it would refuse to run */
    setenv(LOG_VARIABLE, kit_format("%zu:%s", most_ops, folder), 1);
    if (symlink(command[0], kit_format("%s/%d.0" NAME_SUFFIX, folder, getpid())) == 0)
        execvp(command[0], command);
    return errno;
}

/* The terminal signals the program too. A signal from a process reached only us. */
static void on_signal(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    const int saved_errno = errno;
    if (sigismember(&stop_signals, signal_number))
        was_stopped = true;
    if (info->si_code != SI_KERNEL && recorded > 0)
        kill(recorded, signal_number);
    errno = saved_errno;
}

/* We outlive any signal that ends the program, to write its trace. */
static void catch_signals(void)
{
    static const int passed_on[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < KIT_COUNT(passed_on); i++) {
        struct sigaction old;
        const int number = passed_on[i];
        sigaction(number, &action, &old);
        if (old.sa_handler != SIG_IGN && number != SIGUSR1 && number != SIGUSR2)
            sigaddset(&stop_signals, number);
    }
}

bool record_is_mapped(long pid, const char *part_of_path)
{
    char *const mappings = files_read(kit_format("/proc/%ld/maps", pid));
    const bool is_mapped = strstr(mappings, part_of_path) != NULL;
    free(mappings);
    return is_mapped;
}

/* Descendants have a log mapped, if only a parent's. Each is asked once, and later killed. */
static void stop_descendants(const char *folder)
{
    struct idmap asked = {0};
    const double start = kit_now();
    /* One that has become another user's cannot be killed, so the wait has an end. */
    for (bool any = true; any && kit_now() < start + 5 * GRACE_SECONDS;) {
        usleep(NAP_MICROSECONDS); /* One that is just starting has no log yet. */
        const bool by_force = kit_now() > start + GRACE_SECONDS;
        struct words processes;
        files_list("/proc", &processes);
        any = false;
        for (size_t i = 0; i < processes.count; i++) {
            const long pid = strtol(processes.list[i], NULL, 10);
            if (pid <= 0 || !record_is_mapped(pid, files_name(folder)))
                continue;
            any = true;
            if ((*idmap_at(&asked, (uint64_t)pid))++ == 0 || by_force)
                kill((pid_t)pid, by_force ? SIGKILL : SIGTERM);
        }
    }
}

int record_run(char *const command[], const char *log_folder, size_t most_ops,
               void (*on_child)(int))
{
    const char *const hook = find_hook();
    int *const exec_error = kit_alloc_shared(sizeof *exec_error);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    recorded = cleanup_fork(SIGKILL);
    if (recorded == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        *exec_error = exec_with_hook(command, hook, log_folder, most_ops);
        _exit(STATUS_NOT_FOUND);
    }
    catch_signals();
    sigprocmask(SIG_SETMASK, &before, NULL);

    const int status = cleanup_wait(recorded);
    recorded = 0;
    if (was_stopped)
        stop_descendants(log_folder);
    if (*exec_error) {
        fprintf(stderr, "mmtrace: cannot run %s: %s\n", command[0],
                *exec_error == ENOENT ? "command not found" : strerror(*exec_error));
        exit(*exec_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    return status;
}
