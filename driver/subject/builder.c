#include "builder.h"

#include <stdlib.h>

#include "driver/support/cleanup.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"

static struct command make(char *target, const char *handout_or_null, const char *const settings[])
{
    struct command command = {0};
    setenv("KIT_SCRATCH", cleanup_scratch_folder(), 1);
    process_add_words(&command,
                      (char *[]){"sh", files_in_kit("driver/subject/make.sh"), target, NULL});
    if (handout_or_null)
        process_add_word(&command, kit_format("HANDOUT=%s", realpath(handout_or_null, NULL)));
    for (; *settings; settings++)
        process_add_word(&command, *settings);
    return command;
}

struct command builder_command(const char *output, const char *source, const char *handout_or_null,
                               const char *const settings[])
{
    struct command command = make("mdriver", handout_or_null, settings);
    process_add_word(&command, kit_format("OUTPUT=%s", output));
    if (source)
        process_add_word(&command, kit_format("MM=%s", source));
    return command;
}

bool builder_prepare(const char *handout_or_null, const char *const settings[], char **log)
{
    const struct command command = make("driver-objects", handout_or_null, settings);
    int status;
    *log = process_capture_both(&command, &status);
    free(command.words);
    return status == 0;
}

void builder_trim_log(char *log)
{
    char *const complaint = strstr(log, "make: *** [");
    if (complaint)
        *complaint = '\0';
}

char *builder_new_output(void)
{
    static unsigned count;
    return kit_format("%s/mdriver-%u", cleanup_scratch_folder(), ++count);
}

bool builder_has_setting(const char *const settings[], const char *name)
{
    for (; *settings; settings++)
        if (strncmp(*settings, name, strlen(name)) == 0 && (*settings)[strlen(name)] == '=')
            return true;
    return false;
}

int builder_handout_bits(const char *handout)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){"sh", files_in_kit("driver/subject/handout.sh"), NULL});
    process_add_word(&command, handout);
    int status;
    char *const words = process_capture(&command, true, &status);
    const int bits = strstr(words, "-m32") ? 32 : strstr(words, "-m64") ? 64 : 0;
    free(words);
    free(command.words);
    return bits;
}
