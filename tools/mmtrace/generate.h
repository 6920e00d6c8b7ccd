/* Seeded synthetic traces. The same arguments give the same trace on every machine. */
#ifndef GENERATE_H
#define GENERATE_H

#include <stdint.h>
#include <stdio.h>

/* A field of 0 means the pattern's own choice. */
struct recipe {
    uint64_t seed;
    uint64_t size;   /* see each pattern; its own choice depends on the seed */
    uint64_t blocks; /* about how many are live at once */
    uint64_t ops;    /* about how many, for the patterns that repeat; a round is never cut short */
};

void generate_list_patterns(FILE *out);

/* Writes to stdout if `path` is NULL. Exits if there is no such pattern. */
void generate_trace(const char *pattern, struct recipe recipe, const char *path);

#endif
