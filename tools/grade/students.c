/* Sorts a download into students. */
#include "grade.h"

#include <fnmatch.h>

enum { MOST_FOR_A_DOWNLOAD = 1 << 30, MOST_FOR_A_HAND_IN = 256 << 20 };

/* JSON cannot hold bytes that are not UTF-8, and two names must not become one there. */
static char *as_text(const char *name)
{
    FILE *const out = text_open();
    for (size_t length; *name; name += length ? length : 1) {
        length = iscntrl((unsigned char)*name) ? 0 : text_character_length(name);
        if (length == 0)
            fprintf(out, "%%%02X", (unsigned char)*name);
        fwrite(name, 1, length, out);
    }
    return text_close(out);
}

static const struct item *find_in(const struct item *folder, const char *pattern)
{
    for (size_t i = 0; i < folder->count; i++)
        if (!folder->contents[i].ignored &&
            !fnmatch(pattern, folder->contents[i].name, FNM_CASEFOLD))
            return &folder->contents[i];
    return NULL;
}

static bool could_be_handed_in(const struct item *item)
{
    return item->kind == ITEM_SOURCE || download_is_container(item);
}

static size_t count_hand_ins(const struct item *folder, bool only_labelled)
{
    size_t count = 0;
    for (size_t i = 0; i < folder->count; i++)
        count += could_be_handed_in(&folder->contents[i]) &&
                 (!only_labelled || label_read(&folder->contents[i]).student);
    return count;
}

/* Whether a folder or archive holds students, and is not one student's own. */
static bool is_wrapper(struct item *item, const struct item *parent)
{
    if (!download_is_container(item) || label_read(item).student)
        return false;
    download_open(item);
    if (item->ignored || find_in(item, "mm.c"))
        return false;
    const size_t hand_ins = count_hand_ins(item, false);
    const bool is_whole_archive =
        parent->kind == ITEM_ARCHIVE && count_hand_ins(parent, false) == 1;
    return is_whole_archive || 2 * count_hand_ins(item, true) > hand_ins ||
           (hand_ins == 1 && find_in(item, "assignment_*_export"));
}

/* The students stay in order of name. */
static struct student *student_called(struct class *class, const char *name)
{
    size_t at = class->count;
    while (at > 0 && strcmp(class->students[at - 1].name, name) >= 0)
        at--;
    if (at == class->count || strcmp(class->students[at].name, name) != 0) {
        class->students = kit_append(class->students, class->count, sizeof(struct student));
        memmove(&class->students[at + 1], &class->students[at],
                (class->count++ - at) * sizeof(struct student));
        class->students[at] = (struct student){name, .attempt = "", .remark = ""};
    }
    return &class->students[at];
}

static void add_item(struct class *class, struct item *item, const char *metadata)
{
    item->label = label_read(item);
    if (!could_be_handed_in(item) && (item->ignored || !item->label.student)) {
        if (!item->ignored && (item->kind != ITEM_HEADER || strcmp(item->name, "config.h") == 0))
            item->ignored = "it is not a submission";
        KIT_PUSH(class->nobody.files, class->nobody.file_count, item);
        return;
    }
    item->label.submitters = label_submitters(metadata, item->name);
    if (item->label.student)
        download_rename(item, item->label.file);
    else
        item->label = (struct label){download_stem(item), .attempt = "", .submitters = ""};
    struct student *const student = student_called(class, as_text(item->label.student));
    KIT_PUSH(student->hand_ins, student->hand_in_count, item);
}

/* NOLINTNEXTLINE(*recursion) */
static void add_contents(struct class *class, struct item *folder, struct words own_folders)
{
    const struct item *const list = find_in(folder, "submission_metadata.yml");
    const char *const metadata = kit_format("\n%s", list ? download_read(list) : "");
    for (struct item *item = folder->contents; item < folder->contents + folder->count; item++) {
        for (size_t i = 0; i < own_folders.count; i++)
            if (files_same(item->path, own_folders.list[i]))
                *item = (struct item){item->path, item->shown, item->name,
                                      .ignored = "it holds the grades, the handout or the traces"};
        /* Each has an allowance of its own, so that nobody's archive can use up another's. */
        item->allowance = kit_alloc(1, sizeof *item->allowance);
        *item->allowance = MOST_FOR_A_HAND_IN;
        if (is_wrapper(item, folder))
            add_contents(class, item, own_folders);
        else
            add_item(class, item, metadata);
    }
}

/* A row may also be called what the student's file is, less its ending. */
bool student_is_called(const struct student *student, const char *name)
{
    for (size_t i = 0; i < student->hand_in_count; i++) {
        struct item as_downloaded = *student->hand_ins[i];
        as_downloaded.name = files_name(as_downloaded.shown);
        if (strcmp(as_text(download_stem(&as_downloaded)), name) == 0)
            return true;
    }
    return strcmp(student->name, name) == 0;
}

/* A student's own name comes before a file of someone else's that has the same. */
static struct class keep_only(struct class class, const char *name)
{
    struct student *found = NULL;
    for (struct student *one = class.students; one < class.students + class.count; one++)
        if (strcmp(one->name, name) == 0 || (!found && student_is_called(one, name)))
            found = one;
    if (!found)
        kit_fatal("ONLY=%s: the download has no student of that name. Names are like '%s'.", name,
                  class.students[0].name);
    return (struct class){found, 1, class.nobody};
}

struct class students_find(const struct arguments *arguments)
{
    const char *const handout = arguments->options.overrides.handout;
    struct item top = download_at(arguments->download);
    if (!download_is_container(&top))
        kit_fatal("%s: cannot read the submissions: there is no such folder or archive", top.path);
    top.allowance = &(uint64_t){MOST_FOR_A_DOWNLOAD};
    download_open(&top);
    if (top.ignored)
        kit_fatal("%s: %s. Unpack it yourself, and name the folder.", top.path, top.ignored);

    struct class class = {.nobody.name = ""};
    add_contents(&class, &top,
                 WORDS(arguments->out, files_join(arguments->out, FEEDBACK_FOLDER),
                       handout ? handout : "", arguments->options.folder));
    if (class.count == 0)
        kit_fatal("%s: there is no submission in it: no folder, archive or C file", top.path);
    if (arguments->only)
        class = keep_only(class, arguments->only);
    for (size_t i = 0; i < class.count; i++)
        submission_read(&class.students[i], handout);
    return class;
}
