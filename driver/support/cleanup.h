/* Leaves no child running and no scratch file behind, whether we exit or are told to stop. */
#ifndef CLEANUP_H
#define CLEANUP_H

#include <sys/types.h>

/* Forks. If we stop first, the child is sent `stop_signal`. Exits if there can be no child. */
pid_t cleanup_fork(int stop_signal);

/* Waits for such a child, and returns its status as waitpid gives it. */
int cleanup_wait(pid_t child);

/* Has this file or folder removed when we end, if it is still there. */
void cleanup_remove_later(const char *path);

/* A private folder that lasts until we end. Every call returns the same one. */
const char *cleanup_scratch_folder(void);

#endif
