/* Folders, as mkdir -p makes them. */
#ifndef FOLDERS_H
#define FOLDERS_H

/* Exits with a message if it cannot. */
void folders_make(const char *path);

#endif
