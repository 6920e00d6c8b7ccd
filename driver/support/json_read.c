#include "json_read.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kit.h"

/* Quotes inside a string are escaped, so a user's text can never match a key. */
const char *json_find(const char *json, const char *key)
{
    char *const pattern = kit_format("\"%s\": ", key);
    const char *const found = json ? strstr(json, pattern) : NULL;
    const size_t length = strlen(pattern);
    free(pattern);
    return found ? found + length : NULL;
}

double json_find_number(const char *json, const char *key)
{
    const char *const value = json_find(json, key);
    return value && *value != 'n' ? strtod(value, NULL) : NAN;
}

char *json_find_string(const char *json, const char *key)
{
    const char *at = json_find(json, key);
    char *const text = kit_alloc(at ? strlen(at) + 1 : 1, 1);
    if (!at || *at != '"')
        return text;
    char *out = text;
    for (at++; *at && *at != '"'; at++) {
        if (*at != '\\') {
            *out++ = *at;
        } else if (*++at == 'u') { /* The writer spells only control characters this way. */
            *out++ = ' ';
            at += strlen("0000");
        } else {
            *out++ = (char)(*at == 'n' ? '\n' : *at);
        }
    }
    return kit_resize(text, (size_t)(out - text) + 1, 1);
}
