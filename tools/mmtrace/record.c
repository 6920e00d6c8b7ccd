#include "record.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "composer.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "record_collect.h"
#include "record_run.h"

/* The most that our arrays and tables take while they double, and the longest header. */
enum { BYTES_PER_OP = 64, BYTES_PER_LIVE_BLOCK = 256, HEADER_BYTES = 64, LONGEST_LINE = 24 };

static uint64_t limit_on(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX
                                                                               : limit.rlim_cur;
}

static uint64_t memory_limit(void)
{
    const uint64_t limit = limit_on(RLIMIT_AS) < SIZE_MAX / 2 ? limit_on(RLIMIT_AS) : SIZE_MAX / 2;
    return limit > 2 * sizeof(struct record_log) ? limit - sizeof(struct record_log) : limit / 4;
}

/* ---- From addresses to ids ---- */

/* Returns the block's handle, or 0 if the event is no op. */
static uint32_t add_event(struct composer *out, struct idmap *handles, struct record_event event)
{
    const uint64_t before = (uint64_t)event.before_high << 32 | event.before_low;
    const uint64_t after = (uint64_t)event.after_high << 32 | event.after_low;
    uint32_t handle = 0; /* It stays 0 for a block from before a fork. */
    if (before) {
        uint32_t *const entry = idmap_at(handles, before);
        handle = *entry;
        *entry = 0;
    }
    if (!after) {
        if (handle)
            composer_free(out, handle);
        return handle;
    }
    if (handle)
        composer_resize(out, handle, event.size);
    else
        handle = composer_alloc(out, event.size);
    return *idmap_at(handles, after) = handle;
}

/* What a number and the blank or newline after it take in the file. */
static unsigned width_of(uint64_t number)
{
    unsigned width = 2;
    for (; number >= 10; number /= 10)
        width++;
    return width;
}

/* Returns why the trace stops short of the recording, or NULL if it does not. */
static const char *compose(struct composer *out, const struct recording *recording, size_t most_ops)
{
    const uint64_t most_memory = memory_limit(), most_bytes = limit_on(RLIMIT_FSIZE);
    const char *reason = NULL;
    struct idmap handles = {0};
    uint64_t bytes = HEADER_BYTES + LONGEST_LINE;
    for (size_t i = 0; !reason && (i < recording->count || recording->is_cut); i++) {
        if (composer_ops(out) == most_ops)
            reason = most_ops < TRACE_MAX_OPS ? "--max-ops" : "the most that a trace can have";
        else if (bytes > most_bytes)
            reason = "the limit on a file's size (ulimit -f)";
        else if (i == recording->count ||
                 (uint64_t)i * BYTES_PER_OP + (uint64_t)out->handles * BYTES_PER_LIVE_BLOCK >
                     most_memory)
            reason = "the limit on memory (ulimit -v)";
        else {
            const struct record_event event = recording->events[i];
            const uint64_t handle = add_event(out, &handles, event);
            if (handle && most_bytes < UINT64_MAX) /* An id is less than twice its handle. */
                bytes += 2 + width_of(2 * handle) + (event.size ? width_of(event.size) : 2);
        }
    }
    idmap_free(&handles);
    return reason;
}

/* ---- What we say ---- */

static void report_gaps(const struct collector *collector)
{
    for (size_t i = 0; i < collector->unfollowed_count && i < MOST_UNFOLLOWED_NAMES; i++)
        fprintf(stderr,
                "mmtrace: could not follow `%s`: it is statically linked, setuid or of another "
                "word size, or has its own malloc\n",
                collector->unfollowed[i]);
    if (collector->unfollowed_count > MOST_UNFOLLOWED_NAMES)
        fputs("mmtrace: could not follow some other programs either\n", stderr);
    if (collector->log->ringless)
        fprintf(stderr,
                "mmtrace: could not follow %s of the processes: over %d ran at once, or they were "
                "in a container\n",
                text_count(collector->log->ringless).text, RECORD_RINGS);
    if (collector->still_running)
        fprintf(stderr,
                "mmtrace: could not follow %s of the processes to the end: the command left them "
                "running\n",
                text_count(collector->still_running).text);
}

static void report(const struct collector *collector, size_t ops, const char *why_cut)
{
    const struct recording *const busiest = &collector->busiest;
    const bool name_is_cut = strlen(busiest->name) >= RECORD_NAME_SIZE - 2;
    fprintf(stderr, "mmtrace: recorded %s ops of process %ld, `%s%s`\n", text_count(ops).text,
            (long)busiest->pid, busiest->name, name_is_cut ? "..." : "");
    if (why_cut)
        fprintf(stderr, "mmtrace: it made %s ops, and the trace stops at %s\n",
                text_count(busiest->ops).text, why_cut);
    if (collector->next_busiest_ops)
        fprintf(stderr, "mmtrace: it was the busiest process; the next made %s ops\n",
                text_count(collector->next_busiest_ops).text);
    report_gaps(collector);
}

/* ---- The command ---- */

static void protect_inputs(char *const command[])
{
    output_protect("/dev/stdin");
    for (size_t i = strchr(command[0], '/') ? 0 : 1; command[i]; i++) {
        const char *const equals = strchr(command[i], '='); /* --input=FILE */
        output_protect(command[i]);
        if (equals)
            output_protect(equals + 1);
    }
}

void record_command(char *const command[], const char *path, size_t most_ops)
{
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);
    protect_inputs(command);
    output_claim(path, &trace_recorded);
    struct collector *const collector =
        collect_begin(command[0], most_ops, (size_t)(memory_limit() / BYTES_PER_OP));
    const int status = record_run(command, collector, on_child);
    signal(SIGPIPE, SIG_IGN); /* A closed stderr must not change the status. */

    struct composer out = composer_begin();
    const char *const why_cut = compose(&out, &collector->busiest, most_ops);
    const size_t ops = composer_ops(&out);
    free(collector->busiest.events);
    if (ops > 0) {
        composer_save(&out, path, &trace_recorded);
        report(collector, ops, why_cut);
        record_end_as(status);
    }
    report_gaps(collector);
    if (collector->followed == 0)
        kit_fatal("mmtrace: %s cannot be recorded. %s was not written.", command[0], path);
    fprintf(stderr, "mmtrace: %s made no call to malloc that could be kept. %s was not written.\n",
            command[0], path);
    record_end_as(status);
}
