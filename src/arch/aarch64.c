/* AArch64, by the AAPCS64 and Linux's user_pt_regs and sigcontext. */
#include "arch/arch.h"

enum { X0 = 0, X19 = 19, FP = 29, LR = 30, SP = 31, REGISTER_COUNT };

#define IN_DWARF_ORDER                                                                                                 \
    {                                                                                                                  \
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29,  \
            30, 31                                                                                                     \
    }

const jw_arch jw_arch_aarch64 = {
    .name = "aarch64",
    .elf_machine = 183,
    .register_count = REGISTER_COUNT,
    .sp = SP,
    .fp = FP,
    .link_register = LR,
    .callee_saved = (UINT32_C(1) << LR) - (UINT32_C(1) << X19),
    .prstatus = {.words = 34, .pc = 32, .slot = IN_DWARF_ORDER},
    .sigcontext = {.words = 33, .pc = 32, .slot = IN_DWARF_ORDER},
    .syscall_argument = X0,
    .futex_syscall = 98,
};
