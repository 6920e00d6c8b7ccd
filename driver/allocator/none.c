/* The linker takes this from the library only for a program that has no allocator linked in. */
#include "allocator.h"

const struct allocator mdriver_allocator = {0};
