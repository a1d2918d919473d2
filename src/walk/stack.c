#include "walk/stack.h"

#include "snapshot/names.h"
#include "target/live.h"
#include "walk/mutex.h"

#include <inttypes.h>
#include <signal.h>

enum { MAX_GAPS = 32 };
/* How much of a stack is copied from a live thread. A thread that the VM does not know may run on any memory. */
static const uint64_t MAX_JAVA_STACK = JW_GIB, MAX_OTHER_STACK = 64 * JW_MIB;

typedef JW_VECTOR(const jw_frame *) frame_list;

static jw_addr sp_at(const jw_pass *pass, const jw_position *position) {
    return jw_register(&position->registers, pass->walker->about->arch->sp);
}

/* After an overflow, sp is below the stack's mapping. */
static jw_range mapped_stack(jw_target *target, jw_addr sp) {
    enum { MAX_GUARD = 1 << 20, PAGE = 4096 };
    for (jw_addr at = sp; at - sp < MAX_GUARD; at += PAGE) {
        const jw_mapping *mapping = jw_target_mapping_at(target, at);
        if (mapping && mapping->writable)
            return (jw_range){JW_MIN(sp, mapping->range.start), mapping->range.end};
    }
    return (jw_range){0};
}

/* Whether it is being read as it lies, and stopping it would give all its registers. */
static bool can_be_stopped(const jw_subject *subject) {
    return subject->task && subject->task->resting && !subject->task->problem;
}

void jw_capture_thread(jw_pass *pass, jw_subject *subject) {
    jw_walker *walker = pass->walker;
    jw_capture_mutex_owner(pass, subject);
    jw_range java_stack = subject->vm_thread ? jw_hotspot_capture(walker->vm, subject->vm_thread) : (jw_range){0};
    bool is_live = walker->about->kind == JW_TARGET_LIVE, will_run_on = is_live && !can_be_stopped(subject);
    if (will_run_on && subject->vm_thread)
        jw_hotspot_keep_heap_frames(walker->vm, subject->vm_thread);
    jw_addr sp = subject->task ? jw_register(&subject->task->registers, walker->about->arch->sp) : 0;
    bool on_java_stack = jw_range_has(java_stack, sp);
    jw_range used = on_java_stack || !sp ? java_stack : mapped_stack(walker->target, sp);
    subject->thread->stack = java_stack.end ? java_stack : used;
    subject->thread->sp = sp;
    subject->in_use = (jw_range){0};
    if (!jw_range_has(used, sp))
        return;
    used.start = sp - JW_MIN(sp - used.start, walker->about->arch->red_zone);
    used.end = JW_MIN(used.end, sp + (on_java_stack ? MAX_JAVA_STACK : MAX_OTHER_STACK));
    subject->in_use = used;
    /* A sleeper is walked before the proof that it lay still. Only a bundle, and the search for the name of a thread
     * that the VM does not list, come back to its stack afterwards. */
    bool is_read_later = is_live && (!subject->vm_thread || jw_target_is_observed(walker->target));
    if (will_run_on || is_read_later)
        jw_live_keep(walker->target, used, JW_KEEP_STACK);
}

static frame_list describe(jw_pass *pass, const jw_position *position, bool faulted) {
    const jw_frame *frames;
    size_t count = (faulted ? jw_native_describe_crashed : jw_native_describe)(pass->walker->native, position, &frames);
    const jw_module *module = jw_native_module_at(pass->walker->native, position->registers.pc);
    jw_map_put(&pass->arena, &pass->used_modules, (uintptr_t)module, module);
    frame_list list = {0};
    for (size_t i = 0; i < count; i++) {
        jw_frame frame = frames[i];
        frame.trust = position->trust;
        JW_PUSH(&pass->arena, &list, jw_snapshot_frame(pass->snapshot, &frame));
    }
    return list;
}

static void add_native_frames(jw_pass *pass, jw_subject *subject) {
    const jw_position *position = &pass->walk.position;
    /* After abort(), the innermost frame is of no interest. */
    bool faulted = subject->crashed && position->exact &&
                   (subject->thread->frames.count || pass->walker->about->fatal_signal.number != SIGABRT);
    uint64_t key =
        position->registers.pc << 5 | (uint64_t)position->trust << 2 | (uint64_t)faulted << 1 | position->exact;
    frame_list *list = jw_map_get(&pass->native_frames, key);
    if (!list || !list->count || list->items[0]->pc != position->registers.pc) {
        if (!(list = JW_NEW(&pass->arena, frame_list)))
            return;
        *list = describe(pass, position, faulted);
        jw_map_put(&pass->arena, &pass->native_frames, key, list);
    }
    JW_EACH (frame, list)
        JW_PUSH(&pass->snapshot->arena, &subject->thread->frames, *frame);
}

static bool is_fatal(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGTRAP ||
           signal == SIGABRT;
}

/* A scan that has passed over part of the stack may have passed over frames. */
static bool guess_step(jw_pass *pass, jw_walk *walk, const char *reason) {
    jw_addr sp = sp_at(pass, &walk->position);
    if (!jw_native_guess_step(pass->walker->native, &walk->position, walk->stack))
        return false;
    if (walk->position.trust == JW_TRUST_SCAN && sp_at(pass, &walk->position) > sp + JW_WORD)
        jw_snapshot_add_gap(pass->snapshot, walk->thread, reason);
    return true;
}

/* A thread that has yet to run is still in the call that made it, where glibc has no CFI. Its maker, unlike it, has a
 * return address to be found. */
static bool is_newborn(const jw_pass *pass, const jw_subject *subject) {
    const jw_arch *arch = pass->walker->about->arch;
    const jw_task *task = subject->task;
    return task && task->in_syscall && pass->walk.position.registers.pc == task->registers.pc &&
           (task->syscall == arch->clone_syscall || task->syscall == arch->clone3_syscall);
}

static jw_step native_step(jw_pass *pass, jw_subject *subject) {
    jw_native *native = pass->walker->native;
    jw_walk *walk = &pass->walk;
    add_native_frames(pass, subject);
    /* A crash in the crash handler nests a second signal within the first, so the outermost is kept. */
    jw_signal_frame signal;
    if (subject->crashed && jw_native_signal_frame(native, &walk->position, &signal) && is_fatal(signal.signal.number))
        subject->fault = (jw_fault){.record = signal};
    walk->arrival = JW_FROM_NATIVE;
    jw_step step = jw_native_step(native, &walk->position);
    if (step.outcome == JW_STEP_FAILED && can_be_stopped(subject))
        step.outcome = JW_STEP_NEEDS_REGISTER; /* A guess needs the frame pointer. */
    if (step.outcome == JW_STEP_FAILED && guess_step(pass, walk, step.reason))
        step = (jw_step){JW_STEP_CALLER};
    if (step.outcome == JW_STEP_FAILED && is_newborn(pass, subject))
        step = (jw_step){JW_STEP_ROOT};
    if (!pass->walker->vm || step.outcome > JW_STEP_ROOT)
        return step;
    if (step.outcome == JW_STEP_ROOT ? walk->anchor.sp : jw_hotspot_missed_anchor(pass->walker->vm, walk))
        return (jw_step){JW_STEP_FAILED, "the native frames do not lead to their Java caller"};
    return step;
}

/* Where a step began. */
typedef struct {
    jw_addr pc, sp, fp;
    jw_trust trust;
} waypoint;

static void trace(const jw_pass *pass, const jw_subject *subject, const waypoint *from, size_t first, jw_step step) {
    FILE *out = pass->walker->options.trace;
    const jw_thread *thread = subject->thread;
    fprintf(out, "tid %" PRId64 " pc %#" PRIx64 " sp %#" PRIx64 " fp %#" PRIx64 " by %s: %zu frames from #%zu; %s\n",
            thread->tid, from->pc, from->sp, from->fp, jw_name_of(&jw_trust_names, from->trust),
            thread->frames.count - first, first,
            step.outcome == JW_STEP_CALLER ? "stepped"
            : step.outcome == JW_STEP_ROOT ? "the root"
                                           : step.reason);
}

static jw_step take_step(jw_pass *pass, jw_subject *subject) {
    jw_hotspot *vm = pass->walker->vm;
    jw_walk *walk = &pass->walk;
    jw_thread *thread = subject->thread;
    waypoint from = {walk->position.registers.pc, sp_at(pass, &walk->position),
                     jw_register(&walk->position.registers, pass->walker->about->arch->fp), walk->position.trust};
    size_t first = thread->frames.count;
    bool under_signal = subject->fault.record.signal.number && !subject->fault.frame;
    if (first >= JW_MAX_FRAMES)
        return (jw_step){JW_STEP_FAILED, JW_TOO_MANY_FRAMES};
    if (!first && !from.sp)
        return (jw_step){JW_STEP_FAILED,
                         subject->task && subject->task->problem ? subject->task->problem : "its registers are gone"};

    jw_step step = vm && jw_hotspot_owns(vm, from.pc) ? jw_hotspot_step(vm, walk) : native_step(pass, subject);

    if (under_signal && thread->frames.count > first) {
        subject->fault.frame = thread->frames.items[first];
        subject->fault.sp = from.sp;
    }
    if (pass->walker->options.trace)
        trace(pass, subject, &from, first, step);
    return step;
}

/* False if the walk ends here. */
static bool recover(jw_pass *pass, jw_subject *subject, jw_step failed) {
    jw_thread *thread = subject->thread;
    if (failed.outcome == JW_STEP_NEEDS_REGISTER && can_be_stopped(subject)) {
        subject->must_stop = true;
        return false;
    }
    /* A live thread that could not be stopped is moving, and nothing of it can be trusted. */
    bool is_moving = pass->walker->about->kind == JW_TARGET_LIVE && !thread->sp;
    if (!pass->walker->vm || is_moving || thread->frames.count >= JW_MAX_FRAMES ||
        !jw_hotspot_rejoin(pass->walker->vm, &pass->walk))
        return false;
    jw_snapshot_add_gap(pass->snapshot, thread, failed.reason);
    return true;
}

/* Returns NULL at the root, or why the walk ended before it. */
static const char *walk_to_root(jw_pass *pass, jw_subject *subject) {
    /* The steps are counted too, as not every one adds a frame. */
    for (size_t steps = 0, gaps = 0; steps < 2 * (size_t)JW_MAX_FRAMES && !pass->snapshot->arena.exhausted; steps++) {
        jw_step step = take_step(pass, subject);
        if (step.outcome == JW_STEP_ROOT)
            return NULL;
        if (step.outcome == JW_STEP_NEEDS_REGISTER && subject->task && subject->task->problem)
            step.reason = subject->task->problem;
        if (step.outcome != JW_STEP_CALLER && (gaps++ == MAX_GAPS || !recover(pass, subject, step)))
            return step.reason;
    }
    return "the stack is damaged, and leads in a circle";
}

void jw_walk_thread(jw_pass *pass, jw_subject *subject) {
    jw_walk *walk = &pass->walk;
    jw_thread *thread = subject->thread;
    *walk = (jw_walk){.thread = thread,
                      .vm_thread = subject->vm_thread,
                      .stack = thread->stack,
                      .is_traced = pass->walker->options.trace};
    if (subject->task)
        walk->position = (jw_position){subject->task->registers, .exact = true, .trust = subject->task->trust};
    thread->frames.count = thread->locks.count = 0;
    thread->stop_reason = NULL;
    subject->fault = (jw_fault){0};
    if (walk->vm_thread)
        jw_hotspot_start_walk(walk);
    jw_target_read_ahead(pass->walker->target,
                         (jw_range){subject->in_use.start, subject->in_use.end - pass->above_root});
    const char *reason = walk_to_root(pass, subject);
    JW_TRIM(&pass->snapshot->arena, &thread->frames);
    subject->last_sp = sp_at(pass, &walk->position);
    pass->above_root =
        !reason && jw_range_has(subject->in_use, subject->last_sp) ? subject->in_use.end - subject->last_sp : 0;
    if (!thread->stop_reason)
        thread->stop_reason = jw_snapshot_string(pass->snapshot, reason);
    thread->complete = !thread->stop_reason;
}
