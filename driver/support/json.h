/* The kit's one JSON writer. Inside an array, or for the outermost object, pass NULL as the key. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json {
    FILE *out;
    int depth;
    bool needs_comma;
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_string(struct json *json, const char *key, const char *value);
void json_string_made(struct json *json, const char *key, char *value); /* It frees the value. */
void json_number(struct json *json, const char *key, double value);     /* NAN gives null */
void json_bool(struct json *json, const char *key, bool value);

#endif
