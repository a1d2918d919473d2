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

void jw_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *)) {
    const char *at = items;
    for (size_t i = 1; i < count; i++, at += item_size)
        if (compare(at, at + item_size) > 0) {
            qsort(items, count, item_size, compare);
            return;
        }
}
