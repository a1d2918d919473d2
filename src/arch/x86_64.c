/* x86-64, by the System V ABI and Linux's user_regs_struct and sigcontext. */
#include "arch/arch.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, REGISTER_COUNT };

enum { CALL_RELATIVE = 0xe8, CALL_RELATIVE_SIZE = 5, GROUP_5 = 0xff, GROUP_5_CALL = 2 };

/* The size of an opcode and the operand that a ModRM byte, and perhaps a SIB byte, describe. */
static size_t size_with_operand(uint8_t modrm, uint8_t sib) {
    unsigned mode = modrm >> 6, base = modrm & 7;
    bool has_sib = mode != 3 && base == 4;
    bool long_displacement = mode == 2 || (mode == 0 && (has_sib ? sib & 7 : base) == 5);
    return 2U + has_sib + (long_displacement ? 4 : mode == 1);
}

static jw_call call_before(const uint8_t *code, jw_addr return_address) {
    const uint8_t *end = code + JW_MAX_CALL_SIZE;
    if (end[-CALL_RELATIVE_SIZE] == CALL_RELATIVE) {
        int32_t distance;
        memcpy(&distance, end - sizeof distance, sizeof distance);
        return (jw_call){true, return_address + (jw_addr)distance};
    }
    for (size_t size = 2; size < JW_MAX_CALL_SIZE; size++) {
        const uint8_t *at = end - size;
        if (at[0] == GROUP_5 && (at[1] >> 3 & 7) == GROUP_5_CALL &&
            size_with_operand(at[1], size > 2 ? at[2] : 0) == size)
            return (jw_call){.is_call = true};
    }
    return (jw_call){0};
}

/* A signal frame is a ucontext, then a siginfo. */
enum { SIGCONTEXT = 40, ERROR_CODE = SIGCONTEXT + 19 * JW_WORD, SIGINFO = 304, SIGINFO_SIZE = 128 };
enum { PAGE_FAULT = 14, FAULT_WRITE = 1 << 1, FAULT_FETCH = 1 << 4 };

static jw_fault_access fault_access(jw_bytes frame) {
    jw_cursor cursor = jw_cursor_at(frame, ERROR_CODE);
    uint64_t error = jw_cursor_u64(&cursor), trap = jw_cursor_u64(&cursor);
    if (trap != PAGE_FAULT)
        return JW_FAULT_UNKNOWN;
    return error & FAULT_FETCH ? JW_FAULT_EXECUTE : error & FAULT_WRITE ? JW_FAULT_WRITE : JW_FAULT_READ;
}

/* mov $15, %rax; syscall */
static const uint8_t trampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};

const jw_arch jw_arch_x86_64 = {
    .name = "x86_64",
    .elf_machine = 62,
    .register_count = REGISTER_COUNT,
    .sp = RSP,
    .fp = RBP,
    .link_register = JW_NO_REGISTER,
    .integer_arguments = 6,
    .callee_saved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .red_zone = 128,
    .dwarf_pc = 16,
    .call_before = call_before,
    .signal_frame = {.trampoline = {trampoline, sizeof trampoline},
                     .syscall_offset = 7,
                     .siginfo = SIGINFO,
                     .registers = SIGCONTEXT,
                     .size = SIGINFO + SIGINFO_SIZE,
                     .fault_access = fault_access},
    .prstatus = {.words = 27, .pc = 16, .slot = {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0}},
    .sigcontext = {.words = 17, .pc = 16, .slot = {13, 12, 14, 11, 9, 8, 10, 15, 0, 1, 2, 3, 4, 5, 6, 7}},
    .thread_pointer_slot = 21,
    .syscalls = {.arguments = {RDI, RSI, RDX, R10, R8, R9}, .number_slot = 15},
    .futex_syscall = 202,
    .clone_syscall = 56,
    .clone3_syscall = 435,
};
