/*
 * mmgrade, or `make grade`: grades a class.
 *
 *   download -> roster -> each student's submission -> marks -> gradebook, page and feedback
 */
#include <math.h>
#include <stdlib.h>

#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "feedback.h"
#include "results.h"

static struct roster read_roster(const struct grade_request *request)
{
    const char *const handout = request->options.wishes.handout, *traces = request->options.folder;
    return roster_read(request->download,
                       (const char *[]){request->out, files_join(request->out, FEEDBACK_FOLDER),
                                        handout ? handout : "", traces ? traces : "", NULL});
}

/* A student's own name comes before a file of someone else's that has the same. */
static const struct student *find_student(const struct roster *roster,
                                          const struct grade_request *request)
{
    const struct student *found = NULL;
    for (const struct student *one = roster->students; one < roster->students + roster->count;
         one++)
        if (strcmp(one->name, request->only) == 0 ||
            (!found && roster_is_called(one, request->only)))
            found = one;
    if (!found)
        kit_fatal("ONLY=%s: %s has no student of that name. Names are like '%s'.", request->only,
                  request->download, roster->students[0].name);
    return found;
}

static struct grading gather(const struct grade_request *request, const struct roster *roster)
{
    const struct student *const first =
        request->only ? find_student(roster, request) : roster->students;
    const size_t count = request->only ? 1 : roster->count;
    struct mark *const marks = kit_alloc(count, sizeof *marks);
    for (size_t i = 0; i < count; i++)
        marks[i].submission = submission_gather(&first[i], roster, request->options.wishes.handout);
    return (struct grading){request, roster, marks, count};
}

static void print_opening(const struct grading *grading)
{
    const struct grade_request *const request = grading->request;
    const struct course *const course = &request->options.course;
    printf("Grading %s\n", text_amount(grading->count, "student").text);
    text_put_lines(stdout, "", request->suite.choice ? request->suite.choice : "");
    text_put_lines(stdout, "Formula: ", course_describe(course));
    for (size_t i = 0; i < course->note_count; i++)
        text_put_lines(stdout, "Note: ", course->notes[i]);
    for (size_t i = 0; !request->only && i < grading->roster->stray_count; i++) {
        const struct item *const stray = grading->roster->strays[i];
        if (stray->name[0] != '.')
            text_put_lines(stdout, "",
                           kit_format("%s: %s", stray->shown, roster_stray_fate(stray)));
    }
    fflush(stdout);
}

static void print_mark(const struct grade_request *request, const struct mark *mark, size_t number,
                       size_t count)
{
    const struct row row = summary_row(request, mark);
    printf("[%zu/%zu] ", number, count);
    text_put_plain(stdout, row.text[COLUMN_NAME]);
    printf(": %s", row.text[COLUMN_VERDICT]);
    if (gradebook_passes(&row) && !isnan(row.number[COLUMN_PERFIDX]))
        printf(", index %.0f", row.number[COLUMN_PERFIDX]);
    if (!gradebook_passes(&row) && mark->outcome.built)
        printf(", %.0f of %.0f traces correct", row.number[COLUMN_CORRECT],
               row.number[COLUMN_TRACES]);
    puts(row.number[COLUMN_BITS] == 32 ? " (32-bit)" : "");
    if (!mark->submission.allocator)
        text_put_lines(stdout, "    ", row.text[COLUMN_FIRST_ERROR]);
    if (mark->submission.is_ambiguous && count == 1 && !request->only)
        puts("    If these are different students', name the folder that they are in as DIR.");
    if (!mark->outcome.result)
        text_put_lines(stdout, "    ", row.text[COLUMN_HINT]);
    if (mark->missed_32_bits)
        puts("    not tried at 32 bits, which needs x86 Linux and gcc-multilib");
    fflush(stdout);
}

int main(int argc, char *argv[])
{
    /* Whatever a compiler or a driver leaves behind when it is stopped then goes with ours. */
    setenv("TMPDIR", cleanup_scratch_folder(), 1);
    const struct grade_request request = request_read(argc, argv);
    const struct roster roster = read_roster(&request);
    const struct grading grading = gather(&request, &roster);
    results_claim(&grading);
    print_opening(&grading);
    marking_run(&request, grading.marks, grading.count, print_mark);
    results_save(&grading);
    return 0;
}
