#include "roster.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

enum { MOST_FOR_A_DOWNLOAD = 1 << 30, MOST_FOR_AN_ENTRY = 256 << 20 };

struct reader {
    struct roster roster;
    const char *const *own_folders;
    struct entry *entries;
    size_t entry_count;
};

/* JSON cannot hold bytes that are not UTF-8, and two names must not become one there. */
static char *as_text(const char *name)
{
    char *text;
    size_t size;
    FILE *const out = open_memstream(&text, &size);
    for (size_t length; *name; name += length ? length : 1) {
        length = iscntrl((unsigned char)*name) ? 0 : text_character_length(name);
        if (length == 0)
            fprintf(out, "%%%02X", (unsigned char)*name);
        fwrite(name, 1, length, out);
    }
    fclose(out);
    return text;
}

static const struct item *find_in(const struct item *folder, const char *name)
{
    for (const struct item *item = folder->contents; item < folder->contents + folder->count;
         item++)
        if (!item->ignored && strcasecmp(item->name, name) == 0)
            return item;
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
    for (size_t i = 0; hand_ins == 1 && i < item->count; i++)
        if (fnmatch("assignment_*_export", item->contents[i].name, 0) == 0)
            return true;
    return is_whole_archive || 2 * count_hand_ins(item, true) > hand_ins;
}

static void add_item(struct reader *reader, struct item *item, const char *metadata)
{
    struct entry entry = {item, label_read(item), as_text(download_stem(item)), ""};
    if (!could_be_handed_in(item) && (item->ignored || !entry.label.student)) {
        struct roster *const roster = &reader->roster;
        roster->strays = kit_append(roster->strays, roster->stray_count, sizeof(struct item *));
        roster->strays[roster->stray_count++] = item;
        return;
    }
    if (entry.label.student) {
        entry.submitters = label_submitters(metadata, item->name);
        entry.label.student = as_text(entry.label.student);
        download_rename(item, entry.label.file);
    } else {
        entry.label = (struct label){.student = entry.plain_name, .attempt = ""};
    }
    reader->entries = kit_append(reader->entries, reader->entry_count, sizeof entry);
    reader->entries[reader->entry_count++] = entry;
}

static void add_contents(struct reader *reader, struct item *folder) /* NOLINT(*recursion) */
{
    const struct item *const list = find_in(folder, "submission_metadata.yml");
    const char *const metadata = kit_format("\n%s", list ? download_read(list) : "");
    for (struct item *item = folder->contents; item < folder->contents + folder->count; item++) {
        for (const char *const *own = reader->own_folders; *own; own++)
            if (files_same(item->path, *own))
                *item = (struct item){item->path, item->shown, item->name,
                                      .ignored = "it holds the grades, the handout or the traces"};
        download_allow(item, MOST_FOR_AN_ENTRY);
        if (is_wrapper(item, folder))
            add_contents(reader, item);
        else
            add_item(reader, item, metadata);
    }
}

static int by_student(const void *one, const void *other)
{
    const struct entry *const a = one, *const b = other;
    const int order = strcmp(a->label.student, b->label.student);
    return order ? order : strcmp(a->item->shown, b->item->shown);
}

struct roster roster_read(const char *download, const char *const own_folders[])
{
    struct reader reader = {.own_folders = own_folders};
    struct item top = download_at(download);
    download_allow(&top, MOST_FOR_A_DOWNLOAD);
    download_open(&top);
    if (top.ignored)
        kit_fatal("%s: %s. Unpack it yourself, and name the folder.", download, top.ignored);
    add_contents(&reader, &top);
    if (reader.entry_count == 0)
        kit_fatal("%s: there is no submission in it: no folder, archive or C file", download);

    qsort(reader.entries, reader.entry_count, sizeof *reader.entries, by_student);
    struct roster roster = reader.roster;
    roster.students = kit_alloc(reader.entry_count, sizeof *roster.students);
    for (size_t i = 0; i < reader.entry_count; i++) {
        struct entry *const entry = &reader.entries[i];
        if (i == 0 || strcmp(entry->label.student, entry[-1].label.student) != 0)
            roster.students[roster.count++] = (struct student){entry->label.student, entry, 0};
        roster.students[roster.count - 1].entry_count++;
    }
    return roster;
}

bool roster_is_called(const struct student *student, const char *name)
{
    for (size_t i = 0; i < student->entry_count; i++)
        if (strcmp(student->entries[i].plain_name, name) == 0)
            return true;
    return strcmp(student->name, name) == 0;
}

bool roster_is_shared(const struct item *stray)
{
    return stray->kind == ITEM_HEADER && strcmp(stray->name, "config.h") != 0;
}

const char *roster_stray_fate(const struct item *stray)
{
    if (roster_is_shared(stray))
        return "ignored, unless a NAME.c beside it includes it";
    return kit_format("ignored: %s", stray->ignored ? stray->ignored : "it is not a submission");
}
