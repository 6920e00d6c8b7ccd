/*
 * Part of libmmrecord.so: follows a process into the programs that it starts, whatever environment
 * it gives them. This may run in a child of vfork, so it takes its memory from the stack.
 */
#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record_hook.h"

#define PRELOAD "LD_PRELOAD"

typedef int spawner(pid_t *, const char *, const posix_spawn_file_actions_t *,
                    const posix_spawnattr_t *, char *const[], char *const[]);

static struct {
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*fexecve)(int, char *const[], char *const[]);
    spawner *posix_spawn, *posix_spawnp;
    int (*system)(const char *);
    FILE *(*popen)(const char *, const char *);
} real;

void hook_find_exec(void)
{
    FIND_REAL(execve);
    FIND_REAL(execvpe);
    FIND_REAL(fexecve);
    FIND_REAL(posix_spawn);
    FIND_REAL(posix_spawnp);
    FIND_REAL(system);
    FIND_REAL(popen);
}

/* A call that starts a program, less its environment. */
struct launch {
    enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR } how;
    const char *name;
    char *const *words;
    int descriptor;
    pid_t *child; /* NULL for an exec. The rest is for posix_spawn. */
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int launch_as_asked(const struct launch *call, char *const environment[])
{
    if (call->child)
        return (call->how == BY_SEARCH ? real.posix_spawnp : real.posix_spawn)(
            call->child, call->name, call->actions, call->attributes, call->words, environment);
    if (call->how == BY_DESCRIPTOR)
        return real.fexecve(call->descriptor, call->words, environment);
    return (call->how == BY_SEARCH ? real.execvpe : real.execve)(call->name, call->words,
                                                                 environment);
}

/* ---- The environment ---- */

static const char *value_if_named(const char *entry, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

static const char *value_in(char *const environment[], const char *name)
{
    for (size_t i = 0; environment && environment[i]; i++)
        if (value_if_named(environment[i], name))
            return value_if_named(environment[i], name);
    return "";
}

static size_t preload_size(const char *others)
{
    return sizeof PRELOAD + strlen(hook_path()) + 1 + strlen(others) + 1;
}

static char *put_preload(char *entry, const char *others)
{
    char *end = stpcpy(entry, PRELOAD "=");
    if (!strstr(others, hook_path()))
        end = stpcpy(stpcpy(end, hook_path()), others[0] ? ":" : "");
    stpcpy(end, others);
    return entry;
}

static int launch_with_hook(const struct launch *call, char *const environment[], int id, int ring)
{
    size_t count = 0, kept = 0;
    while (environment && environment[count])
        count++;
    char **const entries = alloca((count + 3) * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        if (!value_if_named(environment[i], PRELOAD) &&
            !value_if_named(environment[i], RECORD_VARIABLE))
            entries[kept++] = environment[i];

    const char *const others = value_in(environment, PRELOAD);
    char log_entry[64];
    snprintf(log_entry, sizeof log_entry, RECORD_VARIABLE "=" RECORD_VALUE, id, ring);
    entries[kept++] = put_preload(alloca(preload_size(others)), others);
    entries[kept++] = log_entry;
    entries[kept] = NULL;
    return launch_as_asked(call, entries);
}

static int launch(const struct launch *call, char *const environment[])
{
    const int id = hook_log_id();
    if (id < 0)
        return launch_as_asked(call, environment);
    const char *const log = value_in(environment, RECORD_VARIABLE);
    const bool is_for_another_mmtrace = log[0] && strtol(log, NULL, 10) != id;
    const pid_t pid = call->child ? -(pid_t)syscall(SYS_gettid) : getpid();
    const int ring = hook_expect(call->name, pid);
    const int error = is_for_another_mmtrace ? launch_as_asked(call, environment)
                                             : launch_with_hook(call, environment, id, ring);
    if (call->child && error == 0)
        hook_learn_pid(ring, pid, *call->child);
    else
        hook_cancel(ring);
    return error;
}

/* ---- exec ---- */

int execve(const char *path, char *const words[], char *const environment[])
{
    return launch(&(struct launch){.how = BY_PATH, .name = path, .words = words}, environment);
}

int execvpe(const char *file, char *const words[], char *const environment[])
{
    return launch(&(struct launch){.how = BY_SEARCH, .name = file, .words = words}, environment);
}

int fexecve(int descriptor, char *const words[], char *const environment[])
{
    const char *const name = words[0] ? words[0] : "";
    return launch(
        &(struct launch){
            .how = BY_DESCRIPTOR, .name = name, .words = words, .descriptor = descriptor},
        environment);
}

int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

int execvp(const char *file, char *const words[])
{
    return execvpe(file, words, environ);
}

/* `rest` has the words after the first, up to a NULL, and then perhaps an environment. */
static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *name,
                     const char *first, va_list rest, bool has_environment)
{
    va_list again;
    va_copy(again, rest);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(again, const char *))
        count++;
    va_end(again);
    char **const words = alloca((count + 1) * sizeof *words);
    words[0] = (char *)(uintptr_t)first;
    for (size_t i = 1; i <= count; i++)
        words[i] = va_arg(rest, char *);
    return exec(name, words, has_environment ? va_arg(rest, char **) : environ);
}

int execl(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    const int error = exec_list(execve, path, first, rest, false);
    va_end(rest);
    return error;
}

int execle(const char *path, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    const int error = exec_list(execve, path, first, rest, true);
    va_end(rest);
    return error;
}

int execlp(const char *file, const char *first, ...)
{
    va_list rest;
    va_start(rest, first);
    const int error = exec_list(execvpe, file, first, rest, false);
    va_end(rest);
    return error;
}

/* ---- posix_spawn, system and popen ---- */

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    pid_t unwanted;
    return launch(
        &(struct launch){BY_PATH, path, words, -1, child ? child : &unwanted, actions, attributes},
        environment);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const words[],
                 char *const environment[])
{
    pid_t unwanted;
    return launch(&(struct launch){BY_SEARCH, file, words, -1, child ? child : &unwanted, actions,
                                   attributes},
                  environment);
}

/* libc starts their shell out of our sight, in the process's own environment. */
static void restore_environment(void)
{
    const int id = hook_log_id();
    const char *const others = value_in(environ, PRELOAD);
    if (id < 0 || (strstr(others, hook_path()) && value_in(environ, RECORD_VARIABLE)[0]))
        return;
    char log[32];
    snprintf(log, sizeof log, RECORD_VALUE, id, 0);
    setenv(RECORD_VARIABLE, log, 0);
    setenv(PRELOAD, put_preload(alloca(preload_size(others)), others) + sizeof PRELOAD, 1);
}

int system(const char *command)
{
    restore_environment();
    return real.system(command);
}

FILE *popen(const char *command, const char *mode)
{
    restore_environment();
    return real.popen(command, mode);
}
