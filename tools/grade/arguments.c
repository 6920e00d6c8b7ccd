/* mmgrade's command line: a few settings of its own, and the rest is mdriver's. */
#include "grade.h"

static const char usage[] =
    "Usage: mmgrade DIR [NAME=value...] [OPTION...]\n"
    "       make grade DIR=... [NAME=value...]\n"
    "Grades a class. DIR is its download, as a folder or an archive.\n\n"
    "  HANDOUT=DIR   take the course's traces, build and score from this handout\n"
    "  TRACES=DIR    use the traces in this folder\n"
    "  ROSTER=FILE   the course system's CSV export, to fill in as OUT/grades-upload.csv\n"
    "  COLUMN=TITLE  its column for the grade, where that is not clear\n"
    "  ONLY=NAME     grade this student again, and keep the other rows\n"
    "  OUT=DIR       write the grades here (default: build)\n"
    "  FORCE=1       replace results although they have been edited; so does --force\n"
    "  FLAGS='...'   options for mdriver, which mmgrade also takes as they are: see mdriver -h\n"
    "  BITS, EDITION, ALIGNMENT, CC, CFLAGS, CPPFLAGS, LDFLAGS, SANITIZE   as for make\n"
    "  --version     print the kit's version\n\n"
    "Exit status: 0 the grades were written; 2 they were not, and the old ones stand.";

#define OWN_SETTINGS "DIR HANDOUT TRACES ROSTER COLUMN ONLY OUT FORCE FLAGS"
#define BUILD_SETTINGS "BITS EDITION ALIGNMENT CC AR CFLAGS CPPFLAGS LDFLAGS SANITIZE"

static bool sets_one_of(const char *word, const char *names)
{
    const int length = (int)strcspn(word, "=");
    return word[length] && words_have(words_split(names, " "), kit_format("%.*s", length, word));
}

/* make passes every setting, so an empty one was not given. */
static const char *setting(struct words own, const char *name, const char *otherwise)
{
    const char *const value = words_value(own, name);
    return value && value[0] ? value : otherwise;
}

static struct options read_as_mdriver(struct words own, struct words rest)
{
    struct words command = WORDS("mdriver"); /* A wrong option is one of its, so it has the help. */
    if (setting(own, "HANDOUT", NULL))
        words_add(&command, "--handout", words_value(own, "HANDOUT"));
    if (setting(own, "TRACES", NULL))
        words_add(&command, "-t", words_value(own, "TRACES"));
    words_add_all(&command, words_split(setting(own, "FLAGS", ""), " \t\n").list);
    words_add_all(&command, rest.list);
    struct options options = options_parse((int)command.count, (char **)(uintptr_t)command.list);
    options_refuse_for_one(&options, "a class");
    if (options.sources.count > 0)
        kit_fatal("%s: to run one file, name it to mdriver", options.sources.list[0]);
    for (size_t i = 0; i < options.settings.count; i++)
        if (!sets_one_of(options.settings.list[i], BUILD_SETTINGS))
            kit_fatal("%s is not a setting for grading. mmgrade -h lists them.",
                      options.settings.list[i]);
    return options;
}

struct arguments arguments_read(int argc, char *argv[])
{
    struct words own = {0}, rest = {0};
    for (int i = 1; i < argc; i++) {
        const struct item item = download_at(argv[i]);
        const bool is_value = pattern_extract(argv[i - 1], "^(-[a-z]*[tfc]|--hand[a-z]*)$", "");
        if (item.kind >= ITEM_ARCHIVE && !is_value && !setting(own, "DIR", NULL))
            words_add(&own, kit_format("DIR=%s", argv[i])); /* Other bare words are traces. */
        else
            words_add(sets_one_of(argv[i], OWN_SETTINGS) ? &own : &rest, argv[i]);
    }
    if (words_have(rest, "-h") || words_have(rest, "--help"))
        exit(puts(usage) < 0);
    if (words_have(rest, "--version"))
        exit(puts("mmgrade " KIT_VERSION) < 0);
    if (text_to_size("FORCE", setting(own, "FORCE", "0"), 0, 1))
        output_force();
    struct arguments arguments = {.options = read_as_mdriver(own, rest)};
    arguments.download = setting(own, "DIR", NULL);
    arguments.out = setting(own, "OUT", "build");
    arguments.only = setting(own, "ONLY", NULL);
    arguments.roster = setting(own, "ROSTER", NULL);
    arguments.column = setting(own, "COLUMN", NULL);
    if (!arguments.download)
        kit_fatal("Name the class's folder or archive: make grade DIR=class, or mmgrade class");
    if (arguments.column && !arguments.roster)
        kit_fatal("COLUMN= names a column of the roster, so give ROSTER= too");
    output_protect(setting(own, "ROSTER", ""));
    arguments.suite = workload_load(&arguments.options);
    return arguments;
}
