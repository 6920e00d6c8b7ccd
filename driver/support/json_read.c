/* JSON read into a tree. */
#include "support.h"

enum { MOST_DEPTH = 32 };

static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    const bool is_next = strncmp(*at, token, strlen(token)) == 0;
    *at += is_next ? strlen(token) : 0;
    return is_next;
}

static bool read_unit(const char **at, unsigned long *unit)
{
    char digits[5] = "";
    if (strncmp(*at, "\\u", 2) != 0 || strspn(*at + 2, "0123456789abcdefABCDEF") < 4)
        return false;
    *unit = strtoul(memcpy(digits, *at + 2, 4), NULL, 16);
    *at += strlen("\\u0000");
    return true;
}

static void put_utf8(FILE *out, unsigned long code)
{
    const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    fputc((int)((extra ? 0xff80U >> extra & 0xff : 0) | code >> 6 * extra), out);
    for (int i = extra; i-- > 0;)
        fputc((int)(0x80 | (code >> 6 * i & 0x3f)), out);
}

static bool read_escape(const char **at, FILE *out)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    unsigned long code, low;
    if (read_unit(at, &code)) {
        const bool is_pair = code >> 10 == 0x36 && read_unit(at, &low);
        put_utf8(out, is_pair ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : code);
        return true;
    }
    const char *const letter = (*at)[1] ? strchr(letters, (*at)[1]) : NULL;
    *at += letter ? 2 : 0;
    return letter && fputc(meanings[letter - letters], out);
}

static bool read_string(const char **at, char **string)
{
    if (!take(at, "\""))
        return false;
    FILE *const out = text_open();
    bool is_sound = true;
    while (is_sound && **at != '"')
        is_sound = **at == '\\' ? read_escape(at, out) : **at && fputc(*(*at)++, out);
    *string = text_close(out);
    return is_sound && take(at, "\"");
}

static bool read_scalar(const char **at, struct json_value *value)
{
    if (take(at, "null"))
        return true;
    value->type = JSON_BOOL;
    value->number = take(at, "true");
    if (value->number > 0 || take(at, "false"))
        return true;
    value->type = **at == '"' ? JSON_STRING : JSON_NUMBER;
    if (**at != '-' && !isdigit((unsigned char)**at))
        return read_string(at, &value->string);
    char *end;
    value->number = strtod(*at, &end);
    const bool is_number = end > *at;
    *at = end;
    return is_number;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it. */
static bool read_value(const char **at, struct json_value *value, int depth)
{
    const bool is_object = take(at, "{");
    if (!is_object && !take(at, "["))
        return read_scalar(at, value);
    const char *const closer = is_object ? "}" : "]";
    value->type = is_object ? JSON_OBJECT : JSON_ARRAY;
    for (struct json_value **link = &value->first; !take(at, closer); link = &(*link)->next) {
        if (depth == MOST_DEPTH || (link != &value->first && !take(at, ",")))
            return false;
        *link = kit_alloc(1, sizeof **link);
        if ((is_object && !(read_string(at, &(*link)->key) && take(at, ":"))) ||
            !read_value(at, *link, depth + 1))
            return false;
    }
    return true;
}

const struct json_value *json_parse(const char *text)
{
    struct json_value *const value = kit_alloc(1, sizeof *value);
    take(&text, "\xef\xbb\xbf"); /* An editor may have added a byte order mark. */
    return read_value(&text, value, 0) && take(&text, "") && !*text ? value : NULL;
}

const struct json_value *json_member(const struct json_value *object, const char *key)
{
    const struct json_value *member = object && object->type == JSON_OBJECT ? object->first : NULL;
    while (member && strcmp(member->key, key) != 0)
        member = member->next;
    return member;
}

const struct json_value *json_first_in(const struct json_value *object, const char *key)
{
    const struct json_value *const member = json_member(object, key);
    return member ? member->first : NULL;
}

double json_number_in(const struct json_value *object, const char *key)
{
    const struct json_value *const member = json_member(object, key);
    return member && (member->type == JSON_NUMBER || member->type == JSON_BOOL) ? member->number
                                                                                : NAN;
}

const char *json_string_in(const struct json_value *object, const char *key)
{
    const struct json_value *const member = json_member(object, key);
    return member && member->type == JSON_STRING ? member->string : "";
}
