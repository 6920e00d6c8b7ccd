/* Chooses a run's traces from its options and its course. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "options.h"

/* Exits with a message that says where it looked if any is missing. It may add notes to the course.
 */
struct suite workload_load(struct options *options);

#endif
