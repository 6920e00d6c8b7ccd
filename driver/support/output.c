/*
 * The one place that writes users' files, and its one rule. An output appears whole or not at all.
 * It replaces only an empty file, or an untouched earlier output of its own kind, unless it is
 * forced. It never replaces an input of the run.
 *
 * The proof that a file is untouched is a checksum of its kind and its bytes. A trace or a CSV has
 * no room for one, so it is kept beside the file, in a hidden folder and under the same name.
 */
#include "support.h"

#define SEALS ".mdriver-checksums"

/* The files of this run. An input has no kind. */
static struct known_file {
    const char *path, *kind;
} * known;
static size_t known_count;
static bool is_forced;

void output_protect(const char *path)
{
    KIT_PUSH(known, known_count, (struct known_file){kit_format("%s", path), NULL});
}

void output_force(void)
{
    is_forced = true;
}

/* ---- Checksums ---- */

uint64_t output_checksum(const char *path) /* NOLINT(*recursion) */
{
    uint64_t sum = 0;
    struct words names;
    if (files_list(path, &names)) { /* What make has built in a folder is nobody's work. */
        for (size_t i = 0; i < names.count; i++) {
            const char *const name = names.list[i], *const inside = files_join(path, name);
            struct stat info = {0};
            lstat(inside, &info);
            if (S_ISDIR(info.st_mode) ? strcmp(name, "build") != 0 : !(info.st_mode & S_IXUSR))
                sum = kit_mix(kit_hash(sum, name, strlen(name)), output_checksum(inside));
        }
        return sum;
    }
    static char block[1 << 16];
    FILE *const file = fopen(path, "r");
    for (size_t length; file && (length = fread(block, 1, sizeof block, file)) > 0;)
        sum = kit_hash(sum, block, length);
    if (file)
        fclose(file);
    return sum;
}

/* An output is written through a link, and not over it. */
static const char *resolve(const char *path)
{
    const char *const target = realpath(path, NULL);
    return target ? target : path;
}

static char *seal_path(const char *path)
{
    const char *const target = resolve(path);
    return kit_format("%s/" SEALS "/%s", files_folder(target), files_name(target));
}

static char *seal_text(const char *path, const char *kind)
{
    return kit_format("%016" PRIx64 " %s\n", output_checksum(path), kind);
}

bool output_is_untouched(const char *path, const char *kind)
{
    const char *const seal = files_read(seal_path(path));
    return strstr(seal, kind) && strcmp(seal, seal_text(path, kind)) == 0;
}

/* If this fails nothing is lost: the file is then taken for a person's. */
void output_seal(const char *path, const char *kind)
{
    const char *const seal = seal_path(path);
    mkdir(files_folder(seal), 0777);
    files_write(seal, seal_text(path, kind));
}

/* ---- The rule ---- */

/* A device, a pipe or our own stdout cannot be replaced, only added to. */
static bool is_special(const char *path)
{
    struct stat info;
    return (stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode)) ||
           files_same(path, "/dev/stdout") || files_same(path, "/dev/stderr");
}

void output_require_replaceable(const char *path, const char *kind)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    for (const struct known_file *file = known; file < known + known_count; file++)
        if ((!file->kind || strcmp(file->kind, kind) != 0) &&
            (strcmp(path, file->path) == 0 || (exists && files_same(path, file->path))))
            kit_fatal("%s: refusing to write the %s there: it is %s of this run", path, kind,
                      file->kind ? "another output" : "an input");
    if (exists && old.st_size > 0 && !is_forced && !output_is_untouched(path, kind))
        kit_fatal("%s: refusing to overwrite it, since it is not an untouched earlier %s. Choose "
                  "another name, or replace it with --force (FORCE=1 for make).",
                  path, kind);
}

/* The rule is applied again here, since a person may have edited the file during a long run. */
struct output output_open(const char *path, const char *kind)
{
    struct output output = {.path = resolve(path), .kind = kind};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        kit_fatal("%s: cannot write: it is a folder", path);
    if (!is_special(path)) {
        output_require_replaceable(path, kind);
        output.draft = kit_format("%s.%ld.part", output.path, (long)getpid());
        cleanup_remove_later(output.draft);
    }
    fflush(stdout);
    if (!exists || access(path, W_OK) == 0)
        output.stream = output.draft ? fopen(output.draft, "wx") : fopen(path, "a");
    if (!output.stream)
        kit_fatal("%s: cannot write: %s", path, strerror(errno));
    if (exists && output.draft)
        fchmod(fileno(output.stream), old.st_mode & 0777);
    return output;
}

void output_claim(const char *path, const char *kind)
{
    if (is_special(path))
        return;
    const struct output trial = output_open(path, kind);
    fclose(trial.stream);
    if (trial.draft)
        unlink(trial.draft);
    KIT_PUSH(known, known_count, (struct known_file){path, kind});
}

void output_commit(struct output *output)
{
    const bool had_error = ferror(output->stream);
    if ((output->stream == stdout ? fflush : fclose)(output->stream) != 0 || had_error ||
        (output->draft && rename(output->draft, output->path) != 0))
        kit_fatal("%s: cannot write: %s", output->path, strerror(errno));
    if (output->draft)
        output_seal(output->path, output->kind);
}
