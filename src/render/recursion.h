/* Finds the stretches of a stack that repeat. */
#pragma once

#include "base/vector.h"

enum { JW_MAX_FOLD_PERIOD = 256 };

/* `period` items from `start` on occur `repeats` times in a row. */
typedef struct {
    size_t start, period, repeats;
} jw_fold;

typedef JW_VECTOR(jw_fold) jw_folds;

/* In order, and not overlapping. Equal items are equal pointers. Takes time in proportion to `count`. */
jw_folds jw_find_folds(jw_arena *arena, const void *const *items, size_t count);
