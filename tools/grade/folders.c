#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "driver/support/kit.h"

void folders_make(const char *path)
{
    char *const whole = kit_format("%s/", path);
    for (char *slash = whole; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(whole, 0777) != 0 && errno != EEXIST)
            kit_fatal("%s: cannot write: %s", whole, strerror(errno));
        *slash = '/';
    }
    free(whole);
}
