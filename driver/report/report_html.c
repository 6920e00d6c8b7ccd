/* The report as one page that needs no network and no script. */
#include <math.h>
#include <stdlib.h>

#include "driver/diagnose/explain.h"
#include "driver/space/picture.h"
#include "driver/subject/subject.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "report.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Malloc lab report</title>\n"
    "<style>\n"
    "body{font:15px/1.5 sans-serif;color:#222;background:#fff;max-width:1040px;margin:2em auto;"
    "padding:0 1em}\n"
    "h1{margin-bottom:0}h2{margin:2em 0 .3em;padding-top:.8em;border-top:1px solid #ccc}\n"
    "h2 small{font-weight:normal;color:#555;margin-left:.6em}h3{font-size:15px;margin:.8em 0 0 "
    "82px}\n"
    "svg{max-width:100%;height:auto}a{color:#0072b2}\n"
    "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
    "td,th{padding:.2em .7em;text-align:right;border-bottom:1px solid #e6e6e6}\n"
    "td:first-child,th:first-child{text-align:left}\n"
    ".bar{display:inline-block;width:160px;height:.8em;margin-left:.6em;background:#fde9a0}\n"
    ".bar i{display:block;height:100%;background:#0b2f63}\n"
    ".score{font-size:20px}.words{white-space:pre-line;margin:0 0 1em 82px}\n"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#fff4ec;padding:.8em 1em;"
    "border-left:4px solid #d55e00}\n"
    "</style>\n<h1>Malloc lab report</h1>\n";

const struct output_kind report_html_kind = {
    "HTML report", NULL, {"<!DOCTYPE html>*<title>Malloc lab report</title>*"}};

/* Writes a text that the caller made for the purpose, and frees it. */
static void put_made(FILE *out, const char *before, char *text, const char *after)
{
    fputs(before, out);
    text_put_markup(out, text);
    fputs(after, out);
    free(text);
}

static void put_summary(FILE *out, const struct score *score)
{
    fputs("<p class=\"score\">", out);
    if (score->failed > 0)
        fprintf(out, "<b>%s</b>, so the index is 0", text_amount(score->failed, "error").text);
    else if (isnan(score->index) || score->valid == 0)
        fputs("No errors; nothing was timed", out);
    else
        fprintf(out,
                "Perf index <b>%.0f</b>/100 &nbsp; utilization <b>%.1f%%</b> &nbsp; <b>%s</b> Kops",
                score->index, 100 * score->util,
                text_count((uint64_t)score->kops[MEAN_DEFAULT]).text);
    fputs("</p>\n", out);
}

static void put_row(FILE *out, const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    const struct trace *const trace = result->trace;
    fprintf(out, "<tr><td><a href=\"#trace%zu\">", index);
    text_put_markup(out, trace->name);
    fprintf(out, "</a>%s<td>%s<td>%s", report_weight_mark(report, trace),
            result_is_valid(result) ? (result_has_warning(result) ? "with a <b>warning</b>" : "yes")
            : result->skipped       ? "skipped"
                                    : "<b>no</b>",
            text_count(trace->count).text);
    if (!result_is_valid(result)) {
        fputs("<td>-<td>-<td>-\n", out);
        return;
    }
    const double percent = 100 * score_util(result);
    fprintf(
        out, "<td>%s<td>%.1f%%<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span><td>%s\n",
        text_bytes((double)result->heap_size).text, percent, percent,
        result->secs > 0 ? text_count((uint64_t)score_kops((double)trace->count, result->secs)).text
                         : "-");
}

static void put_pictures(FILE *out, const struct result *result)
{
    struct timeline *const timeline = timeline_build(result);
    const struct space space = space_analyse(result);
    if (result->history_length <= MOST_OPS_BY_BLOCK)
        picture_blocks(out, result);
    else
        picture_heap_map(out, result, timeline);
    fputs("<h3>Where the space went</h3>\n", out);
    picture_split(out, &space);
    put_made(out, "<p class=\"words\">", space_describe(&space, result->trace), "</p>\n");
    picture_growth(out, result, timeline);
    picture_sizes(out, result->trace);
    free(timeline);
}

static void put_problem(FILE *out, const char *opening, const struct report *report,
                        const struct result *result, const struct failure *failure)
{
    if (failure->kind == FAIL_NONE)
        return;
    struct explanation explanation = explain_failure(report->options, result, failure);
    put_made(out, opening, explain_in_full(&explanation), "</pre>\n");
    explain_free(&explanation);
}

static void put_section(FILE *out, const struct report *report, size_t index)
{
    const struct result *const result = &report->results[index];
    fprintf(out, "<h2 id=\"trace%zu\">", index);
    text_put_markup(out, result->trace->name);
    if (result_is_valid(result))
        fprintf(out, "<small>%.1f%% utilization</small>", 100 * score_util(result));
    fputs("</h2>\n", out);
    if (result->skipped)
        put_made(out, "<p>Skipped because ", explain_skip(result->trace), ".</p>\n");
    put_problem(out, "<pre><b>Warning:</b> ", report, result, &result->warning);
    put_problem(out, "<pre>", report, result, &result->failure);
    if (result->history_length > 0)
        put_pictures(out, result);
}

/* Failures come first, then warnings, and then the least utilization, if that is scored. */
static double merit(const struct report *report, const struct result *result)
{
    if (result_has_failed(result) || result_has_warning(result))
        return result_has_failed(result) ? -3 : score_util(result) - 2;
    if (result->skipped)
        return INFINITY;
    const bool counts = score_counts(report->results, report->suite->count, result, WEIGHT_UTIL);
    return score_util(result) + (counts ? 0 : 2);
}

struct rank {
    double merit;
    size_t index;
};

static int worst_first(const void *one, const void *other)
{
    const struct rank *const a = one, *const b = other;
    return a->merit != b->merit ? (a->merit > b->merit) - (a->merit < b->merit)
                                : (a->index > b->index) - (a->index < b->index);
}

static void put_traces(FILE *out, const struct report *report)
{
    const size_t count = report->suite->count;
    struct rank *const ranks = kit_alloc(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = (struct rank){merit(report, &report->results[i]), i};
    qsort(ranks, count, sizeof *ranks, worst_first);
    fputs("<table>\n<tr><th>Trace, worst first<th>Valid<th>Ops<th>Heap<th>Utilization<th>Kops\n",
          out);
    for (size_t i = 0; i < count; i++)
        put_row(out, report, ranks[i].index);
    fputs("</table>\n", out);
    for (size_t i = 0; i < count; i++)
        put_section(out, report, ranks[i].index);
    free(ranks);
}

void report_html(FILE *out, const struct report *report)
{
    fputs(head, out);
    put_made(out, "<p>", report_title(report), "</p>\n");
    put_summary(out, &report->score);
    put_made(out, "<p>Formula: ", course_describe(&report->options->course), "</p>\n");
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (report->rules.broken[rule])
            put_made(out, "<pre>", kit_format("%s", report->rules.broken[rule]), "</pre>\n");
    put_traces(out, report);
    fputs("</html>\n", out);
}
