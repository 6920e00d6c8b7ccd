
/* In this edition, false is failure. */
bool mm_init(void)
{
    return init_heap() == 0;
}
