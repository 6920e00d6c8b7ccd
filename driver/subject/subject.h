/*
 * One function table for any allocator. adapter.c includes this ahead of a student's file, so it
 * brings in no name that the file might define for itself, not even bool.
 */
#ifndef SUBJECT_H
#define SUBJECT_H

#include <stddef.h>

enum { SUBJECT_CLASSIC = 2002, SUBJECT_2013 = 2013, SUBJECT_2016 = 2016 };

struct subject_facts {
    const char *source;         /* the allocator's file; NULL if it has no simulated heap */
    const char *policy;         /* the flags of the kit's own mm.c, or NULL */
    const char *team[5];        /* all NULL when there is no team */
    int edition;                /* one of the SUBJECT_ values */
    int alignment;              /* 0 unless the user chose one */
    int assumes_short_pointers; /* the source suggests that a pointer is taken to be 4 bytes */
    const char *checker_name;   /* NULL when there is no checker */
    int checker_is_bool;        /* so its result is sure to mean "the heap is sound" */
    int counts_searches;        /* the build keeps these running totals: */
    double searches, examined;
};

struct subject {
    int (*init)(void); /* nonzero is success */
    void *(*allocate)(size_t size);
    void (*release)(void *payload);
    void *(*resize)(void *payload, size_t size);
    void *(*allocate_zeroed)(size_t count, size_t size); /* may be NULL */
    int (*check)(int line);                              /* may be NULL */
    struct subject_facts (*facts)(void);
};

/* The allocator that this program was built with. */
extern const struct subject subject_mm;

/* The C library's allocator, set up to run at its best. */
const struct subject *subject_libc(void);

/* What follows from an allocator's facts. */
size_t subject_alignment(const struct subject *subject);
size_t subject_heap_address(const struct subject *subject);
const char *subject_edition_name(const struct subject *subject);
char *subject_title(const struct subject *subject);

#endif
