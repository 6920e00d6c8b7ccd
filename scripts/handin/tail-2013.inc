
/* This edition's driver does not look at the result, so a broken heap stops the run. */
int mm_checkheap(int verbose)
{
    (void)verbose;
    if (!heap_is_sound(__LINE__))
        abort();
    return 0;
}
