/* Small edits to text. What they make lasts until the program ends. */
#ifndef PROSE_H
#define PROSE_H

/* Adds `part` to `*list`, after `separator` unless it is the first. An empty part adds nothing. */
void prose_add(const char **list, const char *separator, const char *part);

const char *prose_first_line(const char *text);
const char *prose_replace(const char *text, const char *old, const char *replacement);

/* `text` as one word of a command. */
const char *prose_quoted(const char *text);

#endif
