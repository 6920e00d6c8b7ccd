/* The kit's one JSON writer. */
#include "support.h"

static void start_value(struct json *json, const char *key)
{
    if (json->depth > 0)
        fprintf(json->out, "%s\n%*s", json->needs_comma ? "," : "", 2 * json->depth, "");
    if (key)
        fprintf(json->out, "\"%s\": ", key);
    json->needs_comma = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->needs_comma)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fprintf(json->out, "%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->needs_comma = true;
}

static void put_byte(FILE *out, int byte)
{
    if (strchr("\"\\\n", byte))
        fprintf(out, "\\%c", byte == '\n' ? 'n' : byte);
    else
        fprintf(out, byte < ' ' ? "\\u%04x" : "%c", isascii(byte) ? byte : '?');
}

void json_string(struct json *json, const char *key, const char *value)
{
    start_value(json, key);
    fputs(value ? "\"" : "null", json->out);
    text_put_escaped(json->out, value ? value : "", put_byte);
    fputs(value ? "\"" : "", json->out);
}

void json_strings(struct json *json, const char *key, struct words values)
{
    json_open(json, key, '[');
    for (size_t i = 0; i < values.count; i++)
        json_string(json, NULL, values.list[i]);
    json_close(json, ']');
}

void json_number(struct json *json, const char *key, double value)
{
    start_value(json, key);
    if (isfinite(value))
        fprintf(json->out, value == floor(value) ? "%.0f" : "%.6g", value);
    else
        fputs("null", json->out);
}

void json_bool(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    fputs(value ? "true" : "false", json->out);
}
