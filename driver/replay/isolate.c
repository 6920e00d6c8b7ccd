/* Runs a job in a child process, under a watchdog, and says how it ended. */
#include "replay.h"

#include <poll.h>
#include <sys/resource.h>

enum {
    TICK_MS = 10,
    GRACE_MS = 5000, /* for a stuck child to note where it is */
    STACK_SIZE = 8 << 20,
    STACK_SLACK = 1 << 20,
    STOP_SIGNAL = SIGVTALRM, /* SIGALRM may be the sampler's. */
};

/* What the child leaves for its parent. */
static struct {
    bool finished; /* An exit status cannot say this, since an allocator may call exit(0). */
    struct exit_info ending;
} * shared;
static uintptr_t stack_top;
static double seconds_spent;

/* ---- In the child ---- */

/* Under a debugger there is no child, and so nobody to tell. */
void isolate_note_callers(const void *frame)
{
    if (stack_top)
        frames_from_call(&shared->ending.frames, frame, stack_top);
}

static void on_signal(int signal_number, siginfo_t *info, void *context)
{
    struct exit_info *const ending = &shared->ending;
    const bool is_memory_fault = signal_number == SIGSEGV || signal_number == SIGBUS;
    ending->has_address =
        is_memory_fault && (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR);
    ending->address = (uintptr_t)info->si_addr;
    ending->overflowed_stack =
        ending->has_address && stack_top - ending->address < STACK_SIZE + STACK_SLACK;
    if (ending->frames.count == 0)
        frames_from_signal(&ending->frames, context, ending->overflowed_stack, stack_top);
    signal(signal_number, SIG_DFL); /* On macOS, SA_RESETHAND would not do this for a trap. */
    raise(signal_number);
}

static void catch_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,
                                  SIGABRT, SIGTRAP, SIGALRM, STOP_SIGNAL};
    static char spare_stack[1 << 17]; /* The usual one may be what overflowed. */
    const stack_t stack = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaltstack(&stack, NULL);
    for (size_t i = 0; i < KIT_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most) {
        limit.rlim_cur = most;
        setrlimit(resource, &limit);
    }
}

_Noreturn static void be_child(const struct job *job, int output)
{
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0); /* A crash must not swallow the last printf. */
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_STACK, STACK_SIZE);
    lower_limit(RLIMIT_CPU, (rlim_t)job->limits.total + 5); /* in case the parent is killed */
    stack_top = (uintptr_t)__builtin_frame_address(0);
    catch_signals();
    job->run(job->context);
    shared->finished = true;
    _exit(0);
}

/* ---- In the parent ---- */

static void keep_output(struct captured *output, const char *bytes, size_t length)
{
    const size_t head_length = strlen(output->head);
    const size_t to_head = KIT_MIN(length, OUTPUT_CAP - head_length);
    memcpy(output->head + head_length, bytes, to_head);

    const size_t to_tail = length - to_head;
    const size_t tail_length = strlen(output->tail);
    const size_t kept = KIT_MIN(tail_length, OUTPUT_CAP - to_tail);
    memmove(output->tail, output->tail + tail_length - kept, kept);
    memcpy(output->tail + kept, bytes + to_head, to_tail);
    output->total += length;
}

/* Waits up to a tick for output. Returns false once the child has gone. */
static bool listen_to(int pipe_end, struct captured *output)
{
    struct pollfd waiting = {.fd = pipe_end, .events = POLLIN};
    if (poll(&waiting, 1, TICK_MS) <= 0)
        return true;
    char bytes[OUTPUT_CAP];
    const ssize_t length = read(pipe_end, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++)
        if (bytes[i] == '\0')
            bytes[i] = '?';
    if (length > 0)
        keep_output(output, bytes, (size_t)length);
    return length > 0;
}

static bool is_same_call(struct position one, struct position other)
{
    return one.stage != STAGE_DRIVER && one.stage != STAGE_END && one.stage == other.stage &&
           one.op == other.op && one.run == other.run;
}

struct meter {
    double wall, cpu; /* at the last reading */
};

/* The seconds to charge since the last reading: those on a processor, or all of them if asleep. */
static double read_meter(struct meter *meter, pid_t child)
{
    const double now = kit_now();
    if (now - meter->wall < 1e-3 * TICK_MS / 2) /* Output can wake us far more often. */
        return 0;
    const struct process_state state = system_process_state(child);
    const double ran = fmax(0, state.cpu_seconds - meter->cpu);
    /* A long gap means that we were suspended or starved, which is not the allocator's fault. */
    const double slept = state.is_asleep ? fmin(now - meter->wall, 2e-3 * TICK_MS) : 0;
    *meter = (struct meter){now, meter->cpu + ran};
    return fmax(ran, slept);
}

/* Returns when the child has gone or has broken a time limit, and says which. */
static struct exit_info watch(const struct job *job, pid_t child, int pipe_end,
                              struct captured *output)
{
    struct position before = *job->position;
    struct meter meter = {.wall = kit_now()};
    double total = 0, in_call = 0;
    while (listen_to(pipe_end, output)) {
        const double charge = read_meter(&meter, child);
        const struct position position = *job->position;
        total += charge;
        seconds_spent += charge;
        in_call = is_same_call(position, before) ? in_call + charge : 0;
        if (in_call > job->limits.one_call || (total > job->limits.total && in_call > total / 2))
            return (struct exit_info){.how = ENDED_STUCK, .seconds = in_call};
        if (total > job->limits.total)
            return (struct exit_info){.how = ENDED_TOO_SLOW, .seconds = job->limits.total};
        before = position;
    }
    return (struct exit_info){.how = ENDED_WELL};
}

static void stop(pid_t child, int pipe_end, struct captured *output)
{
    kill(child, STOP_SIGNAL);
    kill(child, SIGCONT);
    const double deadline = kit_now() + 1e-3 * GRACE_MS;
    while (listen_to(pipe_end, output) && kit_now() < deadline)
        continue;
    kill(child, SIGKILL);
}

double isolate_seconds_spent(void)
{
    return seconds_spent;
}

struct exit_info isolate_run(const struct job *job, struct captured *output)
{
    int ends[2];
    shared = kit_alloc_shared(sizeof *shared);
    memset(output, 0, sizeof *output);
    if (pipe(ends) != 0)
        kit_fatal("this machine cannot make a pipe: %s", strerror(errno));
    const pid_t child = cleanup_fork(SIGKILL);
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        be_child(job, ends[1]);

    const struct exit_info watched = watch(job, child, ends[0], output);
    if (watched.how != ENDED_WELL)
        stop(child, ends[0], output);
    close(ends[0]);
    const int status = cleanup_wait(child);
    const bool finished = shared->finished;
    struct exit_info ending = shared->ending;
    kit_free_shared(shared, sizeof *shared);
    if (finished)
        return (struct exit_info){.how = ENDED_WELL};

    ending.how = WIFSIGNALED(status) ? ENDED_BY_SIGNAL : ENDED_BY_EXIT;
    ending.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (watched.how != ENDED_WELL) {
        ending.how = watched.how;
        ending.seconds = watched.seconds;
    }
    return ending;
}
