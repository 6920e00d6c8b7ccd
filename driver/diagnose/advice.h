/* What to do about a failure: its likely cause, and commands to paste. */
#ifndef ADVICE_H
#define ADVICE_H

#include "driver/replay/result.h"
#include "driver/run/options.h"

void advice_print(FILE *out, const struct options *options, const struct result *result);

/* The command that runs `trace` with the settings that matter to a failure. */
void advice_print_run(FILE *out, const struct options *options, const struct trace *trace);

#endif
