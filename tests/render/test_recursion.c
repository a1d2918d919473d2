#include "render/recursion.h"
#include "support/unit.h"

#include <string.h>

/* Each letter is an item. */
static jw_folds folds_of(jw_arena *arena, const char *letters) {
    JW_VECTOR(const void *) items = {0};
    for (; *letters; letters++)
        JW_PUSH(arena, &items, (const void *)(uintptr_t)*letters);
    return jw_find_folds(arena, items.items, items.count);
}

static void assert_fold(jw_fold fold, size_t start, size_t period, size_t repeats) {
    assert_memory_equal(&fold, (&(jw_fold){start, period, repeats}), sizeof fold);
}

TEST(short_repeats_are_left_alone) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    assert_int_equal(folds_of(&arena, "").count, 0);
    assert_int_equal(folds_of(&arena, "aaabcdbcdx").count, 0);
}

TEST(the_cycle_that_covers_most_wins) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    jw_folds folds = folds_of(&arena, "xaaaabaaaabaaaabaaycccccc");
    assert_int_equal(folds.count, 2);
    assert_fold(folds.items[0], 1, 5, 3);
    assert_fold(folds.items[1], 19, 1, 6);
}

TEST(a_fold_covers_only_true_repeats) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    size_t folds_seen = 0;
    for (unsigned bits = 0; bits < 1 << 14; bits++) {
        char letters[15] = "";
        for (unsigned i = 0; i < 14; i++)
            letters[i] = bits >> i & 1 ? 'a' : 'b';
        jw_folds folds = folds_of(&arena, letters);
        size_t end = 0;
        JW_EACH (fold, &folds) {
            assert_true(fold->start >= end);
            end = fold->start + fold->period * fold->repeats;
            assert_true(end <= strlen(letters));
            assert_memory_equal(letters + fold->start, letters + fold->start + fold->period,
                                end - fold->start - fold->period);
        }
        folds_seen += folds.count;
    }
    assert_true(folds_seen > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_repeats_are_left_alone),
        cmocka_unit_test(the_cycle_that_covers_most_wins),
        cmocka_unit_test(a_fold_covers_only_true_repeats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
