/*
 * One function table for any allocator. adapter.c includes this ahead of a student's file, so it
 * brings in no name that the file might define for itself, not even bool.
 */
#ifndef SUBJECT_H
#define SUBJECT_H

#include <stddef.h>

enum { SUBJECT_CLASSIC = 2002, SUBJECT_2013 = 2013, SUBJECT_2016 = 2016, SUBJECT_TEAM_FIELDS = 5 };

/* What link.sh learnt. Each list is of words that end with a space. */
struct subject_build {
    const char *source, *path;   /* the file, as the user named it and in full */
    const char *kit;             /* where it was built */
    const char *handout;         /* the course that it was built for, or NULL */
    const char *const *settings; /* such as CFLAGS=-O0, up to a NULL */
    const char *checker_name;    /* NULL when there is no checker */
    const char *files;           /* the names of its other sources and headers */
    const char *calls;           /* the functions that it needs from elsewhere */
    const char *globals;         /* the name and size of each writable one */
    const char *macros;          /* the function-like ones */
    int alignment;               /* 0 unless the user chose one */
    int widens_ints_to_pointers; /* the compiler warned that it does */
    int lacks_team;              /* which its handout may need */
};

struct subject_searches {
    double searches, examined;
};

struct subject {
    int (*init)(void); /* nonzero is success */
    void *(*allocate)(size_t size);
    void (*release)(void *payload);

    /* Any of the rest may be NULL. */
    void *(*resize)(void *payload, size_t size);
    void *(*allocate_zeroed)(size_t count, size_t size);
    int (*check)(int line); /* 1 if the checker returned nonzero, or nothing */
    int checker_is_bool;    /* so its result is sure to mean "the heap is sound" */
    const char *policy;     /* the flags of the kit's own allocator */
    struct subject_searches (*count_searches)(void);
    int edition;                       /* one of the SUBJECT_ values */
    const void *team;                  /* SUBJECT_TEAM_FIELDS strings */
    const struct subject_build *build; /* NULL if it has no simulated heap */
};

/* The allocator that this program was built with. */
extern const struct subject subject_mm;
extern const struct subject_build subject_build;

/* The C library's allocator, set up to run at its best. */
const struct subject *subject_libc(void);

const char *subject_edition_name(const struct subject *subject);

/* A path to the allocator's file that is right from the current folder. */
const char *subject_source(const struct subject *subject);

/* Whether that file has been edited since this program was built. */
int subject_is_stale(const struct subject *subject);

/* Whether a file that the debugging information names is one of the allocator's. */
int subject_has_file(const struct subject *subject, const char *file);

char *subject_title(const struct subject *subject, size_t alignment);

#endif
