/* A student's mark as a row of the gradebook. Every figure is the driver's own. */
#ifndef SUMMARY_H
#define SUMMARY_H

#include "gradebook.h"
#include "marking.h"

struct row summary_row(const struct grade_request *request, const struct mark *mark);

/* A message of the compiler's or the driver's, with no trace of the scratch folder. */
const char *summary_tidy(const struct mark *mark, const char *message);

#endif
