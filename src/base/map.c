#include "base/map.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

static bool grow(jw_arena *arena, jw_map *map) {
    jw_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
    larger.slots = JW_NEW_ARRAY(arena, jw_map_slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *jw_map_slot_for(&larger, map->slots[i].key) = map->slots[i];
    *map = larger;
    return true;
}

void jw_map_put(jw_arena *arena, jw_map *map, uint64_t key, const void *value) {
    if (!value || (map->count >= map->capacity / 2 && !grow(arena, map)))
        return;
    jw_map_slot *at = jw_map_slot_for(map, key);
    map->count += !at->value;
    *at = (jw_map_slot){key, value};
}

uint64_t jw_hash_bytes(const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t hash = size, word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = jw_hash_add(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return jw_hash_add(hash, word);
}

typedef struct entry {
    struct entry *same_hash;
    const void *value;
    size_t size;
    uint8_t key[];
} entry;

static entry *find_entry(entry *chain, const void *key, size_t size) {
    while (chain && (chain->size != size || (size && memcmp(chain->key, key, size) != 0)))
        chain = chain->same_hash;
    return chain;
}

void *jw_dictionary_get(const jw_dictionary *dictionary, const void *key, size_t size) {
    const entry *found = find_entry(jw_map_get(&dictionary->by_hash, jw_hash_bytes(key, size)), key, size);
    return found ? (void *)found->value : NULL;
}

void jw_dictionary_put(jw_arena *arena, jw_dictionary *dictionary, const void *key, size_t size, const void *value) {
    uint64_t hash = jw_hash_bytes(key, size);
    entry *chain = jw_map_get(&dictionary->by_hash, hash);
    entry *at = find_entry(chain, key, size);
    if (!at) {
        at = jw_arena_alloc(arena, 1, sizeof *at + size);
        if (!at)
            return;
        *at = (entry){.same_hash = chain, .size = size};
        if (size)
            memcpy(at->key, key, size);
        jw_map_put(arena, &dictionary->by_hash, hash, at);
    }
    at->value = value;
}
