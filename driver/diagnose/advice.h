/* What to do about a failure: its likely cause, and commands to paste. */
#ifndef ADVICE_H
#define ADVICE_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

/* `failure` is the result's failure or its warning. */
void advice_print(FILE *out, const struct options *options, const struct result *result,
                  const struct failure *failure);

/* The command that runs `trace` with the settings that matter to a failure. */
void advice_print_run(FILE *out, const struct options *options, const struct trace *trace);

/* Adds the options that matter to a failure. */
void advice_add_terms(struct command *command, const struct options *options);

/* The command that builds the same file with one more setting. */
char *advice_rebuild_command(const struct options *options, const char *setting);

#endif
