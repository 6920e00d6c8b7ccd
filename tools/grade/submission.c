#include "submission.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "folders.h"
#include "prose.h"

/* ---- The files of the latest attempt ---- */

static bool is_superseded(const struct student *student, const struct label *label)
{
    for (size_t i = 0; label->series && i < student->entry_count; i++) {
        const struct label *const other = &student->entries[i].label;
        if (other->series && strcmp(other->series, label->series) == 0 &&
            strcmp(other->order, label->order) > 0)
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(*recursion) */
static void add_files(struct submission *submission, const struct entry *entry, struct item *item)
{
    download_open(item);
    for (size_t i = 0; !item->ignored && i < item->count; i++)
        add_files(submission, entry, &item->contents[i]);
    if (!item->ignored && download_is_container(item))
        return;
    if (!item->ignored && item->kind == ITEM_OTHER)
        item->ignored = "it is not C code";
    if (!item->ignored && strcmp(item->name, "config.h") == 0)
        item->ignored = "only the course's config.h counts";
    const size_t above = (size_t)(files_name(entry->item->shown) - entry->item->shown);
    submission->files = kit_append(submission->files, submission->file_count, sizeof(struct file));
    submission->files[submission->file_count++] = (struct file){item, entry, item->shown + above};
}

/* ---- Which is the allocator? ---- */

enum claim { NO_CLAIM, BY_CONTENT, BY_NAME };

struct candidate {
    const struct file *file;
    enum claim claim;
    char *text;
};

static bool is_loose(const struct file *file)
{
    return file->item == file->entry->item;
}

/* NAME.c, which came through no course system. */
static bool is_named_for_student(const struct file *file)
{
    return is_loose(file) && !file->entry->label.file;
}

static struct candidate consider(const struct file *file, const char *handout)
{
    const struct item *const item = file->item;
    if (item->ignored || item->kind != ITEM_SOURCE)
        return (struct candidate){file, NO_CLAIM, NULL};
    char *const text = download_read(item);
    if (is_named_for_student(file) || strcasecmp(download_stem(item), "mm") == 0)
        return (struct candidate){file, BY_NAME, text};
    const bool is_courses = handout && files_exists_in(handout, item->name); /* as mm-naive.c is */
    const bool is_allocator = strstr(text, "mm_init") && !strstr(text, "int main") && !is_courses;
    const bool is_all = is_loose(file) && strcasecmp(item->name, "handin.c") == 0;
    return (struct candidate){file, is_allocator || is_all ? BY_CONTENT : NO_CLAIM, text};
}

/* An mm.c comes before any other name, and before those in the folders under its own. */
static bool outranks(const struct candidate *one, const struct candidate *other)
{
    if (one->claim != other->claim || one->claim != BY_NAME)
        return one->claim > other->claim;
    const char *const path = one->file->own_path, *const below = other->file->own_path;
    const size_t length = (size_t)(files_name(path) - path);
    return length > 0 && one->file->entry == other->file->entry &&
           strncmp(path, below, length) == 0 && strchr(below + length, '/');
}

static bool is_outranked(const struct candidate *one, const struct candidate all[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (outranks(&all[i], one))
            return true;
    return false;
}

static const char *why_none(const struct submission *submission)
{
    const char *why = kit_format("there is no mm.c or other allocator in %s",
                                 files_name(submission->student->entries[0].item->shown));
    if (submission->attempt[0] && submission->student->entry_count > 1)
        why = "there is no mm.c or other allocator in the latest attempt";
    for (size_t i = 0; i < submission->file_count; i++) {
        const struct file *const file = &submission->files[i];
        if (file->item->is_open && file->item->kind == ITEM_ARCHIVE)
            why = kit_format("%s was not opened: %s", file->own_path, file->item->ignored);
    }
    return why;
}

static void add_path(const char **list, const struct file *file)
{
    enum { MOST_LENGTH = 1000 };
    if (!text_ends_with(*list, "..."))
        prose_add(list, ", ", strlen(*list) < MOST_LENGTH ? file->own_path : "...");
}

/* Copies that are the same throughout leave nothing to choose. */
static void choose(struct submission *submission, const struct candidate all[], size_t count)
{
    const struct candidate *first = NULL;
    const char *best = "", *passed_over = "";
    for (const struct candidate *one = all; one < all + count; one++) {
        if (is_outranked(one, all, count)) {
            add_path(&passed_over, one->file);
            continue;
        }
        first = first ? first : one;
        submission->is_ambiguous |= strcmp(first->text, one->text) != 0;
        add_path(&best, one->file);
    }
    submission->allocator = first && !submission->is_ambiguous ? first->file : NULL;
    if (!submission->allocator)
        submission->remark = first ? kit_format("any of these could be the allocator: %s", best)
                                   : why_none(submission);
    else if (passed_over[0])
        submission->remark =
            kit_format("Graded %s, and not %s.", first->file->own_path, passed_over);
}

static void find_allocator(struct submission *submission, const char *handout)
{
    struct candidate *const all = kit_alloc(submission->file_count, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < submission->file_count; i++) {
        all[count] = consider(&submission->files[i], handout);
        if (all[count].claim == NO_CLAIM)
            free(all[count].text);
        else
            count++;
    }
    choose(submission, all, count);
    for (size_t i = 0; i < count; i++) {
        if (submission->is_ambiguous)
            all[i].file->item->ignored = "there is no telling which allocator is meant";
        free(all[i].text);
    }
    free(all);
}

/* ---- A folder of links, so that a build sees this student's code and nobody else's ---- */

static void link_at(const char *target, const char *place)
{
    char *const folder = kit_format("%.*s", (int)(files_name(place) - place), place);
    char *const full = realpath(target, NULL);
    folders_make(folder);
    if (!full || (symlink(full, place) != 0 && errno != EEXIST))
        kit_fatal("%s: cannot write: %s", place, strerror(errno));
    free(full);
    free(folder);
}

static void lay_out(struct submission *submission, const struct roster *roster)
{
    static unsigned count;
    const char *const top = kit_format("%s/student-%u", cleanup_scratch_folder(), ++count);
    const char *const path = submission->allocator->own_path, *const tree = files_join(top, "tree");
    const char *const home = kit_format("%s/%.*s", tree, (int)(files_name(path) - path), path);
    link_at(submission->allocator->item->path, files_join(home, "mm.c"));
    for (const struct file *file = submission->files;
         file < submission->files + submission->file_count; file++)
        if (!file->item->ignored && file != submission->allocator)
            link_at(file->item->path, is_loose(file) ? files_join(home, file->item->name)
                                                     : files_join(tree, file->own_path));
    for (size_t i = 0; is_named_for_student(submission->allocator) && i < roster->stray_count; i++)
        if (roster_is_shared(roster->strays[i]))
            link_at(roster->strays[i]->path, files_join(home, roster->strays[i]->name));
    submission->folder = files_join(top, "code"); /* with none of the student's odd characters */
    link_at(home, submission->folder);
}

struct submission submission_gather(const struct student *student, const struct roster *roster,
                                    const char *handout)
{
    struct submission submission = {student, "", .remark = ""};
    for (size_t i = 0; i < student->entry_count; i++) {
        const struct entry *const entry = &student->entries[i];
        if (is_superseded(student, &entry->label))
            entry->item->ignored = "there is a later attempt";
        else if (entry->label.attempt[0])
            submission.attempt = entry->label.attempt;
        add_files(&submission, entry, entry->item);
    }
    find_allocator(&submission, handout);
    if (submission.allocator)
        lay_out(&submission, roster);
    return submission;
}

const char *submission_fate(const struct submission *submission, const struct file *file)
{
    if (file == submission->allocator)
        return "graded";
    if (file->item->ignored)
        return kit_format("ignored: %s", file->item->ignored);
    return submission->allocator ? "ignored, unless the allocator includes or calls it"
                                 : "ignored: there is no allocator to go with it";
}
