/* What the names in a download say: whose each file is, and which attempt. */
#include "grade.h"

#include <regex.h>

enum { MOST_PATTERNS = 64, MOST_GROUPS = 10 };

char *pattern_extract(const char *text, const char *pattern, const char *form)
{
    static const char *known[MOST_PATTERNS]; /* Compiling is slow, so it is done once. */
    static regex_t compiled[MOST_PATTERNS];
    size_t i = 0;
    while (known[i] && known[i] != pattern)
        i++;
    if (!known[i] && regcomp(&compiled[i], known[i] = pattern, REG_EXTENDED | REG_ICASE) != 0)
        kit_fatal("this machine is out of memory");
    regmatch_t groups[MOST_GROUPS];
    if (regexec(&compiled[i], text, MOST_GROUPS, groups, 0) != 0)
        return NULL;
    FILE *const out = text_open();
    for (; form && *form; form++) {
        const regmatch_t *const group = *form == '$' ? &groups[*++form - '0'] : NULL;
        if (!group)
            fputc(*form, out);
        else if (group->rm_so >= 0)
            fwrite(text + group->rm_so, 1, (size_t)(group->rm_eo - group->rm_so), out);
    }
    return text_close(out);
}

/* The first shape that fits a name reads it. */
static const struct shape {
    const char *system, *pattern, *student, *id, *file, *attempt, *order, *alias;
} shapes[] = {
    {"Moodle", "^(.+)_([0-9]+)_assignsubmission_[a-z]+_?(.*)$", "$1_$2", "$2", "$3", .alias = "$1"},
    {"Moodle", "^(.+)_assignsubmission_[a-z]+_?(.*)$", "$1", "$1", .file = "$2"},
    {"Blackboard", "^[^_]+_(.+)_attempt_([-0-9]+)_?(.*)$", "$1", "$1", "$3", "$2", .order = "$2"},
    {"Brightspace", "^([0-9]+)-[0-9]+ - (.+) - ((.+, .+ [0-9]{1,2})([0-9]{2} [AP]M))( - (.+))?$",
     "$2_$1", "$1", "$7", "$3", "$4:$5", "$2"},
    {"Autolab", "^(.+@[^_]+)_([0-9]+)_(.+)$", "$1", "$1", "$3", "$2", .order = "$2"},
    {"Autolab", "^([0-9]{1,3})_(.+@[^_]+)_(.+)$", "$2", "$2", "$3", "$1", .order = "$1"},
    {"Gradescope", "^submission_[0-9]+$", "$0", .id = "$0"},
    {"Sakai", "^.+, .+\\(([^()]+)\\)$", "$0", .id = "$1"},
    {"Canvas", "^anon_([a-z0-9]+)_([0-9]+)_(.+)$", "anon_$1", "$1", "$3", .order = "$2"},
    /* A person's name has no digits, and a file's may. The next shape is for a group's. */
    {"Canvas", "^([^0-9]+)_([0-9]{3,})_([0-9]{3,})_(.+)$", "$1_$2", "$2", "$4", .order = "$3"},
    {"Canvas", "^(.+)_([1-9][0-9]*)_([0-9]{3,})_(.+)$", "$1_$2", "$2", "$4", .order = "$3"},
    {"Canvas", "^(.+)_([0-9]+)_((text|link)\\.html)$", "$1_$2", "$2", .file = "$3"},
};

/* Numbers are padded, and Brightspace's dates put year first, so that both sort as text. */
static char *sortable(const char *order)
{
    struct tm date = {0};
    char text[sizeof "2026-03-01 23:59"];
    const bool is_date =
        strptime(order, "%b %d, %Y %I:%M %p", &date) && strftime(text, sizeof text, "%F %R", &date);
    return kit_format("%24s", is_date ? text : order);
}

struct label label_read(const struct item *item)
{
    const char *const on_time =
        pattern_extract(item->name, "^(.*_)?LATE_((anon|[0-9]+)_.*)$", "$1$2");
    for (const struct shape *shape = shapes; shape < shapes + KIT_COUNT(shapes); shape++) {
        const bool is_canvas = strcmp(shape->system, "Canvas") == 0, is_late = is_canvas && on_time;
#define PART(field) pattern_extract(is_late ? on_time : item->name, shape->pattern, shape->field)
        if (item->ignored || (is_canvas && item->kind == ITEM_FOLDER) || !PART(student))
            continue;
        struct label label = {shape->system, PART(student), PART(id), .alias = PART(alias)};
        label.file = PART(file)[0] ? PART(file) : item->name;
        label.attempt = is_late ? "late" : PART(attempt);
        label.order = sortable(PART(order));
        /* Canvas calls a student's second mm.c mm-1.c, and the ninth mm-UUID.c. */
        const char *const copy =
            pattern_extract(label.file, "^(.+)-([0-9]{1,3}|[-0-9a-f]{36})(\\.[^-]+)$", "$1$3");
        label.original = is_canvas && copy ? copy : label.file;
        return label;
    }
    return (struct label){0};
}

struct words label_submitters(const char *metadata, const char *submission, const char *key)
{
    struct words values = {0};
    const char *const entry = strstr(metadata, kit_format("\n%s:", submission));
    const char *line = entry ? strstr(entry, "\n  :submitters:") : NULL;
    while (line && (line = strchr(line + 1, '\n')) && strspn(line + 1, " -") == strlen("  - "))
        if (strncmp(line + strlen("\n  - "), key, strlen(key)) == 0)
            words_add(&values,
                      pattern_extract(line + 1, "^[- ]+:[a-z]+: ['\"]?([^\r\n]*[^'\"\r\n])", "$1"));
    return values;
}
