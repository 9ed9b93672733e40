/* A hash map whose items start with their key, a whole number of 64-bit words. Items never move. */
#ifndef HPCPROF_REPORTS_MAP_H
#define HPCPROF_REPORTS_MAP_H

#include "reports/base/memory.h"

struct map {
    size_t key_size, item_size;
    ARRAY_OF(void *) items; /* in order of insertion */
    struct map_slot {
        uint32_t hash, position; /* position counts from 1; 0 marks a free slot */
    } * slots;
    size_t mask;
};

#define MAP_OF(item_type) \
    ((struct map){.key_size = sizeof((item_type *)0)->key, .item_size = sizeof(item_type)})

/* The key's item, or NULL. */
void *map_find(const struct map *map, const void *key);

/* The key's item, made if need be, with all but the key zeroed. */
void *map_obtain(struct map *map, const void *key);

/* Leaves the map empty and usable. */
void map_clear(struct map *map);

#endif
