/* The target's native code: its modules, their symbols and source lines, and one step up a native stack.
 * A module's file is opened only when an address in it is asked about, and each answer is worked out once. */
#pragma once

#include "target/target.h"

typedef struct jw_native jw_native;

typedef struct {
    const char *name; /* "libjvm.so", "[vdso]" */
    const char *path;
    jw_range range;
} jw_module;

/* `target` must outlive the result. */
JW_MUST_USE jw_error *jw_native_open(jw_target *target, const jw_options *options, jw_native **native);
/* NULL, or the out-of-memory error if some frame may have lost its name or its line to that. */
JW_MUST_USE jw_error *jw_native_check(const jw_native *native);
void jw_native_close(jw_native *native);
/* Follows the target's mappings after a survey, keeping what is known of the modules that are still there. */
void jw_native_update(jw_native *native);

size_t jw_native_module_count(const jw_native *native);
const jw_module *jw_native_module(const jw_native *native, size_t index);
const jw_module *jw_native_module_at(jw_native *native, jw_addr address);
/* In hex, or NULL. */
const char *jw_native_build_id(jw_native *native, const jw_module *module);

/* The address of an exported symbol, or 0. */
jw_addr jw_native_exported(jw_native *native, const jw_module *module, const char *symbol);
/* The same for any symbol, by its mangled name. It searches whole tables, a separate debug file's too. */
jw_addr jw_native_symbol(jw_native *native, const jw_module *module, const char *symbol);
/* The demangled name of the variable that holds `address`, or NULL. */
const char *jw_native_variable_at(jw_native *native, jw_addr address);

/* Where a walk stands: one machine frame. */
typedef struct {
    jw_registers registers;
    /* pc is the next instruction to run, as in the innermost frame or one that a signal interrupted. Otherwise it
     * is a return address, which is looked up at pc - 1. */
    bool exact;
    jw_trust trust; /* How this frame was found. */
} jw_position;

/* Frames for the code at a position, innermost first: inlined functions, then the one that holds them. There is at
 * least one; `trust` is not set. A signal trampoline is one JW_FRAME_SIGNAL. Valid until the next update. */
size_t jw_native_describe(jw_native *native, const jw_position *position, const jw_frame **frames);
/* The same for the frame that faulted, for which the C library's compressed debug info is worth inflating. */
size_t jw_native_describe_crashed(jw_native *native, const jw_position *position, const jw_frame **frames);

typedef enum {
    JW_STEP_CALLER,
    JW_STEP_ROOT,
    JW_STEP_FAILED,
    JW_STEP_NEEDS_REGISTER, /* Failed, for want of a register that is not known. */
} jw_step_outcome;

typedef struct {
    jw_step_outcome outcome;
    const char *reason; /* Of a failure. Lives as long as whatever made the step. */
} jw_step;

/* Moves `position` to its caller by call frame information; from a signal trampoline, to the interrupted frame.
 * The new pc carries no signature. Any other outcome leaves `position` unchanged. */
jw_step jw_native_step(jw_native *native, jw_position *position);

/* The last resort for code without CFI: the return address of a call that has only just been made (as after a call
 * through a bad pointer), then the frame pointer, then a short scan of `stack`. It accepts only an address that
 * follows a call instruction in executable memory, and sets `trust` to say how it was found. */
bool jw_native_guess_step(jw_native *native, jw_position *position, jw_range stack);

/* What the signal frame at `position` records. The number is 0 if the handler was installed without SA_SIGINFO. */
typedef struct {
    jw_signal signal;
    bool reads, writes, executes; /* The faulting access, where the CPU reports it. */
} jw_signal_frame;

/* False if `position` is no signal trampoline. */
bool jw_native_signal_frame(jw_native *native, const jw_position *position, jw_signal_frame *frame);

/* Visits the parts of module files and debug files that stepping and naming have used so far, in no order and perhaps
 * overlapping. Files that hold those parts, and zeros elsewhere, give the same steps and names, but no source lines. */
typedef void jw_excerpt_visitor(void *context, const jw_file *file, jw_range offsets);
void jw_native_each_excerpt(const jw_native *native, jw_excerpt_visitor *visit, void *context);
