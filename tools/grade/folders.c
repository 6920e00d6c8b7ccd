#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "driver/support/cleanup.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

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

void folders_require_scratch_room(uint64_t bytes)
{
    const char *const folder = cleanup_scratch_folder();
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize < bytes)
        kit_fatal("%s: the disk has under %s free, so no grade was changed. TMPDIR names another.",
                  folder, text_bytes((double)bytes).text);
}
