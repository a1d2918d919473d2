/* Finds the caller of code that has no call frame information. Stacks are littered with the return addresses of calls
 * that have ended, so each candidate is weighed by the call before it, and by whether a walk can go on from it. */
#include "native/module.h"

enum { SCAN_WORDS = 1024 };

typedef enum {
    IMPOSSIBLE,
    DOUBTFUL,  /* It follows a call to some other function, which may have ended in a jump to this one. */
    PLAUSIBLE, /* It follows a call whose target cannot be told. */
    CONFIRMED, /* It follows a call to this very function. */
} weight;

typedef struct {
    jw_position caller;
    weight weight;
} candidate;

typedef struct {
    jw_native *native;
    const jw_arch *arch;
    const jw_position *from;
    jw_range stack;     /* What is above sp. */
    jw_symbol function; /* The one being left, if it has a name. */
} search;

static bool is_code(jw_native *native, jw_addr address) {
    const jw_mapping *mapping = jw_target_mapping_at(native->target, address);
    return mapping && mapping->executable;
}

static weight weigh_return_address(const search *in, jw_addr pc) {
    jw_native *native = in->native;
    if (!is_code(native, pc - 1))
        return IMPOSSIBLE;
    jw_call call = jw_call_before(native, pc);
    if (!call.is_call)
        return jw_is_trampoline(native, pc, false) ? PLAUSIBLE : IMPOSSIBLE;
    if (!call.callee)
        return PLAUSIBLE;
    if (call.callee == in->function.address)
        return CONFIRMED;
    jw_loaded_module *module = jw_loaded_module_at(native, call.callee);
    if (!module)
        return is_code(native, call.callee) ? PLAUSIBLE : IMPOSSIBLE;
    return jw_module_symbol_at(module, call.callee).name ? DOUBTFUL : PLAUSIBLE; /* A PLT entry has no symbol. */
}

/* Where a call leaves its return address in a register, the frame record may be anywhere in a frame, and so says
 * nothing of the caller's sp. But the caller's CFI says how far its own record is from its sp. */
static void settle_sp(const search *in, jw_registers *caller) {
    const jw_arch *arch = in->arch;
    const jw_site *site = jw_site_at(in->native, caller->pc, false);
    const jw_cfi_row *row = site ? site->row : NULL;
    if (arch->link_register == JW_NO_REGISTER || !row || row->cfa.kind != JW_RULE_REGISTER ||
        row->cfa.number != (uint32_t)arch->sp || row->registers[arch->fp].kind != JW_RULE_AT_OFFSET)
        return;
    jw_addr sp = jw_register(caller, arch->fp) - (uint64_t)row->registers[arch->fp].offset - (uint64_t)row->cfa_offset;
    if (sp >= jw_register(caller, arch->sp) && sp < in->stack.end)
        jw_register_set(caller, arch->sp, sp);
}

/* False if the caller has CFI, and that leads to nonsense. */
static bool leads_on(const search *in, jw_position position) {
    const jw_site *site = jw_site_at(in->native, position.registers.pc, false);
    if (!site || (!site->row && !site->is_trampoline))
        return true;
    jw_step_outcome outcome = jw_native_step(in->native, &position).outcome;
    if (outcome != JW_STEP_CALLER)
        return outcome != JW_STEP_FAILED;
    return position.exact || is_code(in->native, position.registers.pc - 1);
}

/* `fp` is 0 if it is not known. */
static candidate consider(const search *in, jw_addr pc, jw_addr sp, jw_addr fp, jw_trust trust) {
    candidate found = {.caller = {.registers.pc = pc & in->native->about->code_address_mask, .trust = trust}};
    jw_registers *registers = &found.caller.registers;
    found.weight = weigh_return_address(in, registers->pc);
    if (found.weight == IMPOSSIBLE)
        return found;
    jw_register_set(registers, in->arch->sp, sp);
    if (fp) {
        jw_register_set(registers, in->arch->fp, fp);
        settle_sp(in, registers);
    }
    if (!leads_on(in, found.caller))
        found.weight = IMPOSSIBLE;
    return found;
}

static uint64_t word_at(const search *in, jw_addr address) {
    return jw_target_word(in->native->target, address);
}

/* The function has put nothing on the stack. */
static candidate by_fresh_call(const search *in) {
    const jw_registers *registers = &in->from->registers;
    jw_addr sp = in->stack.start, fp = jw_register(registers, in->arch->fp);
    if (in->arch->link_register == JW_NO_REGISTER)
        return consider(in, word_at(in, sp), sp + JW_WORD, fp, JW_TRUST_SCAN);
    /* The link register is the newest link of the frame pointer chain, one that has not been stored yet. But it also
     * outlasts the storing, and each call that the function itself makes. */
    candidate found = consider(in, jw_register(registers, in->arch->link_register), sp, fp, JW_TRUST_FRAME_POINTER);
    jw_addr pc = found.caller.registers.pc;
    bool is_stored = (word_at(in, fp + JW_WORD) & in->native->about->code_address_mask) == pc;
    if (registers->pc != in->function.address && (is_stored || pc - in->function.address < in->function.size))
        found.weight = IMPOSSIBLE;
    return found;
}

/* A frame record is the caller's frame pointer, then the return address. */
static candidate by_frame_pointer(const search *in) {
    jw_addr fp = jw_register(&in->from->registers, in->arch->fp);
    if (!jw_range_has(in->stack, fp) || fp % JW_WORD)
        return (candidate){0};
    return consider(in, word_at(in, fp + JW_WORD), fp + 2 * JW_WORD, word_at(in, fp), JW_TRUST_FRAME_POINTER);
}

/* The first return address below `end` that weighs at least `least`. */
static candidate by_scan(const search *in, jw_addr end, weight least) {
    jw_addr own_fp = jw_register(&in->from->registers, in->arch->fp), slot = jw_align_up(in->stack.start, JW_WORD);
    for (int count = 0; count < SCAN_WORDS && slot < end; count++, slot += JW_WORD) {
        /* The function has either left the frame pointer alone, or most likely saved it next to the return address. */
        jw_range above = {slot + JW_WORD, in->stack.end};
        jw_addr fp = jw_range_has(above, own_fp) ? own_fp : word_at(in, slot - JW_WORD);
        candidate found = consider(in, word_at(in, slot), above.start, jw_range_has(above, fp) ? fp : 0, JW_TRUST_SCAN);
        if (found.weight >= least)
            return found;
    }
    return (candidate){0};
}

static candidate best_candidate(const search *in) {
    candidate fresh = in->from->exact ? by_fresh_call(in) : (candidate){0};
    jw_addr pc = in->from->registers.pc;
    if (fresh.weight && (pc == in->function.address || !is_code(in->native, pc))) {
        /* No instruction has run since the call. */
        jw_registers *caller = &fresh.caller.registers;
        for (int number = 0; number < in->arch->register_count; number++)
            if (in->arch->callee_saved >> number & 1 && jw_register_known(&in->from->registers, number))
                jw_register_set(caller, number, in->from->registers.value[number]);
        return fresh;
    }
    candidate framed = by_frame_pointer(in);
    if (fresh.weight == CONFIRMED || framed.weight == CONFIRMED)
        return fresh.weight == CONFIRMED ? fresh : framed;
    if (fresh.weight == PLAUSIBLE)
        return fresh;
    /* In a function that keeps no frame pointer, the register still leads to some caller's record, past others. */
    jw_addr end = framed.weight ? jw_register(&in->from->registers, in->arch->fp) : in->stack.end;
    candidate scanned = by_scan(in, end, framed.weight == PLAUSIBLE ? CONFIRMED : PLAUSIBLE);
    if (scanned.weight)
        return scanned;
    return framed.weight ? framed : by_scan(in, end, DOUBTFUL);
}

bool jw_native_guess_step(jw_native *native, jw_position *position, jw_range stack) {
    const jw_arch *arch = native->about->arch;
    const jw_site *site = jw_site_at(native, position->registers.pc, position->exact);
    jw_addr sp = jw_register(&position->registers, arch->sp);
    if (!jw_range_has(stack, sp)) { /* On a signal stack, or a coroutine's. */
        const jw_mapping *mapping = jw_target_mapping_at(native->target, sp);
        stack = mapping ? mapping->range : (jw_range){0};
    }
    if (!site || !jw_range_has(stack, sp))
        return false;
    search in = {native, arch, position, {sp, stack.end}, jw_site_symbol(site)};
    candidate best = best_candidate(&in);
    if (best.weight)
        *position = best.caller;
    return best.weight;
}
