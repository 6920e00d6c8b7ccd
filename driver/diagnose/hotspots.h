/* Samples of a replay, summed by the allocator's functions and lines. */
#ifndef HOTSPOTS_H
#define HOTSPOTS_H

#include "driver/replay/sampler.h"
#include "driver/subject/subject.h"
#include "driver/support/idmap.h"

/* A function or a line. Its seconds are those of one replay of every trace. */
struct hotspot {
    char *name;
    const char *file; /* of a line, or NULL */
    long line;
    double own, total;  /* in its own code, and with what it calls */
    size_t last_sample; /* so that recursion counts once; from 1 */
};

struct hotspot_list {
    struct hotspot *spots; /* the greatest total first */
    size_t count;
    struct idmap index_of_name; /* by hash, from 1 */
};

struct hotspots {
    struct hotspot_list functions, lines;
};

struct weighted_sample {
    struct sample sample;
    double seconds;
};

/* Both lists are empty without the tool that system_symbolizer names. */
struct hotspots hotspots_find(const struct weighted_sample samples[], size_t count,
                              const struct subject *subject);
void hotspots_free(struct hotspots *hotspots);

#endif
