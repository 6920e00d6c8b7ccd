/* mmgrade: download -> students -> each one's allocator -> mdriver -> a row -> the files in OUT */
#ifndef GRADE_H
#define GRADE_H

#include "driver/report/report.h"

#define FEEDBACK_FOLDER "grades-feedback"

/* ---- arguments.c ---- */

struct arguments {
    const char *download, *out;
    const char *only;       /* NULL for the whole class */
    struct options options; /* Its switches and settings serve every student. */
    struct suite suite;
};

/* Exits after -h, or with a message if an option, the handout or a trace is wrong. */
struct arguments arguments_read(int argc, char *argv[]);

/* ---- download.c: the download as a tree, in which an archive opens like a folder ---- */

/* What the name of something that was handed in says about it. */
struct label {
    const char *student;
    const char *file;           /* the student's own name for it; NULL if no system renamed it */
    const char *attempt;        /* as the system numbers or dates it, or "" */
    const char *series, *order; /* Of a student's items in one series, only the greatest count. */
    const char *submitters;     /* where only a file beside it says who they are */
};

struct item {
    const char *path;  /* on disk */
    const char *shown; /* as the instructor knows it, such as class.zip/ann/mm.c */
    const char *name;
    enum item_kind { ITEM_OTHER, ITEM_SOURCE, ITEM_HEADER, ITEM_ARCHIVE, ITEM_FOLDER } kind;
    const char *ignored; /* why it is, or NULL */

    const char *unpacked_in; /* the folder of the archive that it came from, or NULL */
    uint64_t *allowance;     /* how many more bytes it and its contents may unpack to */
    int depth;
    struct item *contents; /* by name, once it is open */
    size_t count;
    bool is_open;

    struct label label;         /* of a hand-in: an item that lies at the top of the class */
    const struct item *hand_in; /* the one that this is, or is in */
    const char *own_path;       /* from there */
};

struct item download_at(const char *path);
bool download_is_container(const struct item *item);
void download_open(struct item *item); /* One that is refused stays empty, and is `ignored`. */
void download_rename(struct item *item, const char *name); /* which may change its kind */
char *download_stem(const struct item *item); /* the name less the ending that gave its kind */
char *download_read(const struct item *item); /* Exits with a message if it cannot. */

/* ---- archive.c ---- */

/* Returns the new folder, or NULL if the archive is at fault. Exits if the machine is. */
char *archive_unpack(struct item *archive);
void archive_require_room(const char *folder, uint64_t bytes);

/* ---- labels.c ---- */

struct label label_read(const struct item *item); /* with no `student` unless a system named it */
char *label_submitters(const char *gradescope_metadata, const char *submission);

/* ---- students.c ---- */

/* What came of running the driver on an allocator. */
struct outcome {
    const char *command;           /* as the student would type it */
    struct child driver;           /* its text and its status */
    const struct json_value *json; /* NULL if the file stopped the driver */
    bool needs_32_bits;            /* It did better there than at 64. */
    bool missed_32_bits;           /* It might have, but this machine cannot build that way. */
};

struct student {
    const char *name;
    struct item **hand_ins, **files; /* every file, ignored or not */
    size_t hand_in_count, file_count;
    const char *attempt;

    const struct item *allocator; /* NULL if there is none, or no telling which */
    bool is_ambiguous;
    const char *remark; /* why there is none, or what was passed over for it; or "" */
    struct outcome outcome;
};

struct class
{
    struct student *students; /* by name; with ONLY=, just that one */
    size_t count;
    struct student nobody; /* has the files that are no student's */
};

struct class students_find(const struct arguments *arguments);
bool student_is_called(const struct student *student, const char *name);

/* ---- submission.c ---- */

void submission_read(struct student *student, const char *handout); /* files and allocator */
const char *submission_fate(const struct student *student, const struct item *file);

/* A new folder where the allocator is mm.c, with this student's other code and nobody else's. */
char *submission_lay_out(const struct student *student, const struct student *nobody);
void submission_link(const char *target, const char *place);

/* ---- runner.c: these exit with a message if the machine or a setting is at fault ---- */

void runner_prepare(const struct arguments *arguments);
struct outcome runner_run(const char *folder);

/* ---- row.c and gradebook.c ---- */

/* docs/grading.md describes each column. What does not apply is "" or NAN. */
struct row {
    const char *name, *verdict, *edition, *first_error, *trace_checksum, *file, *failure, *hint;
    const char *warnings, *rules, *skipped, *attempt, *submitters, *remark, *formula, *notes;
    double perfidx, util, kops, correct, traces, bits, penalty;
};

struct gradebook {
    struct row *rows;
    size_t count;
};

struct row row_for(const struct student *student, const struct arguments *arguments);
bool row_passes(const struct row *row);

struct row gradebook_read_row(const struct json_value *object); /* by the columns' names */
struct gradebook gradebook_load(const char *json_path); /* Exits if anything would be lost. */
size_t gradebook_count_passes(const struct gradebook *book);
void gradebook_put_csv(FILE *out, const struct gradebook *book);
void gradebook_put_json(FILE *out, const struct gradebook *book);

/* ---- page.c and results.c ---- */

void page_put(FILE *out, const struct gradebook *book);
char *results_feedback_path(const char *student); /* from OUT */

/* Exits unless every file can be written. Returns the rows to keep. Other runs then wait. */
struct gradebook results_claim(const struct arguments *arguments, const struct class *class);
void results_save(const struct arguments *arguments, const struct class *class,
                  const struct gradebook *book);

#endif
