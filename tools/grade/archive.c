/* unzip and tar themselves keep entries with .. or a full path, or behind a link, from escaping. */
#include "archive.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/support/batch.h"
#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "folders.h"

/* Entries and archives are charged for too, so that one limit also bounds their number. */
enum { ENTRY_COST = 4096, ARCHIVE_COST = 1 << 20, MOST_SECONDS = 600, STATUS_NOT_FOUND = 127 };

/* Shell commands, run beside a link called "packed", since unzip takes a name for a pattern. */
struct tool {
    const char *name, *list, *print, *unpack;
};

/* With a password unzip asks for none, and its status 1 is only a warning. */
static const struct tool unzip = {"unzip", "unzip -Z1 packed", "unzip -p -P none packed",
                                  "unzip -qo -P none packed -d files || [ $? = 1 ]"};
static const struct tool tar = {"tar", "tar tf packed", "tar xOf packed",
                                "tar xof packed -C files"};

/* Students give archives the wrong ending, so the first bytes decide. */
static const struct tool *tool_for(const char *path)
{
    char opening[4] = "";
    FILE *const file = fopen(path, "r");
    if (!file)
        kit_fatal("%s: cannot read it: %s", path, strerror(errno));
    const bool is_zip = fread(opening, 1, 3, file) == 3 && strcmp(opening, "PK\3") == 0;
    fclose(file);
    return is_zip ? &unzip : &tar;
}

static struct batch_job run_in(const char *folder, const char *script)
{
    struct batch_job job = {.most_seconds = MOST_SECONDS};
    char *const whole = kit_format("cd \"$0\" || exit; export LC_ALL=C; %s", script);
    process_add_words(&job.command, (char *[]){"sh", "-c", whole, NULL});
    process_add_word(&job.command, folder);
    batch_run(&job, 1, NULL);
    free(job.command.words);
    free(whole);
    return job;
}

/* An archive's own word for its size may be false, so this counts, but never far past `most`. */
static uint64_t measure(const char *folder, const struct tool *tool, uint64_t most)
{
    const unsigned long long enough = most + 1;
    const struct batch_job job =
        run_in(folder, kit_format("command -v %s >/dev/null || exit %d; exec 2>/dev/null\n"
                                  "%s | head -n %llu | wc -l; %s | head -c %llu | wc -c",
                                  tool->name, STATUS_NOT_FOUND, tool->list, enough / ENTRY_COST + 1,
                                  tool->print, enough));
    if (job.status == STATUS_NOT_FOUND)
        kit_fatal("The download needs %s, which is not installed. No grade was changed.",
                  tool->name);
    char *bytes;
    const uint64_t entries = strtoull(job.output, &bytes, 10);
    return ARCHIVE_COST + entries * ENTRY_COST + strtoull(bytes, NULL, 10);
}

static const char *complaint_in(const char *log)
{
    static const char *const machines[] = {"Cannot exec", "No space",  "quota",     "disk full",
                                           "memory",      "too large", "size limit"};
    for (size_t i = 0; i < KIT_COUNT(machines); i++)
        if (strstr(log, machines[i]))
            kit_fatal("This machine cannot unpack an archive. No grade was changed.\n%s", log);
    log += strspn(log, " \n");
    log += strncmp(log, "[packed]", 8) == 0 ? 8 + strspn(log + 8, " \n") : 0;
    return kit_format("it cannot be unpacked as a zip or tar archive (%.*s)",
                      (int)strcspn(log, "\n"), log);
}

char *archive_unpack(const char *path, uint64_t *allowance, const char **problem)
{
    static unsigned count;
    const struct tool *const tool = tool_for(path);
    const char *const folder = kit_format("%s/archive-%u", cleanup_scratch_folder(), ++count);
    char *const files = files_join(folder, "files");
    if (mkdir(folder, 0700) != 0 || mkdir(files, 0700) != 0 ||
        symlink(realpath(path, NULL), files_join(folder, "packed")) != 0)
        kit_fatal("%s: cannot write: %s", folder, strerror(errno));

    const uint64_t size =
        *allowance < ARCHIVE_COST ? UINT64_MAX : measure(folder, tool, *allowance);
    if (size > *allowance) {
        *problem = kit_format("it unpacks to more than the %s that is allowed",
                              text_bytes((double)*allowance).text);
        *allowance = 0;
        return NULL;
    }
    *allowance -= size;
    folders_require_scratch_room(size);
    const struct batch_job job = run_in(
        folder, kit_format("%s; status=$?; chmod -R u+rwX files; exit $status", tool->unpack));
    if (job.status != 0)
        *problem = complaint_in(job.output);
    return job.status == 0 ? realpath(files, NULL) : NULL;
}
