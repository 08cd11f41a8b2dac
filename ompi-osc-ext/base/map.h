/* A hash table from non-zero words to non-zero words. Its slots hold no pointers of their own, so unlike
 * opal_hash_table it can lie in memory that other processes map. A zeroed map is empty. */
#ifndef EXT_BASE_MAP_H
#define EXT_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value;
} ext_slot;

typedef struct {
    ext_slot *slots;
    size_t capacity; /* 0 or a power of two */
    size_t used;
} ext_map;

#define EXT_MAP_FOREACH(slot, map)                                                                                     \
    for (ext_slot * (slot) = ext_map_next(map, NULL); (slot); (slot) = ext_map_next(map, slot))

static inline size_t ext_map_home(const ext_map *map, uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline ext_slot *ext_map_slot(const ext_map *map, uint64_t key)
{
    size_t at = ext_map_home(map, key);
    while (map->slots[at].key != key && map->slots[at].key != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

/* 0 if the key is absent. */
static inline uint64_t ext_map_get(const ext_map *map, uint64_t key)
{
    return map->capacity ? ext_map_slot(map, key)->value : 0;
}

static inline void *ext_map_pointer(const ext_map *map, uint64_t key)
{
    return (void *)(uintptr_t)ext_map_get(map, key);
}

/* For maps on the heap. */
void ext_map_set(ext_map *map, uint64_t key, uint64_t value);
void ext_map_clear(ext_map *map);
/* Gives back slots if nearly all are empty. */
void ext_map_trim(ext_map *map);

/* For maps whose owner provides the slots: before a store, move a full map to more zeroed slots. */
static inline bool ext_map_full(const ext_map *map)
{
    return 2 * (map->used + 1) > map->capacity;
}
void ext_map_move(ext_map *map, ext_slot *slots, size_t capacity);
void ext_map_store(ext_map *map, uint64_t key, uint64_t value);

void ext_map_erase(ext_map *map, uint64_t key);
ext_slot *ext_map_next(const ext_map *map, ext_slot *previous);

#endif
