/*
 * What the hook and mmtrace agree on. Each recorded program writes a log of its own, in a folder
 * that mmtrace reads when the command has ended.
 *
 *     PID.N        the log of that process's Nth program: a struct log, then its full buffers
 *     PID.N.name   a link to that program's name, left by whoever started it
 *
 * So a name with no log is a program that the hook could not get into.
 */
#ifndef RECORD_LOG_H
#define RECORD_LOG_H

#include "driver/support/support.h"

#include <sys/resource.h>

#define LOG_VARIABLE "MMTRACE_LOG" /* MOST_OPS:FOLDER */
#define NAME_SUFFIX ".name"
#define ADDRESS_MASK 0xffffffffffffU

enum { BUFFER_EVENTS = 2048 };

/* An allocation has no `before`, and a free no `after`. Linux's addresses fit in 48 bits. */
struct __attribute__((packed)) event {
    uint64_t before : 48, after : 48;
    uint32_t size;
};

/* This part of the file is mapped, so a program that is killed loses nothing. */
struct log {
    _Atomic uint32_t events;
    uint64_t allocations, live, ops; /* These go on counting when no more events are kept. */
    pid_t pid;
    int error; /* why no more could be written, or 0 */
    char command[72];
    struct event buffer[BUFFER_EVENTS];
};

/* Where an event is in the file, once its buffer has been filled and written out. */
static inline uint64_t log_offset(uint64_t event_number)
{
    return sizeof(struct log) + event_number * sizeof(struct event);
}

static inline uint64_t limit_on(int resource)
{
    struct rlimit limit;
    const bool is_limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return is_limited ? limit.rlim_cur : UINT64_MAX;
}

#endif
