/*
 * The settings that an instructor may edit. The next `make` picks them up. The names that later
 * handouts use work here too, such as MIN_SPACE and MAX_SPACE: docs/courses.md lists them.
 */
#ifndef CONFIG_H
#define CONFIG_H

/* Where the default traces are. A relative path is tried beside mdriver first. */
#define TRACEDIR "traces"

/* The traces that run when the command line names none. */
#define DEFAULT_TRACEFILES                                                                         \
    "coalesce.rep", "random.rep", "pinned.rep", "grow.rep", "doubling.rep", "churn.rep",           \
        "phases.rep", "gcc.rep", "perl.rep", "python.rep", "sqlite.rep", "git.rep", "awk.rep"

/* The throughput, in ops a second, that earns full marks. `--kops-cap` overrides it. */
#define AVG_LIBC_THRUPUT 600e3

/* Utilization's share of the index; throughput has the rest. `--util-weight` overrides it. */
#define UTIL_WEIGHT .60

/* Every payload's address is a multiple of this: 8 or 16. */
#ifndef ALIGNMENT
#if defined(MM_EDITION) && MM_EDITION == 2016
#define ALIGNMENT 16
#else
#define ALIGNMENT 8
#endif
#endif

/* The heap limit for classic and headerless traces, and for later ones. `--heap` overrides both. */
#define MAX_HEAP (20 * (1 << 20))
#define MAX_HEAP_LATER_EDITIONS (100 * (1 << 20))

#endif
