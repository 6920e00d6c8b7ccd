/* What a course system's name for a file or folder says about it. */
#include "grade.h"

#include <regex.h>

enum { MOST_GROUPS = 6, LEAST_ID_DIGITS = 3 };

enum shape { MOODLE, BLACKBOARD, AUTOLAB, GRADESCOPE, CANVAS, CANVAS_COPY, SHAPE_COUNT };

/* In the first four the groups are the student, any attempt, and the file. */
static const char *const patterns[SHAPE_COUNT] = {
    [MOODLE] = "^(.+_[0-9]+)_assignsubmission_[a-z]+_?(.*)$",
    [BLACKBOARD] = "^[^_]+_(.+)_attempt_([0-9][-0-9]*)_?(.*)$",
    [AUTOLAB] = "^(.+@[^_]+)_([0-9]+)_(.+)$",
    [GRADESCOPE] = "^(submission_[0-9]+)$",
    [CANVAS] = "^([^_]+(_[^_0-9][^_]*)*)_([1-9][0-9]*)_([1-9][0-9]*)_(.+)$",
    [CANVAS_COPY] = "^(.+)-([0-9]{1,3})(\\.[^-]+)$",
};

static bool matches(enum shape shape, const char *name, char *groups[MOST_GROUPS])
{
    static regex_t compiled[SHAPE_COUNT];
    regmatch_t found[MOST_GROUPS];
    if (compiled[shape].re_nsub == 0 && regcomp(&compiled[shape], patterns[shape], REG_EXTENDED))
        kit_fatal("this machine is out of memory");
    if (regexec(&compiled[shape], name, MOST_GROUPS, found, 0) != 0)
        return false;
    for (size_t i = 0; i < MOST_GROUPS; i++)
        groups[i] = kit_format("%.*s", (int)(found[i].rm_eo - found[i].rm_so),
                               found[i].rm_so < 0 ? "" : name + found[i].rm_so);
    return true;
}

/* Canvas has no attempts, but calls the second mm.c that it is given mm-1.c. */
static struct label read_canvas(char *const groups[MOST_GROUPS])
{
    char *const name = groups[1], *copy[MOST_GROUPS];
    const char *const user = groups[3], *const upload = groups[4];
    const bool is_late = text_ends_with(name, "_LATE") || text_ends_with(name, "_late");
    const bool is_copy = matches(CANVAS_COPY, groups[5], copy);
    const char *const file = is_copy ? kit_format("%s%s", copy[1], copy[3]) : groups[5];
    if (strlen(upload) < LEAST_ID_DIGITS && text_ends_with(file, ".c") && strcmp(file, "mm.c") != 0)
        return (struct label){0}; /* It is more likely a NAME.c such as team_1_2_final.c. */
    name[strlen(name) - (is_late ? strlen("_LATE") : 0)] = '\0';
    return (struct label){kit_format("%s_%s", name, user), file, is_late ? "late" : "", file,
                          .order = kit_format("%3s%20s", is_copy ? copy[2] : "", upload)};
}

/* An `order` is padded, so that numbers sort as text. */
struct label label_read(const struct item *item)
{
    char *groups[MOST_GROUPS];
    if (matches(MOODLE, item->name, groups) || matches(GRADESCOPE, item->name, groups))
        return (struct label){groups[1], groups[2][0] ? groups[2] : item->name, .attempt = ""};
    if (matches(BLACKBOARD, item->name, groups) || matches(AUTOLAB, item->name, groups))
        return (struct label){groups[1], groups[3], groups[2], "",
                              .order = kit_format("%24s", groups[2])};
    return item->kind != ITEM_FOLDER && matches(CANVAS, item->name, groups) ? read_canvas(groups)
                                                                            : (struct label){0};
}

char *label_submitters(const char *gradescope_metadata, const char *submission)
{
    struct words names = {0};
    const char *line = strstr(gradescope_metadata, kit_format("\n%s:", submission));
    bool in_submitters = false;
    while (line && (line = strchr(line + 1, '\n')) && line[1] == ' ') {
        const char *const key = line + 1 + strspn(line + 1, " -");
        if (strncmp(line, "\n  :", 4) == 0)
            in_submitters = strncmp(key, ":submitters:", strlen(":submitters:")) == 0;
        if (in_submitters && strncmp(key, ":name: ", strlen(":name: ")) == 0) {
            const char *const name = key + strlen(":name: ");
            words_add(&names, kit_format("%.*s", (int)strcspn(name, "\r\n"), name));
        }
    }
    return words_join(names, ", ");
}
