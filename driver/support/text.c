/* Numbers to and from text, and users' text made safe for the place where it goes. */
#include "support.h"

const char *text_count(uint64_t count) /* NOLINT(misc-no-recursion) */
{
    return count < 1000 ? kit_format("%d", (int)count)
                        : kit_format("%s,%03d", text_count(count / 1000), (int)(count % 1000));
}

const char *text_amount(uint64_t count, const char *noun)
{
    return kit_format("%s %s%s", text_count(count), noun, count == 1 ? "" : "s");
}

const char *text_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < KIT_COUNT(units); unit++)
        bytes /= 1024;
    return kit_format(bytes < 999 ? "%.3g %s" : "%.0f %s", bytes, units[unit]);
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
const char *text_figure(const char *format, double figure)
{
    return isfinite(figure) ? kit_format(format, figure) : "-";
}

uint64_t text_to_size(const char *option, const char *text, uint64_t least, uint64_t most)
{
    static const char prefixes[] = "KMG";
    char *unit;
    double size = strtod(text, &unit);
    const char *const prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        size *= (double)(1U << (10 * (prefix - prefixes + 1)));
        unit++;
    }
    const bool unit_ok = !*unit || !strcasecmp(unit, "B") || (prefix && !strcasecmp(unit, "iB"));
    if (!isdigit((unsigned char)*text) || !unit_ok || size < (double)least || size > (double)most)
        kit_fatal("%s takes a number from %s to %s, with K, M or G if you like, not '%s'", option,
                  text_count(least), text_count(most), text);
    return (uint64_t)size;
}

double text_to_number(const char *option, const char *text, double least, double most)
{
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end || !(number >= least && number <= most))
        kit_fatal("%s takes a number from %g to %.0f, not '%s'", option, least, most, text);
    return number;
}

static struct {
    char *bytes;
    size_t length;
} open_texts[16];
static size_t open_count;

FILE *text_open(void)
{
    const size_t top = open_count++;
    return open_memstream(&open_texts[top].bytes, &open_texts[top].length);
}

char *text_close(FILE *stream)
{
    fclose(stream);
    return open_texts[--open_count].bytes;
}

bool text_ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

size_t text_character_length(const char *text)
{
    const unsigned char *const bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    const size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

void text_put_escaped(FILE *out, const char *text, void (*put)(FILE *out, int byte))
{
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        if (length > 1)
            fwrite(text, 1, length, out);
        else
            put(out, (unsigned char)*text);
    }
}

/* Whether `at` is the colon of "correct:" or "perfidx:", which scripts look for anywhere. */
static bool ends_score_word(const char *text, const char *at)
{
    const size_t length = strlen("correct");
    return *at == ':' && (size_t)(at - text) >= length &&
           (!strncmp(at - length, "correct", length) || !strncmp(at - length, "perfidx", length));
}

static void put_plain(FILE *out, const char *text, size_t length)
{
    for (const char *at = text; at < text + length; at++) {
        if (ends_score_word(text, at))
            fputc(' ', out);
        fputc(iscntrl((unsigned char)*at) && *at != '\t' ? '?' : *at, out);
    }
}

void text_put_plain(FILE *out, const char *text)
{
    put_plain(out, text, strlen(text));
}

void text_put_lines(FILE *out, const char *indent, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        fputs(indent, out);
        put_plain(out, text, length);
        fputc('\n', out);
        text += length + (text[length] == '\n');
    }
}

void text_put_shell(FILE *out, const char *text)
{
    bool is_bare = *text != '\0';
    for (const char *at = text; *at; at++)
        is_bare = is_bare && (isalnum((unsigned char)*at) || strchr("_-+./=,", *at));
    if (is_bare) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (const char *at = text; *at; at++) {
        if (ends_score_word(text, at))
            fputs("''", out);
        if (*at == '\'')
            fputs("'\\'", out);
        fputc(*at, out);
    }
    fputc('\'', out);
}

static void put_csv_byte(FILE *out, int byte)
{
    fprintf(out, byte == '"' ? "\"%c" : "%c", isascii(byte) ? byte : '?');
}

void text_put_csv(FILE *out, const char *text)
{
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", out);
    text_put_escaped(out, text, put_csv_byte);
    fputc('"', out);
}
