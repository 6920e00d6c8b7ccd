#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cleanup.h"
#include "files.h"
#include "kit.h"

enum { STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

void process_add_word(struct command *command, const char *word)
{
    command->words = kit_resize(command->words, command->count + 2, sizeof *command->words);
    command->words[command->count++] = word;
    command->words[command->count] = NULL;
}

void process_add_words(struct command *command, char *const words[])
{
    for (; *words; words++)
        process_add_word(command, *words);
}

static void execute(const char *program, const struct command *command)
{
    execvp(program, (char *const *)(uintptr_t)command->words);
}

pid_t process_start(const struct command *command, int out, int err)
{
    const pid_t child = cleanup_fork(SIGTERM);
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execute(command->words[0], command);
        dprintf(STDERR_FILENO, "cannot run %s: %s\n", command->words[0], strerror(errno));
        _exit(STATUS_NOT_FOUND);
    }
    return child;
}

int process_wait(pid_t child)
{
    const int status = cleanup_wait(child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

/* A negative `err` sends stderr the same way as stdout. */
static char *capture(const struct command *command, int err, int *status)
{
    int ends[2];
    if (pipe(ends) != 0)
        kit_fatal("cannot make a pipe: %s", strerror(errno));
    const pid_t child = process_start(command, ends[1], err < 0 ? ends[1] : err);
    close(ends[1]);
    char *const text = files_read_all(fdopen(ends[0], "r"));
    *status = process_wait(child);
    return text;
}

char *process_capture(const struct command *command, bool quiet, int *status)
{
    const int err = quiet ? open("/dev/null", O_WRONLY) : dup(STDERR_FILENO);
    char *const text = capture(command, err, status);
    close(err);
    return text;
}

char *process_capture_both(const struct command *command, int *status)
{
    return capture(command, -1, status);
}

void process_become(const char *program, const struct command *command)
{
    fflush(NULL);
    execute(program, command);
    kit_fatal("cannot run %s: %s", program, strerror(errno));
}
