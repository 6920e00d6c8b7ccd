/* What the allocator printed in each of a range of calls. Call 0 is mm_init, and op N is call N
 * + 1. */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* It is in shared memory, and the text is in a file, so both outlive a crash. */
struct transcript {
    unsigned run;      /* which checked run */
    size_t first, end; /* the calls that are wanted */
    size_t begun;      /* how many of them the replay came to */
    FILE *file;
    struct transcript_mark {
        uint64_t printed;
        size_t heap_size;
    } before[]; /* each call, from `first` */
};

struct transcript *transcript_open(unsigned run, size_t first, size_t end);
void transcript_close(struct transcript *transcript);

/* The replay calls this before each call. It returns false once the rest are not wanted. */
bool transcript_note(struct transcript *transcript, size_t call, size_t heap_size);

/* Up to `most` bytes of what a call printed, as a new string. `total` gets their full number. */
char *transcript_read(const struct transcript *transcript, size_t call, size_t most,
                      uint64_t *total);

#endif
