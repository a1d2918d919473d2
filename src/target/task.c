#include "target/task.h"

#include <signal.h>

static void set_syscall(jw_task *task, const jw_syscall_convention *convention, uint64_t number) {
    task->syscall = (int)number;
    task->in_syscall = task->syscall >= 0;
    for (size_t i = 0; i < JW_COUNT(task->syscall_arguments); i++)
        task->syscall_arguments[i] = jw_register(&task->registers, convention->arguments[i]);
}

bool jw_task_set_registers(jw_target *target, jw_task *task, jw_bytes registers) {
    const jw_arch *arch = target->info.arch;
    if (!jw_registers_decode(arch, &arch->prstatus, registers, &task->registers))
        return false;
    const jw_syscall_convention *convention = &target->info.arch->syscalls;
    task->in_syscall = false;
    if (convention->number_slot != JW_NO_SLOT)
        set_syscall(task, convention, jw_word_at(registers, convention->number_slot));
    if (arch->thread_pointer_slot != JW_NO_SLOT)
        task->thread_pointer = jw_word_at(registers, arch->thread_pointer_slot);
    return true;
}

void jw_task_encode_registers(const jw_target *target, const jw_task *task, uint64_t *words) {
    const jw_arch *arch = target->info.arch;
    const jw_syscall_convention *convention = &target->info.arch->syscalls;
    words[arch->prstatus.pc] = task->registers.pc;
    for (int number = 0; number < arch->register_count; number++)
        words[arch->prstatus.slot[number]] = jw_register(&task->registers, number);
    if (convention->number_slot != JW_NO_SLOT)
        words[convention->number_slot] = task->in_syscall ? (uint64_t)task->syscall : UINT64_MAX;
    if (arch->thread_pointer_slot != JW_NO_SLOT)
        words[arch->thread_pointer_slot] = task->thread_pointer;
}

void jw_task_find_syscall(jw_target *target, jw_task *task) {
    const jw_syscall_convention *convention = &target->info.arch->syscalls;
    if (convention->instruction &&
        jw_target_uint(target, task->registers.pc, sizeof convention->instruction) == convention->instruction)
        set_syscall(task, convention, jw_register(&task->registers, convention->number_register));
}

void jw_target_set_signature_mask(jw_target *target, jw_bytes masks) {
    /* One mask for data pointers, then one for code. */
    uint64_t signature = jw_word_at(masks, 1);
    if (signature)
        target->info.code_address_mask = ~signature;
}

jw_signal jw_signal_decode(jw_bytes siginfo) {
    jw_cursor cursor = jw_cursor_at(siginfo, 0);
    jw_signal signal = {.number = (int)jw_cursor_u32(&cursor)};
    jw_cursor_u32(&cursor); /* si_errno */
    signal.code = (int)jw_cursor_u32(&cursor);
    uint64_t first_field = jw_word_at(siginfo, 2);
    if (signal.code > 0)
        signal.address = first_field;
    else if (signal.code == SI_USER || signal.code == SI_TKILL || signal.code == SI_QUEUE)
        signal.sender_pid = (int)first_field;
    return signal;
}
