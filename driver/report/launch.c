#include "launch.h"

#include <stdlib.h>

#include "driver/subject/builder.h"
#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"
#include "report.h"

/* Tells the new driver that it is the one, and which folder it must remove when it ends. */
#define BUILT_IN "MDRIVER_BUILT_IN"

static char *build(const struct options *options, const char *output, const char *source,
                   int *status)
{
    const struct command command =
        builder_command(output, source, options->wishes.handout, options->settings.words);
    char *const log = process_capture_both(&command, status);
    builder_trim_log(log);
    return log;
}

/* If nothing builds, the machine or a setting is at fault, and that must not be a student's zero.
 */
_Noreturn static void give_up(const struct options *options, const char *log)
{
    int status = 1;
    if (options->autograder || options->autolab || options->gradescope)
        free(build(options, builder_new_output(), files_in_kit(BUILDER_HARMLESS), &status));
    if (status != 0)
        exit(STATUS_BAD_INPUT);
    report_unbuilt(options, log);
    kit_flush_stdout();
    exit(options->autograder || options->autolab ? 0 : STATUS_BAD_INPUT);
}

void launch_named_file(const struct options *options, char *argv[])
{
    const char *const folder = getenv(BUILT_IN);
    if (folder) {
        cleanup_remove_later(folder);
        unsetenv(BUILT_IN);
    }
    if (folder || options->sources.count == 0)
        return;
    const char *const source = options->sources.words[0];
    const char *const output = builder_new_output();
    int status = 1;
    const char *const log = files_exists_in(".", source)
                                ? build(options, output, source, &status)
                                : kit_format("%s: there is no such file\n", source);
    text_put_lines(stderr, "", log);
    if (status != 0)
        give_up(options, log);
    struct command again = {0};
    process_add_words(&again, argv);
    setenv(BUILT_IN, cleanup_scratch_folder(), 1);
    process_become(output, &again);
}
