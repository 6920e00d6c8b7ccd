/* The files that grading leaves in OUT. */
#include "grade.h"

#include <sys/file.h>

enum { CSV, JSON, PAGE, LIST, FILE_COUNT };
enum { MOST_NAME = 200 };

static const char FEEDBACK_KIND[] = "feedback file";
static const char *const names[] = {"grades.csv", "grades.json", "grades.html", "grades-files.txt"};
static const char *const kinds[] = {"gradebook", "gradebook", "page of grades", "list of files"};

/* A name that is too long for a file ends with a hash of the whole. */
char *results_feedback_path(const char *student)
{
    if (strlen(student) <= MOST_NAME)
        return kit_format(FEEDBACK_FOLDER "/%s.txt", student);
    int length = MOST_NAME;
    while (text_character_length(student + length) == 0)
        length--;
    return kit_format(FEEDBACK_FOLDER "/%.*s-%08x.txt", length, student,
                      (unsigned)kit_hash(0, student, strlen(student)));
}

struct gradebook results_claim(const struct arguments *arguments, const struct class *class)
{
    const char *const out = arguments->out;
    files_make_folder(out);
    const int lock = open(out, O_RDONLY | O_CLOEXEC);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fputs("Waiting for another run that writes to the same OUT\n", stderr);
        flock(lock, LOCK_EX);
    }
    for (int file = 0; file < FILE_COUNT; file++)
        output_claim(files_join(out, names[file]), kinds[file]);
    for (size_t i = 0; files_exists_in(out, FEEDBACK_FOLDER) && i < class->count; i++)
        output_claim(files_join(out, results_feedback_path(class->students[i].name)),
                     FEEDBACK_KIND);
    const bool exists = files_exists_in(out, names[JSON]) || files_exists_in(out, names[CSV]);
    return arguments->only && exists ? gradebook_load(files_join(out, names[JSON]))
                                     : (struct gradebook){0};
}

/* Returns how many of the student's files were not graded. */
static size_t put_fates(FILE *out, const struct student *student)
{
    for (size_t i = 0; i < student->file_count; i++) {
        fprintf(out, "%s\t", student->name);
        text_put_plain(out, words_join(words_split(student->files[i]->shown, "\t"), "?"));
        text_put_lines(out, "\t", submission_fate(student, student->files[i]));
    }
    return student->file_count - (student->allocator != NULL);
}

/* With ONLY=, the other students' lines stay. */
static size_t put_list(FILE *out, const struct arguments *arguments, const struct class *class)
{
    const char *const own = kit_format("%s\t", class->students[0].name);
    const struct words old = words_split(files_read(files_join(arguments->out, names[LIST])), "\n");
    fputs("student\tfile\twhat became of it\n", out);
    for (size_t i = 1; arguments->only && i < old.count; i++)
        if (strncmp(old.list[i], own, strlen(own)) != 0)
            fprintf(out, "%s\n", old.list[i]);
    size_t ignored = arguments->only ? 0 : put_fates(out, &class->nobody);
    for (size_t i = 0; i < class->count; i++)
        ignored += put_fates(out, &class->students[i]);
    return ignored;
}

static void save_feedback(const struct arguments *arguments, const struct student *student)
{
    const struct row row = row_for(student, arguments);
    struct output output = output_open(
        files_join(arguments->out, results_feedback_path(student->name)), FEEDBACK_KIND);
    FILE *const out = output.stream;
    fprintf(out, "Malloc lab feedback for %s\n\n", student->name);
    text_put_lines(out, "Submitted by: ", row.submitters);
    text_put_lines(out, "Attempt: ", row.attempt);
    text_put_lines(out, "File: ", student->allocator ? student->allocator->own_path : "");
    text_put_lines(out, student->allocator ? "" : "Nothing was graded: ", student->remark);
    fprintf(out, "Verdict: %s\nCorrect on %.0f of %.0f traces\n", row.verdict, row.correct,
            row.traces);
    fputs(row_passes(&row) ? "" : "Perf index: 0/100, until every trace passes\n", out);
    if (student->allocator) {
        fputs("\nTo run it yourself, in the folder with your mm.c and the lab's files:\n", out);
        fprintf(out, "  %s\n\n", student->outcome.command);
        text_put_lines(out, "", student->outcome.driver.output);
        text_put_lines(out, "", student->outcome.json ? "" : row.hint);
    }
    output_commit(&output);
}

/* No grade is replaced until all are safely written, and by then it is too late to be stopped. */
void results_save(const struct arguments *arguments, const struct class *class,
                  const struct gradebook *book)
{
    const char *paths[FILE_COUNT], *const feedback = files_join(arguments->out, FEEDBACK_FOLDER);
    struct output outputs[FILE_COUNT];
    for (int file = 0; file < FILE_COUNT; file++) {
        paths[file] = files_join(arguments->out, names[file]);
        outputs[file] = output_open(paths[file], kinds[file]);
    }
    gradebook_put_csv(outputs[CSV].stream, book);
    gradebook_put_json(outputs[JSON].stream, book);
    page_put(outputs[PAGE].stream, book);
    const size_t ignored = put_list(outputs[LIST].stream, arguments, class);
    for (int file = 0; file < FILE_COUNT; file++)
        if (fflush(outputs[file].stream) != 0 || ferror(outputs[file].stream))
            kit_fatal("%s: cannot write: %s", paths[file], strerror(errno));

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    files_make_folder(feedback);
    for (size_t i = 0; i < class->count; i++)
        save_feedback(arguments, &class->students[i]);
    for (int file = 0; file < FILE_COUNT; file++)
        output_commit(&outputs[file]);
    printf("%zu of %zu submissions pass. Wrote %s and %s.\n", gradebook_count_passes(book),
           book->count, paths[CSV], paths[JSON]);
    printf("The class on one page: %s\nFeedback to send back: %s/\n", paths[PAGE], feedback);
    if (ignored > 0)
        printf("%s not graded: %s says why.\n", text_amount(ignored, "other file").text,
               paths[LIST]);
}
