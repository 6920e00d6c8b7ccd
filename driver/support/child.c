/*
 * The one way to run another program and read its answer. A child leads a process group of its own,
 * so that it can be stopped whole, and so that its own signals do not reach us.
 */
#include "support.h"

#include <poll.h>

enum { TICK_MS = 10, GRACE_SECONDS = 5, STATUS_SIGNAL_BASE = 128 };
enum { KEPT = 2 << 20, BUFFER = 3 * KEPT }; /* bytes at each end of a flood */

struct running {
    struct child *child;
    pid_t pid;
    double start, stopped;
    int pipe_end;
    size_t length; /* of what is kept */
};

_Noreturn static void be_child(const struct child *child, int out)
{
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(child->drops_errors ? open("/dev/null", O_WRONLY) : out, STDERR_FILENO);
    if (child->work) {
        child->work(child->context);
        exit(0);
    }
    const char *const program = child->program ? child->program : child->command.list[0];
    if (!child->folder || chdir(child->folder) == 0)
        execvp(program, (char *const *)(uintptr_t)child->command.list);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
    _exit(STATUS_NOT_FOUND);
}

static struct running start(struct child *child)
{
    int ends[2];
    if (pipe(ends) != 0)
        kit_fatal("this machine cannot make a pipe: %s", strerror(errno));
    const pid_t pid = cleanup_fork(SIGTERM);
    setpgid(pid, 0); /* on both sides, since either may run first */
    if (pid == 0)
        be_child(child, ends[1]);
    close(ends[1]);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    child->output = kit_resize(NULL, BUFFER + 1, 1);
    return (struct running){child, pid, kit_now(), .pipe_end = ends[0]};
}

static bool read_some(struct running *running)
{
    char *const bytes = running->child->output;
    if (running->length == BUFFER) {
        memmove(bytes + KEPT, bytes + BUFFER - KEPT, KEPT);
        running->length = BUFFER - KEPT;
    }
    const ssize_t got = read(running->pipe_end, bytes + running->length, BUFFER - running->length);
    for (ssize_t i = 0; i < got; i++, running->length++, running->child->output_length++)
        if (bytes[running->length] == '\0')
            bytes[running->length] = '?';
    bytes[running->length] = '\0';
    return got > 0;
}

/* SIGTERM comes first, so that the child can clean up, or note where it was. */
static void keep_time(struct running *running)
{
    struct child *const child = running->child;
    const double seconds = kit_now() - running->start;
    if (child->activity && seconds > 1) {
        text_put_lines(stderr, "", child->activity);
        child->activity = NULL;
    }
    if (child->timed_out) {
        if (seconds > running->stopped + GRACE_SECONDS)
            kill(-running->pid, SIGKILL);
        return;
    }
    running->stopped = seconds;
    child->timed_out = child->is_overdue ? child->is_overdue(running->pid, child->context)
                                         : child->most_seconds > 0 && seconds > child->most_seconds;
    if (child->timed_out && kill(-running->pid, SIGTERM) == 0)
        kill(-running->pid, SIGCONT);
}

/* Returns whether the child has ended, and then fills in its answer. */
static bool attend(struct running *running)
{
    siginfo_t ended = {0};
    read_some(running);
    waitid(P_PID, (id_t)running->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0) {
        keep_time(running);
        return false;
    }
    kill(-running->pid, SIGKILL); /* whatever it left running */
    const int status = cleanup_wait(running->pid);
    struct child *const child = running->child;
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->signal ? STATUS_SIGNAL_BASE + child->signal : WEXITSTATUS(status);
    while (read_some(running))
        continue;
    close(running->pipe_end);
    child->output = kit_resize(child->output, running->length + 1, 1);
    return true;
}

void child_run_all(struct child children[], size_t count, const char *label)
{
    const size_t cores = count > 1 ? (size_t)fmax(1, (double)sysconf(_SC_NPROCESSORS_ONLN)) : 1;
    struct running *const running = kit_alloc(cores, sizeof *running);
    struct pollfd *const pipes = kit_alloc(cores, sizeof *pipes);
    if (label && count > 0)
        fprintf(stderr, "%s %zu ", label, count);
    for (size_t next = 0, busy = 0; next < count || busy > 0;) {
        while (next < count && busy < cores)
            running[busy++] = start(&children[next++]);
        for (size_t i = 0; i < busy; i++)
            pipes[i] = (struct pollfd){running[i].pipe_end, POLLIN, 0};
        poll(pipes, (nfds_t)busy, TICK_MS);
        for (size_t i = busy; i-- > 0;) {
            if (!attend(&running[i]))
                continue;
            running[i] = running[--busy];
            if (label)
                fputs(next < count || busy > 0 ? "." : ".\n", stderr);
        }
    }
    free(running);
    free(pipes);
}

struct child child_run(struct child child)
{
    child_run_all(&child, 1, NULL);
    return child;
}
