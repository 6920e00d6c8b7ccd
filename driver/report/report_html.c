/* The report as one page that needs no network and no script. */
#include "report.h"

static const char style[] =
    "h1{margin-bottom:0}h2{margin:2em 0 .3em;padding-top:.8em;border-top:1px solid #ccc}\n"
    "h2 small{font-weight:normal;color:#555;margin-left:.6em}\n"
    "h3{font-size:15px;margin:.8em 0 0 82px}\n"
    "td,th{text-align:right}td:first-child,th:first-child{text-align:left}\n"
    ".bar{display:inline-block;width:160px;height:.8em;margin-left:.6em;background:#fde9a0}\n"
    ".bar i{display:block;height:100%;background:#0b2f63}\n"
    ".score{font-size:20px}.words{white-space:pre-line;margin:0 0 1em 82px}\n"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#fff4ec;padding:.8em 1em;"
    "border-left:4px solid #d55e00}\n";

static void put_summary(FILE *out, struct score score)
{
    fputs("<p class=\"score\">", out);
    if (score.failed > 0)
        fprintf(out, "<b>%s</b>, and the index is %.0f", text_amount(score.failed, "error"),
                score.index);
    else if (isnan(score.index) || score.valid == 0)
        fputs("No errors; nothing was timed", out);
    else
        fprintf(out,
                "Perf index <b>%.0f</b>/100 &nbsp; utilization <b>%s</b> &nbsp; <b>%s</b> Kops",
                score.index, text_figure("%.1f%%", 100 * score.util),
                text_figure("%.0f", score.kops[MEAN_DEFAULT]));
    fputs("</p>\n", out);
}

static void put_row(FILE *out, const struct run *run, size_t index)
{
    const struct result *const result = &run->results[index];
    const struct trace *const trace = result->trace;
    html_put(out, kit_format("<tr><td><a href=\"#trace%zu\">", index), trace->name, "</a>");
    fprintf(out, "%s<td>%s<td>%s", report_weight_mark(run, index),
            result_is_valid(result) ? (result_has_warning(result) ? "with a <b>warning</b>" : "yes")
            : result->skipped       ? "skipped"
                                    : "<b>no</b>",
            text_count(trace->count));
    if (!result_is_valid(result) || result->unmeasured) {
        fputs("<td>-<td>-<td>-\n", out);
        return;
    }
    const double percent = 100 * score_util(result);
    fprintf(out,
            "<td>%s<td>%.1f%%<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span><td>%s\n",
            text_bytes((double)result->heap_size), percent, percent,
            result->secs > 0 ? text_count((uint64_t)score_kops((double)trace->count, result->secs))
                             : "-");
}

/* With --inside, a short trace's tags are drawn. Its steps follow, as do the soonest failure's. */
static void put_heap(FILE *out, const struct run *run, const struct result *result,
                     const struct timeline *timeline)
{
    const bool is_short = result->history_length <= MOST_OPS_BY_BLOCK;
    const bool shows_inside = run->options.inside && (is_short || result == run_soonest(run));
    const struct failure like = {.guarded = result->failure.guarded};
    struct image *const image =
        shows_inside && is_short ? image_take(run, result->trace, &like, result->history_length + 1)
                                 : NULL;
    if (is_short)
        picture_blocks(out, result, image);
    else
        picture_heap_map(out, result, timeline);
    image_close(image);
    if (!shows_inside)
        return;
    FILE *const steps = text_open();
    steps_print_trace(steps, run, result);
    html_put(out, "<details open><summary>Stores, blocks and lists</summary><pre>",
             text_close(steps), "</pre></details>\n");
}

static void put_pictures(FILE *out, const struct run *run, const struct result *result)
{
    struct timeline *const timeline = timeline_build(result);
    const struct space space = space_analyse(result);
    put_heap(out, run, result, timeline);
    fputs("<h3>Where the space went</h3>\n", out);
    picture_split(out, &space);
    html_put(out, "<p class=\"words\">", space_describe(&space, result->trace), "</p>\n");
    picture_growth(out, result, timeline);
    picture_sizes(out, result->trace);
    free(timeline);
}

static void put_section(FILE *out, const struct run *run, size_t index)
{
    const struct result *const result = &run->results[index];
    html_put(out, kit_format("<h2 id=\"trace%zu\">", index), result->trace->name, "");
    if (result_is_valid(result) && !result->unmeasured)
        fprintf(out, "<small>%.1f%% utilization</small>", 100 * score_util(result));
    fputs("</h2>\n", out);
    if (result->skipped)
        html_put(out, "<p>Skipped because ", explain_skip(result->trace), ".</p>\n");
    if (result_has_warning(result))
        html_put(out, "<pre><b>Warning:</b> ", report_problem("", run, result, &result->warning),
                 "</pre>\n");
    if (result_has_failed(result))
        html_put(out, "<pre>", report_problem("", run, result, &result->failure), "</pre>\n");
    if (result->history_length > 0)
        put_pictures(out, run, result);
}

/* Failures come first, then warnings, and then the least utilization, if that is scored. */
static double merit(const struct run *run, const struct result *result)
{
    if (result_has_failed(result) || result_has_warning(result))
        return result_has_failed(result) ? -3 : fmax(score_util(result), 0) - 2;
    if (result->skipped || result->unmeasured)
        return INFINITY;
    const bool counts = score_counts(run, (size_t)(result - run->results), WEIGHT_UTIL);
    return score_util(result) + (counts ? 0 : 2);
}

struct rank {
    double merit;
    size_t index;
};

static int worst_first(const void *one, const void *other)
{
    const struct rank *const a = one, *const b = other;
    return a->merit != b->merit ? KIT_ORDER(a->merit, b->merit) : KIT_ORDER(a->index, b->index);
}

static void put_traces(FILE *out, const struct run *run)
{
    const size_t count = run->suite.count;
    struct rank *const ranks = kit_alloc(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = (struct rank){merit(run, &run->results[i]), i};
    qsort(ranks, count, sizeof *ranks, worst_first);
    fputs("<table>\n<tr><th>Trace, worst first<th>Valid<th>Ops<th>Heap<th>Utilization<th>Kops\n",
          out);
    for (size_t i = 0; i < count; i++)
        put_row(out, run, ranks[i].index);
    fputs("</table>\n", out);
    for (size_t i = 0; i < count; i++)
        put_section(out, run, ranks[i].index);
}

void report_html(FILE *out, const struct run *run)
{
    html_open(out, "Malloc lab report", style);
    html_put(out, "<p>", report_title(run), "</p>\n");
    put_summary(out, score_run(run));
    if (run->grade.ran)
        html_put(out, "<pre>", report_verdict(run), "</pre>\n");
    html_put(out, "<p>Formula: ", course_describe(&run->options.course), "</p>\n");
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (run->rules.broken[rule])
            html_put(out, "<pre>", run->rules.broken[rule], "</pre>\n");
    put_traces(out, run);
    fputs("</html>\n", out);
}
