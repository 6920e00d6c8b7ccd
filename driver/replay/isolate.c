/* Runs a job in a child process, under a watchdog, and says how it ended. */
#include "replay.h"

#include <sys/resource.h>

enum { STACK_SIZE = 8 << 20, STACK_SLACK = 1 << 20 };

static const double TICK = 0.01;

static struct {
    bool finished; /* An exit status cannot say this, since an allocator may call exit(0). */
    struct exit_info ending;
} * shared;

struct watchdog {
    const struct job *job;
    double wall, cpu;      /* at the last reading */
    double total, in_call; /* the seconds charged */
    struct position position;
    struct exit_info verdict; /* if it broke a limit */
};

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
    const bool overflowed =
        ending->has_address && stack_top - ending->address < STACK_SIZE + STACK_SLACK;
    ending->kind = overflowed                 ? FAIL_STACK_OVERFLOW
                   : signal_number == SIGABRT ? FAIL_ABORT
                                              : FAIL_CRASH;
    if (ending->frames.count == 0)
        frames_from_signal(&ending->frames, context, overflowed, stack_top);
    signal(signal_number, SIG_DFL); /* On macOS, SA_RESETHAND would not do this for a trap. */
    raise(signal_number);
}

static void catch_signals(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,
                                  SIGABRT, SIGTRAP, SIGALRM, SIGTERM};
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

static void be_child(void *context)
{
    const struct job *const job = ((const struct watchdog *)context)->job;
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

static bool is_same_call(struct position one, struct position other)
{
    return one.stage != STAGE_DRIVER && one.stage != STAGE_END && one.stage == other.stage &&
           one.op == other.op && one.run == other.run;
}

/* The seconds to charge since the last reading: those on a processor, or all of them if asleep. */
static double read_meter(struct watchdog *dog, pid_t child)
{
    const double now = kit_now();
    if (now - dog->wall < TICK / 2) /* Output can wake us far more often. */
        return 0;
    const struct process_state state = system_process_state(child);
    const double ran = fmax(0, state.cpu_seconds - dog->cpu);
    /* A long gap means that we were suspended or starved, which is not the allocator's fault. */
    const double slept = state.is_asleep ? fmin(now - dog->wall, 2 * TICK) : 0;
    dog->wall = now;
    dog->cpu += ran;
    return fmax(ran, slept);
}

static bool is_overdue(pid_t child, void *context)
{
    struct watchdog *const dog = context;
    const struct time_limits limits = dog->job->limits;
    const struct position position = *dog->job->position;
    const double charge = read_meter(dog, child);
    dog->total += charge;
    dog->in_call = is_same_call(position, dog->position) ? dog->in_call + charge : 0;
    dog->position = position;
    if (dog->in_call > limits.one_call ||
        (dog->total > limits.total && dog->in_call > dog->total / 2))
        dog->verdict = (struct exit_info){.kind = FAIL_STUCK, .seconds = dog->in_call};
    else if (dog->total > limits.total)
        dog->verdict = (struct exit_info){.kind = FAIL_TOO_SLOW, .seconds = limits.total};
    return dog->verdict.kind != FAIL_NONE;
}

static void keep_ends(struct captured *output, const struct child *child)
{
    const size_t length = strlen(child->output), head = KIT_MIN(length, OUTPUT_CAP);
    const size_t tail = KIT_MIN(length - head, OUTPUT_CAP);
    *output = (struct captured){.total = child->output_length};
    memcpy(output->head, child->output, head);
    memcpy(output->tail, child->output + length - tail, tail);
    free(child->output);
}

double isolate_seconds_spent(void)
{
    return seconds_spent;
}

struct exit_info isolate_run(const struct job *job, struct captured *output)
{
    struct watchdog dog = {job, .wall = kit_now()};
    shared = kit_alloc_shared(sizeof *shared);
    const struct child child =
        child_run((struct child){.work = be_child, .is_overdue = is_overdue, .context = &dog});
    struct exit_info ending = shared->ending;
    ending.kind = shared->finished  ? FAIL_NONE
                  : child.timed_out ? dog.verdict.kind
                  : !child.signal   ? FAIL_EXIT
                                    : KIT_MAX(ending.kind, FAIL_CRASH);
    ending.code = child.signal ? child.signal : child.status;
    ending.seconds = dog.verdict.seconds;
    seconds_spent += dog.total;
    keep_ends(output, &child);
    kit_free_shared(shared, sizeof *shared);
    return ending;
}
