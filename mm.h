/*
 * The allocator's interface. The build tries values of MM_EDITION and MM_CHECKER_TYPE until the
 * allocator compiles, so this one header suits every edition of the lab.
 */
#ifndef MM_H
#define MM_H

#include <stdio.h> /* Files written for the handouts rely on this. */

#if defined(MM_EDITION) && MM_EDITION == 2016
#include <stdbool.h>
bool mm_init(void); /* false is failure */
#else
int mm_init(void); /* negative is failure */
#endif

void *mm_malloc(size_t size);
void mm_free(void *payload);
void *mm_realloc(void *payload, size_t size);

/* The kit's mm.c has these too. The classic handout leaves their names to the student. */
#ifndef MM_EDITION
#include <stdbool.h>
void *mm_memalign(size_t alignment, size_t size);
size_t mm_usable_size(void *payload);
#define MM_CHECKER_TYPE bool
#endif
#if !defined(MM_EDITION) || MM_EDITION != 2002
void *mm_calloc(size_t count, size_t size);
#ifdef MM_CHECKER_TYPE
MM_CHECKER_TYPE mm_checkheap(int line);
#endif
#endif

typedef struct {
    char *teamname;
    char *name1;
    char *id1;
    char *name2;
    char *id2;
} team_t;

extern team_t team;

#endif
