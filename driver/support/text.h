/* Numbers to and from text, and users' text made safe for the place where it goes. */
#ifndef TEXT_H
#define TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* A short string, returned by value so that several can stand in one printf. */
struct short_text {
    char text[48];
};

struct short_text text_count(uint64_t count);                    /* 1,234,567 */
struct short_text text_bytes(double bytes);                      /* 1.18 MiB */
struct short_text text_amount(uint64_t count, const char *noun); /* 1 op; 1,200 ops */

/* Reads a command-line value such as 4096, 64K, 20M or 1.5GiB, or exits naming `option`. */
uint64_t text_to_size(const char *option, const char *text, uint64_t least, uint64_t most);

/* Reads a command-line number, or exits naming `option`. */
double text_to_number(const char *option, const char *text, double least, double most);

bool text_ends_with(const char *text, const char *ending);
bool text_has_word(const char *words, const char *word); /* Spaces part the words. */

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t text_character_length(const char *text);

/* For the terminal: no control characters, and nothing that a grading script takes for a score. */
void text_put_plain(FILE *out, const char *text);

/* The same, for text that has line breaks of its own. Each line starts with `indent`. */
void text_put_lines(FILE *out, const char *indent, const char *text);

void text_put_shell(FILE *out, const char *text);  /* one word of a command */
void text_put_markup(FILE *out, const char *text); /* HTML or SVG, in text or an attribute */
void text_put_csv(FILE *out, const char *text);    /* a field that no spreadsheet will evaluate */

#endif
