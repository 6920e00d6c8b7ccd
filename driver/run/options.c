#include "options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/support/kit.h"
#include "driver/support/text.h"

static const char usage[] =
    "Usage: mdriver [OPTION...] [TRACE...]              run the allocator that make built in\n"
    "       mdriver [OPTION...] FILE.c [NAME=value...]  build this one, as make would, and run it\n"
    "       mdriver [OPTION...] A.c B.c...              compare them\n"
    "Replays traces against the allocator, checks it, and scores it.\n"
    "\n"
    "Traces\n"
    "  -f FILE            use this trace; it repeats, and bare arguments are traces too\n"
    "  -t DIR             use the course's traces in DIR, or else every *.rep in it\n"
    "  --heap SIZE        limit the heap, as in 64M (default: the course's or edition's limit)\n"
    "  -s SECS            limit each trace's time (default 60, or 600 with -D)\n"
    "  --budget SECS      limit the whole run's (default 120, or twice -s)\n"
    "Debugging\n"
    "  -c FILE            check this trace and do not time it\n"
    "  --no-timing        check every trace and time none\n"
    "  -D                 call the allocator's heap checker after every op\n"
    "  --steps[=LINES]    show each op and the heap after it; LINES is N, FROM-TO, FROM- or all\n"
    "  --shrink FILE      write a minimal failing trace to FILE\n"
    "  --debug WHERE      replay in one process for a debugger; a failure prints the command\n"
    "Output\n"
    "  -v, -V             print the table; -V also prints progress\n"
    "  -l                 time libc's malloc too\n"
    "  -a                 do not print the team\n"
    "  --space            say where the heap's space went\n"
    "  --profile          say where the time went\n"
    "  --html FILE        write a report with pictures\n"
    "  --json             print one JSON object and nothing else\n"
    "The score\n"
    "  --handout DIR      take the course's traces and score from DIR/config.h\n"
    "  --no-handout       do not take them from the current folder, as FILE.c otherwise does\n"
    "  -C, -p             give the course's checkpoint score\n"
    "  --mean KIND        average the traces' speeds by total, harmonic or geometric\n"
    "  --reference-kops N the reference speed, for a course that scores against one\n"
    "  --util-weight W    utilization's share of the index, from 0 to 1\n"
    "  --kops-cap KOPS    the throughput that earns full marks\n"
    "  --strict           fail on warnings and broken rules\n"
    "  --quick            time each trace once, unless noise could move the index\n"
    "For scripts\n"
    "  -g                 end with correct:N and perfidx:N\n"
    "  -A                 end with Autolab's line\n"
    "  --gradescope FILE  write Gradescope's results.json\n"
    "\n"
    "Exit status: 0 all valid; 1 the allocator failed (0 with -g or -A); 2 it could not be run.\n";

/* These letters stand for the long options, and are not options themselves. */
static const char short_options[] = "-hvVgalADCpf:t:c:s:";
static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"heap", required_argument, NULL, 'H'},
    {"budget", required_argument, NULL, 'B'},
    {"no-timing", no_argument, NULL, 'N'},
    {"shrink", required_argument, NULL, 'S'},
    {"debug", required_argument, NULL, 'd'},
    {"space", no_argument, NULL, 'u'},
    {"profile", no_argument, NULL, 'P'},
    {"steps", optional_argument, NULL, 'T'},
    {"html", required_argument, NULL, 'w'},
    {"json", no_argument, NULL, 'j'},
    {"gradescope", required_argument, NULL, 'G'},
    {"handout", required_argument, NULL, 'o'},
    {"no-handout", no_argument, NULL, 'O'},
    {"mean", required_argument, NULL, 'm'},
    {"reference-kops", required_argument, NULL, 'R'},
    {"util-weight", required_argument, NULL, 'W'},
    {"kops-cap", required_argument, NULL, 'K'},
    {"quick", no_argument, NULL, 'q'},
    {"strict", no_argument, NULL, 'x'},
    {NULL, 0, NULL, 0},
};

enum { BARE_ARGUMENT = 1 }; /* what the "-" in short_options has getopt return */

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

static void parse_debug(struct options *options, const char *text)
{
    char run_name[8], run[8], stage_name[8], op[12];
    const bool parsed =
        sscanf(text, "%7[a-z]%7[0-9],%7[a-z]%11[0-9]", run_name, run, stage_name, op) == 4;
    for (enum stage stage = STAGE_INIT; parsed && stage <= STAGE_CHECKER; stage++) {
        if (strcmp(stage_name, stage_names[stage]) != 0)
            continue;
        options->debug =
            (struct position){(size_t)text_to_size("--debug's op", op, 0, INT32_MAX),
                              (unsigned)text_to_size("--debug's run", run, 1, INT32_MAX), stage};
        options->skip_timing = true;
        options->debug_timed = strcmp(run_name, "timed") == 0;
        options->debug_plain = strcmp(run_name, "plain") == 0;
        return;
    }
    kit_fatal("--debug takes a place such as run1,op25, not '%s'", text);
}

static struct line_range parse_lines(const char *text)
{
    if (strcmp(text, "all") == 0)
        return (struct line_range){true, true, 0, UINT32_MAX};
    char from[11] = "", to[11] = "";
    int length = 0;
    sscanf(text, "%10[0-9]%n-%n%10[0-9]%n", from, &length, &length, to, &length);
    if (length == 0 || text[length] != '\0')
        kit_fatal("--steps takes trace lines, as in =120, =100-140, =100- or =all, not '%s'", text);
    const uint64_t first = text_to_size("--steps", from, 0, UINT32_MAX);
    const uint64_t last = to[0] ? text_to_size("the end of --steps", to, first, UINT32_MAX)
                          : strchr(text, '-') ? UINT32_MAX
                                              : first;
    return (struct line_range){true, false, (uint32_t)first, (uint32_t)last};
}

static enum mean parse_mean(const char *text)
{
    for (enum mean mean = MEAN_TOTAL; mean < MEAN_COUNT; mean++)
        if (strcmp(text, course_mean_names[mean]) == 0)
            return mean;
    kit_fatal("--mean takes total, harmonic or geometric, not '%s'", text);
}

/* The field that an option with no argument sets, or NULL. */
static bool *flag_of(struct options *options, int option)
{
    const struct {
        int option;
        bool *flag;
    } flags[] = {{'v', &options->table},
                 {'V', &options->progress},
                 {'a', &options->hide_team},
                 {'l', &options->time_libc},
                 {'g', &options->autograder},
                 {'A', &options->autolab},
                 {'D', &options->call_checker},
                 {'N', &options->skip_timing},
                 {'u', &options->space},
                 {'P', &options->profile},
                 {'j', &options->json},
                 {'x', &options->strict},
                 {'q', &options->quick},
                 {'O', &options->ignore_handout},
                 {'C', &options->wishes.checkpoint},
                 {'p', &options->wishes.checkpoint}};
    for (size_t i = 0; i < KIT_COUNT(flags); i++)
        if (flags[i].option == option)
            return flags[i].flag;
    return NULL;
}

static void apply_value(struct options *options, int option, char *value)
{
    const uint64_t most_heap = sizeof(size_t) > 4 ? 1ULL << 40 : 2ULL << 30;
    options->skip_timing |= option == 'c';
    options->show_steps |= option == 'T';
    if (option == 'f' || option == 'c')
        process_add_word(&options->files, value);
    else if (option == 't')
        options->folder = value;
    else if (option == 'H')
        options->heap_limit = (size_t)text_to_size("--heap", value, 1, most_heap);
    else if (option == 's')
        options->time_limit = text_to_number("-s", value, 0.01, 1e6);
    else if (option == 'B')
        options->budget = text_to_number("--budget", value, 0.01, 1e6);
    else if (option == 'S')
        options->shrink = value;
    else if (option == 'd')
        parse_debug(options, value);
    else if (option == 'T')
        options->steps = value ? parse_lines(value) : (struct line_range){0};
    else if (option == 'w')
        options->html = value;
    else if (option == 'G')
        options->gradescope = value;
    else if (option == 'o')
        options->wishes.handout = value;
    else if (option == 'm')
        options->wishes.mean = parse_mean(value);
    else if (option == 'R')
        options->wishes.reference_kops = text_to_number("--reference-kops", value, 1e-3, 1e9);
    else if (option == 'W')
        options->wishes.util_weight = text_to_number("--util-weight", value, 0, 1);
    else if (option == 'K')
        options->wishes.kops_cap = text_to_number("--kops-cap", value, 1e-3, 1e9);
    else
        kit_fatal("Try '%s -h' for the options.", options->program);
}

/* Returns false for a trace, which is the one kind that is also a switch. */
static bool is_for_the_build(struct options *options, const char *word)
{
    const size_t capitals = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    const bool is_setting = capitals > 0 && word[capitals] == '=' && access(word, F_OK) != 0;
    if (is_setting && text_has_word("HANDOUT MM OUTPUT", kit_format("%.*s", (int)capitals, word)))
        kit_fatal("%s is for make. Here, name the file itself, and a handout with --handout DIR.",
                  word);
    if (is_setting)
        process_add_word(&options->settings, word);
    else if (text_ends_with(word, ".c"))
        process_add_word(&options->sources, word);
    else
        return false;
    return true;
}

static void refuse_conflicts(const struct options *options)
{
    const bool replays_again = options->show_steps || options->profile;
    if (options->json &&
        (options->autograder || options->autolab || options->space || replays_again))
        kit_fatal("--json prints nothing but its object, so it cannot go with -g, -A, --space, "
                  "--steps or --profile");
    if (replays_again && options->debug.run > 0)
        kit_fatal(
            "--debug replays once, in this process, so it cannot go with --steps or --profile");
    for (size_t i = 0; options->show_steps && i < options->files.count; i++) {
        const char *const word = options->files.words[i];
        if (word[strspn(word, "0123456789-")] == '\0' && access(word, F_OK) != 0)
            kit_fatal("there is no trace called %s. For those lines, write --steps=%s", word, word);
    }
    if (options->skip_timing && (options->autolab || options->gradescope || options->time_libc))
        kit_fatal("-A, -l and --gradescope need timings, which -c and --no-timing leave out");
    if (options->wishes.handout && options->ignore_handout)
        kit_fatal("--handout cannot go with --no-handout");
    if (options->subject && options->settings.count > 0 && options->sources.count == 0)
        kit_fatal("%s is a setting for a build: name a FILE.c too, or give it to make",
                  options->settings.words[0]);
}

/* A file that is built here is judged as the folder's handout would judge it. */
static void find_handout(struct options *options)
{
    if (options->wishes.handout || options->ignore_handout)
        return;
    options->found_handout = options->sources.count > 0 && course_is_handout(".");
    if (options->found_handout)
        options->wishes.handout = ".";
    else if (options->subject && options->sources.count == 0)
        options->wishes.handout = options->subject->build->handout;
}

struct options options_parse(int argc, char *argv[], const struct subject *subject)
{
    struct options options = {
        argv[0], subject, .settings.words = kit_alloc(1, sizeof(char *)),
        .wishes = {.util_weight = NAN, .kops_cap = NAN, .reference_kops = NAN}};
    for (int done = 1; done < argc; done = optind) {
        const int option = getopt_long(argc, argv, short_options, long_options, NULL);
        if (option == -1) /* After --, every word is a file. */
            break;
        if (option == 'h')
            exit(fputs(usage, stdout) < 0);
        if (option == BARE_ARGUMENT && is_for_the_build(&options, optarg))
            continue;
        if (flag_of(&options, option))
            *flag_of(&options, option) = true;
        else
            apply_value(&options, option == BARE_ARGUMENT ? 'f' : option, optarg);
        for (; done < optind; done++)
            process_add_word(&options.switches, argv[done]);
    }
    for (int i = optind; i < argc; i++)
        if (!is_for_the_build(&options, argv[i])) {
            apply_value(&options, 'f', argv[i]);
            process_add_words(&options.switches, (char *[]){"-f", argv[i], NULL});
        }
    options.table |= options.progress;
    refuse_conflicts(&options);
    find_handout(&options);
    return options;
}

struct options options_without_budget(const struct options *options)
{
    struct options unhurried = *options;
    unhurried.budget = INFINITY;
    return unhurried;
}

void options_load_course(struct options *options)
{
    options->course = course_load(&options->wishes);
}
