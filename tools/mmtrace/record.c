#include "record.h"

#include "driver/support/kit.h"

#ifndef __linux__

void record_command(char *const command[], const char *path, uint64_t most_ops, const char *program)
{
    kit_fatal("mmtrace: recording needs Linux");
}

#else

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "composer.h"
#include "driver/support/files.h"
#include "driver/support/output.h"
#include "driver/support/text.h"
#include "record_log.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    SPARE_EVENTS = 64, /* for those that are not ops, such as a program's start */
};

/* ---- Running the program ---- */

/* A name for one of our files that the program can open, though it inherits no descriptor. */
static char *path_to(int file)
{
    return kit_format("/proc/%ld/fd/%d", (long)getpid(), file);
}

static char *find_hook(const char *program)
{
    const char *const beside = files_beside_program("libmmrecord.so");
    const char *const installed = files_beside_program("../lib/libmmrecord.so");
    char *const path = realpath(access(beside, R_OK) == 0 ? beside : installed, NULL);
    if (!path)
        kit_fatal("mmtrace: cannot find %s or %s", beside, installed);
    /* LD_PRELOAD splits at spaces and colons. */
    return strpbrk(path, " :") ? path_to(open(path, O_RDONLY | O_CLOEXEC)) : path;
}

static struct record_log *create_log(uint64_t capacity, char **path)
{
    const size_t size = sizeof(struct record_log) + (size_t)capacity * sizeof(struct record_event);
    const int file = memfd_create("mmtrace", MFD_CLOEXEC); /* Only the pages written cost memory. */
    struct record_log *const log =
        file >= 0 && ftruncate(file, (off_t)size) == 0
            ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    if (log == MAP_FAILED)
        kit_fatal("mmtrace: cannot make room for the log (try --max-ops): %s", strerror(errno));
    log->capacity = capacity;
    *path = path_to(file);
    return log;
}

_Noreturn static void become(char *const command[], const char *hook, const char *log_path,
                             int *exec_error)
{
    const char *const others = getenv("LD_PRELOAD");
    setenv("LD_PRELOAD", others ? kit_format("%s:%s", hook, others) : hook, 1);
    setenv(RECORD_LOG_VARIABLE, log_path, 1);
    setenv(RECORD_PID_VARIABLE, kit_format("%ld", (long)getpid()), 1);
    execvp(command[0], command);
    *exec_error = errno;
    _exit(STATUS_NOT_FOUND);
}

static pid_t recorded;

/* The terminal signals the program too. A signal from a process reached only us. */
static void pass_on(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_code != SI_KERNEL && recorded > 0)
        kill(recorded, signal_number);
}

/* Returns the program's wait status. We outlive any signal that ends it, to write the trace. */
static int run(char *const command[], const char *hook, const char *log_path)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM};
    int *const exec_error = kit_alloc_shared(sizeof *exec_error);
    void (*const inherited)(int) = signal(SIGCHLD, SIG_DFL); /* If ignored, there is no status. */
    recorded = fork();
    if (recorded < 0)
        kit_fatal("mmtrace: cannot start %s: %s", command[0], strerror(errno));
    if (recorded == 0) {
        signal(SIGCHLD, inherited);
        become(command, hook, log_path, exec_error);
    }
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < KIT_COUNT(signals); i++)
        sigaction(signals[i], &action, NULL);
    int status = 0;
    waitpid(recorded, &status, 0);
    recorded = 0;
    if (*exec_error) {
        fprintf(stderr, "mmtrace: cannot run %s: %s\n", command[0],
                *exec_error == ENOENT ? "command not found" : strerror(*exec_error));
        exit(*exec_error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    return status;
}

_Noreturn static void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WEXITSTATUS(status));
}

/* ---- From addresses to ids ---- */

static uint32_t take_handle(struct idmap *handles, uint64_t address)
{
    uint32_t *const entry = idmap_at(handles, address);
    const uint32_t handle = *entry;
    *entry = 0;
    return handle;
}

static void add_event(struct composer *out, struct idmap *handles, struct record_event event)
{
    if (!event.before && !event.after) { /* An exec took the old program's heap with it. */
        composer_free_all(out);
        idmap_free(handles);
        return;
    }
    uint32_t handle = take_handle(handles, event.before); /* 0 if we never saw it allocated */
    if (!event.after) {
        if (handle)
            composer_free(out, handle);
        return;
    }
    if (handle)
        composer_resize(out, handle, event.size);
    else
        handle = composer_alloc(out, event.size);
    *idmap_at(handles, event.after) = handle;
}

void record_command(char *const command[], const char *path, uint64_t most_ops, const char *program)
{
    char *log_path;
    output_claim(path, &trace_recorded);
    const struct record_log *const log = create_log(most_ops + SPARE_EVENTS, &log_path);
    const int status = run(command, find_hook(program), log_path);
    if (log->count == 0)
        kit_fatal("mmtrace: %s cannot be recorded: it is statically linked, setuid, sanitized or "
                  "of another word size. %s was not written.",
                  command[0], path);

    struct composer out = composer_begin();
    struct idmap handles = {0};
    out.most_ops = (size_t)most_ops;
    for (uint64_t i = 0; i < log->count && composer_ops(&out) < most_ops; i++)
        add_event(&out, &handles, log->events[i]);
    if (composer_ops(&out) == 0) {
        fprintf(stderr, "mmtrace: %s never called malloc. %s was not written.\n", command[0], path);
        end_as(status);
    }
    if (composer_ops(&out) == TRACE_MAX_OPS)
        fprintf(stderr, "mmtrace: the trace stops at the limit of %s ops\n",
                text_count(TRACE_MAX_OPS).text);
    if (isatty(STDERR_FILENO)) /* A script sees only the program's own output. */
        fprintf(stderr, "mmtrace: recorded %s ops of this process, and none of any child\n",
                text_count(composer_ops(&out)).text);
    composer_save(&out, path, &trace_recorded);
    end_as(status);
}

#endif
