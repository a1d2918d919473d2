/* AArch64, by the AAPCS64 and Linux's user_pt_regs and sigcontext. */
#include "arch/arch.h"

enum { X19 = 19, FP = 29, LR = 30, SP = 31, REGISTER_COUNT };

#define IN_DWARF_ORDER                                                                                                 \
    {                                                                                                                  \
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29,  \
            30, 31                                                                                                     \
    }

static jw_call call_before(const uint8_t *code, jw_addr return_address) {
    uint32_t instruction;
    memcpy(&instruction, code + JW_MAX_CALL_SIZE - sizeof instruction, sizeof instruction);
    if (return_address % sizeof instruction)
        return (jw_call){0};
    if ((instruction & 0xfc000000) == 0x94000000) { /* BL, with a signed distance in its low 26 bits. */
        int64_t distance = (int32_t)(instruction << 6) / 16;
        return (jw_call){true, return_address - sizeof instruction + (jw_addr)distance};
    }
    bool plain = (instruction & 0xfffffc1f) == 0xd63f0000;         /* BLR */
    bool authenticated = (instruction & 0xfefff800) == 0xd63f0800; /* BLRAA, BLRAAZ, BLRAB, BLRABZ */
    return (jw_call){.is_call = plain || authenticated};
}

/* A signal frame is a siginfo, then a ucontext. Its sigcontext is the fault address, the registers, and then records
 * that each start with a tag and a size. */
enum { SIGCONTEXT = 128 + 176, RECORDS = SIGCONTEXT + 288, RECORD_HEADER = 8, ESR_TAG = 0x45535201 };
enum { INSTRUCTION_ABORT = 0x20, DATA_ABORT = 0x24, ESR_CLASS_SHIFT = 26, ESR_WRITE = 1 << 6 };

static jw_fault_access access_of_syndrome(uint32_t syndrome) {
    if (syndrome >> ESR_CLASS_SHIFT == DATA_ABORT)
        return syndrome & ESR_WRITE ? JW_FAULT_WRITE : JW_FAULT_READ;
    return syndrome >> ESR_CLASS_SHIFT == INSTRUCTION_ABORT ? JW_FAULT_EXECUTE : JW_FAULT_UNKNOWN;
}

static jw_fault_access fault_access(jw_bytes frame) {
    jw_cursor cursor = jw_cursor_at(frame, RECORDS);
    for (;;) {
        uint32_t tag = jw_cursor_u32(&cursor), size = jw_cursor_u32(&cursor);
        if (size < RECORD_HEADER)
            return JW_FAULT_UNKNOWN;
        if (tag == ESR_TAG)
            return access_of_syndrome(jw_cursor_u32(&cursor));
        jw_cursor_take(&cursor, size - RECORD_HEADER);
    }
}

/* mov x8, #139; svc #0 */
static const uint8_t trampoline[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

const jw_arch jw_arch_aarch64 = {
    .name = "aarch64",
    .elf_machine = 183,
    .register_count = REGISTER_COUNT,
    .sp = SP,
    .fp = FP,
    .link_register = LR,
    .integer_arguments = 8,
    .callee_saved = (UINT32_C(1) << LR) - (UINT32_C(1) << X19),
    .dwarf_pc = 32,
    .signs_return_addresses = true,
    .call_before = call_before,
    .signal_frame = {.trampoline = {trampoline, sizeof trampoline},
                     .syscall_offset = 4,
                     .siginfo = 0,
                     .registers = SIGCONTEXT + JW_WORD,
                     .size = JW_MAX_SIGNAL_FRAME,
                     .fault_access = fault_access},
    .prstatus = {.words = 34, .pc = 32, .slot = IN_DWARF_ORDER},
    .sigcontext = {.words = 33, .pc = 32, .slot = IN_DWARF_ORDER},
    .thread_pointer_slot = JW_NO_SLOT,
    .syscalls = {.arguments = {0, 1, 2, 3, 4, 5},
                 .number_slot = JW_NO_SLOT,
                 .instruction = 0xd4000001,
                 .number_register = 8},
    .futex_syscall = 98,
    .clone_syscall = 220,
    .clone3_syscall = 435,
};
