#include "native/symbols.h"
#include "support/unit.h"

#define SYMBOL(name, binding, type, address, size)                                                                     \
    { name, ELF64_ST_INFO(binding, type), 0, 1, address, size }

static const char names[] = "\0__libc_pause\0pause\0whole\0part\0$x\0bare";
enum { LIBC_PAUSE = 1, PAUSE = 14, WHOLE = 20, PART = 26, MAPPING_LABEL = 31, BARE = 34 };

static const Elf64_Sym entries[] = {
    {0},
    SYMBOL(PAUSE, STB_WEAK, STT_FUNC, 0x100, 0x20),
    SYMBOL(LIBC_PAUSE, STB_GLOBAL, STT_FUNC, 0x100, 0x20),
    SYMBOL(WHOLE, STB_GLOBAL, STT_FUNC, 0x200, 0x9000),
    SYMBOL(PART, STB_LOCAL, STT_FUNC, 0x8000, 0x10),
    SYMBOL(MAPPING_LABEL, STB_LOCAL, STT_NOTYPE, 0x8100, 0),
    SYMBOL(BARE, STB_GLOBAL, STT_FUNC, 0xa000, 0),
};

static const char *name_at(uint64_t address) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    jw_image image = {.arena = &arena};
    jw_symbols symbols = {&image, {(const uint8_t *)entries, sizeof entries}, {(const uint8_t *)names, sizeof names}};
    return jw_symbols_at(&symbols, (jw_range){0, 0xb000}, address).name;
}

TEST(a_symbol_names_only_what_it_covers) {
    assert_null(name_at(0xff));
    assert_non_null(name_at(0x11f));
    assert_null(name_at(0x120));
    assert_string_equal(name_at(0xa000), "bare");
    assert_null(name_at(0xa001));
}

TEST(the_public_alias_wins) {
    assert_string_equal(name_at(0x110), "pause");
}

TEST(the_innermost_symbol_wins_and_a_label_is_none) {
    assert_string_equal(name_at(0x8008), "part");
    assert_string_equal(name_at(0x8010), "whole");
    assert_string_equal(name_at(0x8100), "whole");
}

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
        cmocka_unit_test(a_symbol_names_only_what_it_covers),
        cmocka_unit_test(the_public_alias_wins),
        cmocka_unit_test(the_innermost_symbol_wins_and_a_label_is_none),
        cmocka_unit_test(names_are_as_people_write_them),
        cmocka_unit_test(a_name_that_doubles_at_each_level_is_left_mangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
