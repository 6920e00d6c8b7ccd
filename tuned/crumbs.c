/*
 * With 8-byte words, a hole of 16 bytes has no room for two links and a size. Such a crumb is on a
 * ring of its own, with 4-byte links. They are odd, which tells them from any size or whole link.
 * A crumb that those cannot reach is on no ring, and waits to be merged.
 */

enum { CRUMB = 1, HAS_CRUMBS = 2 * NODE > MIN_BLOCK };

/* `at` is a hole's first word, or its footer. */
INLINE bool is_crumb(const char *at)
{
    return HAS_CRUMBS && load(at) & CRUMB;
}

/* The ring's sentinel is at offset 0. */
INLINE narrow_word *crumb_links(size_t link)
{
    return (narrow_word *)(void *)(heap_start + link - CRUMB);
}

INLINE void join_crumbs(size_t link, size_t next)
{
    crumb_links(link)[0] = (uint32_t)next;
    crumb_links(next)[1] = (uint32_t)link;
}

INLINE void link_crumb(char *crumb)
{
    const size_t link = offset_of(crumb) + CRUMB;
    store(crumb, CRUMB);
    if (link != (uint32_t)link)
        return;
    join_crumbs(crumb_links(CRUMB)[1], link);
    join_crumbs(link, CRUMB);
}

INLINE void unlink_crumb(const char *crumb)
{
    const size_t link = offset_of(crumb) + CRUMB;
    if (link == (uint32_t)link)
        join_crumbs(crumb_links(link)[1], crumb_links(link)[0]);
}

/* The crumb after this one, or with heap_start the first. Returns NULL after the last. */
INLINE char *next_crumb(const char *crumb)
{
    const size_t link = HAS_CRUMBS ? crumb_links(offset_of(crumb) + CRUMB)[0] : CRUMB;
    return link == CRUMB ? NULL : heap_start + link - CRUMB;
}
