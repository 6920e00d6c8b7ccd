#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "driver/support/kit.h"
#include "driver/support/output.h"
#include "driver/support/text.h"

static const char usage[] =
    "Usage: mdriver [-hvVgalAD] [-f FILE] [-t DIR] [OPTION...] [FILE...]\n"
    "Replays traces against the allocator, checks it, and scores it.\n"
    "\n"
    "Traces\n"
    "  -f FILE            use this trace; it repeats, and bare arguments are traces too\n"
    "  -t DIR             use the classic eleven in DIR, or else every *.rep in it\n"
    "  --heap SIZE        limit the heap, as in 64M (default: the trace edition's limit)\n"
    "  -s SECS            limit each trace (default 60, or 600 with -D)\n"
    "Debugging\n"
    "  -c FILE            check this trace and do not time it\n"
    "  --no-timing        check every trace and time none\n"
    "  -D                 call the allocator's heap checker after every op\n"
    "  --shrink FILE      write a minimal failing trace to FILE\n"
    "  --debug WHERE      replay in one process for gdb; a failure prints the command\n"
    "Output\n"
    "  -v, -V             print the table; -V also prints progress\n"
    "  -l                 time libc's malloc too\n"
    "  -a                 do not print the team\n"
    "  --space            say where the heap's space went\n"
    "  --html FILE        write a report with pictures\n"
    "  --json             print one JSON object and nothing else\n"
    "Grading\n"
    "  -g                 end with correct:N and perfidx:N\n"
    "  -A                 end with Autolab's line\n"
    "  --gradescope FILE  write Gradescope's results.json\n"
    "  --util-weight W    utilization's share of the index, from 0 to 1\n"
    "  --kops-cap KOPS    the throughput that earns full marks\n"
    "\n"
    "Exit status: 0 all valid; 1 the allocator failed (0 with -g or -A); 2 bad usage or trace.\n";

enum {
    LONG_HEAP = 256,
    LONG_NO_TIMING,
    LONG_SHRINK,
    LONG_DEBUG,
    LONG_SPACE,
    LONG_HTML,
    LONG_JSON,
    LONG_GRADESCOPE,
    LONG_UTIL_WEIGHT,
    LONG_KOPS_CAP,
};

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},
    {"heap", required_argument, NULL, LONG_HEAP},
    {"no-timing", no_argument, NULL, LONG_NO_TIMING},
    {"shrink", required_argument, NULL, LONG_SHRINK},
    {"debug", required_argument, NULL, LONG_DEBUG},
    {"space", no_argument, NULL, LONG_SPACE},
    {"html", required_argument, NULL, LONG_HTML},
    {"json", no_argument, NULL, LONG_JSON},
    {"gradescope", required_argument, NULL, LONG_GRADESCOPE},
    {"util-weight", required_argument, NULL, LONG_UTIL_WEIGHT},
    {"kops-cap", required_argument, NULL, LONG_KOPS_CAP},
    {NULL, 0, NULL, 0},
};

static const char *const stage_names[] = {[STAGE_INIT] = "init",
                                          [STAGE_INIT_CHECKER] = "first",
                                          [STAGE_OP] = "op",
                                          [STAGE_CHECKER] = "checker"};

char *options_spell_debug(struct position position, bool timed)
{
    const bool in_a_call = position.stage != STAGE_DRIVER && position.stage != STAGE_END;
    return kit_format("%s%u,%s%zu", timed ? "timed" : "run", position.run,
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
        return;
    }
    kit_fatal("--debug takes a place such as run1,op25, not '%s'", text);
}

static void add_file(struct options *options, char *path)
{
    options->files = kit_append(options->files, options->file_count, sizeof *options->files);
    options->files[options->file_count++] = path;
}

/* A report named like a trace is a slip, as in `--html traces/grow.rep`, and would destroy it. */
static const char *report_path(const char *option, const char *path)
{
    if (text_ends_with(path, ".rep") || text_ends_with(path, ".c"))
        kit_fatal("%s names the file to write, and %s would be overwritten; name a trace with -f",
                  option, path);
    output_require_writable(path);
    return path;
}

static void apply_long(struct options *options, int option)
{
    switch (option) {
    case LONG_HEAP:
        options->heap_limit = (size_t)text_to_size("--heap", optarg, 1,
                                                   sizeof(size_t) > 4 ? 64ULL << 30 : 2ULL << 30);
        break;
    case LONG_NO_TIMING:
        options->skip_timing = true;
        break;
    case LONG_SHRINK:
        options->shrink = optarg;
        break;
    case LONG_DEBUG:
        parse_debug(options, optarg);
        break;
    case LONG_SPACE:
        options->space = true;
        break;
    case LONG_HTML:
        options->html = report_path("--html", optarg);
        break;
    case LONG_JSON:
        options->json = true;
        break;
    case LONG_GRADESCOPE:
        options->gradescope = report_path("--gradescope", optarg);
        break;
    case LONG_UTIL_WEIGHT:
        options->util_weight = text_to_number("--util-weight", optarg, 0, 1);
        break;
    case LONG_KOPS_CAP:
        options->ops_cap = 1e3 * text_to_number("--kops-cap", optarg, 1e-3, 1e9);
        break;
    default:
        kit_fatal("Try '%s -h' for the options.", options->program);
    }
}

static void apply(struct options *options, int option)
{
    switch (option) {
    case 'h':
        fputs(usage, stdout);
        exit(0);
    case 'c':
        options->skip_timing = true;
        add_file(options, optarg);
        break;
    case 'f':
        add_file(options, optarg);
        break;
    case 't':
        options->folder = optarg;
        break;
    case 's':
        options->time_limit = text_to_number("-s", optarg, 0.01, 1e6);
        break;
    case 'V':
        options->progress = options->table = true;
        break;
    case 'v':
        options->table = true;
        break;
    case 'a':
        options->hide_team = true;
        break;
    case 'l':
        options->time_libc = true;
        break;
    case 'g':
        options->autograder = true;
        break;
    case 'A':
        options->autolab = true;
        break;
    case 'D':
        options->call_checker = true;
        break;
    default:
        apply_long(options, option);
    }
}

/* `--shrink FILE` with no other trace named, and FILE there already, means "shrink this one". */
static void settle_shrink(struct options *options)
{
    if (!options->shrink)
        return;
    if (text_ends_with(options->shrink, ".c"))
        kit_fatal("--shrink names a trace, not %s", options->shrink);
    if (options->file_count == 0 && !options->folder && access(options->shrink, F_OK) == 0)
        add_file(options, kit_format("%s", options->shrink));
}

struct options options_parse(int argc, char *argv[])
{
    struct options options = {
        .program = argv[0], .util_weight = UTIL_WEIGHT, .ops_cap = AVG_LIBC_THRUPUT};
    for (int option;
         (option = getopt_long(argc, argv, "hvVgalADf:t:c:s:", long_options, NULL)) != -1;)
        apply(&options, option);
    for (int i = optind; i < argc; i++)
        add_file(&options, argv[i]);
    settle_shrink(&options);
    if (options.json && (options.autograder || options.autolab || options.space))
        kit_fatal("--json prints nothing but its object, so it cannot go with -g, -A or --space");
    if (options.skip_timing && (options.autolab || options.gradescope || options.time_libc))
        kit_fatal("-A, -l and --gradescope need timings, which -c and --no-timing leave out");
    return options;
}
