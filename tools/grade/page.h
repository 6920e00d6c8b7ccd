/* The instructor's page: scores, failures by kind and the ranking, with no script or network. */
#ifndef PAGE_H
#define PAGE_H

#include "gradebook.h"

extern const struct output_kind page_kind;

void page_put(FILE *out, const struct gradebook *book);

#endif
