#include "explain/arguments.h"
#include "support/unit.h"

TEST(a_method_is_spelled_in_each_vms_dialect) {
    jw_arena arena = {0};
    assert_string_equal(jw_method_pattern(&arena, JW_VM_HOTSPOT, "a.b.C$D.<init>", "(I)V"), "a.b.C$D::<init>");
    assert_string_equal(jw_method_pattern(&arena, JW_VM_OPENJ9, "a.b.C$D.<init>", "(I)V"), "a/b/C$D.<init>(I)V");
    assert_string_equal(jw_method_pattern(&arena, JW_VM_OPENJ9, "a.C.run", NULL), "a/C.run(*");
    jw_arena_free(&arena);
}

TEST(what_changes_between_runs_or_cannot_be_parsed_becomes_a_wildcard) {
    jw_arena arena = {0};
    assert_string_equal(jw_method_pattern(&arena, JW_VM_HOTSPOT, "a.C$$Lambda/0x0800c010.run", NULL),
                        "a.C$$Lambda*::run");
    assert_string_equal(jw_method_pattern(&arena, JW_VM_HOTSPOT, "a.Spec.adds two numbers", NULL), "a.Spec::adds*");
    jw_arena_free(&arena);
}

TEST(a_word_is_quoted_only_if_a_shell_would_change_it) {
    jw_arena arena = {0};
    const char *words[] = {"-Xss16m", "a.B$C::d", "it's", "", "{a,b}"};
    assert_string_equal(jw_shell_words(&arena, words, JW_COUNT(words)), "-Xss16m 'a.B$C::d' 'it'\\''s' '' '{a,b}'");
    jw_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_method_is_spelled_in_each_vms_dialect),
        cmocka_unit_test(what_changes_between_runs_or_cannot_be_parsed_becomes_a_wildcard),
        cmocka_unit_test(a_word_is_quoted_only_if_a_shell_would_change_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
