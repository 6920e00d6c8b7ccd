/* Lists of strings: command lines, settings and notes. */
#include "support.h"

struct words words_of(const char *const list[])
{
    struct words words = {0};
    words_add_all(&words, list);
    return words;
}

void words_add_all(struct words *words, const char *const list[])
{
    for (; list && *list; list++) {
        words->list = kit_resize(words->list, words->count + 2, sizeof *words->list);
        words->list[words->count++] = *list;
        words->list[words->count] = NULL;
    }
}

struct words words_split(const char *text, const char *separators)
{
    struct words words = {0};
    for (char *rest = kit_format("%s", text), *word; (word = strsep(&rest, separators));)
        if (*word)
            words_add(&words, word);
    return words;
}

char *words_join(struct words words, const char *separator)
{
    FILE *const out = text_open();
    for (size_t i = 0; i < words.count; i++)
        fprintf(out, "%s%s", i > 0 ? separator : "", words.list[i]);
    return text_close(out);
}

char *words_for_shell(struct words words)
{
    FILE *const out = text_open();
    for (size_t i = 0; i < words.count; i++) {
        fputs(i > 0 ? " " : "", out);
        text_put_shell(out, words.list[i]);
    }
    return text_close(out);
}

bool words_have(struct words words, const char *word)
{
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.list[i], word) == 0)
            return true;
    return false;
}

const char *words_value(struct words words, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = words.count; i-- > 0;)
        if (strncmp(words.list[i], name, length) == 0 && words.list[i][length] == '=')
            return words.list[i] + length + 1;
    return NULL;
}
