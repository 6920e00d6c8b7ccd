#define mm_checkheap declared_checkheap /* Some handouts declare it void, and some int. */
#include "mm.h"
#undef mm_checkheap

#include <stdlib.h>

int mm_checkheap(int verbose);
static bool heap_is_sound(int line);
