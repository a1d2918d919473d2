#include "base/vector.h"

#include <string.h>

enum { FIRST_CAPACITY = 4 };

bool jw_vector_grow(jw_arena *arena, void *items, size_t *capacity, size_t item_size) {
    void *old;
    memcpy(&old, items, sizeof old);
    size_t larger = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    void *grown = jw_arena_grow(arena, old, *capacity * item_size, larger * item_size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = larger;
    return true;
}
