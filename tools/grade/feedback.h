/* The file that goes back to a student. It has nothing of any other student's. */
#ifndef FEEDBACK_H
#define FEEDBACK_H

#include "summary.h"

#define FEEDBACK_FOLDER "grades-feedback"

extern const struct output_kind feedback_kind;

char *feedback_file_name(const char *student);
void feedback_put(FILE *out, const struct grade_request *request, const struct mark *mark);

#endif
