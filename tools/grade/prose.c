#include "prose.h"

#include "driver/support/kit.h"
#include "driver/support/text.h"

void prose_add(const char **list, const char *separator, const char *part)
{
    if (part[0])
        *list = kit_format("%s%s%s", *list, (*list)[0] ? separator : "", part);
}

const char *prose_first_line(const char *text)
{
    return kit_format("%.*s", (int)strcspn(text, "\n"), text);
}

const char *prose_replace(const char *text, const char *old, const char *replacement)
{
    char *result;
    size_t length;
    FILE *const out = open_memstream(&result, &length);
    for (const char *found; old[0] && (found = strstr(text, old)); text = found + strlen(old))
        fprintf(out, "%.*s%s", (int)(found - text), text, replacement);
    fputs(text, out);
    fclose(out);
    return result;
}

const char *prose_quoted(const char *text)
{
    char *word;
    size_t length;
    FILE *const out = open_memstream(&word, &length);
    text_put_shell(out, text);
    fclose(out);
    return word;
}
