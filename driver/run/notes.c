#include "notes.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "driver/subject/builder.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"

static void note_other_file(struct options *options)
{
    const struct subject *const subject = options->subject;
    if (subject->policy && options->sources.count == 0 && files_exists_in(".", "mm.c") &&
        !files_is_kit("."))
        course_add_note(&options->course,
                        kit_format("This is not the mm.c in this folder. To run that: %s mm.c",
                                   options->program));
}

static void note_no_handout(struct options *options)
{
    const struct subject *const subject = options->subject;
    char *const source = kit_format("%s", subject_source(subject));
    const char *const folder = dirname(source);
    if (!subject->policy && !options->ignore_handout &&
        (subject->edition != SUBJECT_CLASSIC || course_is_handout(folder)))
        course_add_note(
            &options->course,
            kit_format("This is the kit's formula. For your course's score, add --handout %s",
                       course_is_handout(folder) ? folder : "DIR, the folder with its config.h"));
    free(source);
}

static void note_other_build(struct options *options)
{
    const char *const handout = options->course.handout;
    const struct subject_build *const build = options->subject->build;
    const int bits = sizeof(void *) * CHAR_BIT, course_bits = builder_handout_bits(handout);
    if (!build->handout || !files_same(build->handout, handout))
        course_add_note(&options->course,
                        "The allocator was not built with this handout's flags and headers. For "
                        "that, name its file here, or give HANDOUT= to make.");
    if (course_bits != 0 && course_bits != bits)
        course_add_note(&options->course,
                        kit_format("The handout builds at %d bits and this is a %d-bit build, so "
                                   "the results may differ.",
                                   course_bits, bits));
}

void notes_add(struct options *options)
{
    const struct subject *const subject = options->subject;
    note_other_file(options);
    if (subject_is_stale(subject))
        course_add_note(
            &options->course,
            kit_format("This is the OLD %s: it has been edited since make ran. Run make "
                       "again, or name the file here.",
                       subject_source(subject)));
    if (options->course.handout)
        note_other_build(options);
    else if (!options->skip_timing)
        note_no_handout(options);
    if (subject->edition == SUBJECT_CLASSIC && subject->build->lacks_team && !options->hide_team)
        course_add_note(
            &options->course,
            "The file defines no `team`, so the classic handout will not link with it.");
}
