/* Sorts a download into students. */
#ifndef ROSTER_H
#define ROSTER_H

#include "label.h"

/* Something that a student handed in, as it lies at the top of the download. */
struct entry {
    struct item *item;
    struct label label;
    const char *plain_name; /* NAME, if it is read as NAME/ or NAME.c */
    const char *submitters; /* where only a file beside it says who they are, or "" */
};

struct student {
    const char *name;
    struct entry *entries;
    size_t entry_count;
};

struct roster {
    struct student *students; /* by name */
    size_t count;
    struct item **strays; /* what is nobody's */
    size_t stray_count;
};

/* `own_folders`, up to a NULL, hold no student even if they are in the download. */
struct roster roster_read(const char *download, const char *const own_folders[]);

/* Whether a stray is a header that any NAME.c beside it may include. */
bool roster_is_shared(const struct item *stray);
const char *roster_stray_fate(const struct item *stray);

/* Whether a row of this name is the student's. */
bool roster_is_called(const struct student *student, const char *name);

#endif
