/* Picks values out of what `mdriver --json` prints. It is not a general JSON parser. */
#ifndef JSON_READ_H
#define JSON_READ_H

/* The text just after the first `key` in `json`, or NULL. `json` may be NULL. */
const char *json_find(const char *json, const char *key);

/* The first value of `key`: NAN or "" if it is absent or null. The caller frees the string. */
double json_find_number(const char *json, const char *key);
char *json_find_string(const char *json, const char *key);

#endif
