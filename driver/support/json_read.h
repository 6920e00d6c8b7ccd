/* JSON as a tree. Every function takes NULL for a value that is not there. */
#ifndef JSON_READ_H
#define JSON_READ_H

#include <stdbool.h>

struct json_value {
    enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } type;
    char *key; /* inside an object */
    double number;
    char *string;
    struct json_value *first, *next; /* its first member, and its next sibling */
};

/* Returns NULL unless all of `text` is one JSON value. */
struct json_value *json_parse(const char *text);
void json_free(struct json_value *value);

const struct json_value *json_member(const struct json_value *object, const char *key);

/* A member's value, or else NULL, NAN or "". A bool is the number 0 or 1. */
const struct json_value *json_first_in(const struct json_value *object, const char *key);
double json_number_in(const struct json_value *object, const char *key);
const char *json_string_in(const struct json_value *object, const char *key);

#endif
