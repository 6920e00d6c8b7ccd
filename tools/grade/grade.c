/* `make grade`: builds and runs every submission in a folder. Usage: grade DIR [mdriver option...]
 */
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/run/options.h"
#include "driver/support/batch.h"
#include "driver/support/json_read.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "driver/trace/suite.h"
#include "gradebook.h"

/* ---- Finding the submissions ---- */

/* A folder's mm.c, or the only one a level down, where an unpacked handout has it. */
static char *source_in(const char *folder)
{
    char *const direct = kit_format("%s/mm.c", folder);
    DIR *const listing = access(direct, F_OK) == 0 ? NULL : opendir(folder);
    char *nested = NULL;
    size_t found = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *const path = kit_format("%s/%s/mm.c", folder, entry->d_name);
        const bool exists = entry->d_name[0] != '.' && access(path, F_OK) == 0;
        free(exists ? nested : path);
        nested = exists ? path : nested;
        found += exists;
    }
    if (listing)
        closedir(listing);
    free(found == 1 ? direct : nested);
    return found == 1 ? nested : direct;
}

static void add_entry(struct gradebook *book, const char *folder, const char *entry)
{
    char *const path = process_path_in(folder, entry);
    struct stat info;
    const bool is_folder = stat(path, &info) == 0 && S_ISDIR(info.st_mode);
    const bool is_clutter = entry[0] == '.' || strcmp(entry, "__MACOSX") == 0;
    if (!is_clutter && (is_folder || text_ends_with(entry, ".c"))) {
        book->rows = kit_append(book->rows, book->count, sizeof *book->rows);
        book->rows[book->count++] = (struct grade){
            .name = kit_format("%.*s", (int)strlen(entry) - (is_folder ? 0 : 2), entry),
            .file = is_folder ? source_in(path) : kit_format("%s", path),
        };
    }
    free(path);
}

static void find_submissions(struct gradebook *book, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        kit_fatal("%s: cannot read the submissions: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        add_entry(book, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (book->count == 0)
        kit_fatal("%s: there is no NAME/mm.c or NAME.c in it", folder);
}

/* ---- One attempt at one submission ---- */

static struct grade without_figures(const struct grade *row, enum verdict verdict,
                                    const char *error)
{
    return (struct grade){row->name, row->file, verdict, error, "", NAN, 0, NAN, NAN, 0};
}

static char *first_line_of(const char *text)
{
    return kit_format("%.*s", (int)strcspn(text, "\n"), text);
}

static char *first_build_error(const char *log)
{
    static const char *const signs[] = {" is not defined", "undefined reference",
                                        "multiple definition", "error: "};
    for (size_t i = 0; i < KIT_COUNT(signs); i++) {
        const char *line = strstr(log, signs[i]);
        while (line && line > log && line[-1] != '\n')
            line--;
        if (line)
            return first_line_of(line);
    }
    return first_line_of(log);
}

static struct grade read_result(const struct grade *row, const char *json)
{
    const double errors = json_find_number(json, "errors");
    if (isnan(errors))
        return without_figures(row, VERDICT_FAIL, "the driver ended without a result");
    char *const message = json_find_string(json, "message");
    struct grade grade =
        without_figures(row, errors > 0 ? VERDICT_FAIL : VERDICT_PASS, first_line_of(message));
    free(message);
    grade.edition = json_find_string(json, "edition");
    grade.bits = json_find_number(json, "bits");
    grade.correct = json_find_number(json, "correct");
    if (grade.verdict == VERDICT_PASS) {
        grade.util = json_find_number(json, "util");
        grade.kops = json_find_number(json, "kops");
        grade.index = json_find_number(json, "perfidx");
    }
    return grade;
}

static struct grade run_driver(const struct grade *row, const char *driver, char *const flags[])
{
    struct command command = {0};
    process_add_word(&command, driver);
    process_add_word(&command, "--json");
    process_add_words(&command, flags);
    int status;
    char *const json = process_capture(&command, true, &status);
    const struct grade grade = read_result(row, json);
    free(json);
    free(command.words);
    unlink(driver);
    return grade;
}

/* ---- Rounds: all at the native word size, then the older files that failed, at 32 bits ---- */

static bool deserves_32_bits(const struct grade *row)
{
    return row->verdict == VERDICT_BUILD_FAILED ||
           (row->verdict == VERDICT_FAIL && row->bits == 64 && strcmp(row->edition, "2016") != 0);
}

static bool is_better(const struct grade *attempt, const struct grade *row)
{
    return attempt->verdict > row->verdict || attempt->correct > row->correct;
}

static char *driver_path(size_t index)
{
    return kit_format("build/grade/%ld-%zu", (long)getpid(), index);
}

static void grade_round(struct gradebook *book, bool at_32_bits, char *const flags[])
{
    struct batch_job *const builds = kit_alloc(book->count, sizeof *builds);
    for (size_t i = 0; i < book->count; i++) {
        struct grade *const row = &book->rows[i];
        if (!at_32_bits)
            *row = without_figures(row, VERDICT_MISSING, kit_format("there is no %s", row->file));
        if (at_32_bits ? !deserves_32_bits(row) : access(row->file, F_OK) != 0)
            continue;
        builds[i].command = batch_make_driver(driver_path(i));
        process_add_words(&builds[i].command, (char *[]){kit_format("MM=%s", row->file),
                                                         at_32_bits ? "BITS=32" : NULL, NULL});
    }
    batch_run(builds, book->count, at_32_bits ? "Building at 32 bits" : "Building");
    for (size_t i = 0; i < book->count; i++) {
        struct grade *const row = &book->rows[i];
        if (builds[i].command.count > 0) {
            const struct grade attempt = builds[i].status == 0
                                             ? run_driver(row, driver_path(i), flags)
                                             : without_figures(row, VERDICT_BUILD_FAILED,
                                                               first_build_error(builds[i].output));
            *row = is_better(&attempt, row) ? attempt : *row;
        }
        if (!at_32_bits || builds[i].command.count > 0)
            gradebook_print_progress(book, i);
        free(builds[i].output);
    }
    free(builds);
}

/* Builds the 32-bit driver once, so that parallel builds do not race for it. */
static bool can_build_32_bits(void)
{
    const struct command command = batch_make("driver-objects", "BITS=32");
    int status;
    free(process_capture(&command, false, &status));
    return status == 0;
}

static void retry_at_32_bits(struct gradebook *book, char *const flags[])
{
    size_t waiting = 0;
    for (size_t i = 0; i < book->count; i++)
        waiting += deserves_32_bits(&book->rows[i]);
    if (waiting > 0 && can_build_32_bits()) {
        grade_round(book, true, flags);
        return;
    }
    for (struct grade *row = book->rows; row < book->rows + book->count; row++)
        if (deserves_32_bits(row) && row->verdict == VERDICT_FAIL)
            row->error =
                kit_format("%s [not tried at 32 bits, which cannot be built here]", row->error);
}

int main(int argc, char *argv[])
{
    if (argc < 2 || !argv[1][0])
        kit_fatal("Name the folder of submissions: make grade DIR=submissions");
    const char *const folder = argv[1];
    /* A bad flag or trace must stop the run here, and not fail the whole class. */
    argv[1] = "mdriver";
    const struct options options = options_parse(argc - 1, argv + 1);
    if (options.autograder || options.autolab || options.space)
        kit_fatal("FLAGS cannot hold -g, -A or --space, which are for one submission");
    const struct suite suite =
        suite_load(options.files, options.file_count, options.folder, argv[0]);

    struct gradebook book = {.trace_count = suite.count, .checksum = suite_checksum(&suite)};
    find_submissions(&book, folder);
    grade_round(&book, false, argv + 2);
    retry_at_32_bits(&book, argv + 2);
    gradebook_save(&book, "build/grades.csv", "build/grades.json");
    return 0;
}
