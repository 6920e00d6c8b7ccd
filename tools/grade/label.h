/* What a course system's name for a file or folder says about it. */
#ifndef LABEL_H
#define LABEL_H

#include "download.h"

struct label {
    const char *student; /* NULL if the name is no system's */
    const char *file;    /* the student's own name for it */
    const char *attempt; /* as the system numbers or dates it, or "" */

    /* Among a student's items of one series, only those with the greatest `order` count. */
    const char *series, *order;
};

struct label label_read(const struct item *item);

/* Who Gradescope's submission_metadata.yml says made `submission`, or "". */
char *label_submitters(const char *metadata, const char *submission);

#endif
