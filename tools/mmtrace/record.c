/* Turns the log of a command's busiest process into a trace. */
#include "mmtrace.h"
#include "record_log.h"

#include <sys/statvfs.h>

/* The most that our arrays and tables take while they double, and what we need besides. */
enum { BYTES_PER_OP = 64, BYTES_PER_LIVE_BLOCK = 256, BYTES_BESIDES = 8 << 20 };
enum { MOST_NAMES = 5 };

struct recording {
    struct log busiest;
    int file; /* its log, which outlasts the folder */
    uint64_t next_busiest_ops;
    size_t followed, still_running;
    struct words unfollowed;
};

/* ---- The folder of logs ---- */

/* This is what ends the recording for a process that is still running, and may yet add a file. */
static void remove_folder(const char *folder)
{
    struct words names;
    for (int tries = 100; tries > 0 && rmdir(folder) != 0 && files_list(folder, &names); tries--)
        for (size_t i = 0; i < names.count; i++)
            unlink(files_join(folder, names.list[i]));
}

/* Even if we are killed, the logs must not grow on. A child waits for our pipe to close. */
static void remove_when_we_end(const char *folder)
{
    cleanup_remove_later(folder);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || cleanup_fork(SIGKILL) > 0)
        return;
    setsid();
    close(ends[1]);
    if (read(ends[0], &(char){0}, 1) == 0)
        remove_folder(folder);
    _exit(0);
}

/* Files in memory are far quicker to make and remove, but a container may allow only 64 MiB. */
static const char *make_folder(void)
{
    struct statvfs memory;
    const bool has_room = access("/dev/shm", W_OK) == 0 && statvfs("/dev/shm", &memory) == 0 &&
                          (uint64_t)memory.f_bavail * memory.f_frsize > log_offset(TRACE_MAX_OPS);
    const char *parent = getenv("TMPDIR");
    if (!parent || parent[0] != '/')
        parent = has_room ? "/dev/shm" : "/tmp";
    char *const folder = kit_format("%s/mmtrace.XXXXXX", parent);
    if (!mkdtemp(folder))
        kit_fatal("mmtrace: cannot make a folder for the logs in %s: %s", parent, strerror(errno));
    remove_when_we_end(folder);
    return folder;
}

/* A command's words are parted by zeros, and may hold escapes for the terminal. */
static char *as_one_line(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == '\0')
        length--;
    char *const line = kit_alloc(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        line[i] = (char)KIT_MAX((unsigned char)text[i], ' ');
    return line;
}

static void read_name(struct recording *recording, const char *link)
{
    const char *const log_path =
        kit_format("%.*s", (int)(strlen(link) - strlen(NAME_SUFFIX)), link);
    struct stat log;
    if (stat(log_path, &log) == 0 && log.st_size > 0)
        return;
    char target[PATH_MAX] = "";
    const ssize_t length = readlink(link, target, sizeof target);
    const char *const name = as_one_line(target, (size_t)KIT_MAX(length, 0));
    if (!words_have(recording->unfollowed, name))
        words_add(&recording->unfollowed, name);
}

static void read_log(struct recording *recording, const char *path)
{
    struct log log;
    const int file = open(path, O_RDONLY);
    if (read(file, &log, sizeof log) == sizeof log) {
        const uint64_t fewer_ops = KIT_MIN(log.ops, recording->busiest.ops);
        recording->next_busiest_ops = KIT_MAX(recording->next_busiest_ops, fewer_ops);
        recording->followed++;
        recording->still_running +=
            record_is_mapped(log.pid, kit_format("/%s\n", files_name(path)));
        if (log.ops > recording->busiest.ops) {
            close(recording->file);
            recording->file = dup(file);
            recording->busiest = log;
        }
    }
    close(file);
}

static struct recording read_folder(const char *folder)
{
    struct recording recording = {.file = -1};
    struct words names;
    files_list(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        if (text_ends_with(names.list[i], NAME_SUFFIX))
            read_name(&recording, files_join(folder, names.list[i]));
        else
            read_log(&recording, files_join(folder, names.list[i]));
    return recording;
}

/* ---- From addresses to ids ---- */

static void add_event(struct composer *out, struct idmap *handles, struct event event)
{
    uint32_t handle = 0; /* It stays 0 for a block from before a fork. */
    if (event.before) {
        uint32_t *const entry = idmap_at(handles, event.before);
        handle = *entry;
        *entry = 0;
    }
    if (handle && event.after)
        composer_resize(out, handle, event.size);
    else if (handle)
        composer_free(out, handle);
    else if (event.after)
        handle = composer_alloc(out, event.size);
    if (event.after)
        *idmap_at(handles, event.after) = handle;
}

/* Returns why the trace stops short of what the process did, or NULL if it does not. */
static const char *compose(struct composer *out, const struct recording *recording, size_t most_ops)
{
    const struct log *const log = &recording->busiest;
    const uint64_t events = log->events, most_memory = KIT_MIN(limit_on(RLIMIT_AS), SIZE_MAX / 2);
    struct idmap handles = {0};
    struct event buffer[BUFFER_EVENTS];
    uint64_t i = 0;
    for (; i < events && out->trace.count < most_ops; i++) {
        if (i * BYTES_PER_OP + (uint64_t)out->handles * BYTES_PER_LIVE_BLOCK + BYTES_BESIDES >
            most_memory)
            break;
        if (i % BUFFER_EVENTS == 0 &&
            pread(recording->file, buffer, sizeof buffer, (off_t)log_offset(i)) != sizeof buffer)
            memcpy(buffer, log->buffer, sizeof buffer); /* the last, which was not written out */
        add_event(out, &handles, buffer[i % BUFFER_EVENTS]);
    }
    idmap_free(&handles);
    if (out->trace.count == most_ops && log->ops > most_ops)
        return most_ops < TRACE_MAX_OPS ? "--max-ops" : "the most that a trace can have";
    if (i < events)
        return "the limit on memory (ulimit -v)";
    if (log->error == EFBIG)
        return "the limit on a file's size (ulimit -f)";
    return log->error ? kit_format("an error in writing its log: %s", strerror(log->error)) : NULL;
}

/* ---- What we say ---- */

static void report_trace(const struct recording *recording, size_t ops, const char *why_cut)
{
    const struct log *const log = &recording->busiest;
    const char *const command = as_one_line(log->command, sizeof log->command);
    fprintf(stderr, "mmtrace: recorded %s ops of process %d, `%s%s`\n", text_count(ops), log->pid,
            command, strlen(command) >= sizeof log->command - 2 ? "..." : "");
    if (why_cut)
        fprintf(stderr, "mmtrace: it made %s ops, and the trace stops at %s\n",
                text_count(log->ops), why_cut);
    if (recording->next_busiest_ops)
        fprintf(stderr, "mmtrace: it was the busiest process; the next made %s ops\n",
                text_count(recording->next_busiest_ops));
}

static void report_gaps(const struct recording *recording)
{
    for (size_t i = 0; i < KIT_MIN(recording->unfollowed.count, MOST_NAMES); i++)
        fprintf(stderr,
                "mmtrace: could not follow `%s`: it is statically linked, setuid or of another "
                "word size, has its own malloc, or could not write a log\n",
                recording->unfollowed.list[i]);
    if (recording->unfollowed.count > MOST_NAMES)
        fputs("mmtrace: could not follow some other programs either\n", stderr);
    if (recording->still_running)
        fprintf(stderr,
                "mmtrace: could not follow %s of the processes to the end: the command left them "
                "running\n",
                text_count(recording->still_running));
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

_Noreturn static void end_as(int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(wait_status), SIG_DFL);
        raise(WTERMSIG(wait_status));
    }
    exit(WEXITSTATUS(wait_status));
}

void record_command(char *const command[], const char *path, size_t most_ops)
{
    void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);
    protect_inputs(command);
    output_claim(path, TRACE_RECORDED);
    const char *const folder = make_folder();
    const int status = record_run(command, folder, most_ops, on_child);
    signal(SIGPIPE, SIG_IGN); /* A closed stderr must not change the status. */

    const struct recording recording = read_folder(folder);
    remove_folder(folder);
    struct composer out = composer_begin();
    const char *const why_cut = compose(&out, &recording, most_ops);
    close(recording.file);
    const size_t ops = out.trace.count;
    if (ops > 0) {
        trace_save(&out.trace, path, TRACE_RECORDED);
        report_trace(&recording, ops, why_cut);
    }
    report_gaps(&recording);
    if (recording.followed == 0)
        kit_fatal("mmtrace: %s cannot be recorded. %s was not written.", command[0], path);
    if (ops == 0)
        fprintf(stderr,
                "mmtrace: %s made no call to malloc that could be kept. %s was not written.\n",
                command[0], path);
    end_as(status);
}
