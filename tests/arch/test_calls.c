/* The encodings are those of GNU as. */
#include "arch/arch.h"
#include "support/unit.h"

enum { RETURN_ADDRESS = 0x10000 };

#define X86(text) call_before(&jw_arch_x86_64, text, sizeof(text) - 1)
#define ARM(word) call_before(&jw_arch_aarch64, &(uint32_t){word}, sizeof(uint32_t))

static jw_call call_before(const jw_arch *arch, const void *instruction, size_t size) {
    uint8_t code[JW_MAX_CALL_SIZE] = {0};
    memcpy(code + sizeof code - size, instruction, size);
    return arch->call_before(code, RETURN_ADDRESS);
}

TEST(a_direct_call_gives_its_callee) {
    assert_int_equal(X86("\xe8\xf0\xff\xff\xff").callee, RETURN_ADDRESS - 16);
    assert_int_equal(ARM(0x94000004).callee, RETURN_ADDRESS + 12); /* bl .+16 */
    assert_int_equal(ARM(0x97fffffc).callee, RETURN_ADDRESS - 20); /* bl .-16 */
}

TEST(every_form_of_indirect_call_is_known) {
    const jw_call calls[] = {
        X86("\xff\xd0"),                     /* call *%rax */
        X86("\x41\xff\xd4"),                 /* call *%r12 */
        X86("\xff\x50\x08"),                 /* call *8(%rax) */
        X86("\xff\x14\x24"),                 /* call *(%rsp) */
        X86("\xff\x54\x24\x08"),             /* call *8(%rsp) */
        X86("\xff\x15\x00\x01\x00\x00"),     /* call *0x100(%rip) */
        X86("\xff\x14\xc5\x00\x01\x00\x00"), /* call *0x100(,%rax,8) */
        ARM(0xd63f0100),                     /* blr x8 */
        ARM(0xd73f0822),                     /* blraa x1, x2 */
        ARM(0xd63f0c3f),                     /* blrabz x1 */
    };
    for (size_t i = 0; i < JW_COUNT(calls); i++)
        assert_true(calls[i].is_call && !calls[i].callee);
}

TEST(a_jump_or_part_of_a_call_is_no_call) {
    assert_false(X86("\xff\xe0").is_call);             /* jmp *%rax */
    assert_false(X86("\xe9\xf0\x00\x00\x00").is_call); /* jmp */
    assert_false(X86("\xff\x50").is_call);
    assert_false(ARM(0x14000004).is_call); /* b .+16 */
    assert_false(ARM(0xd61f0100).is_call); /* br x8 */
    assert_false(ARM(0xd65f03c0).is_call); /* ret */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_direct_call_gives_its_callee),
        cmocka_unit_test(every_form_of_indirect_call_is_known),
        cmocka_unit_test(a_jump_or_part_of_a_call_is_no_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
