/* A hash table from 64-bit keys to 32-bit values. */
#include "support.h"

struct idmap_entry {
    uint64_t key;
    uint32_t value;
    bool taken;
};

enum { FIRST_BITS = 6 };

static size_t capacity_of(const struct idmap *map)
{
    return map->entries ? (size_t)1 << map->bits : 0;
}

static struct idmap_entry *probe(const struct idmap *map, uint64_t key)
{
    size_t index = (size_t)(key * 0x9e3779b97f4a7c15U >> (64 - map->bits));
    while (map->entries[index].taken && map->entries[index].key != key)
        index = (index + 1) & (capacity_of(map) - 1);
    return &map->entries[index];
}

/* A value of 0 is the same as no entry, so those are dropped here, and churn does not pile up. */
static void rebuild(struct idmap *map)
{
    struct idmap kept = {.bits = FIRST_BITS};
    for (size_t i = 0; i < capacity_of(map); i++)
        kept.count += map->entries[i].value != 0;
    while (((size_t)1 << kept.bits) < 3 * kept.count)
        kept.bits++;
    kept.entries = kit_alloc((size_t)1 << kept.bits, sizeof *kept.entries);
    for (size_t i = 0; i < capacity_of(map); i++)
        if (map->entries[i].value != 0)
            *probe(&kept, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = kept;
}

uint32_t *idmap_at(struct idmap *map, uint64_t key)
{
    if (2 * map->count >= capacity_of(map))
        rebuild(map);
    struct idmap_entry *const entry = probe(map, key);
    if (!entry->taken) {
        *entry = (struct idmap_entry){.key = key, .taken = true};
        map->count++;
    }
    return &entry->value;
}

void idmap_free(struct idmap *map)
{
    free(map->entries);
    *map = (struct idmap){0};
}
