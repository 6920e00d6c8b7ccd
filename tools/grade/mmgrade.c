/* mmgrade, or `make grade`: grades a class. grade.h is its table of contents. */
#include "grade.h"

static void print_opening(const struct arguments *arguments, const struct class *class)
{
    printf("Grading %s\n", text_amount(class->count, "student").text);
    report_method(&arguments->options, &arguments->suite);
    for (size_t i = 0; !arguments->only && i < class->nobody.file_count; i++) {
        const struct item *const file = class->nobody.files[i];
        if (file->name[0] != '.')
            text_put_lines(
                stdout, "",
                kit_format("%s: %s", file->shown, submission_fate(&class->nobody, file)));
    }
}

static void print_verdict(const struct student *student, const struct row *row)
{
    printf("%s: %s", row->name, row->verdict);
    if (row_passes(row) && !isnan(row->perfidx))
        printf(", index %.0f", row->perfidx);
    if (strcmp(row->verdict, "fail") == 0)
        printf(", %.0f of %.0f traces correct", row->correct, row->traces);
    puts(row->bits == 32 ? " (32-bit)" : "");
    if (!student->outcome.json)
        text_put_lines(stdout, "    ", student->allocator ? row->hint : row->first_error);
    if (student->outcome.missed_32_bits)
        puts("    not tried at 32 bits, which needs x86 Linux and gcc-multilib");
}

/* An unknown formula is no evidence of a different one. */
static bool are_comparable(const struct row *one, const struct row *other)
{
    return strcmp(one->trace_checksum, other->trace_checksum) == 0 &&
           (!one->formula[0] || !other->formula[0] || strcmp(one->formula, other->formula) == 0);
}

/* For ONLY=: the new row takes the place of the student's old ones, or else goes last. */
static struct gradebook merge(struct gradebook old, struct row row, const struct student *student)
{
    struct gradebook book = {0};
    bool is_placed = false, all_comparable = true;
    for (const struct row *other = old.rows; other < old.rows + old.count; other++) {
        const bool is_own = student_is_called(student, other->name);
        if (!is_own || !is_placed)
            KIT_PUSH(book.rows, book.count, is_own ? row : *other);
        is_placed |= is_own;
        all_comparable &= is_own || are_comparable(other, &row);
    }
    if (!is_placed)
        KIT_PUSH(book.rows, book.count, row);
    if (!all_comparable)
        puts("Warning: other rows were graded on other traces or by another formula. To match "
             "them, give the same HANDOUT, TRACES and FLAGS.");
    return book;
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
    print_opening(&arguments, &class);
    runner_prepare(&arguments);
    for (size_t i = 0; i < class.count; i++) {
        struct student *const student = &class.students[i];
        if (student->allocator)
            student->outcome = runner_run(submission_lay_out(student, &class.nobody));
        const struct row row = row_for(student, &arguments);
        printf("[%zu/%zu] ", i + 1, class.count);
        print_verdict(student, &row);
        if (arguments.only)
            book = merge(book, row, student);
        else
            KIT_PUSH(book.rows, book.count, row);
    }
    if (!arguments.only && class.count == 1 && class.students[0].is_ambiguous)
        puts("    If these are different students', name the folder that they are in as DIR.");
    results_save(&arguments, &class, &book);
    return 0;
}
