/* mmgrade, or `make grade`: grades a class. grade.h is its table of contents. */
#include "grade.h"

static void print_opening(const struct arguments *arguments, const struct class *class)
{
    printf("Grading %s\n", text_amount(class->count, "student"));
    report_method(&arguments->options, &arguments->suite);
    for (size_t i = 0; !arguments->only && i < class->nobody.file_count; i++) {
        const struct item *const file = class->nobody.files[i];
        if (file->ignored && file->name[0] != '.')
            text_put_lines(stdout, "", kit_format("%s: ignored: %s", file->shown, file->ignored));
    }
}

static void print_verdict(const struct row *row)
{
    fputs(row->verdict, stdout);
    if (row_passes(row) ? !isnan(row->score) : row->score > 0)
        printf(", %g/%g", row->score, row->out_of);
    if (strcmp(row->verdict, "fail") == 0 && row->correct < row->traces)
        printf(", %.0f of %.0f traces correct", row->correct, row->traces);
    puts(row->bits == 32 ? " (32-bit)" : "");
    text_put_lines(stdout, "    ", row->first_error);
}

/* An unknown checksum or formula is no evidence of a different one. */
static bool differ(const char *one, const char *other)
{
    return one[0] && other[0] && strcmp(one, other) != 0;
}

/* For ONLY=: the row takes the place and the id of the student's old ones, or else goes last. */
static struct gradebook merge(struct gradebook old, const struct student *student)
{
    struct gradebook book = {0};
    bool is_placed = false;
    for (struct row **other = old.rows; other < old.rows + old.count; other++) {
        const bool was_absent =
            !(*other)->file[0] && words_have(student->row->aliases, (*other)->id);
        const bool is_own = was_absent || words_have(student->stems, (*other)->name);
        if (!is_own || !is_placed)
            KIT_PUSH(book.rows, book.count, is_own ? student->row : *other);
        if (is_own && (*other)->id[0])
            student->row->id = (*other)->id;
        is_placed |= is_own;
    }
    if (!is_placed)
        KIT_PUSH(book.rows, book.count, student->row);
    return book;
}

/* The course's driver prints no scale for a file that it cannot run, so that is the class's. */
static void share_scale(const struct gradebook *book)
{
    double out_of = 100;
    for (size_t i = 0; i < book->count; i++)
        out_of = book->rows[i]->score > 0 ? book->rows[i]->out_of : out_of;
    for (size_t i = 0; i < book->count; i++)
        book->rows[i]->out_of = book->rows[i]->score == 0 ? out_of : book->rows[i]->out_of;
}

int main(int argc, char *argv[])
{
    /* Whatever a compiler or a driver leaves behind when it is stopped then goes with ours. */
    const char *const scratch = cleanup_scratch_path("tmp");
    files_make_folder(scratch);
    setenv("TMPDIR", scratch, 1);

    const struct arguments arguments = arguments_read(argc, argv);
    const struct class class = students_find(&arguments);
    struct gradebook book = results_claim(&arguments, &class);
    if (arguments.only)
        book = merge(book, class.students);
    for (size_t i = 0; !arguments.only && i < class.count; i++)
        KIT_PUSH(book.rows, book.count, class.students[i].row);
    if (arguments.roster)
        roster_match(&arguments, &book);
    print_opening(&arguments, &class);
    runner_prepare(&arguments);
    for (struct student *one = class.students; one < class.students + class.count; one++) {
        printf("[%td/%zu] %s: ", one - class.students + 1, class.count, one->row->name);
        kit_flush_stdout();
        runner_grade(one, &class.nobody);
        print_verdict(one->row);
    }
    const struct row *const first = class.students->row;
    bool are_mixed = false;
    for (struct row **row = book.rows; arguments.only && row < book.rows + book.count; row++)
        are_mixed |= differ(first->trace_checksum, (*row)->trace_checksum) ||
                     differ(first->formula, (*row)->formula);
    if (are_mixed)
        puts("Warning: other rows were graded on other traces or by another formula. To match "
             "them, give the same HANDOUT, TRACES and FLAGS.");
    if (!arguments.only && class.count == 1 && strcmp(first->verdict, "ambiguous") == 0)
        puts("    If these are different students', name the folder that they are in as DIR.");
    share_scale(&book);
    results_save(&arguments, &class, &book);
    return 0;
}
