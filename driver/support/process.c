#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kit.h"
#include "text.h"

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

pid_t process_start(const struct command *command, int out, int err)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        kit_fatal("cannot start %s: %s", command->words[0], strerror(errno));
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        execvp(command->words[0], (char *const *)(uintptr_t)command->words);
        _exit(STATUS_NOT_FOUND);
    }
    return child;
}

int process_wait(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
}

char *process_read_all(FILE *stream)
{
    char *text = NULL;
    size_t capacity = 0;
    const bool is_empty = !stream || getdelim(&text, &capacity, '\0', stream) < 0;
    if (stream)
        fclose(stream);
    if (!is_empty)
        return text;
    free(text);
    return kit_alloc(1, 1);
}

char *process_capture(const struct command *command, bool quiet, int *status)
{
    int ends[2];
    if (pipe(ends) != 0)
        kit_fatal("cannot make a pipe: %s", strerror(errno));
    const int err = quiet ? open("/dev/null", O_WRONLY) : dup(STDERR_FILENO);
    const pid_t child = process_start(command, ends[1], err);
    close(ends[1]);
    close(err);
    char *const text = process_read_all(fdopen(ends[0], "r"));
    *status = process_wait(child);
    return text;
}

char *process_path_in(const char *folder, const char *name)
{
    return kit_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

char *process_own_path(const char *invoked_as)
{
    char *const path = realpath("/proc/self/exe", NULL);
    return path ? path : kit_format("%s", invoked_as);
}

char *process_beside(const char *invoked_as, const char *relative)
{
    char *const program = process_own_path(invoked_as);
    char *const path = kit_format("%s/%s", dirname(program), relative);
    free(program);
    return path;
}
