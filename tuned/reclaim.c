/* Letting freed objects go back to the free lists. */

HOT void release_deferred(void)
{
    while (deferred) {
        core_free(pop(&deferred));
        uncached_blocks--;
        uncached_streak = 0;
    }
}

static size_t batch_for(const struct cache *cache)
{
    return cache->demand / BATCH_SHARE + 1;
}

static bool has_surplus(const struct cache *cache)
{
    uint32_t rest = cache->top;
    for (size_t kept = 1; rest && kept < batch_for(cache); kept++)
        pop(&rest);
    return rest != 0;
}

static void flush(struct cache *cache, size_t size_class)
{
    size_t count = 0;
    for (uint32_t rest = cache->top; rest; count++) {
        char *const object = pop(&rest);
        if (is_slab_class(size_class) && slab_class_at(object)) /* Its slab may have closed. */
            return_slot(object, size_class);
        else
            coalesce(object);
    }
    *cache = (struct cache){0, cache->demand - (uint32_t)min(count, cache->demand)};
}

APART void review_caches(bool flush_all)
{
    freed_bytes = 0;
    for (size_t size_class = 1; size_class < class_count(cached_limit); size_class++) {
        struct cache *const cache = &caches[size_class];
        if (flush_all || has_surplus(cache))
            flush(cache, size_class);
        cache->demand -= (cache->demand + DECAY_SHARE - 1) / DECAY_SHARE;
    }
}

/* Reviews the caches if the heap is about to grow, and enough has been freed to make it pay. */
HOT bool review_if_due(size_t size)
{
    if (freed_bytes <= heap_size() / REVIEW_SHARE || size <= (size_t)(heap_brk - heap_end))
        return false;
    review_caches(false);
    return true;
}

HOT bool reclaim(size_t size)
{
    const bool had_deferred = deferred;
    release_deferred();
    return review_if_due(size) || had_deferred;
}

/* The last resort, once the heap cannot grow. */
APART char *allocate_after_flushing(size_t size)
{
    review_caches(true);
    return allocate_apart(size);
}
