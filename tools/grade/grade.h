/* mmgrade: download -> students -> each one's allocator -> mdriver -> a row -> the files in OUT */
#ifndef GRADE_H
#define GRADE_H

#include "driver/report/report.h"

#define FEEDBACK_FOLDER "grades-feedback"

/* ---- arguments.c ---- */

struct arguments {
    const char *download, *out;
    const char *only, *roster, *column; /* NULL unless they are given */
    struct options options;             /* Its switches and settings serve every student. */
    struct suite suite;
};

/* Exits after -h, or with a message if an option, the handout or a trace is wrong. */
struct arguments arguments_read(int argc, char *argv[]);

/* ---- download.c: the download as a tree, in which an archive opens like a folder ---- */

/* What a course system's name for a hand-in says about it. */
struct label {
    const char *system, *student, *id, *alias; /* With no system, it is just called NAME. */
    const char *file, *original; /* the student's own name for it, with and without Canvas's -1 */
    const char *attempt, *order; /* as the system numbers or dates it, and as text that sorts */
    bool stands;                 /* The download as a whole bears it out. */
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
enum item_kind download_kind(const char *name);
void download_open(struct item *item); /* One that is refused stays empty, and is `ignored`. */
const char *download_stem(const struct item *item); /* its name, less the ending of its kind */
char *download_read(const struct item *item);       /* Exits with a message if it cannot. */

/* ---- labels.c ---- */

/* `form`, with $N for each group of a literal regular expression; NULL if that does not match. */
char *pattern_extract(const char *text, const char *pattern, const char *form);
struct label label_read(const struct item *item);
struct words label_submitters(const char *metadata, const char *submission, const char *key);

/* ---- gradebook.c ---- */

/* docs/grading.md describes each column. What does not apply is "" or NAN. */
struct row {
    const char *name, *verdict, *edition, *first_error, *trace_checksum, *file, *failure, *hint;
    const char *warnings, *rules, *skipped, *attempt, *submitters, *remark, *formula, *notes, *id;
    double perfidx, util, kops, correct, traces, bits, penalty, score, out_of;
    struct words aliases; /* This is no column: it is what a roster may have in place of the id. */
};

struct gradebook {
    struct row **rows;
    size_t count;
};

struct row *gradebook_new_row(const char *name);                           /* which is `missing` */
void gradebook_read_row(struct row *row, const struct json_value *object); /* by columns' names */
struct gradebook gradebook_load(const char *json_path); /* Exits if anything would be lost. */
void gradebook_put_csv(FILE *out, const struct gradebook *book);
void gradebook_put_json(FILE *out, const struct gradebook *book);

/* ---- students.c and submission.c ---- */

struct student {
    struct row *row;
    struct words stems;              /* of the hand-ins, which ONLY= also takes for names */
    struct item **hand_ins, **files; /* every file, ignored or not */
    size_t hand_in_count, file_count;
    const struct item *allocator; /* NULL if there is none, or no telling which */
    uint64_t checksum;            /* of that */
    const char *passed_over;      /* a sentence on any other allocators */
    const char *report;           /* the command that was run, and what it printed */
};

struct class
{
    struct student *students; /* with ONLY=, just that one */
    size_t count;
    struct student nobody; /* has the files that are no student's */
};

struct class students_find(const struct arguments *arguments);
void submission_read(struct student *student, const char *handout); /* files and allocator */
bool submission_has_allocator(const struct item *file);

/* A new folder where the allocator is mm.c, with this student's other code and nobody else's. */
char *submission_lay_out(const struct student *student, const struct student *nobody);

/* ---- runner.c, which exits if the machine or a setting is at fault, and row.c ---- */

void runner_prepare(const struct arguments *arguments);
void runner_grade(struct student *student, const struct student *nobody);
void row_read_run(struct row *row, const struct json_value *json, bool is_strict);
void row_append(const char **list, const char *separator, const char *part);
bool row_passes(const struct row *row);

/* ---- roster.c, page.c and results.c ---- */

/* Gives everyone on the roster a row. Exits unless it is clear where every grade belongs. */
void roster_match(const struct arguments *arguments, struct gradebook *book);
void roster_put_upload(FILE *out, const struct gradebook *book);
size_t page_put(FILE *out, const struct gradebook *book); /* Sorts it, and counts who pass. */
char *results_feedback_path(const char *student);         /* from OUT */

/* Exits unless every file can be written. Returns the rows to keep. Other runs then wait. */
struct gradebook results_claim(const struct arguments *arguments, const struct class *class);
void results_save(const struct arguments *arguments, const struct class *class,
                  const struct gradebook *book);

#endif
