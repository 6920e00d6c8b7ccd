/* Runs the recorded command so that its input, output, signals and exit status stay its own. */
#ifndef RECORD_RUN_H
#define RECORD_RUN_H

#include "record_collect.h"

/*
 * Collects until the command ends, and returns its wait status. If we were told to stop meanwhile,
 * none of its descendants is left. `on_child` is how SIGCHLD was handled when we started.
 */
int record_run(char *const command[], struct collector *collector, void (*on_child)(int));

/* Ends as a process with this wait status did. */
_Noreturn void record_end_as(int status);

#endif
