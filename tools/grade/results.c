#include "results.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>

#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "feedback.h"
#include "folders.h"
#include "page.h"
#include "prose.h"

#define LIST_HEADING "student\tfile\twhat became of it\n"

enum { CSV, JSON, PAGE, LIST, FILE_COUNT };

static const struct output_kind list_kind = {"list of files", NULL, {LIST_HEADING "*"}};

static const struct {
    const char *name;
    const struct output_kind *kind;
} files[FILE_COUNT] = {[CSV] = {"grades.csv", &gradebook_csv_kind},
                       [JSON] = {"grades.json", &gradebook_json_kind},
                       [PAGE] = {"grades.html", &page_kind},
                       [LIST] = {"grades-files.txt", &list_kind}};

static const char *path_of(const struct grading *grading, int file)
{
    return files_join(grading->request->out, files[file].name);
}

static const char *feedback_path(const struct grading *grading, size_t index)
{
    return files_join(files_join(grading->request->out, FEEDBACK_FOLDER),
                      feedback_file_name(grading->marks[index].submission.student->name));
}

static struct gradebook earlier_rows(const struct grading *grading)
{
    const char *const out = grading->request->out;
    const bool exists =
        files_exists_in(out, files[JSON].name) || files_exists_in(out, files[CSV].name);
    return grading->request->only && exists ? gradebook_load(path_of(grading, JSON))
                                            : (struct gradebook){0};
}

void results_claim(const struct grading *grading)
{
    const char *const out = grading->request->out;
    folders_make(out);
    flock(open(out, O_RDONLY | O_CLOEXEC), LOCK_EX);
    for (int file = 0; file < FILE_COUNT; file++)
        output_claim(path_of(grading, file), files[file].kind);
    for (size_t i = 0; files_exists_in(out, FEEDBACK_FOLDER) && i < grading->count; i++)
        output_claim(feedback_path(grading, i), &feedback_kind);
    free(earlier_rows(grading).rows);
}

/* ---- The gradebook ---- */

/* The new row takes the place of the student's old ones, or else goes last. */
static struct gradebook merge(const struct gradebook *old, const struct row *row,
                              const struct student *student)
{
    struct gradebook book = {0};
    bool is_placed = false, terms_differ = false;
    for (const struct row *other = old->rows; other < old->rows + old->count; other++) {
        const char *const formula = other->text[COLUMN_FORMULA];
        const bool is_own = roster_is_called(student, other->text[COLUMN_NAME]);
        if (!is_own || !is_placed)
            gradebook_add(&book, is_own ? row : other);
        is_placed |= is_own;
        terms_differ |= !is_own && (strcmp(other->text[COLUMN_TRACE_CHECKSUM],
                                           row->text[COLUMN_TRACE_CHECKSUM]) != 0 ||
                                    (formula[0] && row->text[COLUMN_FORMULA][0] &&
                                     strcmp(formula, row->text[COLUMN_FORMULA]) != 0));
    }
    if (!is_placed)
        gradebook_add(&book, row);
    if (terms_differ)
        puts("Warning: other rows were graded on other traces or by another formula. To match "
             "them, give the same HANDOUT, TRACES and FLAGS.");
    return book;
}

static struct gradebook make_gradebook(const struct grading *grading)
{
    struct gradebook book = earlier_rows(grading);
    for (size_t i = 0; i < grading->count; i++) {
        const struct row row = summary_row(grading->request, &grading->marks[i]);
        if (grading->request->only)
            book = merge(&book, &row, grading->marks[i].submission.student);
        else
            gradebook_add(&book, &row);
    }
    return book;
}

/* ---- The list of files ---- */

static void put_fate(FILE *out, const char *student, const struct item *item, const char *fate)
{
    fprintf(out, "%s\t", student);
    text_put_plain(out, prose_replace(item->shown, "\t", "?"));
    text_put_lines(out, "\t", fate);
}

static void put_others_fates(FILE *out, const struct grading *grading)
{
    const char *const own = kit_format("%s\t", grading->marks[0].submission.student->name);
    char *rest = files_read_all(fopen(path_of(grading, LIST), "r"));
    strsep(&rest, "\n");
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (line[0] && strncmp(line, own, strlen(own)) != 0)
            fprintf(out, "%s\n", line);
}

static void put_list(FILE *out, const struct grading *grading)
{
    const struct roster *const roster = grading->roster;
    fputs(LIST_HEADING, out);
    if (grading->request->only)
        put_others_fates(out, grading);
    for (size_t i = 0; !grading->request->only && i < roster->stray_count; i++)
        put_fate(out, "", roster->strays[i], roster_stray_fate(roster->strays[i]));
    for (size_t i = 0; i < grading->count; i++) {
        const struct submission *const submission = &grading->marks[i].submission;
        for (size_t j = 0; j < submission->file_count; j++)
            put_fate(out, submission->student->name, submission->files[j].item,
                     submission_fate(submission, &submission->files[j]));
    }
}

/* ---- Saving ---- */

static void save_feedback(const struct grading *grading)
{
    folders_make(files_join(grading->request->out, FEEDBACK_FOLDER));
    for (size_t i = 0; i < grading->count; i++) {
        struct output output = output_open(feedback_path(grading, i), &feedback_kind);
        feedback_put(output.stream, grading->request, &grading->marks[i]);
        output_commit(&output);
    }
}

static void print_ending(const struct grading *grading, const struct gradebook *book)
{
    size_t ignored = grading->request->only ? 0 : grading->roster->stray_count;
    for (size_t i = 0; i < grading->count; i++)
        ignored += grading->marks[i].submission.file_count -
                   (grading->marks[i].submission.allocator != NULL);
    printf("%zu of %zu submissions pass. Wrote %s and %s.\n", gradebook_count_passes(book),
           book->count, path_of(grading, CSV), path_of(grading, JSON));
    printf("The class on one page: %s\nFeedback to send back: %s/\n", path_of(grading, PAGE),
           files_join(grading->request->out, FEEDBACK_FOLDER));
    if (ignored > 0)
        printf("%s not graded: %s says why.\n", text_amount(ignored, "other file").text,
               path_of(grading, LIST));
}

/* No grade is replaced until all are safely written, and by then it is too late to be stopped. */
void results_save(const struct grading *grading)
{
    const struct gradebook book = make_gradebook(grading);
    struct output outputs[FILE_COUNT];
    for (int file = 0; file < FILE_COUNT; file++)
        outputs[file] = output_open(path_of(grading, file), files[file].kind);
    gradebook_put_csv(outputs[CSV].stream, &book);
    gradebook_put_json(outputs[JSON].stream, &book);
    page_put(outputs[PAGE].stream, &book);
    put_list(outputs[LIST].stream, grading);
    for (int file = 0; file < FILE_COUNT; file++)
        if (fflush(outputs[file].stream) != 0 || ferror(outputs[file].stream))
            kit_fatal("%s: cannot write: %s", outputs[file].path, strerror(errno));

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    save_feedback(grading);
    for (int file = 0; file < FILE_COUNT; file++)
        output_commit(&outputs[file]);
    print_ending(grading, &book);
}
