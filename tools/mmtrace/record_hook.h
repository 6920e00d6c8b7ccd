/* What the parts of libmmrecord.so share. None of it is visible to the recorded program. */
#ifndef RECORD_HOOK_H
#define RECORD_HOOK_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#include "record_log.h"

/* Sets real.NAME to the function that ours stands in front of. */
#define FIND_REAL(name) (*(void **)&real.name = dlsym(RTLD_NEXT, #name))

#pragma GCC visibility push(hidden)

/* Joins the log, once. Another library's constructor may run first, so every way in calls this. */
void hook_start(void);
void hook_find_malloc(void);
void hook_find_exec(void);

/* What a program needs in its environment to be followed. The id is -1 if none is wanted. */
int hook_log_id(void);
const char *hook_path(void);

/* Keeps a ring for a program that is about to start. Returns its number, or -1. */
int hook_expect(const char *name, pid_t pid);
void hook_learn_pid(int number, pid_t stand_in, pid_t pid);
void hook_cancel(int number);

/* The log's order is the order in which threads hold the lock. hook_write needs it held. */
bool hook_lock(void);
void hook_write(const void *before, const void *after, size_t size);
void hook_unlock(void);

#pragma GCC visibility pop

#endif
