/* mmtrace's command line. */
#include "mmtrace.h"

#include <getopt.h>

struct arguments {
    const char *output;
    struct parameters parameters;
    size_t most_ops;
    char **words; /* what is left after the options */
};

_Noreturn static void exit_with_usage(int status)
{
    FILE *const out = status == 0 ? stdout : stderr;
    fputs("Usage: mmtrace record -o FILE [--force] [--max-ops N] -- COMMAND...\n"
          "       mmtrace generate PATTERN [-o FILE] [--force] [--seed N] [--size SIZE] "
          "[--blocks BLOCKS] [--ops N]\n"
          "       mmtrace --version\n\n"
          "--force lets -o replace a file that is not an untouched earlier output.\n"
          "record runs a command and writes its busiest process's calls to malloc as a trace.\n"
          "generate writes a synthetic trace. Without --size, the seed chooses one. Patterns:\n",
          out);
    generate_list_patterns(out);
    exit(status);
}

static const struct option record_options[] = {{"help", no_argument, NULL, 'h'},
                                               {"force", no_argument, NULL, 'f'},
                                               {"max-ops", required_argument, NULL, 'm'},
                                               {NULL, 0, NULL, 0}};

static const struct option generate_options[] = {{"help", no_argument, NULL, 'h'},
                                                 {"force", no_argument, NULL, 'f'},
                                                 {"seed", required_argument, NULL, 'e'},
                                                 {"size", required_argument, NULL, 's'},
                                                 {"blocks", required_argument, NULL, 'b'},
                                                 {"ops", required_argument, NULL, 'n'},
                                                 {NULL, 0, NULL, 0}};

static struct arguments parse(int argc, char *argv[], const char *letters,
                              const struct option options[])
{
    struct arguments arguments = {.parameters.seed = 1, .most_ops = TRACE_MAX_OPS};
    for (int option; (option = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (option == 'o')
            arguments.output = optarg;
        else if (option == 'f')
            output_force();
        else if (option == 'm')
            arguments.most_ops = (size_t)text_to_size("--max-ops", optarg, 1, TRACE_MAX_OPS);
        else if (option == 'e')
            arguments.parameters.seed = text_to_size("--seed", optarg, 0, UINT32_MAX);
        else if (option == 's')
            arguments.parameters.size = text_to_size("--size", optarg, 1, TRACE_MAX_PEAK / 16);
        else if (option == 'b')
            arguments.parameters.blocks = text_to_size("--blocks", optarg, 2, TRACE_MAX_OPS / 10);
        else if (option == 'n')
            arguments.parameters.ops = text_to_size("--ops", optarg, 1, TRACE_MAX_OPS / 2);
        else
            exit_with_usage(option == 'h' ? 0 : STATUS_BAD_INPUT);
    }
    arguments.words = argv + optind;
    return arguments;
}

int main(int argc, char *argv[])
{
    const char *const verb = argc > 1 ? argv[1] : "";
    if (strcmp(verb, "--version") == 0) {
        puts("mmtrace " KIT_VERSION);
        kit_flush_stdout();
        return 0;
    }
    if (strcmp(verb, "record") == 0) {
        const struct arguments arguments = parse(argc - 1, argv + 1, "+ho:", record_options);
        if (!arguments.output || !arguments.words[0])
            kit_fatal(
                "mmtrace: record needs a file and a command: mmtrace record -o FILE -- COMMAND...");
#ifdef __linux__
        record_command(arguments.words, arguments.output, arguments.most_ops);
#else
        kit_fatal("mmtrace: recording needs Linux");
#endif
    }
    if (strcmp(verb, "generate") != 0)
        exit_with_usage(!strcmp(verb, "-h") || !strcmp(verb, "--help") ? 0 : STATUS_BAD_INPUT);
    const struct arguments arguments = parse(argc - 1, argv + 1, "ho:", generate_options);
    if (!arguments.words[0] || arguments.words[1])
        exit_with_usage(STATUS_BAD_INPUT);
    if (arguments.output)
        output_claim(arguments.output, TRACE_GENERATED);
    generate_trace(arguments.words[0], arguments.parameters, arguments.output);
    return 0;
}
