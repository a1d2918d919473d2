#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"
#include "support/unit.h"

enum { MANY = 100000 };

TEST(two_vectors_keep_their_items_while_both_grow) {
    jw_arena arena = {0};
    JW_VECTOR(int) up = {0}, down = {0};
    for (int i = 0; i < MANY; i++) {
        JW_PUSH(&arena, &up, i);
        JW_PUSH(&arena, &down, -i);
    }
    int expected = 0;
    JW_EACH (item, &up) {
        assert_int_equal(down.items[expected], -expected);
        assert_int_equal(*item, expected++);
    }
    assert_int_equal(expected, MANY);
    jw_arena_free(&arena);
}

TEST(what_a_trimmed_vector_gave_back_is_zeroed_and_not_grown_into) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    JW_VECTOR(int64_t) numbers = {0};
    for (int i = 1; i <= 9; i++)
        JW_PUSH(&arena, &numbers, i);
    numbers.count = 5;
    JW_TRIM(&arena, &numbers);
    int64_t *neighbour = JW_NEW(&arena, int64_t);
    assert_int_equal(*neighbour, 0);
    JW_PUSH(&arena, &numbers, 60);
    assert_int_equal(*neighbour, 0);
    assert_int_equal(numbers.items[4] + numbers.items[5], 65);
}

TEST(a_map_finds_what_was_put_last) {
    static const char values[2];
    jw_arena arena = {0};
    jw_map map = {0};
    for (uint64_t i = 0; i < MANY; i++)
        jw_map_put(&arena, &map, i << 32, &values[0]);
    jw_map_put(&arena, &map, 0, &values[1]);
    assert_int_equal(map.count, MANY);
    assert_ptr_equal(jw_map_get(&map, 0), &values[1]);
    assert_ptr_equal(jw_map_get(&map, (uint64_t)77 << 32), &values[0]);
    assert_null(jw_map_get(&map, 77));
    jw_arena_free(&arena);
}

TEST(a_dictionary_tells_a_key_from_its_prefix) {
    jw_arena arena = {0};
    jw_dictionary dictionary = {0};
    jw_dictionary_put(&arena, &dictionary, "park", 4, "long");
    jw_dictionary_put(&arena, &dictionary, "", 0, "empty");
    assert_string_equal(jw_dictionary_get(&dictionary, "parkNanos", 4), "long");
    assert_string_equal(jw_dictionary_get(&dictionary, "", 0), "empty");
    assert_null(jw_dictionary_get(&dictionary, "park", 3));
    jw_arena_free(&arena);
}

TEST(an_impossible_allocation_is_remembered) {
    jw_arena arena = {0};
    assert_null(jw_arena_check(&arena));
    assert_null(jw_arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_int_equal(jw_error_code(jw_arena_check(&arena)), JW_ERROR_NO_MEMORY);
}

TEST(a_cursor_yields_zero_past_its_end_and_stays_failed) {
    const jw_bytes bytes = {(const uint8_t *)"\x01\x02\x03", 3};
    jw_cursor cursor = jw_cursor_at(bytes, 0);
    assert_int_equal(jw_cursor_u16(&cursor), 0x201);
    assert_false(cursor.failed);
    assert_int_equal(jw_cursor_u16(&cursor), 0);
    assert_int_equal(jw_cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
    assert_true(jw_cursor_within(bytes, 2, UINT64_MAX).failed);
    cursor = jw_cursor_at(bytes, 1);
    assert_string_equal(jw_cursor_string(&cursor), "");
    assert_true(cursor.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_vectors_keep_their_items_while_both_grow),
        cmocka_unit_test(what_a_trimmed_vector_gave_back_is_zeroed_and_not_grown_into),
        cmocka_unit_test(a_map_finds_what_was_put_last),
        cmocka_unit_test(a_dictionary_tells_a_key_from_its_prefix),
        cmocka_unit_test(an_impossible_allocation_is_remembered),
        cmocka_unit_test(a_cursor_yields_zero_past_its_end_and_stays_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
