/* A class's download as a tree, in which an archive opens like a folder. */
#ifndef DOWNLOAD_H
#define DOWNLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum item_kind { ITEM_OTHER, ITEM_SOURCE, ITEM_HEADER, ITEM_ARCHIVE, ITEM_FOLDER };

struct item {
    const char *path;  /* on disk */
    const char *shown; /* as the instructor knows it, such as class.zip/ann/mm.c */
    const char *name;
    enum item_kind kind;
    const char *ignored; /* why it is, or NULL */

    const char *unpacked_in; /* the folder of the archive that it came from, or NULL */
    uint64_t *allowance;     /* how many more bytes it and its contents may unpack to */
    int depth;

    struct item *contents; /* by name, once it is open */
    size_t count;
    bool is_open;
};

struct item download_at(const char *path);
bool download_is_container(const struct item *item);

/* Reads a folder or an archive. One that is refused is left empty, and says why it is ignored. */
void download_open(struct item *item);

/* Gives an item an allowance of its own, so that nobody's archive can use up another's. */
void download_allow(struct item *item, uint64_t bytes);

/* Gives an item the name that its student gave it, which may change its kind. */
void download_rename(struct item *item, const char *name);

/* The name less the ending that gave it its kind. */
char *download_stem(const struct item *item);

/* Exits with a message if the file cannot be read, which is no fault of the student's. */
char *download_read(const struct item *item);

#endif
