#include "arch/arch.h"

static const jw_arch *const architectures[] = {&jw_arch_x86_64, &jw_arch_aarch64};

const jw_arch *jw_arch_of_machine(unsigned elf_machine) {
    for (size_t i = 0; i < JW_COUNT(architectures); i++)
        if (architectures[i]->elf_machine == elf_machine)
            return architectures[i];
    return NULL;
}

bool jw_registers_decode(const jw_arch *arch, const jw_register_layout *layout, jw_bytes bytes,
                         jw_registers *registers) {
    if (bytes.size < layout->words * JW_WORD)
        return false;
    *registers = (jw_registers){.pc = jw_word_at(bytes, layout->pc)};
    for (int number = 0; number < arch->register_count; number++)
        jw_register_set(registers, number, jw_word_at(bytes, layout->slot[number]));
    return true;
}
