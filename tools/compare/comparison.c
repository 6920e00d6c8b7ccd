#include "comparison.h"

#include <math.h>
#include <string.h>

#include "driver/support/output.h"
#include "driver/support/text.h"

const char *const comparison_group_names[] = {"recorded", "synthetic", "all"};

static void print_figure(double figure, int width, int decimals, const char *unit)
{
    if (isnan(figure))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f%s", width - (int)strlen(unit), decimals, figure, unit);
}

static void print_row(const struct comparison_row *row, int label_width)
{
    text_put_plain(stdout, row->label);
    printf("%*s", label_width - (int)strlen(row->label), "");
    if (row->error) {
        text_put_lines(stdout, " | fails: ", row->error);
        return;
    }
    for (enum group group = 0; group < GROUP_ALL; group++) {
        fputs(" |", stdout);
        print_figure(100 * row->groups[group].util, 6, 1, "%");
        print_figure(row->groups[group].kops, 7, 0, "");
        print_figure(row->groups[group].times_libc, 7, row->groups[group].times_libc < 0.1 ? 3 : 2,
                     "x");
        print_figure(row->groups[group].examined, 8, 1, "");
    }
    printf(" | %5.0f\n", row->index);
}

void comparison_print(const struct comparison *comparison)
{
    size_t width = strlen("policy");
    for (size_t i = 0; i < comparison->count; i++)
        width =
            strlen(comparison->rows[i].label) > width ? strlen(comparison->rows[i].label) : width;
    printf("\n%*s", (int)width, "");
    for (enum group group = 0; group < GROUP_ALL; group++)
        printf(" | %3zu %-27s", comparison->traces[group], comparison_group_names[group]);
    printf(" |  perf\n%-*s", (int)width, "policy");
    for (enum group group = 0; group < GROUP_ALL; group++)
        printf(" | %6s %7s %7s %8s", "util", "Kops", "vs libc", "examined");
    puts(" | index");
    for (size_t i = 0; i < comparison->count; i++)
        print_row(&comparison->rows[i], (int)width);
    puts("\nutil: the mean. Kops and vs libc: geometric means. examined: blocks per search.");
}

static void put_csv_row(FILE *out, const struct comparison_row *row, enum group group)
{
    const struct figures figures = row->groups[group];
    const double numbers[] = {figures.util, rint(figures.kops), figures.times_libc,
                              figures.examined, group == GROUP_ALL ? row->index : NAN};
    text_put_csv(out, row->label);
    fprintf(out, ",%s,", comparison_group_names[group]);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (!row->error && !isnan(numbers[i]))
            fprintf(out, "%.6g", numbers[i]);
        fputc(',', out);
    }
    text_put_csv(out, row->error ? row->error : "");
    fputc('\n', out);
}

void comparison_save_csv(const struct comparison *comparison, const char *path)
{
    struct output output = output_open(path);
    fputs("policy,traces,util,kops,times_libc,examined_per_search,perfidx,error\n", output.stream);
    for (size_t i = 0; i < comparison->count; i++)
        for (enum group group = 0; group < GROUP_COUNT; group++)
            if (comparison->traces[group] > 0)
                put_csv_row(output.stream, &comparison->rows[i], group);
    output_commit(&output);
}
