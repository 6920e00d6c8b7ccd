/* Sorts a download into students. */
#include "grade.h"

enum { MOST_FOR_A_DOWNLOAD = 1 << 30, MOST_FOR_A_HAND_IN = 256 << 20 };

static struct item **items; /* all that lies at the top of the class */
static size_t item_count;
static const char *only, *metadata = ""; /* The second is Gradescope's. */

static void put_byte(FILE *out, int byte)
{
    fprintf(out, isprint(byte) ? "%c" : "%%%02X", byte);
}

/* JSON cannot hold bytes that are not UTF-8, and two names must not become one there. */
static char *as_text(const char *name)
{
    FILE *const out = text_open();
    text_put_escaped(out, name, put_byte);
    return text_close(out);
}

static bool could_be_handed_in(const struct item *item)
{
    return !item->ignored && (item->kind == ITEM_SOURCE || item->kind >= ITEM_ARCHIVE);
}

/* Whether a folder or archive holds students, and is not one student's own. */
static bool is_wrapper(struct item *item, bool is_alone)
{
    size_t hand_ins = 0, labelled = 0, people = 0, own = 0;
    if (item->label.system || (only && strcmp(download_stem(item), only) == 0))
        return false;
    download_open(item);
    for (const struct item *one = item->contents; one < item->contents + item->count; one++) {
        hand_ins += could_be_handed_in(one);
        labelled += could_be_handed_in(one) && label_read(one).system;
        own += strcasecmp(one->name, "mm.c") == 0;
        people += one->kind == ITEM_ARCHIVE || files_exists_in(one->path, "mm.c") ||
                  (strncmp(one->name, "mm", 2) != 0 && submission_has_allocator(one));
    }
    return (is_alone && (people > 1 || (item->unpacked_in && hand_ins > 0 && own == 0))) ||
           (2 * labelled > hand_ins && (is_alone || labelled > 1));
}

/* NOLINTNEXTLINE(*recursion) */
static void collect(struct item *folder, struct words own_folders)
{
    size_t hand_ins = 0;
    struct item *const end = folder->contents + folder->count;
    for (struct item *item = folder->contents; item < end; item++) {
        for (size_t i = 0; i < own_folders.count; i++)
            if (files_same(item->path, own_folders.list[i]))
                item->ignored = "it holds the grades, the handout or the traces";
        if (!item->ignored && strcmp(item->name, "submission_metadata.yml") == 0)
            metadata = kit_format("%s\n%s", metadata, download_read(item));
        hand_ins += could_be_handed_in(item);
    }
    for (struct item *item = folder->contents; item < end; item++) {
        /* Each has an allowance of its own, so that nobody's archive can use up another's. */
        item->allowance = kit_alloc(1, sizeof *item->allowance);
        *item->allowance = hand_ins == 1 ? MOST_FOR_A_DOWNLOAD : MOST_FOR_A_HAND_IN;
        item->label = label_read(item);
        if (hand_ins > 1 && !item->ignored && strcmp(item->name, "mm.c") == 0)
            item->ignored = "it has no student's name";
        if (is_wrapper(item, hand_ins == 1))
            collect(item, own_folders);
        else
            KIT_PUSH(items, item_count, item);
    }
}

/*
 * A download comes from one system. And lab_6_20231234_mm.c only looks like Canvas's, if its upload
 * number is on the roster, if a student has a file twice, or the only student two allocators.
 */
static bool is_borne_out(const struct item *item, struct words roster)
{
    const struct label *const own = &item->label;
    int lead = 0, others = 0, allocators = 0, repeats = 0;
    for (size_t i = 0; i < item_count; i++) {
        const struct label *const other = &items[i]->label;
        const bool is_own = other->system && strcmp(other->student, own->student) == 0;
        lead += !other->system ? 0 : strcmp(other->system, own->system) == 0 ? 1 : -1;
        others += other->system && !is_own;
        repeats += is_own && (!strcmp(other->file, own->file) || !strcmp(other->order, own->order));
        allocators +=
            is_own && (items[i]->kind == ITEM_ARCHIVE || submission_has_allocator(items[i]));
    }
    const bool is_upload = !words_have(roster, own->order + strspn(own->order, " "));
    const bool suits_canvas = is_upload && repeats == 1 && (others > 0 || allocators < 2);
    return lead >= 0 && (suits_canvas || strcmp(own->system, "Canvas") != 0);
}

static void add_item(struct class *class, struct item *item)
{
    const char *const own_name = item->kind == ITEM_SOURCE ? "mm.c" : item->name;
    if (!item->label.stands)
        item->label = (struct label){.student = download_stem(item), .original = own_name};
    if (!item->label.stands && !item->is_open && !could_be_handed_in(item)) {
        if (!item->ignored && (item->kind != ITEM_HEADER || strcmp(item->name, "config.h") == 0))
            item->ignored = "it is not a submission";
        KIT_PUSH(class->nobody.files, class->nobody.file_count, item);
        return;
    }
    const char *const name = as_text(item->label.student);
    size_t i = 0;
    while (i < class->count && strcmp(class->students[i].row->name, name) != 0)
        i++;
    if (i == class->count)
        KIT_PUSH(class->students, class->count, (struct student){.row = gradebook_new_row(name)});
    words_add(&class->students[i].stems, name, as_text(download_stem(item)));
    item->name = item->label.original;
    item->kind = item->kind == ITEM_FOLDER ? ITEM_FOLDER : download_kind(item->name);
    KIT_PUSH(class->students[i].hand_ins, class->students[i].hand_in_count, item);
}

/* In malloc-ann or lab_6_20231234_mm, the id may be what the class does not share, or a number. */
static void identify(const struct class *class, const struct student *student)
{
    struct row *const row = student->row;
    const struct label *const label = &student->hand_ins[0]->label;
    const struct words ids = label_submitters(metadata, row->name, ":sid:");
    const char *twin = NULL;
    size_t shared = class->count > 1 ? strlen(row->name) : 0;
    for (const struct student *one = class->students; one < class->students + class->count; one++) {
        if (!twin && one != student && one->allocator && one->checksum == student->checksum)
            twin = one->row->name;
        while (shared > 0 && (!strchr("_-", row->name[shared - 1]) ||
                              strncmp(row->name, one->row->name, shared) != 0))
            shared--;
    }
    if (twin && student->allocator)
        row_append(&row->remark, " ", kit_format("The same file as %s's.", twin));
    row->id = ids.count ? words_join(ids, "|") : label->system ? as_text(label->id) : row->name;
    row->submitters = words_join(label_submitters(metadata, row->name, ":name:"), ", ");
    row->aliases = label_submitters(metadata, row->name, ":email:");
    words_add(&row->aliases, row->id,
              label->system && label->alias[0] ? label->alias : row->name + shared,
              pattern_extract(row->name + shared, "(^|[-_ ])([0-9]{4,})($|[-_ ])", "$2"));
}

/* A student's own name comes before a file of someone else's that has the same. */
static struct class keep_only(struct class class)
{
    struct student *found = NULL;
    for (struct student *one = class.students; one < class.students + class.count; one++)
        if (strcmp(one->row->name, only) == 0 || (!found && words_have(one->stems, only)))
            found = one;
    if (!found)
        kit_fatal("ONLY=%s: the download has no student of that name. Names are like '%s'.", only,
                  class.students->row->name);
    return (struct class){found, 1, class.nobody};
}

struct class students_find(const struct arguments *arguments)
{
    const char *const handout = arguments->options.overrides.handout;
    struct item top = download_at(arguments->download);
    if (top.kind < ITEM_ARCHIVE)
        kit_fatal("%s: cannot read the submissions: there is no such folder or archive", top.path);
    top.allowance = &(uint64_t){MOST_FOR_A_DOWNLOAD};
    download_open(&top);
    if (top.ignored)
        kit_fatal("%s: %s. Unpack it yourself, and name the folder.", top.path, top.ignored);
    only = arguments->only;
    collect(&top, WORDS(arguments->out, files_join(arguments->out, FEEDBACK_FOLDER),
                        handout ? handout : "", arguments->options.folder));

    struct class class = {.nobody.row = gradebook_new_row("")};
    const char *const roster = arguments->roster ? files_read(arguments->roster) : "";
    const struct words ids = words_split(roster, ",;\t\r\n\" ");
    for (size_t i = 0; i < item_count; i++)
        items[i]->label.stands = items[i]->label.system && is_borne_out(items[i], ids);
    for (size_t i = 0; i < item_count; i++)
        add_item(&class, items[i]);
    if (class.count == 0)
        kit_fatal("%s: there is no submission in it: no folder, archive or C file", top.path);
    for (size_t i = 0; i < class.count; i++)
        submission_read(&class.students[i], handout);
    for (size_t i = 0; i < class.count; i++)
        identify(&class, &class.students[i]);
    return only ? keep_only(class) : class;
}
