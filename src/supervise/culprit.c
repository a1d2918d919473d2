#include "supervise/culprit.h"

#include "base/text.h"
#include "supervise/processes.h"
#include "walk/walk.h"

#include <signal.h>
#include <sys/syscall.h>

enum {
    LONGEST_ABORT = 1024, /* Bytes of code. */
    /* An overflowing stack is used to within this of its guard. Java's own frames keep further away. */
    OVERFLOW_REACH = 32 * 1024,
    /* A return address is believed if this many callers follow from it. */
    CONVINCING_STEPS = 8,
};

typedef struct {
    jw_target *target;
    jw_native *native;
    const jw_arch *arch;
    jw_addr abort;
} scout;

static jw_task *task_of(jw_target *target, int64_t tid) {
    JW_EACH (task, &jw_target_about(target)->tasks)
        if (task->tid == tid)
            return task;
    return NULL;
}

/* ---- A thread that is gone ---- */

/* The frame that the return address in `slot` leads back into. */
static jw_position caller_at(const scout *self, jw_addr slot) {
    jw_position position = {.trust = JW_TRUST_SCAN};
    position.registers.pc = jw_target_word(self->target, slot) & jw_target_about(self->target)->code_address_mask;
    jw_addr sp = slot + JW_WORD;
    if (self->arch->link_register != JW_NO_REGISTER) {
        /* The slot is half of a frame record. The other half points to the caller's, at the bottom of its frame. */
        sp = jw_target_word(self->target, slot - JW_WORD);
        jw_register_set(&position.registers, self->arch->fp, sp);
    }
    jw_register_set(&position.registers, self->arch->sp, sp);
    return position;
}

/* abort() never returns, so a return address into it cannot be stale. */
static bool find_abort(const scout *self, jw_range stack, jw_registers *registers) {
    for (jw_addr slot = stack.end - JW_WORD; self->abort && slot > stack.start; slot -= JW_WORD) {
        if (!jw_target_mapping_at(self->target, slot)) /* The bounds come from a process that has crashed. */
            break;
        jw_position position = caller_at(self, slot);
        const jw_frame *frames;
        if (position.registers.pc - self->abort - 1 >= LONGEST_ABORT)
            continue;
        size_t count = jw_native_describe(self->native, &position, &frames);
        if (position.registers.pc - frames[count - 1].symbol_offset == self->abort) {
            *registers = position.registers;
            return true;
        }
    }
    return false;
}

static bool unwinds(const scout *self, jw_position position) {
    for (int step = 0; step < CONVINCING_STEPS; step++)
        if (!jw_native_module_at(self->native, position.registers.pc) ||
            jw_native_step(self->native, &position).outcome != JW_STEP_CALLER)
            return false;
    return true;
}

/* Where a call pushes its return address, the deepest one names the function that was running: the one it calls. */
static void enter_callee(const scout *self, jw_addr slot, jw_registers *registers) {
    uint8_t code[JW_MAX_CALL_SIZE];
    if (self->arch->link_register != JW_NO_REGISTER ||
        !jw_target_read(self->target, registers->pc - sizeof code, code, sizeof code))
        return;
    jw_addr callee = self->arch->call_before(code, registers->pc).callee;
    if (!callee)
        return;
    registers->pc = callee;
    jw_register_set(registers, self->arch->sp, slot);
}

static bool find_overflow(const scout *self, jw_range stack, jw_registers *registers) {
    for (jw_addr slot = stack.start; slot < JW_MIN(stack.start + OVERFLOW_REACH, stack.end); slot += JW_WORD) {
        jw_position position = caller_at(self, slot);
        if (!unwinds(self, position)) {
            /* Code with frame pointers needs its own, which its callee saved just below the return address. */
            jw_register_set(&position.registers, self->arch->fp, jw_target_word(self->target, slot - JW_WORD));
            if (!unwinds(self, position))
                continue;
        }
        *registers = position.registers;
        enter_callee(self, slot, registers);
        return true;
    }
    return false;
}

static jw_range without_guards(const scout *self, jw_range stack) {
    const jw_mapping *mapping;
    while (stack.start < stack.end && (mapping = jw_target_mapping_at(self->target, stack.start)) && !mapping->writable)
        stack.start = mapping->range.end;
    return stack;
}

static void find_among_lost(const scout *self, const jw_snapshot *snapshot, jw_culprit *culprit) {
    int number = culprit->signal.number;
    JW_EACH (thread, &snapshot->threads) {
        const jw_task *task = task_of(self->target, (*thread)->tid);
        if (!(*thread)->tid || !(*thread)->stack.end || (task && task->registers.pc))
            continue;
        jw_range stack = without_guards(self, (*thread)->stack);
        jw_registers registers;
        if ((number == SIGABRT && find_abort(self, stack, &registers)) ||
            (number == SIGSEGV && find_overflow(self, stack, &registers))) {
            culprit->task = (jw_task){(int)(*thread)->tid, .registers = registers, .trust = JW_TRUST_SCAN};
            return;
        }
    }
}

/* ---- A thread that is still there ---- */

static bool dumps_core(const jw_task *task) {
    return task->registers.pc && jw_thread_dumps_core(task->tid);
}

static bool calls_exit(const jw_task *task) {
    return task->in_syscall && task->syscall == SYS_exit_group;
}

static int find_task(jw_target *target, bool (*matches)(const jw_task *task)) {
    JW_EACH (task, &jw_target_about(target)->tasks)
        if (matches(task))
            return task->tid;
    return 0;
}

/* ---- The search ---- */

static jw_addr address_of_abort(jw_native *native) {
    for (size_t i = 0; i < jw_native_module_count(native); i++) {
        const jw_module *module = jw_native_module(native, i);
        if (jw_starts_with(module->name, "libc.") || jw_starts_with(module->name, "libc-") ||
            jw_starts_with(module->name, "ld-musl-"))
            return jw_native_exported(native, module, "abort");
    }
    return 0;
}

static jw_error *search_stacks(jw_target *target, const jw_options *options, jw_culprit *culprit) {
    /* The walk looks for a fault, and for the VM's own error, only beneath a thread that is named as crashed. */
    int exiting = jw_target_about(target)->fatal_tid = culprit->signal.number ? 0 : find_task(target, calls_exit);
    jw_walker *walker;
    JW_TRY(jw_walker_open(target, options, &walker));
    jw_snapshot *snapshot = NULL;
    jw_error *failure = jw_walker_snapshot(walker, &snapshot);
    if (!failure && culprit->signal.number) {
        jw_native *native = jw_walker_native(walker);
        find_among_lost(&(scout){target, native, jw_target_about(target)->arch, address_of_abort(native)}, snapshot,
                        culprit);
    } else if (!failure && (snapshot->crash.signal || snapshot->crash.error)) {
        culprit->task.tid = exiting;
    }
    jw_snapshot_free(snapshot);
    jw_walker_close(walker);
    return failure;
}

/* A failure here leaves the thread unknown. Packing will meet the same failure, and report it. */
void jw_find_culprit(int pid, jw_culprit *culprit) {
    jw_options options = JW_OPTIONS_INIT;
    jw_target *target;
    jw_error *failure = jw_target_open_held(pid, &options, &target);
    if (!failure) {
        culprit->task.tid = find_task(target, dumps_core);
        if (!culprit->task.tid)
            failure = search_stacks(target, &options, culprit);
        jw_target_close(target);
    }
    jw_error_free(failure);
}

void jw_blame(jw_target *target, const jw_culprit *culprit) {
    jw_target_info *about = jw_target_about(target);
    about->fatal_signal = culprit->signal;
    about->fatal_tid = culprit->task.tid;
    if (!culprit->task.tid)
        jw_target_warn(target, "the thread that crashed was not being traced at that moment, and left no sign on its "
                               "stack. Run again with `jaywalk run --every-thread`.");
    if (!culprit->task.registers.pc)
        return;
    jw_target_warn(target, "the thread that crashed was not being traced at that moment, so its innermost frame was "
                           "inferred from its stack. `jaywalk run --every-thread` gets its registers.");
    jw_task *listed = task_of(target, culprit->task.tid);
    if (listed)
        *listed = culprit->task;
    else
        jw_target_add_task(target, culprit->task);
}
