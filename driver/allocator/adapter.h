/*
 * An allocator's functions, in one form for every edition. adapter.c includes this ahead of a
 * student's file, so it brings in no name that the file might define for itself, not even bool.
 */
#ifndef MDRIVER_ADAPTER_H
#define MDRIVER_ADAPTER_H

#include <stddef.h>

enum { MDRIVER_CLASSIC = 2002, MDRIVER_2013 = 2013, MDRIVER_2016 = 2016, MDRIVER_TEAM_FIELDS = 5 };

struct mdriver_searches {
    double searches, examined;
};

struct mdriver_adapter {
    int (*init)(void); /* nonzero is success */
    void *(*allocate)(size_t size);
    void (*release)(void *payload);

    /* Any of the rest may be NULL. */
    void *(*resize)(void *payload, size_t size);
    void *(*allocate_zeroed)(size_t count, size_t size);
    int (*check)(int line); /* 1 if the checker returned nonzero, or nothing */
    int checker_is_bool;    /* so its result is sure to mean "the heap is sound" */
    const char *policy;     /* the flags of the kit's own allocator */
    struct mdriver_searches (*count_searches)(void);
    int edition;
    const void *team; /* MDRIVER_TEAM_FIELDS strings */
};

extern const struct mdriver_adapter mdriver_adapter;

#endif
