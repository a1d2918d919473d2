#include "base/text.h"
#include "support/unit.h"

#define REPLACED "\xef\xbf\xbd"
#define GRIN "\xf0\x9f\x98\x80"

#define ASSERT_CONVERTS(convert, bytes, expected)                                                                      \
    do {                                                                                                               \
        jw_arena arena = {0};                                                                                          \
        assert_string_equal(convert(&arena, bytes, sizeof(bytes) - 1), expected);                                      \
        jw_arena_free(&arena);                                                                                         \
    } while (0)

TEST(modified_utf8_becomes_utf8) {
    ASSERT_CONVERTS(jw_text_from_utf8, "\xed\xa0\xbd\xed\xb8\x80!", GRIN "!");
    ASSERT_CONVERTS(jw_text_from_utf8, "\xc3\xa9" GRIN, "\xc3\xa9" GRIN);
    ASSERT_CONVERTS(jw_text_from_utf8, "x\xc0\x80y", "x" REPLACED "y");
}

TEST(what_is_not_utf8_is_replaced) {
    ASSERT_CONVERTS(jw_text_from_utf8, "\xff\xe2\x82x", REPLACED REPLACED "x");
    ASSERT_CONVERTS(jw_text_from_utf8, "\xed\xa0\xbdx", REPLACED "x");
    ASSERT_CONVERTS(jw_text_from_utf8, "\xf4\x90\x80\x80", REPLACED);
}

TEST(both_kinds_of_java_string_become_utf8) {
    ASSERT_CONVERTS(jw_text_from_latin1, "caf\xe9", "caf\xc3\xa9");
    ASSERT_CONVERTS(jw_text_from_utf16, "x\0\x3d\xd8\x00\xde\x3d\xd8", "x" GRIN REPLACED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modified_utf8_becomes_utf8),
        cmocka_unit_test(what_is_not_utf8_is_replaced),
        cmocka_unit_test(both_kinds_of_java_string_become_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
