/* Linear probing, with deletion by shifting back. */
#include "base/map.h"

#include "base/report.h"

#include <stdlib.h>

void ext_map_store(ext_map *map, uint64_t key, uint64_t value)
{
    ext_slot *slot = ext_map_slot(map, key);
    map->used += slot->key == 0;
    *slot = (ext_slot){key, value};
}

void ext_map_move(ext_map *map, ext_slot *slots, size_t capacity)
{
    const ext_map old = *map;
    *map = (ext_map){.slots = slots, .capacity = capacity};
    EXT_MAP_FOREACH (slot, &old)
        ext_map_store(map, slot->key, slot->value);
}

static void resize(ext_map *map, size_t capacity)
{
    ext_slot *old = map->slots;
    ext_map_move(map, ext_zalloc(capacity * sizeof(ext_slot)), capacity);
    free(old);
}

void ext_map_set(ext_map *map, uint64_t key, uint64_t value)
{
    if (ext_map_full(map))
        resize(map, map->capacity ? 2 * map->capacity : 8);
    ext_map_store(map, key, value);
}

void ext_map_trim(ext_map *map)
{
    if (map->capacity > 1024 && map->used < map->capacity / 16)
        resize(map, map->capacity / 4);
}

void ext_map_erase(ext_map *map, uint64_t key)
{
    if (!map->used)
        return;
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(ext_map_slot(map, key) - map->slots);
    if (!map->slots[hole].key)
        return;
    for (size_t at = (hole + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        if (((at - ext_map_home(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole] = (ext_slot){0};
    map->used--;
}

void ext_map_clear(ext_map *map)
{
    free(map->slots);
    *map = (ext_map){0};
}

ext_slot *ext_map_next(const ext_map *map, ext_slot *previous)
{
    for (size_t at = previous ? (size_t)(previous - map->slots) + 1 : 0; at < map->capacity; at++)
        if (map->slots[at].key)
            return &map->slots[at];
    return NULL;
}
