/* The outputs that programs take: the files that the options name, and the last lines of stdout. */
#include "report.h"

static const char JSON_KIND[] = "JSON result", HTML_KIND[] = "HTML report",
                  GRADESCOPE_KIND[] = "Gradescope result";

void report_claim_outputs(const struct options *options)
{
    const char *const outputs[][2] = {{options->shrink, TRACE_SHRUNK},
                                      {options->html, HTML_KIND},
                                      {options->gradescope, GRADESCOPE_KIND},
                                      {options->json_file, JSON_KIND}};
    /* An autograder often leaves a zero there first, in case we never write ours. */
    struct stat old;
    if (options->gradescope && stat(options->gradescope, &old) == 0 && S_ISREG(old.st_mode) &&
        json_number_in(json_parse(files_read(options->gradescope)), "score") == 0)
        output_seal(options->gradescope, GRADESCOPE_KIND);
    for (size_t i = 0; i < KIT_COUNT(outputs); i++)
        if (outputs[i][0])
            output_claim(outputs[i][0], outputs[i][1]);
}

struct output report_open_json(const struct options *options)
{
    return options->json_file ? output_open(options->json_file, JSON_KIND)
                              : (struct output){stdout, .path = "standard output"};
}

static double or_zero(double figure)
{
    return isnan(figure) ? 0 : figure;
}

double report_points(const struct run *run)
{
    const double index = or_zero(score_run(run).index);
    return run->grade.ran ? index * run->grade.out_of / 100 : rint(index);
}

static void print_for_scripts(const struct run *run)
{
    const struct score score = score_run(run);
    if (run->options.autograder)
        printf("correct:%zu\nperfidx:%.0f\n", score.valid + run->grade.unchecked,
               or_zero(score.index));
    if (run->options.autolab)
        printf("{\"scores\": {\"Autograded Score\": %g}, \"scoreboard\": [%g, %.1f, %.0f]}\n",
               report_points(run), report_points(run), score.failed ? 0 : or_zero(100 * score.util),
               score.failed ? 0 : or_zero(score.kops[MEAN_DEFAULT]));
    kit_flush_stdout();
}

void report_closing(const struct run *run)
{
    const struct options *const options = &run->options;
    if (options->html && options->allocator) {
        struct output output = output_open(options->html, HTML_KIND);
        report_html(output.stream, run);
        output_commit(&output);
    }
    if (options->gradescope) {
        struct output output = output_open(options->gradescope, GRADESCOPE_KIND);
        report_gradescope(output.stream, run);
        output_commit(&output);
    }
    if (options->json || options->json_file) {
        struct output output = report_open_json(options);
        report_json(output.stream, run);
        output_commit(&output);
    }
    if (!options->json)
        text_put_lines(stdout, "", report_verdict(run));
    print_for_scripts(run);
}
