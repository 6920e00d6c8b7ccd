/* Paths, whole files, and where the kit's own files are. */
#ifndef FILES_H
#define FILES_H

#include <stdbool.h>
#include <stdio.h>

char *files_join(const char *folder, const char *name); /* An absolute `name` stands alone. */
const char *files_name(const char *path);               /* its last part */
bool files_exists_in(const char *folder, const char *name);
bool files_same(const char *one, const char *other);

/* Everything that is left in `stream`, or "" if that is NULL. Closes the stream. */
char *files_read_all(FILE *stream);

/* The path of `relative`, taken from the folder that this program is in. */
char *files_beside_program(const char *relative);

/*
 * The folder with the kit's Makefile, driver/ and traces/, or NULL: the one that this program is in
 * or was installed with, or else the one that files_suggest_kit named.
 */
const char *files_kit(void);
void files_suggest_kit(const char *folder);

/* The path of one of the kit's files. Exits with a message if there is no kit. */
char *files_in_kit(const char *name);

/* Whether `folder` holds a copy of the kit. */
bool files_is_kit(const char *folder);

#endif
