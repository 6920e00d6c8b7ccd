/* The values in a config.h, as the C compiler works them out. One that it lacks is NAN. */
#ifndef CONFIG_READ_H
#define CONFIG_READ_H

#include <stdio.h>

#include "driver/trace/suite.h"

struct config {
    char *listing; /* what config_values.c printed */
    const char *trace_folder;
    struct trace_list traces;
};

/* The kit's own config.h if `handout` is NULL. Exits with a message if it does not compile. */
struct config config_read(const char *handout);
double config_number(const struct config *config, const char *name);

/* Prints a line of NAME VALUE for each value in the config.h that it was compiled with. */
void config_print_values(FILE *out);

#endif
