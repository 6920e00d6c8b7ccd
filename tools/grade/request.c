#include "request.h"

#include <errno.h>
#include <stdlib.h>

#include "download.h"
#include "driver/run/workload.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

static const char usage[] =
    "Usage: mmgrade DIR [NAME=value...] [OPTION...]\n"
    "       make grade DIR=... [NAME=value...]\n"
    "Grades a class. DIR is its download, as a folder or an archive.\n"
    "\n"
    "  HANDOUT=DIR   take the course's traces, build and score from this handout\n"
    "  TRACES=DIR    use the traces in this folder\n"
    "  ONLY=NAME     grade this student again, and keep the other rows\n"
    "  OUT=DIR       write the grades here (default: build)\n"
    "  FLAGS='...'   options for mdriver, which mmgrade also takes as they are: see mdriver -h\n"
    "  BITS, EDITION, ALIGNMENT, CC, CFLAGS, CPPFLAGS, LDFLAGS, SANITIZE   as for make\n"
    "\n"
    "Exit status: 0 the grades were written; 2 they were not, and the old ones stand.\n";

static const char build_settings[] =
    "BITS EDITION ALIGNMENT CC AR CFLAGS CPPFLAGS LDFLAGS SANITIZE";

/* What follows NAME= in `word`, or NULL. */
static char *value_in(char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static void add_option(struct command *words, char *option, char *value)
{
    if (*value)
        process_add_words(words, (char *[]){option, value, NULL});
}

static void add_flags(struct command *words, char *flags)
{
    for (const char *word; (word = strsep(&flags, " \t\n"));)
        if (*word)
            process_add_word(words, word);
}

/* Keeps a word that is mmgrade's own, or adds it to `words` as mdriver would spell it. */
static void sort_word(struct grade_request *request, struct command *words, char *word)
{
    char *value;
    if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0)
        exit(fputs(usage, stdout) < 0);
    if ((value = value_in(word, "DIR")))
        request->download = *value ? value : NULL;
    else if ((value = value_in(word, "ONLY")))
        request->only = *value ? value : NULL;
    else if ((value = value_in(word, "OUT")))
        request->out = *value ? value : request->out;
    else if ((value = value_in(word, "HANDOUT")))
        add_option(words, "--handout", value);
    else if ((value = value_in(word, "TRACES")))
        add_option(words, "-t", value);
    else if ((value = value_in(word, "FLAGS")))
        add_flags(words, kit_format("%s", value));
    else
        process_add_word(words, word);
}

static void drop_word(struct command *command, const char *word)
{
    struct command rest = {0};
    for (size_t i = 0; i < command->count; i++)
        if (command->words[i] != word)
            process_add_word(&rest, command->words[i]);
    *command = rest;
}

/* To mdriver every bare word is a trace. The first that is a folder or an archive is not. */
static const char *take_download(struct options *options)
{
    for (size_t i = 0; i < options->files.count; i++) {
        const char *const word = options->files.words[i];
        const struct item item = download_at(word);
        if (download_is_container(&item)) {
            drop_word(&options->files, word);
            drop_word(&options->switches, word);
            return word;
        }
    }
    if (options->files.count > 0)
        return options->files.words[0];
    kit_fatal("Name the class's download: make grade DIR=submissions, or mmgrade submissions");
}

static void refuse_misfits(const struct grade_request *request)
{
    const struct options *const options = &request->options;
    const struct item download = download_at(request->download);
    if (!download_is_container(&download))
        kit_fatal("%s: cannot read the submissions: there is no such folder or archive",
                  request->download);
    if (options->autograder || options->autolab || options->space || options->html ||
        options->gradescope || options->shrink || options->debug.run > 0)
        kit_fatal("-g, -A, --space, --html, --gradescope, --shrink and --debug are for one "
                  "submission, not a class");
    if (options->sources.count > 0)
        kit_fatal("%s: to run one file, name it to mdriver", options->sources.words[0]);
    for (const char **setting = options->settings.words; *setting; setting++) {
        const char *const name = kit_format("%.*s", (int)strcspn(*setting, "="), *setting);
        if (!text_has_word(build_settings, name))
            kit_fatal("%s is not a setting for grading. mmgrade -h lists them.", name);
        if (strcmp(name, "CC") == 0) /* It also reads the handout's config.h. */
            setenv(name, strchr(*setting, '=') + 1, 1);
    }
}

/* A full path can be found again in the driver's messages, and left out of the feedback. */
static void spell_in_full(struct options *options, char *option, const char **folder)
{
    if (!*folder)
        return;
    char *const full = realpath(*folder, NULL);
    if (!full)
        kit_fatal("%s: %s", *folder, strerror(errno));
    add_option(&options->switches, option, full);
    *folder = full;
}

struct grade_request request_read(int argc, char *argv[])
{
    struct grade_request request = {.out = "build"};
    struct command words = {0};
    process_add_word(&words, "mdriver"); /* A wrong option is one of its, so it has the help. */
    for (int i = 1; i < argc; i++)
        sort_word(&request, &words, argv[i]);
    request.options = options_parse((int)words.count, (char **)(uintptr_t)words.words, NULL);
    if (!request.download)
        request.download = take_download(&request.options);
    refuse_misfits(&request);
    spell_in_full(&request.options, "--handout", &request.options.wishes.handout);
    spell_in_full(&request.options, "-t", &request.options.folder);
    options_load_course(&request.options);
    request.suite = workload_load(&request.options);
    return request;
}
