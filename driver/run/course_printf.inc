/*
 * This comes first in every file of a course's driver. What the driver prints goes to descriptor 3,
 * so nothing that the student's file prints can be taken for the score. It includes no header,
 * since the file may yet choose what those declare.
 */
int vdprintf(int file, const char *format, __builtin_va_list arguments);

static int course_printf(const char *format, ...)
{
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    const int length = vdprintf(3, format, arguments);
    __builtin_va_end(arguments);
    return length;
}

#define printf course_printf
