#include "config_read.h"

#include <math.h>
#include <stdlib.h>

#include "driver/subject/builder.h"
#include "driver/support/files.h"
#include "driver/support/kit.h"

static char *listing_of(const char *handout)
{
    struct command command = {0};
    process_add_words(&command, (char *[]){"sh", files_in_kit("driver/run/config_read.sh"), NULL});
    process_add_word(&command, handout);
    process_add_word(&command, builder_new_output());
    int status;
    char *const listing = process_capture(&command, false, &status);
    if (status != 0)
        kit_fatal("%s: the C compiler cannot read it", files_join(handout, "config.h"));
    free(command.words);
    return listing;
}

static char *own_listing(void)
{
    char *listing;
    size_t length;
    FILE *const out = open_memstream(&listing, &length);
    config_print_values(out);
    fclose(out);
    return listing;
}

struct config config_read(const char *handout)
{
    if (handout && !files_exists_in(handout, "config.h"))
        kit_fatal("%s: a handout's folder has a config.h, and this has none", handout);
    struct config config = {.listing = handout ? listing_of(handout) : own_listing()};
    const char **names = NULL;
    for (char *rest = kit_format("%s", config.listing), *line; (line = strsep(&rest, "\n"));) {
        const char *const name = strsep(&line, " ");
        if (strcmp(name, "TRACEDIR") == 0)
            config.trace_folder = line;
        if (strcmp(name, "TRACE") != 0)
            continue;
        names = kit_append(names, config.traces.count, sizeof *names);
        names[config.traces.count++] = line;
    }
    config.traces.names = names;
    config.traces.source = handout ? files_join(handout, "config.h") : NULL;
    return config;
}

double config_number(const struct config *config, const char *name)
{
    char *const key = kit_format("\n%s ", name);
    const char *const found = strstr(config->listing, key);
    const double number = found ? strtod(found + strlen(key), NULL) : NAN;
    free(key);
    return number;
}
