/*
 * The allocator under test. build.sh compiles a file of any edition, with a memlib of its own, into
 * a module. The driver loads any number of those, and make links one into it.
 */
#ifndef ALLOCATOR_H
#define ALLOCATOR_H

#include "adapter.h"
#include "driver/trace/trace.h"

/* ---- The driver's side of memlib.c, which an allocator never sees ---- */

/* The heap's state, kept where the driver can still read it after a crash. */
struct heap_status {
    uintptr_t start;
    size_t size;
    size_t limit;
    size_t high_water;   /* the largest size before any mem_reset_brk */
    intptr_t refused;    /* the last increment that mem_sbrk refused, or 0 */
    uintptr_t trampled;  /* the first byte found changed past brk, or 0 */
    bool machine_failed; /* The system refused memory, which is not the allocator's fault. */
};

static inline size_t memlib_high_water(const struct heap_status *status)
{
    return KIT_MAX(status->size, status->high_water);
}

struct memlib {
    /* Maps an empty heap, at `address` if that is free, and keeps `status` up to date. */
    void (*open)(size_t limit, uintptr_t address, struct heap_status *status);
    void (*reset_brk)(void);

    /* In place of `open`, where the memlib is a handout's. Some take "sparse" as an argument. */
    void (*init)(bool is_sparse);
    size_t (*heapsize)(void);

    /*
     * Empties the heap and guards it from now on: new memory holds `fresh_byte` unless the heap is
     * sparse, the rest of brk's page holds a canary, and the pages on either side fault.
     */
    void (*guard)(unsigned char fresh_byte, bool is_sparse);
    bool (*canary_intact)(void); /* If it is not, the status says where. */
    bool (*is_canary)(const void *bytes, size_t length);
};

extern const struct memlib mdriver_memlib;

/* ---- runtime.c ---- */

/* What a module tells the driver as it runs. Any may be NULL. */
struct hooks {
    void (*on_end)(const void *frame); /* It is about to exit or abort, from this frame. */
    void (*on_access)(uintptr_t address, size_t size, bool is_store, const void *frame);
};

extern struct hooks mdriver_hooks;

/* ---- allocator.c ---- */

struct allocator {
    const struct mdriver_adapter *mm;
    const struct memlib *memlib; /* NULL if it has no simulated heap, and then so is all the rest */
    struct hooks *hooks;
    struct code code;
    const struct allocator *timed; /* the same on the handout's own memlib.c, or NULL */

    /* What build.sh learnt. Spaces part the words of a list. */
    const char *source, *path;   /* the file, as the user named it and in full */
    const char *kit;             /* where it was built */
    const char *handout;         /* the course that it was built for, or NULL */
    const char *const *settings; /* such as CFLAGS=-O0, up to a NULL */
    const char *checker_name;    /* NULL when there is no checker */
    const char *files;           /* the names of its other sources and headers */
    const char *calls;           /* the functions that it needs from elsewhere */
    const char *globals;         /* the name and size of each writable one */
    const char *macros;          /* the function-like ones */
    int alignment;               /* 0 unless the user chose one */
    bool widens_ints_to_pointers;
    bool lacks_team; /* which its handout may need */
};

/* The one name that a module exports. In a driver that has none linked in, its `mm` is NULL. */
extern const struct allocator mdriver_allocator __attribute__((visibility("default")));

/* Exits with a message if the module cannot be loaded. Any timed twin is beside it. */
#define ALLOCATOR_TIMED "%s.timed"
const struct allocator *allocator_load(const char *module);

/* The C library's allocator, set up to run at its best. */
const struct allocator *allocator_libc(void);

const char *allocator_edition_name(const struct allocator *allocator);
char *allocator_title(const struct allocator *allocator, size_t alignment);

/* A path to the allocator's file that is right from the current folder. */
const char *allocator_source(const struct allocator *allocator);

/* Whether that file has been edited since it was linked into this program. */
bool allocator_is_stale(const struct allocator *allocator);

/* Whether a file that the debugging information names is one of the allocator's. */
bool allocator_has_file(const struct allocator *allocator, const char *file);

/* ---- build.c ---- */

enum { BUILD_SECONDS = 60 };

/* A watched build calls hooks.on_access before each load and store. */
enum watching { UNWATCHED, WATCHED_PLAIN, WATCHED_OPTIMIZED };

struct build {
    const char *source;
    const char *handout;   /* or NULL */
    struct words settings; /* NAME=value */
    enum watching watching;

    bool timed_out;
    const char *module; /* NULL if it does not build */
    const char *log;    /* the compiler's messages */
};

/* Builds modules for this driver, side by side, and counts them off after any `label`. */
void build_all(struct build builds[], size_t count, const char *label);

const char *build_log(const struct child *child, const char *source); /* or that it never ended */

/* After a build has failed, whether the file is at fault, and not the machine or a setting. */
bool build_blames_file(struct build failed);

/*
 * A module needs a driver of its own word size, C library and sanitizers. This has make build the
 * one for these settings, with no allocator in it. Its `output` is the path, or with a `status`
 * that is not 0 the reason.
 */
struct child build_driver(const char *handout, struct words settings);

/*
 * Returns only in a driver that suits these settings. Any other becomes one that does. Where there
 * can be no 32-bit driver, a 64-bit one stands in for a handout's, unless it `must_match`.
 */
void build_become_driver(const char *handout, struct words settings, bool must_match, char *argv[]);

/* A path for a program, in a new scratch folder. Exits with a message if none could run there. */
char *build_scratch_program(const char *name);

/* How a handout's Makefile compiles mm.c, in the words that handout.sh prints. */
struct words build_course_flags(const char *handout);

/* ---- rules.c ---- */

enum rule { RULE_FORBIDDEN_CALL, RULE_GLOBALS, RULE_MACRO, RULE_COUNT };

struct rules {
    char *broken[RULE_COUNT]; /* a sentence that names the offenders, or NULL */
    size_t broken_count;
};

extern const char *const rules_kinds[RULE_COUNT]; /* one word each, for programs */

struct rules rules_check(const struct allocator *allocator);
struct words rules_sentences(const struct rules *rules); /* of those that are broken */

#endif
