/* Finds the allocator among a student's files, and lays it out to be built. */
#include "grade.h"

/* ---- The files of the latest attempt ---- */

/* Canvas has no attempts, only later copies of each file. */
static bool is_superseded(const struct student *student, const struct item *item)
{
    for (size_t i = 0; item->label.stands && i < student->hand_in_count; i++) {
        const struct item *const other = student->hand_ins[i];
        if (other->label.stands && strcmp(other->label.order, item->label.order) > 0 &&
            (strcmp(item->label.system, "Canvas") != 0 || strcmp(other->name, item->name) == 0))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(*recursion) */
static void add_files(struct student *student, const struct item *hand_in, struct item *item)
{
    download_open(item);
    for (size_t i = 0; !item->ignored && i < item->count; i++)
        add_files(student, hand_in, &item->contents[i]);
    if (!item->ignored && item->kind >= ITEM_ARCHIVE)
        return;
    if (!item->ignored && item->kind == ITEM_OTHER)
        item->ignored = "it is not C code";
    if (!item->ignored && strcmp(item->name, "config.h") == 0)
        item->ignored = "only the course's config.h counts";
    item->hand_in = hand_in;
    item->own_path = item->shown + (files_name(hand_in->shown) - hand_in->shown);
    KIT_PUSH(student->files, student->file_count, item);
}

/* ---- Which is the allocator? ---- */

static bool has_allocators_name(const struct item *file)
{
    return strcasecmp(download_stem(file), "mm") == 0;
}

bool submission_has_allocator(const struct item *file)
{
    char *const text = file->kind == ITEM_SOURCE ? download_read(file) : NULL;
    const bool has_one = text && strstr(text, "mm_init") && !strstr(text, "int main");
    free(text);
    return has_one;
}

static bool could_be_allocator(const struct item *file, const char *handout)
{
    const bool is_courses = handout && files_exists_in(handout, file->name); /* as mm-naive.c is */
    return !file->ignored && file->kind == ITEM_SOURCE &&
           ((submission_has_allocator(file) && !is_courses) || has_allocators_name(file) ||
            (file == file->hand_in && strcasecmp(file->name, "handin.c") == 0));
}

/* An mm.c comes before any other name, and before those in the folders under its own. */
static bool outranks(const struct item *one, const struct item *other)
{
    if (!has_allocators_name(one) || !has_allocators_name(other))
        return has_allocators_name(one);
    const size_t length = (size_t)(files_name(one->own_path) - one->own_path);
    return length > 0 && one->hand_in == other->hand_in &&
           strncmp(one->own_path, other->own_path, length) == 0 &&
           strchr(other->own_path + length, '/');
}

static const char *why_none(const struct student *student)
{
    for (size_t i = 0; i < student->file_count; i++)
        if (student->files[i]->is_open && student->files[i]->kind == ITEM_ARCHIVE)
            return kit_format("%s was not opened: %s", student->files[i]->own_path,
                              student->files[i]->ignored);
    return "there is no mm.c or other allocator in the latest hand-in";
}

/* Copies that are the same throughout leave nothing to choose. */
static void choose(struct student *student, const char *handout)
{
    struct item **const files = student->files, **const end = files + student->file_count;
    struct row *const row = student->row;
    struct words best = {0}, others = {0};
    for (struct item **file = files; file < end; file++) {
        if (!could_be_allocator(*file, handout))
            continue;
        bool is_outranked = false;
        for (struct item **other = files; other < end && !is_outranked; other++)
            is_outranked = outranks(*other, *file) && could_be_allocator(*other, handout);
        words_add(is_outranked ? &others : &best, (*file)->own_path);
        if (!is_outranked && best.count == 1) {
            student->allocator = *file;
            student->checksum = output_checksum((*file)->path);
        } else if (!is_outranked && output_checksum((*file)->path) != student->checksum) {
            student->allocator = NULL;
        }
    }
    row->verdict = row->failure = best.count == 0 ? "missing" : "ambiguous"; /* unless it is run */
    row->file = (student->allocator ? student->allocator : student->hand_ins[0])->shown;
    if (best.count == 0 && student->hand_ins[0]->kind == ITEM_FOLDER)
        row->file = files_join(row->file, "mm.c");
    const char *const names =
        kit_format("any of these could be the allocator: %.1000s", words_join(best, ", "));
    row->first_error = best.count == 0 ? why_none(student) : names;
    if (student->allocator && others.count > 0)
        row->remark =
            kit_format("Graded %s, and not %.1000s.", best.list[0], words_join(others, ", "));
    student->passed_over = row->remark;
}

void submission_read(struct student *student, const char *handout)
{
    for (size_t i = 0; i < student->hand_in_count; i++) {
        struct item *const hand_in = student->hand_ins[i];
        if (is_superseded(student, hand_in))
            hand_in->ignored = "there is a later attempt";
        else if (hand_in->label.stands && hand_in->label.attempt[0])
            student->row->attempt = hand_in->label.attempt;
        add_files(student, hand_in, hand_in);
    }
    choose(student, handout);
}

/* ---- A folder of links ---- */

char *submission_lay_out(const struct student *student, const struct student *nobody)
{
    const char *const tree = cleanup_scratch_path("student");
    const char *const home = files_folder(files_join(tree, student->allocator->own_path));
    files_link(student->allocator->path, files_join(home, "mm.c"));
    for (size_t i = 0; i < student->file_count; i++) {
        const struct item *const file = student->files[i];
        if (!file->ignored && file != student->allocator)
            files_link(file->path, file == file->hand_in ? files_join(home, file->name)
                                                         : files_join(tree, file->own_path));
    }
    const bool is_loose =
        student->allocator == student->hand_ins[0] && !student->allocator->label.stands;
    for (size_t i = 0; is_loose && i < nobody->file_count; i++)
        if (!nobody->files[i]->ignored) /* A header among the NAME.c files serves them all. */
            files_link(nobody->files[i]->path, files_join(home, nobody->files[i]->name));
    char *const plain = cleanup_scratch_path("code"); /* without the student's odd characters */
    files_link(home, plain);
    return plain;
}
