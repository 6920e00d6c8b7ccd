/* unzip and tar themselves keep entries with .. or a full path, or behind a link, from escaping. */
#include "grade.h"

#include <sys/statvfs.h>

/* Entries and archives are charged for too, so that one limit also bounds their number. */
enum { ENTRY_COST = 4096, ARCHIVE_COST = 1 << 20, MOST_SECONDS = 600 };

#define TAR(compression)                                                                           \
    "tar tf packed", "tar xOf packed", "tar xof packed -C files",                                  \
        "tar -c " compression " -f sample packed && tar tf sample"

/*
 * Shell commands, run beside a link called "packed", since unzip takes a name for a pattern. With a
 * password unzip asks for none, and its status 1 is only a warning.
 */
static const struct format {
    const char *first_bytes, *list, *print, *unpack, *self_test;
} formats[] = {{"PK\3", "unzip -Z1 packed", "unzip -p -P none packed",
                "unzip -qo -P none packed -d files || [ $? = 1 ]", "unzip -v"},
               {"\x1f\x8b", TAR("--gzip")},
               {"BZh", TAR("--bzip2")},
               {"\3757zXZ", TAR("--xz")},
               {"\x28\xb5\x2f\xfd", TAR("--zstd")},
               {"", TAR("")}};

/* Students give archives the wrong ending, so the first bytes decide. */
static const struct format *format_of(const struct item *archive)
{
    const char *const bytes = download_read(archive);
    const struct format *format = formats;
    while (strncmp(bytes, format->first_bytes, strlen(format->first_bytes)) != 0)
        format++;
    return format;
}

static struct child run_in(const char *folder, const char *script)
{
    return child_run((struct child){WORDS("env", "LC_ALL=C", "sh", "-c", script), .folder = folder,
                                    .most_seconds = MOST_SECONDS});
}

/* An archive's own word for its size may be false, so this counts, but never far past `most`. */
static uint64_t measure(const char *folder, const struct format *format, unsigned long long most)
{
    const char *const script =
        kit_format("exec 2>/dev/null; %s | head -n %llu | wc -l; %s | head -c %llu | wc -c",
                   format->list, most / ENTRY_COST + 1, format->print, most + 1);
    char *bytes;
    const uint64_t entries = strtoull(run_in(folder, script).output, &bytes, 10);
    return ARCHIVE_COST + entries * ENTRY_COST + strtoull(bytes, NULL, 10);
}

void archive_require_room(const char *folder, uint64_t bytes)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize < bytes)
        kit_fatal("%s: the disk has under %s free, so no grade was changed. TMPDIR names another.",
                  folder, text_bytes((double)bytes).text);
}

/* An archive is blamed only if the tool works, and a file of that size can be written. */
static void require_sound_machine(const char *folder, const struct format *format, uint64_t size)
{
    const struct child test =
        run_in(folder, kit_format("rm -rf files; head -c %" PRIu64 " /dev/zero >room && rm room && "
                                  "{ %s; } >/dev/null",
                                  size, format->self_test));
    if (test.status != 0)
        kit_fatal("%sThis machine cannot unpack such an archive. No grade was changed.",
                  test.output);
}

char *archive_unpack(struct item *archive)
{
    const struct format *const format = format_of(archive);
    const char *const folder = cleanup_scratch_path("archive");
    uint64_t *const allowance = archive->allowance;
    files_make_folder(files_join(folder, "files"));
    submission_link(archive->path, files_join(folder, "packed"));
    const uint64_t size =
        *allowance < ARCHIVE_COST ? UINT64_MAX : measure(folder, format, *allowance);
    if (size > *allowance) {
        archive->ignored = kit_format("it unpacks to more than the %s that is allowed",
                                      text_bytes((double)*allowance).text);
        *allowance = 0;
        return NULL;
    }
    *allowance -= size;
    archive_require_room(folder, size);
    const struct child tool = run_in(
        folder, kit_format("%s; status=$?; chmod -R u+rwX files; exit $status", format->unpack));
    if (tool.status == 0)
        return realpath(files_join(folder, "files"), NULL);
    require_sound_machine(folder, format, size);
    archive->ignored = kit_format("it cannot be unpacked as a zip or tar archive (%.120s)",
                                  words_join(words_split(tool.output, " \n"), " "));
    return NULL;
}
