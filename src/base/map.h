/* Hash maps in an arena, to pointers that are never NULL. A zeroed map is empty. */
#pragma once

#include "base/arena.h"

/* Keyed by an integer or an address. */
typedef struct {
    struct jw_map_slot *slots;
    size_t count, capacity;
} jw_map;

void *jw_map_get(const jw_map *map, uint64_t key);
void jw_map_put(jw_arena *arena, jw_map *map, uint64_t key, const void *value);

/* Keyed by bytes, which the map copies. */
typedef struct {
    jw_map by_hash;
} jw_dictionary;

void *jw_dictionary_get(const jw_dictionary *dictionary, const void *key, size_t size);
void jw_dictionary_put(jw_arena *arena, jw_dictionary *dictionary, const void *key, size_t size, const void *value);

/* For tables in memory only: the value may differ between releases. */
uint64_t jw_hash_bytes(const void *bytes, size_t size);

/* FNV-1a, for what is stored or shown: it never changes. */
#define JW_STABLE_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t jw_stable_hash_add(uint64_t hash, uint8_t byte) {
    return (hash ^ byte) * UINT64_C(0x100000001b3);
}

static inline uint64_t jw_hash_add(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}
