/* x86-64, by the System V ABI and Linux's user_regs_struct and sigcontext. */
#include "arch/arch.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, REGISTER_COUNT };

const jw_arch jw_arch_x86_64 = {
    .name = "x86_64",
    .elf_machine = 62,
    .register_count = REGISTER_COUNT,
    .sp = RSP,
    .fp = RBP,
    .link_register = JW_NO_REGISTER,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .red_zone = 128,
    .prstatus = {.words = 27, .pc = 16, .slot = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0}},
    .sigcontext = {.words = 17, .pc = 16, .slot = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7}},
    .syscall_argument = RDI,
    .futex_syscall = 202,
};
