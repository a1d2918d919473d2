/* What the rules share while they examine one snapshot. */
#pragma once

#include "base/text.h"
#include "explain/code.h"
#include "explain/explain.h"
#include "explain/recursion.h"
#include "explain/signature.h"
#include "snapshot/facts.h"

typedef struct {
    const jw_snapshot *snapshot;
    const jw_crash *crash;
    const jw_thread *thread; /* The crashed one. Never NULL: if the source does not tell of it, all is zero. */
    /* Its frames from the faulting one outwards, without those that only report an error. */
    jw_frame_list frames;
    size_t top; /* The index of the report's top frame: 0, but for the frames of abort(). */
    jw_cycle_of_calls recursion;
    bool blames_caller; /* The VM faulted on what JNI or Unsafe code handed it. */
    jw_signature signature;
    jw_report *report;
    jw_arena *arena; /* The report's. */
    jw_arena *scratch;
} jw_inquiry;

/* A rule either returns false, or gives the verdict, signs it and returns true. They are tried in this order. */
bool jw_rule_out_of_memory(jw_inquiry *inquiry);
bool jw_rule_sent_signal(jw_inquiry *inquiry);
bool jw_rule_asked_to_abort(jw_inquiry *inquiry);
bool jw_rule_stack_overflow(jw_inquiry *inquiry);
bool jw_rule_mapped_file(jw_inquiry *inquiry);
bool jw_rule_fault(jw_inquiry *inquiry);
/* These are for a JVM that did not crash by itself. The last always applies. */
bool jw_rule_deadlock(jw_inquiry *inquiry);
bool jw_rule_safepoint_stall(jw_inquiry *inquiry);
bool jw_rule_no_stacks(jw_inquiry *inquiry);
bool jw_rule_nothing_wrong(jw_inquiry *inquiry);

/* Gives the verdict on a fault in the VM's own code. `at` is the index of its first frame there, if there is one. */
void jw_judge_vm_fault(jw_inquiry *inquiry, size_t at);
/* The same where Java code has used a bad address through Unsafe, a direct buffer or a memory segment. */
void jw_judge_raw_access(jw_inquiry *inquiry, jw_cause cause);
/* Gives and signs the verdict on a thread that holds up a safepoint. */
void jw_judge_late_thread(jw_inquiry *inquiry, const jw_thread *late);
/* Signs the signal or the VM's message, and the place. */
void jw_sign_fault(jw_inquiry *inquiry);
/* The evidence that every crash has: the signal, the address, the VM's words, the method being compiled. */
void jw_describe_crash(jw_inquiry *inquiry);
/* Adds what is known of faults in particular libraries and under particular options. */
void jw_add_hints(jw_inquiry *inquiry);
/* Fills the report's excerpt of a stack. `recursion` may be NULL. */
void jw_show_stack(jw_inquiry *inquiry, const jw_frame *const *frames, size_t count,
                   const jw_cycle_of_calls *recursion);

/* ---- Writing the report ---- */

/* Returns true, for a rule to return. */
JW_PRINTF(3, 4) bool jw_conclude(jw_inquiry *inquiry, jw_cause cause, const char *format, ...);
JW_PRINTF(2, 3) void jw_note(jw_inquiry *inquiry, const char *format, ...);
JW_PRINTF(2, 3) void jw_advise(jw_inquiry *inquiry, const char *format, ...);
JW_PRINTF(2, 3) void jw_work_around(jw_inquiry *inquiry, const char *format, ...);
void jw_suspect(jw_inquiry *inquiry, const char *name);

/* Pieces of sentences. They last as long as the inquiry. */
JW_PRINTF(2, 3) const char *jw_phrase(jw_inquiry *inquiry, const char *format, ...);
/* "1.5 GiB" */
const char *jw_size_phrase(jw_inquiry *inquiry, uint64_t bytes);
/* `thread "main"`, "thread 4261" or "a thread" */
const char *jw_thread_phrase(jw_inquiry *inquiry, const jw_thread *thread);
/* "the C2 compiler" or "the JIT compiler" */
const char *jw_compiler_phrase(jw_frame_mode compiler);

/* ---- Questions about the crash ---- */

/* NULL past the last. */
static inline const jw_frame *jw_frame_at(const jw_inquiry *inquiry, size_t index) {
    return index < inquiry->frames.count ? inquiry->frames.items[index] : NULL;
}

/* The index of the frame whose machine code holds the one at `index`. */
size_t jw_physical_frame(const jw_inquiry *inquiry, size_t index);
jw_code_owner jw_owner_at(const jw_inquiry *inquiry, size_t index);
/* The innermost frame whose name matches, or NULL. Only the frames near the fault are tried. */
const jw_frame *jw_find_frame(const jw_inquiry *inquiry, const char *const *patterns);
/* The same among the VM's own frames: any C++ library may have a class called Parse or TreeNode. */
const jw_frame *jw_find_vm_frame(const jw_inquiry *inquiry, const char *const *patterns);
/* The innermost Java frame that is no plumbing, or NULL. */
const jw_frame *jw_java_caller(const jw_inquiry *inquiry);
/* The same outside the JDK's classes, among any frames. */
const jw_frame *jw_application_frame(const jw_frame *const *frames, size_t count);
/* Whether the signal came from kill(2) and its kin, and not from the CPU or the thread's own abort(). */
bool jw_signal_was_sent(const jw_snapshot *snapshot);
/* "crashed" or "stopped with a fatal error", and where: "crashed in parse_header (codec.c:41)". */
const char *jw_death_phrase(jw_inquiry *inquiry, size_t at);
bool jw_is_compiler_thread(const jw_inquiry *inquiry);
bool jw_is_collector_thread(const jw_inquiry *inquiry);
/* Whether the VM was still starting. */
bool jw_is_starting(const jw_inquiry *inquiry);

/* ---- Questions about the VM ---- */

bool jw_has_option(const jw_inquiry *inquiry, const char *prefix);
/* The bytes that the last option with this prefix gives, as in "-Xmx2g"; or 0. */
uint64_t jw_option_size(const jw_inquiry *inquiry, const char *prefix);
/* A fact that is a number; or 0. */
uint64_t jw_fact_number(const jw_inquiry *inquiry, const char *key);
/* 8, 17, ...; or 0. */
int jw_java_version(const jw_snapshot *snapshot);
