/* One replay in a child process, and the facts that can be gathered once the child has gone. */
#ifndef TRIAL_H
#define TRIAL_H

#include "replay.h"

enum trial_kind { TRIAL_CHECKED, TRIAL_TIMED };

/* The parent never calls the allocator, so every trial starts from its untouched globals. */
struct result trial_run(enum trial_kind kind, const struct replay_plan *plan,
                        struct time_limits limits);

/* The same replay in this process, with nothing caught, for a debugger. */
struct result trial_run_here(enum trial_kind kind, const struct replay_plan *plan);

/* The address that a failure is about, or 0. */
uintptr_t trial_bad_address(const struct failure *failure);

/* Whether, when the heap ran out, a gap between live blocks had room for the request and its tags.
 */
bool trial_gap_would_serve(const struct trace *trace, const struct failure *failure);

#endif
