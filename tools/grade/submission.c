/* Finds the allocator among a student's files, and lays it out to be built. */
#include "grade.h"

/* ---- The files of the latest attempt ---- */

static bool is_superseded(const struct student *student, const struct label *label)
{
    for (size_t i = 0; label->series && i < student->hand_in_count; i++) {
        const struct label *const other = &student->hand_ins[i]->label;
        if (other->series && strcmp(other->series, label->series) == 0 &&
            strcmp(other->order, label->order) > 0)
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
    if (!item->ignored && download_is_container(item))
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

/* NAME.c, which came through no course system. */
static bool is_named_for_student(const struct item *file)
{
    return file == file->hand_in && !file->label.file;
}

static bool has_allocators_name(const struct item *file)
{
    return is_named_for_student(file) || strcasecmp(download_stem(file), "mm") == 0;
}

static bool could_be_allocator(const struct item *file, const char *handout)
{
    if (file->ignored || file->kind != ITEM_SOURCE)
        return false;
    char *const text = download_read(file);
    const bool is_courses = handout && files_exists_in(handout, file->name); /* as mm-naive.c is */
    const bool looks_like_one = strstr(text, "mm_init") && !strstr(text, "int main") && !is_courses;
    free(text);
    return looks_like_one || has_allocators_name(file) ||
           (file == file->hand_in && strcasecmp(file->name, "handin.c") == 0);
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
    const bool has_attempts = student->attempt[0] && student->hand_in_count > 1;
    return kit_format("there is no mm.c or other allocator in %s",
                      has_attempts ? "the latest attempt"
                                   : files_name(student->hand_ins[0]->shown));
}

/* Copies that are the same throughout leave nothing to choose. */
static void choose(struct student *student, struct item *const candidates[], size_t count)
{
    const struct item *first = NULL;
    struct words best = {0}, passed_over = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_outranked = false;
        for (size_t j = 0; j < count && !is_outranked; j++)
            is_outranked = outranks(candidates[j], candidates[i]);
        words_add(is_outranked ? &passed_over : &best, candidates[i]->own_path);
        if (!is_outranked && !first)
            first = candidates[i];
        else if (!is_outranked)
            student->is_ambiguous |=
                strcmp(download_read(first), download_read(candidates[i])) != 0;
    }
    student->allocator = student->is_ambiguous ? NULL : first;
    if (!first)
        student->remark = why_none(student);
    else if (student->is_ambiguous)
        student->remark =
            kit_format("any of these could be the allocator: %.1000s", words_join(best, ", "));
    else if (passed_over.count > 0)
        student->remark = kit_format("Graded %s, and not %.1000s.", first->own_path,
                                     words_join(passed_over, ", "));
}

void submission_read(struct student *student, const char *handout)
{
    for (size_t i = 0; i < student->hand_in_count; i++) {
        struct item *const hand_in = student->hand_ins[i];
        if (is_superseded(student, &hand_in->label))
            hand_in->ignored = "there is a later attempt";
        else if (hand_in->label.attempt[0])
            student->attempt = hand_in->label.attempt;
        add_files(student, hand_in, hand_in);
    }
    struct item **candidates = NULL;
    size_t count = 0;
    for (size_t i = 0; i < student->file_count; i++)
        if (could_be_allocator(student->files[i], handout))
            KIT_PUSH(candidates, count, student->files[i]);
    choose(student, candidates, count);
    for (size_t i = 0; !student->allocator && i < student->file_count; i++)
        if (!student->files[i]->ignored)
            student->files[i]->ignored = student->is_ambiguous
                                             ? "there is no telling which allocator is meant"
                                             : "there is no allocator to go with it";
}

const char *submission_fate(const struct student *student, const struct item *file)
{
    if (file->ignored)
        return kit_format("ignored: %s", file->ignored);
    return file == student->allocator ? "graded"
                                      : "ignored, unless an allocator includes or calls it";
}

/* ---- A folder of links ---- */

void submission_link(const char *target, const char *place)
{
    const char *const full = realpath(target, NULL);
    files_make_folder(files_folder(place));
    if (!full || (symlink(full, place) != 0 && errno != EEXIST))
        kit_fatal("cannot link %s to %s: %s", place, target, strerror(errno));
}

char *submission_lay_out(const struct student *student, const struct student *nobody)
{
    const char *const tree = cleanup_scratch_path("student");
    const char *const home = files_folder(files_join(tree, student->allocator->own_path));
    submission_link(student->allocator->path, files_join(home, "mm.c"));
    for (size_t i = 0; i < student->file_count; i++) {
        const struct item *const file = student->files[i];
        if (!file->ignored && file != student->allocator)
            submission_link(file->path, file == file->hand_in ? files_join(home, file->name)
                                                              : files_join(tree, file->own_path));
    }
    for (size_t i = 0; is_named_for_student(student->allocator) && i < nobody->file_count; i++)
        if (!nobody->files[i]->ignored) /* A header among the NAME.c files serves them all. */
            submission_link(nobody->files[i]->path, files_join(home, nobody->files[i]->name));
    char *const plain =
        cleanup_scratch_path("code"); /* with none of the student's odd characters */
    submission_link(home, plain);
    return plain;
}
