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
    struct stream {
        int pipe_end;
        char *bytes;
        size_t length;
        uint64_t total;
    } streams[2];
};

_Noreturn static void be_child(const struct child *child, int out, int err)
{
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(child->parts_errors ? err : out, STDERR_FILENO);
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
    int pipes[2][2];
    if (pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0)
        kit_fatal("this machine cannot make a pipe: %s", strerror(errno));
    struct running running = {child, cleanup_fork(SIGTERM), .start = kit_now()};
    setpgid(running.pid, 0); /* on both sides, since either may run first */
    if (running.pid == 0)
        be_child(child, pipes[0][1], pipes[1][1]);
    for (int i = 0; i < 2; i++) {
        close(pipes[i][1]);
        fcntl(pipes[i][0], F_SETFL, O_NONBLOCK);
        running.streams[i] = (struct stream){pipes[i][0], kit_resize(NULL, BUFFER, 1), 0, 0};
    }
    return running;
}

static bool read_some(struct stream *stream)
{
    if (stream->length == BUFFER) {
        memmove(stream->bytes + KEPT, stream->bytes + BUFFER - KEPT, KEPT);
        stream->length = BUFFER - KEPT;
    }
    const ssize_t got =
        read(stream->pipe_end, stream->bytes + stream->length, BUFFER - stream->length);
    for (ssize_t i = 0; i < got; i++, stream->length++)
        if (stream->bytes[stream->length] == '\0')
            stream->bytes[stream->length] = '?';
    stream->total += got > 0 ? (size_t)got : 0;
    return got > 0;
}

static char *read_the_rest(struct stream *stream)
{
    while (read_some(stream))
        continue;
    close(stream->pipe_end);
    char *const text = kit_format("%.*s", (int)stream->length, stream->bytes);
    free(stream->bytes);
    return text;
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
    read_some(&running->streams[0]);
    read_some(&running->streams[1]);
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
    child->output = read_the_rest(&running->streams[0]);
    child->errors = read_the_rest(&running->streams[1]);
    child->output_length = running->streams[0].total;
    return true;
}

void child_run_all(struct child children[], size_t count, const char *label)
{
    const size_t cores = count > 1 ? (size_t)fmax(1, (double)sysconf(_SC_NPROCESSORS_ONLN)) : 1;
    struct running *const running = kit_alloc(cores, sizeof *running);
    struct pollfd *const pipes = kit_alloc(2 * cores, sizeof *pipes);
    if (label && count > 0)
        fprintf(stderr, "%s %zu ", label, count);
    for (size_t next = 0, busy = 0; next < count || busy > 0;) {
        while (next < count && busy < cores)
            running[busy++] = start(&children[next++]);
        for (size_t i = 0; i < 2 * busy; i++)
            pipes[i] = (struct pollfd){running[i / 2].streams[i % 2].pipe_end, POLLIN, 0};
        poll(pipes, (nfds_t)(2 * busy), TICK_MS);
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
