/* Other programs, run without a shell. */
#ifndef PROCESS_H
#define PROCESS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* A command line, built a word at a time. The words are borrowed. */
struct command {
    const char **words; /* ends with NULL */
    size_t count;
};

void process_add_word(struct command *command, const char *word);
void process_add_words(struct command *command, char *const words[]);

/* Starts a command with its stdout and stderr on these descriptors. Status 127 is "not found". */
pid_t process_start(const struct command *command, int out, int err);

/* Waits for `child` and returns its exit status, or 128 plus the signal that killed it. */
int process_wait(pid_t child);

/* Runs a command to its end and returns its stdout. Its stderr is ours, unless `quiet`. */
char *process_capture(const struct command *command, bool quiet, int *status);

/* The same, but returns its stdout and stderr together. */
char *process_capture_both(const struct command *command, int *status);

/* Becomes the command, or exits with a message. */
_Noreturn void process_become(const char *program, const struct command *command);

#endif
