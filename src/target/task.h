/* Fills in a task from the register sets that ptrace and a core's notes have in common. */
#pragma once

#include "target/backend.h"

/* Takes the general registers, with the thread pointer if they hold it. False if they are too short. */
bool jw_task_set_registers(jw_target *target, jw_task *task, jw_bytes registers);
/* The reverse, into a zeroed set. */
void jw_task_encode_registers(const jw_target *target, const jw_task *task, uint64_t *words);
/* For a CPU whose registers do not say so: finds, from the code at pc, a system call that the stop interrupted. */
void jw_task_find_syscall(jw_target *target, jw_task *task);
/* Takes NT_ARM_PAC_MASK. */
void jw_target_set_signature_mask(jw_target *target, jw_bytes masks);
