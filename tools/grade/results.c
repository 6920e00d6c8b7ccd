/* The files that grading leaves in OUT. */
#include "grade.h"

#include <sys/file.h>

enum { CSV, JSON, PAGE, LIST, UPLOAD, FILE_COUNT };
enum { MOST_NAME = 200 };

static const char FEEDBACK[] = "feedback file";
static struct output outputs[FILE_COUNT] = {{.path = "grades.csv", .kind = "gradebook"},
                                            {.path = "grades.json", .kind = "gradebook"},
                                            {.path = "grades.html", .kind = "page of grades"},
                                            {.path = "grades-files.txt", .kind = "list of files"},
                                            {.path = "grades-upload.csv", .kind = "upload"}};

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
    for (int file = 0; file < FILE_COUNT; file++) {
        outputs[file].path = files_join(out, outputs[file].path);
        if (file != UPLOAD || arguments->roster)
            output_claim(outputs[file].path, outputs[file].kind);
    }
    for (size_t i = 0; files_exists_in(out, FEEDBACK_FOLDER) && i < class->count; i++)
        output_claim(files_join(out, results_feedback_path(class->students[i].row->name)),
                     FEEDBACK);
    const bool exists = files_exists_in(out, "grades.json") || files_exists_in(out, "grades.csv");
    return arguments->only && exists ? gradebook_load(outputs[JSON].path) : (struct gradebook){0};
}

static void put_fates(FILE *out, const struct student *student)
{
    for (size_t i = 0; i < student->file_count; i++) {
        const struct item *const file = student->files[i];
        const char *const fate = file->ignored
                                     ? kit_format("ignored: %s", file->ignored)
                                     : "ignored, unless a graded allocator includes or calls it";
        fprintf(out, "%s\t", student->row->name);
        text_put_plain(out, words_join(words_split(file->shown, "\t"), "?"));
        text_put_lines(out, "\t", file == student->allocator ? "graded" : fate);
    }
}

/* With ONLY=, the other students' lines stay. */
static void put_list(FILE *out, const struct arguments *arguments, const struct class *class)
{
    const char *const own = kit_format("%s\t", class->students->row->name);
    const struct words old = words_split(files_read(outputs[LIST].path), "\n");
    fputs("student\tfile\twhat became of it\n", out);
    for (size_t i = 1; arguments->only && i < old.count; i++)
        if (old.list[i][0] != '\t' && strncmp(old.list[i], own, strlen(own)) != 0)
            fprintf(out, "%s\n", old.list[i]);
    put_fates(out, &class->nobody);
    for (size_t i = 0; i < class->count; i++)
        put_fates(out, &class->students[i]);
}

static void save_feedback(const char *folder, const struct student *student)
{
    const struct row row = *student->row;
    struct output output =
        output_open(files_join(folder, results_feedback_path(row.name)), FEEDBACK);
    FILE *const out = output.stream;
    fprintf(out, "Malloc lab feedback for %s\n\n", row.name);
    text_put_lines(out, "Submitted by: ", row.submitters);
    text_put_lines(out, "Attempt: ", row.attempt);
    text_put_lines(out, "File: ", student->allocator ? student->allocator->own_path : "");
    text_put_lines(out, "", student->passed_over);
    text_put_lines(out, "Nothing was graded: ", student->allocator ? "" : row.first_error);
    fprintf(out, "Verdict: %s\n", row.verdict);
    if (!isnan(row.correct))
        fprintf(out, "Correct on %.0f of %.0f traces\n", row.correct, row.traces);
    if (!isnan(row.score))
        fprintf(out, "Score: %g/%g\n", row.score, row.out_of);
    text_put_lines(out, "", student->allocator ? student->report : "");
    output_commit(&output);
}

/* No grade is replaced until all are safely written, and by then it is too late to be stopped. */
void results_save(const struct arguments *arguments, const struct class *class,
                  const struct gradebook *book)
{
    struct output files[FILE_COUNT];
    const int count = arguments->roster ? FILE_COUNT : UPLOAD;
    for (int i = 0; i < count; i++)
        files[i] = output_open(outputs[i].path, outputs[i].kind);
    if (arguments->roster)
        roster_put_upload(files[UPLOAD].stream, book);
    gradebook_put_csv(files[CSV].stream, book);
    gradebook_put_json(files[JSON].stream, book);
    const size_t passes = page_put(files[PAGE].stream, book);
    put_list(files[LIST].stream, arguments, class);
    for (int i = 0; i < count; i++)
        if (fflush(files[i].stream) != 0 || ferror(files[i].stream))
            kit_fatal("%s: cannot write: %s", outputs[i].path, strerror(errno));

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    files_make_folder(files_join(arguments->out, FEEDBACK_FOLDER));
    for (size_t i = 0; i < class->count; i++)
        save_feedback(arguments->out, &class->students[i]);
    printf("%zu of %zu submissions pass.\n", passes, book->count);
    for (int i = 0; i < count; i++) {
        output_commit(&files[i]);
        printf("Wrote the %s: %s\n", outputs[i].kind, outputs[i].path);
    }
    printf("Feedback to send back: %s/\n", files_join(arguments->out, FEEDBACK_FOLDER));
    if (!arguments->roster && access(outputs[UPLOAD].path, F_OK) == 0)
        printf("Warning: %s is out of date. Give ROSTER= to renew it.\n", outputs[UPLOAD].path);
}
