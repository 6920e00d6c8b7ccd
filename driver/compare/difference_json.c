#include <math.h>

#include "difference.h"
#include "driver/support/json.h"

enum { FORMAT_VERSION = 1 };

static void put_figures(struct json *json, const struct contest *contest,
                        const struct entrant *entrant, size_t index)
{
    const struct difference difference = difference_on(contest, entrant, index);
    json_number(json, "util", difference.util_after);
    json_number(json, "kops", difference.after.best);
    json_number(json, "rounds", (double)difference.after.rounds);
    if (contest->options->time_libc)
        json_number(json, "libc_kops", difference.libc_kops);
    if (entrant == contest->entrants)
        return;
    json_number(json, "util_change", difference.util_after - difference.util_before);
    json_number(json, "speed_ratio", difference.change.ratio);
    json_number(json, "noise_ratio", difference.change.noise);
    json_string(json, "verdict", difference_verdict(&difference));
}

static void put_trace(struct json *json, const struct contest *contest,
                      const struct entrant *entrant, size_t index)
{
    const struct record *const record = &entrant->records[index];
    json_open(json, NULL, '{');
    json_string(json, "name", contest->suite.traces[index].name);
    json_bool(json, "skipped", entrant->results[index].skipped);
    if (record->error)
        json_string(json, "error", record->error);
    if (record->warning)
        json_string(json, "warning", record->warning);
    put_figures(json, contest, entrant, index);
    json_close(json, '}');
}

static void put_entrant(struct json *json, const struct contest *contest,
                        const struct entrant *entrant)
{
    const struct score score = contest_score(contest, entrant);
    json_open(json, NULL, '{');
    json_string(json, "file", entrant->label);
    json_string(json, "allocator", json_string_in(entrant->report, "allocator"));
    json_number(json, "errors", (double)score.failed);
    json_number(json, "perfidx", rint(score.index));
    put_figures(json, contest, entrant, contest->suite.count);
    json_open(json, "traces", '[');
    for (size_t i = 0; i < contest->suite.count; i++)
        put_trace(json, contest, entrant, i);
    json_close(json, ']');
    json_open(json, "notes", '[');
    for (const struct json_value *at = json_first_in(entrant->report, "notes"); at; at = at->next)
        json_string(json, NULL, at->string);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (entrant->rules.broken[rule])
            json_string(json, NULL, entrant->rules.broken[rule]);
    json_close(json, ']');
    json_close(json, '}');
}

void difference_print_json(const struct contest *contest)
{
    struct json json = {.out = stdout};
    json_open(&json, NULL, '{');
    json_number(&json, "format", FORMAT_VERSION);
    json_string_made(&json, "formula", course_describe(&contest->options->course));
    json_open(&json, "files", '[');
    for (size_t i = 0; i < contest->count; i++)
        put_entrant(&json, contest, &contest->entrants[i]);
    json_close(&json, ']');
    json_close(&json, '}');
}
