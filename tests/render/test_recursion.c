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

TEST(the_first_fold_saves_as_much_as_any_period_would) {
    enum { LENGTH = 16 };
    for (unsigned bits = 0; bits < 1 << LENGTH; bits++) {
        JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
        char letters[LENGTH + 1] = "";
        for (unsigned i = 0; i < LENGTH; i++)
            letters[i] = bits >> i & 1 ? 'a' : 'b';
        size_t most = 0;
        for (size_t period = 1; period < LENGTH; period++)
            for (size_t saved = 2 * period; saved + period <= LENGTH; saved += period)
                if (saved > most && saved >= 3 && memcmp(letters, letters + period, saved) == 0)
                    most = saved;
        jw_folds folds = folds_of(&arena, letters);
        bool at_start = folds.count && folds.items[0].start == 0;
        assert_int_equal(at_start ? folds.items[0].period * (folds.items[0].repeats - 1) : 0, most);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_repeats_are_left_alone),
        cmocka_unit_test(the_cycle_that_covers_most_wins),
        cmocka_unit_test(a_fold_covers_only_true_repeats),
        cmocka_unit_test(the_first_fold_saves_as_much_as_any_period_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
