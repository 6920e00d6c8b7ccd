/* mdriver's command line, as settings. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "course.h"
#include "driver/replay/isolate.h"
#include "driver/subject/subject.h"
#include "driver/support/process.h"

/* The trace lines that --steps shows. mm_init is line 0. */
struct line_range {
    bool is_chosen; /* If not, the report chooses. */
    bool is_all;    /* every line, in both checked runs */
    uint32_t from, to;
};

struct options {
    const char *program;           /* argv[0] */
    const struct subject *subject; /* the allocator in this program, or NULL */

    /* Bare arguments: FILE.c, NAME=value for the build, and traces. */
    struct command sources, settings, files;
    struct command switches; /* all the rest as it was typed, and the traces */
    const char *folder;

    struct course_wishes wishes;
    bool ignore_handout;
    bool found_handout;   /* The user did not name it: it is the current folder. */
    struct course course; /* once options_load_course has run */

    bool table, progress, hide_team, autograder, autolab, json, space, profile, show_steps;
    struct line_range steps;
    const char *html, *gradescope, *shrink;

    bool time_libc, skip_timing, call_checker, strict, quick;
    double time_limit, budget; /* 0 for the default */
    size_t heap_limit;         /* 0 for the course's or the trace's own */

    struct position debug; /* with --debug, where to pause; else `run` is 0 */
    bool debug_timed, debug_plain;
};

/* Exits after -h, or with a message after a mistake. `subject` may be NULL. */
struct options options_parse(int argc, char *argv[], const struct subject *subject);

/* Reads the handout's config.h, or else the kit's. */
void options_load_course(struct options *options);

/* The same options, for a replay that the user asked for and that has no bearing on the score. */
struct options options_without_budget(const struct options *options);

/* The argument of --debug that pauses at `position` of a "run", "plain" or "timed" replay. */
char *options_spell_debug(const char *replay, struct position position);

#endif
