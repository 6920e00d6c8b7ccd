/* mmtrace makes traces, from a seeded pattern or from a real program. */
#ifndef MMTRACE_H
#define MMTRACE_H

#include "driver/trace/trace.h"

/* ---- composer.c ---- */

struct composer {
    struct trace trace;
    uint64_t live_bytes;
    uint32_t *sizes; /* by handle; 0 for a block that is not live */
    uint32_t *spare; /* handles to reuse, which keeps ids and files short */
    uint32_t handles, spare_count;
};

struct composer composer_begin(void);

/* Returns a handle for the block. Handles start at 1. */
uint32_t composer_alloc(struct composer *composer, uint64_t size);
void composer_resize(struct composer *composer, uint32_t handle, uint64_t size);
void composer_free(struct composer *composer, uint32_t handle);
void composer_free_all(struct composer *composer);

/* ---- generate.c ---- */

/* A size or a count of 0 means the pattern's own choice. */
struct parameters {
    uint64_t seed;
    uint64_t size;   /* see each pattern; its own choice depends on the seed */
    uint64_t blocks; /* about how many are live at once */
    uint64_t ops;    /* about how many, for the patterns that repeat; a round is never cut short */
};

void generate_list_patterns(FILE *stream);

/* Writes to stdout if `path` is NULL. Exits if there is no such pattern. */
void generate_trace(const char *name, struct parameters parameters, const char *path);

/* ---- habits.c ---- */

struct habit {
    enum lifetime { KEEP_QUEUE, KEEP_STACK, KEEP_POOL, KEEP_PHASES } lifetime;
    enum growth { MAKE_PLAIN, MAKE_SHRUNK, MAKE_GROWN, MAKE_COPIED } growth;
    uint64_t first_size, last_size; /* The largest size drifts from the one to the other. */
    uint64_t spread;                /* how far below the largest a size may be, in percent */
    uint64_t factor;                /* A block starts this many times too large or too small. */
    uint64_t blocks, turns;         /* how many it keeps; how many it makes or frees in all */
    uint64_t survivor_odds, clump; /* One drop in so many, if not 0, starts a clump of survivors. */
    uint64_t start, end;           /* when it runs, in percent of the whole */
};

enum { MOST_HABITS = 4 };

/* One with sizes up to limits->size, which keeps up to limits->blocks. Moves the seed on. */
struct habit habit_choose(struct parameters *limits);
void habit_describe(FILE *out, const struct habit *habit);

/* The habits take turns, each spread evenly over its part of the run. */
void habits_play(const struct habit habits[], size_t count, uint64_t seed, struct composer *out);

/* ---- record.c and record_run.c, for Linux only ---- */

/* Runs `command`, writes the trace of its busiest process to `path`, and ends as it ended. */
_Noreturn void record_command(char *const command[], const char *path, size_t most_ops);

/* Runs it with the hook, and returns its wait status. It inherits `on_child` for SIGCHLD. */
int record_run(char *const command[], const char *log_folder, size_t most_ops,
               void (*on_child)(int));

/* Whether that process is running, and has mapped a file with this in its path. */
bool record_is_mapped(long pid, const char *part_of_path);

#endif
