/* mdriver's command line. One table gives the parser, the help, and what the tools refuse. */
#include "run.h"

#include <getopt.h>

/* With no `read`, the field is a flag, or a string if the option takes a value. */
struct row {
    const char *names, *value, *help; /* A row with no names is a heading. */
    void *field;
    void (*read)(const struct row *row, const char *text);
    double least, most;
    bool is_for_one; /* It is about one allocator, so a comparison or a class refuses it. */
};

static struct options given;

/* ---- Values ---- */

static void read_number(const struct row *row, const char *text)
{
    *(double *)row->field = text_to_number(row->names, text, row->least, row->most);
}

static void read_size(const struct row *row, const char *text)
{
    *(size_t *)row->field = (size_t)text_to_size(row->names, text, 1, (uint64_t)row->most);
}

static void read_trace(const struct row *row, const char *text)
{
    words_add(&given.files, text);
    if (row->field)
        *(bool *)row->field = true;
}

static void read_json(const struct row *row, const char *text)
{
    *(bool *)row->field = !text;
    given.json_file = text;
}

static void read_mean(const struct row *row, const char *text)
{
    enum mean mean = MEAN_TOTAL;
    while (strcmp(text, course_mean_names[mean]) != 0)
        if (++mean == MEAN_COUNT)
            kit_fatal("--mean takes total, harmonic or geometric, not '%s'", text);
    *(enum mean *)row->field = mean;
}

static void read_steps(const struct row *row, const char *text)
{
    *(bool *)row->field = true;
    if (!text || strcmp(text, "all") == 0) {
        given.steps = (struct line_range){text, text, 0, UINT32_MAX};
        return;
    }
    char from[11] = "", to[11] = "";
    int length = 0;
    sscanf(text, "%10[0-9]%n-%n%10[0-9]%n", from, &length, &length, to, &length);
    if (length == 0 || text[length] != '\0')
        kit_fatal("--steps takes trace lines, as in =120, =100-140, =100- or =all, not '%s'", text);
    const uint64_t first = text_to_size("--steps", from, 0, UINT32_MAX);
    const uint64_t last = to[0] ? text_to_size("the end of --steps", to, first, UINT32_MAX)
                          : strchr(text, '-') ? UINT32_MAX
                                              : first;
    given.steps = (struct line_range){true, false, (uint32_t)first, (uint32_t)last};
}

static const char *const stage_names[] = {[STAGE_INIT] = "init",
                                          [STAGE_INIT_CHECKER] = "first",
                                          [STAGE_OP] = "op",
                                          [STAGE_CHECKER] = "checker"};

char *options_spell_debug(const char *replay, struct position position)
{
    const bool in_a_call = position.stage != STAGE_DRIVER && position.stage != STAGE_END;
    return kit_format("%s%u,%s%zu", replay, position.run,
                      stage_names[in_a_call ? position.stage : STAGE_OP], position.op);
}

static void read_debug(const struct row *row, const char *text)
{
    char run_name[8], run[8], stage_name[8], op[12];
    const bool parsed =
        sscanf(text, "%7[a-z]%7[0-9],%7[a-z]%11[0-9]", run_name, run, stage_name, op) == 4;
    enum stage stage = STAGE_INIT;
    while (!parsed || strcmp(stage_name, stage_names[stage]) != 0)
        if (++stage > STAGE_CHECKER)
            kit_fatal("--debug takes a place such as run1,op25, not '%s'", text);
    *(struct position *)row->field =
        (struct position){(size_t)text_to_size("--debug's op", op, 0, INT32_MAX),
                          (unsigned)text_to_size("--debug's run", run, 1, INT32_MAX), stage};
    given.skip_timing = true;
    given.debug_timed = strcmp(run_name, "timed") == 0;
    given.debug_plain = strcmp(run_name, "plain") == 0;
}

/* ---- The table ---- */

#define FIELD(name) .field = &given.name /* NOLINT(bugprone-macro-parentheses) */
#define NUMBER(name, least, most) &given.name, read_number, least, most, false
#define FOR_ONE .is_for_one = true

static bool wants_help, wants_version;

/* A value in brackets is optional. */
static const struct row rows[] = {
    {.help = "Traces"},
    {"-f", "FILE", "use this trace; it repeats, and bare arguments are traces too",
     .read = read_trace},
    {"-t", "DIR", "use the course's traces in DIR, or else every *.rep in it", FIELD(folder)},
    {"--heap", "SIZE", "limit the heap, as in 64M (default: the course's or edition's limit)",
     FIELD(heap_limit), read_size, .most = sizeof(size_t) > 4 ? 1ULL << 40 : 2ULL << 30},
    {"-s", "SECS", "limit each trace's time (default 60, or 600 with -D)",
     NUMBER(time_limit, 0.01, 1e6)},
    {"--budget", "SECS", "limit the whole run's (default 120, or twice -s)",
     NUMBER(budget, 0.01, 1e6)},
    {.help = "Debugging"},
    {"-c", "FILE", "check this trace and do not time it", FIELD(skip_timing), read_trace},
    {"--no-timing", NULL, "check every trace and time none", FIELD(skip_timing)},
    {"--no-cause", NULL, "do not look for the line that broke the heap", FIELD(skip_cause)},
    {"-D", NULL, "call the allocator's heap checker after every op", FIELD(call_checker)},
    {"--steps", "[=LINES]", "show each op and the heap after it; LINES is N, FROM-TO, FROM- or all",
     FIELD(show_steps), read_steps, FOR_ONE},
    {"--inside", NULL, "with --steps or --html, show the allocator's own tags, lists and stores",
     FIELD(inside), FOR_ONE},
    {"--shrink", "FILE", "write a minimal failing trace to FILE", FIELD(shrink), FOR_ONE},
    {"--debug", "WHERE", "replay in one process for a debugger; a failure prints the command",
     FIELD(debug), read_debug, FOR_ONE},
    {.help = "Output"},
    {"-v", NULL, "print the table", FIELD(table)},
    {"-V", NULL, "print progress too", FIELD(progress)},
    {"-l", NULL, "time libc's malloc too", FIELD(time_libc)},
    {"-a", NULL, "do not print the team", FIELD(hide_team)},
    {"--space", NULL, "say where the heap's space went", FIELD(space), FOR_ONE},
    {"--profile", NULL, "say where the time went", FIELD(profile), FOR_ONE},
    {"--html", "FILE", "write a report with pictures", FIELD(html), FOR_ONE},
    {"--json", "[=FILE]", "print one JSON object and nothing else, or write it to FILE",
     FIELD(json), read_json},
    {"--force", NULL, "replace an output although it has been edited", FIELD(force)},
    {.help = "The score"},
    {"--handout", "DIR", "take the course's traces and score from DIR/config.h",
     FIELD(overrides.handout)},
    {"--no-handout", NULL, "do not take them from the current folder, as FILE.c otherwise does",
     FIELD(ignore_handout)},
    {"--course-driver", NULL,
     "take the verdict and score from the handout's own driver, as grades do",
     FIELD(course_driver)},
    {"--no-course-driver", NULL, "take the kit's estimate, even for a grade",
     FIELD(no_course_driver)},
    {"-C, -p", NULL, "give the course's checkpoint score", FIELD(overrides.checkpoint)},
    {"--mean", "KIND", "average the traces' speeds by total, harmonic or geometric",
     FIELD(overrides.mean), read_mean},
    {"--reference-kops", "N", "the reference speed, for a course that scores against one",
     NUMBER(overrides.reference_kops, 1e-3, 1e9)},
    {"--util-weight", "W", "utilization's share of the index, from 0 to 1",
     NUMBER(overrides.util_weight, 0, 1)},
    {"--kops-cap", "KOPS", "the throughput that earns full marks",
     NUMBER(overrides.kops_cap, 1e-3, 1e9)},
    {"--strict", NULL, "fail on warnings and broken rules", FIELD(strict)},
    {"--quick", NULL, "time each trace once, unless noise could move the index", FIELD(quick)},
    {.help = "For scripts"},
    {"-g", NULL, "end with correct:N and perfidx:N", FIELD(autograder), FOR_ONE},
    {"-A", NULL, "end with Autolab's line", FIELD(autolab), FOR_ONE},
    {"--gradescope", "FILE", "write Gradescope's results.json", FIELD(gradescope), FOR_ONE},
    {"--version", NULL, "print the kit's version", .field = &wants_version},
    {"-h, --help", NULL, "print this", .field = &wants_help},
};

static void print_help(void)
{
    puts("Usage: mdriver [OPTION...] [TRACE...]              run the allocator that make built in\n"
         "       mdriver [OPTION...] FILE.c [NAME=value...]  build this one, as make would, and "
         "run it\n"
         "       mdriver [OPTION...] A.c B.c...              compare them\n"
         "Replays traces against the allocator, checks it, and scores it.\n");
    for (const struct row *row = rows; row < rows + KIT_COUNT(rows); row++) {
        const char *const value = row->value ? row->value : "";
        if (row->names)
            printf("  %-19s ",
                   kit_format("%s%s%s", row->names, isalpha(value[0]) ? " " : "", value));
        puts(row->help);
    }
    puts("\nExit status: 0 all valid; 1 the allocator failed (0 with -g or -A); 2 it could not be "
         "run.");
}

/* ---- Parsing ---- */

enum { BARE_ARGUMENT = 1, FIRST_LONG = 256 }; /* what getopt returns, beside letters */

struct parser {
    const char *letters;
    struct option longs[KIT_COUNT(rows) + 1];
    const struct row *row_of[FIRST_LONG + KIT_COUNT(rows)];
};

static void teach_getopt(struct parser *parser)
{
    int long_count = 0;
    for (const struct row *row = rows; row < rows + KIT_COUNT(rows); row++) {
        const struct words names = words_split(row->names ? row->names : "", ", ");
        const int takes = !row->value            ? no_argument
                          : row->value[0] == '[' ? optional_argument
                                                 : required_argument;
        for (size_t i = 0; i < names.count; i++) {
            const char *const name = names.list[i];
            const int code = name[1] == '-' ? FIRST_LONG + long_count : name[1];
            parser->row_of[code] = row;
            if (name[1] == '-')
                parser->longs[long_count++] = (struct option){name + 2, takes, NULL, code};
            else
                parser->letters = kit_format("%s%c%s", parser->letters, code, takes ? ":" : "");
        }
    }
}

static void apply(const struct row *row, const char *text)
{
    if (!row)
        kit_fatal("Try '%s -h' for the options.", given.program);
    if (row->is_for_one && !given.for_one)
        given.for_one = row->names;
    if (row->read)
        row->read(row, text);
    else if (row->value)
        *(const char **)row->field = text;
    else
        *(bool *)row->field = true;
}

static void take_bare_word(const char *word)
{
    const size_t capitals = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (capitals > 0 && word[capitals] == '=' && access(word, F_OK) != 0) {
        if (words_have(WORDS("HANDOUT", "MM", "OUTPUT", "FORCE"),
                       kit_format("%.*s", (int)capitals, word)))
            kit_fatal("%s is for make. Here, name the file itself, a handout with --handout DIR, "
                      "and write --force.",
                      word);
        words_add(&given.settings, word);
    } else if (text_ends_with(word, ".c")) {
        words_add(&given.sources, word);
    } else {
        words_add(&given.files, word);
        words_add(&given.switches, "-f", word);
    }
}

static void refuse_conflicts(void)
{
    given.show_steps |= given.inside && !given.html;
    const bool replays_again = given.show_steps || given.profile;
    if (given.json && (given.autograder || given.autolab || given.space || replays_again))
        kit_fatal("--json prints nothing but its object, so it cannot go with -g, -A, --space, "
                  "--steps or --profile. --json=FILE can.");
    if (replays_again && given.debug.run > 0)
        kit_fatal(
            "--debug replays once, in this process, so it cannot go with --steps or --profile");
    for (size_t i = 0; given.show_steps && i < given.files.count; i++) {
        const char *const word = given.files.list[i];
        if (word[strspn(word, "0123456789-")] == '\0' && access(word, F_OK) != 0)
            kit_fatal("there is no trace called %s. For those lines, write --steps=%s", word, word);
    }
    if (given.skip_timing && (given.autolab || given.gradescope || given.time_libc))
        kit_fatal("-A, -l and --gradescope need timings, which -c and --no-timing leave out");
    if (given.overrides.handout && given.ignore_handout)
        kit_fatal("--handout cannot go with --no-handout");
    if (given.course_driver && given.no_course_driver)
        kit_fatal("--course-driver cannot go with --no-course-driver");
}

/* A file that is built here is judged as the folder's handout would judge it. */
static void find_handout(void)
{
    if (given.overrides.handout || given.ignore_handout)
        return;
    given.found_handout = given.sources.count > 0 && course_is_handout(".");
    given.overrides.handout = given.found_handout        ? "."
                              : given.sources.count == 0 ? mdriver_allocator.handout
                                                         : NULL;
}

struct options options_parse(int argc, char *argv[])
{
    struct parser parser = {.letters = "-"}; /* so that bare arguments come in their order */
    teach_getopt(&parser);
    given = (struct options){
        argv[0], .overrides = {.util_weight = NAN, .kops_cap = NAN, .reference_kops = NAN}};
    for (int done = 1, code;
         (code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1;
         done = optind) {
        if (code == BARE_ARGUMENT) {
            take_bare_word(optarg);
            continue;
        }
        apply(parser.row_of[code], optarg);
        for (; done < optind; done++)
            words_add(&given.switches, argv[done]);
    }
    for (int i = optind; i < argc; i++) /* after -- */
        take_bare_word(argv[i]);
    if (wants_help)
        print_help();
    else if (wants_version)
        puts("mdriver " KIT_VERSION);
    if (wants_help || wants_version)
        exit(0);
    if (given.force)
        output_force();
    given.table |= given.progress;
    given.is_recorded = given.autograder || given.autolab || given.gradescope;
    refuse_conflicts();
    find_handout();
    return given;
}

void options_refuse_for_one(const struct options *options, const char *many)
{
    if (options->for_one)
        kit_fatal("%s is about one allocator, so it cannot go with %s", options->for_one, many);
}
