#include "compare.h"

#include <stdlib.h>

#include "difference.h"
#include "driver/support/kit.h"
#include "errand.h"

static const double SECONDS_A_FILE = 20;

void compare_refuse_options(const struct options *options)
{
    const struct {
        bool is_given;
        const char *name;
    } for_one[] = {
        {options->autograder, "-g"},           {options->autolab, "-A"},
        {options->gradescope, "--gradescope"}, {options->html, "--html"},
        {options->space, "--space"},           {options->shrink, "--shrink"},
        {options->debug.run > 0, "--debug"},   {options->show_steps, "--steps"},
        {options->profile, "--profile"},
    };
    for (size_t i = 0; i < KIT_COUNT(for_one); i++)
        if (for_one[i].is_given)
            kit_fatal("%s is about one allocator, so it cannot go with a comparison",
                      for_one[i].name);
}

void compare_named_files(struct options *options)
{
    errand_run_if_sent(options);
    if (options->sources.count < 2)
        return;
    compare_refuse_options(options);
    struct contest contest = {options, NOISE_ROUNDS, SECONDS_A_FILE, .count = 0};
    for (size_t i = 0; i < options->sources.count; i++)
        contest_enter(&contest, options->sources.words[i], options->sources.words[i]);
    contest_run(&contest);
    (options->json ? difference_print_json : difference_print)(&contest);
    kit_flush_stdout();
    for (size_t i = 0; i < contest.count; i++)
        if (contest_score(&contest, &contest.entrants[i]).failed > 0)
            exit(STATUS_ALLOCATOR_FAILED);
    exit(0);
}
