/*
 * The overwrite rule of driver/support/output.c, for what make has other programs write.
 * Usage: outputs check|seal KIND PATH [INPUT...]      make's FORCE=1 comes as KIT_FORCE.
 */
#include "driver/support/support.h"

int main(int argc, char *argv[])
{
    const char *const force = getenv("KIT_FORCE");
    if (argc < 4)
        kit_fatal("Usage: outputs check|seal KIND PATH [INPUT...]");
    if (force && strcmp(force, "1") == 0)
        output_force();
    for (int i = 4; i < argc; i++)
        output_protect(argv[i]);
    if (strcmp(argv[1], "seal") == 0)
        output_seal(argv[3], argv[2]);
    else
        output_require_replaceable(argv[3], argv[2]);
    files_make_folder(files_folder(argv[3]));
    return 0;
}
