/* Runs a job in a child process, under a watchdog, and says how it ended. */
#ifndef ISOLATE_H
#define ISOLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "frames.h"

/* Where the job is. It keeps this up to date in shared memory. */
struct position {
    size_t op;
    unsigned run; /* from 1 */
    enum stage {
        STAGE_DRIVER,
        STAGE_INIT,
        STAGE_INIT_CHECKER,
        STAGE_OP,
        STAGE_CHECKER,
        STAGE_END
    } stage;
};

/* Time counts while the job runs or sleeps, but not while it waits its turn for a processor. */
struct time_limits {
    double total;    /* seconds for the whole job */
    double one_call; /* seconds in one call to the allocator */
};

enum { OUTPUT_CAP = 2048 };

struct ending {
    enum { ENDED_WELL, ENDED_BY_SIGNAL, ENDED_BY_EXIT, ENDED_STUCK, ENDED_TOO_SLOW } how;
    int code;         /* the signal or the exit status */
    double seconds;   /* the limit that it broke */
    bool has_address; /* the processor does not always tell which address faulted */
    uintptr_t address;
    bool overflowed_stack;
    struct frames frames;
};

/* The start and the end of what the job printed. */
struct captured {
    char head[OUTPUT_CAP + 1];
    char tail[OUTPUT_CAP + 1];
    uint64_t total;
};

struct job {
    void (*run)(void *context);
    void *context;
    const volatile struct position *position;
    struct time_limits limits;
};

/* This contains accidents. It is not a sandbox: the job can do whatever the user can. */
struct ending isolate_run(const struct job *job, struct captured *output);

/* The time that all jobs so far have been charged. */
double isolate_seconds_spent(void);

/* The build has an allocator call these in place of libc's, so that the caller is known. */
_Noreturn void isolate_exit(int status);
_Noreturn void isolate_abort(void);
_Noreturn void isolate_assert_fail(const char *claim, const char *file, unsigned line,
                                   const char *function);

#endif
