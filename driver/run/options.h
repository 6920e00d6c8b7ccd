/* mdriver's command line, as settings. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "driver/replay/isolate.h"

struct options {
    const char *program; /* argv[0] */

    char **files;
    size_t file_count;
    const char *folder;

    bool table, progress, hide_team, autograder, autolab, json, space;
    const char *html, *gradescope, *shrink;

    bool time_libc, skip_timing, call_checker;
    double time_limit; /* 0 for the default */
    size_t heap_limit; /* 0 for the trace's own */
    double util_weight, ops_cap;

    struct position debug; /* with --debug, where to pause; else `run` is 0 */
    bool debug_timed;
};

/* Exits after -h, or with a message after a mistake. */
struct options options_parse(int argc, char *argv[]);

/* The argument of --debug that pauses at `position`. */
char *options_spell_debug(struct position position, bool timed);

#endif
