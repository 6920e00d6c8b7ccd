/* The one way in which a program builds a driver around an allocator: the kit's Makefile. */
#ifndef BUILDER_H
#define BUILDER_H

#include "driver/support/process.h"

/* An allocator that any sound machine can build. */
#define BUILDER_HARMLESS "driver/subject/harmless.c"

/*
 * The command that builds `source` into the program `output`, an absolute path. With no `source`,
 * it builds the kit's own allocator. `settings` ends with NULL, and more can be added as words.
 */
struct command builder_command(const char *output, const char *source, const char *handout_or_null,
                               const char *const settings[]);

/* Builds the driver's own objects, which the first allocator would otherwise wait for. */
bool builder_prepare(const char *handout_or_null, const char *const settings[], char **log);

/* Cuts off make's own complaint about a failed recipe, which tells the user nothing. */
void builder_trim_log(char *log);

/* A path in the scratch folder that no other call has returned. */
char *builder_new_output(void);

/* Whether the settings have one called `name`. */
bool builder_has_setting(const char *const settings[], const char *name);

/* The word size at which a handout's Makefile builds, or 0 if it does not say. */
int builder_handout_bits(const char *handout);

#endif
