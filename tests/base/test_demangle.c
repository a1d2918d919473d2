#include "base/demangle.h"
#include "support/unit.h"

TEST(names_are_as_people_write_them) {
    static const char *const cases[][2] = {
        {"_ZN12GraphBuilder15try_inline_fullEP8ciMethodbbN9Bytecodes4CodeEP11Instruction",
         "GraphBuilder::try_inline_full"},
        {"_ZN2os5abortEbPvPKv.cold", "os::abort"},
        {"_ZL12thread_entryP10JavaThreadS0_", "thread_entry"},
        {"pthread_cond_wait@@GLIBC_2.3.2", "pthread_cond_wait"},
        {"parse.constprop.0.isra.0", "parse"},
        {"main.coldStart", "main.coldStart"},
        {"_ZN4core9panicking5panic17h0123456789abcdefE", "core::panicking::panic"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"bad\xff", "bad\xef\xbf\xbd"},
    };
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    for (size_t i = 0; i < JW_COUNT(cases); i++)
        assert_string_equal(jw_demangle(&arena, cases[i][0]), cases[i][1]);
}

TEST(a_name_that_doubles_at_each_level_is_left_mangled) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    const char *symbol = "_Z1fI1A1BIS0_S0_E";
    for (const char *level = "23456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *level; level++)
        symbol = jw_arena_format(&arena, "%sS1_IS%c_S%c_E", symbol, *level, *level);
    symbol = jw_arena_format(&arena, "%sEvv", symbol);
    assert_string_equal(jw_demangle(&arena, "_Z1fI1A1BIS0_S0_ES1_IS2_S2_EEvv"), "f<A, B<A, A>, B<B<A, A>, B<A, A> > >");
    assert_string_equal(jw_demangle(&arena, symbol), symbol);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_as_people_write_them),
        cmocka_unit_test(a_name_that_doubles_at_each_level_is_left_mangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
