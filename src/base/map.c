#include "base/map.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

typedef struct jw_map_slot {
    uint64_t key;
    const void *value;
} slot;

/* The slot that holds `key`, or the empty one where it belongs. A map is never more than half full. */
static slot *find_slot(const jw_map *map, uint64_t key) {
    for (size_t index = jw_hash_add(jw_hash_add(0, key), 0);; index++) {
        slot *at = &map->slots[index & (map->capacity - 1)];
        if (!at->value || at->key == key)
            return at;
    }
}

static bool grow(jw_arena *arena, jw_map *map) {
    jw_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY};
    larger.slots = JW_NEW_ARRAY(arena, slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *find_slot(&larger, map->slots[i].key) = map->slots[i];
    *map = larger;
    return true;
}

void *jw_map_get(const jw_map *map, uint64_t key) {
    return map->capacity ? (void *)find_slot(map, key)->value : NULL;
}

void jw_map_put(jw_arena *arena, jw_map *map, uint64_t key, const void *value) {
    if (!value || (map->count >= map->capacity / 2 && !grow(arena, map)))
        return;
    slot *at = find_slot(map, key);
    map->count += !at->value;
    *at = (slot){key, value};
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
