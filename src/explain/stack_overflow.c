/* A thread has used up its stack. */
#include "explain/arguments.h"
#include "explain/inquiry.h"

#include <inttypes.h>

enum { DEEP_REPEATS = 50, ENDLESS_REPEATS = 1000, GROWTH = 16, MAX_NAMED = 6 };

/* Java code probes up to 20 pages below its stack pointer, and a signal's frame takes a few more. */
#define BELOW_SP (128 * JW_KIB)
#define LARGEST_FRAME (64 * JW_MIB)
/* HotSpot's guard zones with pages of 4 KiB, and the room that a signal handler needs. */
#define LAST_OF_STACK (32 * JW_KIB)
/* HotSpot refuses a larger stack. */
#define LARGEST_STACK JW_GIB

static uint64_t stack_size(const jw_thread *thread) {
    return thread->stack.end > thread->stack.start ? thread->stack.end - thread->stack.start : 0;
}

/* The kernel names no address when it finds no room on the stack for the signal handler. */
static bool knows_address(const jw_crash *crash) {
    return crash->has_address && !jw_equals(crash->code, "SI_KERNEL");
}

/* Memory that close to the stack pointer is missing only if the stack has ended. */
static bool faulted_beside_sp(const jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    const jw_thread *thread = inquiry->thread;
    if (!knows_address(crash) || crash->access == JW_ACCESS_EXECUTE || thread->sp < BELOW_SP ||
        crash->address < thread->sp - BELOW_SP)
        return false;
    if (!stack_size(thread))
        return crash->address <= thread->sp || crash->address - thread->sp < 4 * JW_KIB;
    return crash->address < thread->stack.start + stack_size(thread) / 2 &&
           crash->address - (thread->sp - BELOW_SP) < LARGEST_FRAME;
}

static bool has_overflowed(const jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    const jw_thread *thread = inquiry->thread;
    if (jw_equals(crash->signal, "EXCEPTION_STACK_OVERFLOW") ||
        jw_contains(crash->message, "irrecoverable stack overflow"))
        return true;
    if (!jw_matches(crash->signal, JW_PATTERNS("SIGSEGV", "SIGBUS", "EXCEPTION_ACCESS_VIOLATION")))
        return false;
    if (faulted_beside_sp(inquiry))
        return true;
    if (!stack_size(thread) || !thread->sp)
        return inquiry->recursion.repeats >= ENDLESS_REPEATS && (!knows_address(crash) || !thread->sp);
    if (knows_address(crash))
        return false;
    uint64_t last = inquiry->recursion.repeats >= DEEP_REPEATS ? stack_size(thread) / 3 : 0;
    return thread->sp + BELOW_SP >= thread->stack.start &&
           thread->sp < thread->stack.start + JW_MAX(last, LAST_OF_STACK);
}

static const char *cycle_phrase(jw_inquiry *inquiry) {
    const jw_frame_list *cycle = &inquiry->recursion.cycle;
    const char *names = jw_frame_label(inquiry->scratch, cycle->items[0]);
    if (cycle->count == 1)
        return jw_phrase(inquiry, "%s called itself", names);
    size_t named = JW_MIN(cycle->count, (size_t)MAX_NAMED);
    for (size_t i = 1; i < named; i++)
        names = jw_phrase(inquiry, "%s%s%s", names, i + 1 == cycle->count ? " and " : ", ",
                          jw_frame_label(inquiry->scratch, cycle->items[i]));
    if (named < cycle->count)
        names = jw_phrase(inquiry, "%s and %zu more", names, cycle->count - named);
    return jw_phrase(inquiry, "%s called each other", names);
}

static void conclude(jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    const jw_cycle_of_calls *recursion = &inquiry->recursion;
    const char *stack = stack_size(thread)
                            ? jw_phrase(inquiry, "its %s stack", jw_size_phrase(inquiry, stack_size(thread)))
                            : "its stack";
    const char *task =
        thread->compiling.method ? jw_phrase(inquiry, " while compiling %s", thread->compiling.method) : "";
    const char *how = "";
    if (recursion->cycle.count) {
        bool is_cut = recursion->end + recursion->cycle.count >= inquiry->frames.count && !thread->complete;
        how = jw_phrase(inquiry, ": %s %s%zu times", cycle_phrase(inquiry), is_cut ? "at least " : "",
                        recursion->repeats);
    } else if (inquiry->report->top_frame) {
        how = jw_phrase(inquiry, ", in %s", inquiry->report->top_frame);
    }
    jw_conclude(inquiry, JW_CAUSE_STACK_OVERFLOW, "%s used up %s%s%s.", jw_thread_phrase(inquiry, thread), stack, task,
                how);
}

static void describe_stack(jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    if (!stack_size(thread) || !thread->sp)
        jw_note(inquiry, "The bounds of the stack are not known.");
    else if (thread->sp < thread->stack.start)
        jw_note(inquiry, "The stack pointer is %s past the end of the stack.",
                jw_size_phrase(inquiry, thread->stack.start - thread->sp));
    else
        jw_note(inquiry, "The stack pointer is %s from the end of the stack, whose last pages are guard pages.",
                jw_size_phrase(inquiry, thread->sp - thread->stack.start));
    if (!inquiry->recursion.cycle.count && thread->complete)
        jw_note(inquiry, "No function repeats, so a large array on the stack is the likely cause.");
}

/* Address space is all that an unused stack costs, so one large step beats several small ones. */
static uint64_t larger_stack_kib(const jw_thread *thread) {
    uint64_t size = stack_size(thread) ? stack_size(thread) : JW_MIB, larger = 4 * JW_MIB;
    while (larger < LARGEST_STACK && larger / GROWTH < size - size / 4)
        larger *= 2;
    return larger / JW_KIB;
}

static void relieve_compiler(jw_inquiry *inquiry) {
    const jw_compilation *task = &inquiry->thread->compiling;
    jw_vm_kind vm = inquiry->snapshot->vm.kind;
    uint64_t kib = larger_stack_kib(inquiry->thread);
    const char *exclusion =
        task->method ? jw_exclude_argument(inquiry->scratch, vm, task->method, task->descriptor) : NULL;
    if (vm == JW_VM_OPENJ9) {
        jw_work_around(inquiry, "%s%sstack=%" PRIu64, exclusion ? exclusion : "-Xjit:", exclusion ? "," : "", kib);
    } else {
        jw_work_around(inquiry, "-XX:CompilerThreadStackSize=%" PRIu64, kib);
        if (exclusion)
            jw_work_around(inquiry, "%s", exclusion);
    }
    jw_advise(inquiry, "Restart with the workaround: it gives the compiler's threads a larger stack%s.",
              exclusion ? ", and leaves that one method uncompiled in case the recursion has no end" : "");
    jw_advise(inquiry, "If no option of yours shrinks that stack or deepens inlining, this is a bug in the JVM: update "
                       "it, and report it to its vendor if it stays.");
}

static void relieve_thread(jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    bool is_openj9 = inquiry->snapshot->vm.kind == JW_VM_OPENJ9;
    bool is_first = thread->tid && thread->tid == inquiry->snapshot->pid;
    bool is_java = thread->role == JW_ROLE_JAVA || is_openj9 || jw_java_caller(inquiry);
    uint64_t kib = larger_stack_kib(thread);
    if (!is_openj9 && (thread->role == JW_ROLE_VM || thread->role == JW_ROLE_GC)) {
        jw_work_around(inquiry, "-XX:VMThreadStackSize=%" PRIu64, kib);
        jw_advise(inquiry, "Restart with the workaround, which gives the VM's own threads a larger stack.");
    } else if (is_java && !is_first && inquiry->snapshot->vm.kind != JW_VM_NONE) {
        jw_work_around(inquiry, "%s%" PRIu64 "m", is_openj9 ? "-Xmso" : "-Xss", kib / JW_KIB);
        jw_advise(inquiry, "Restart with the workaround, which gives Java threads a larger stack. A thread that was "
                           "created with a size of its own, or by native code, keeps that size.");
    } else {
        jw_advise(inquiry,
                  "The JVM's options do not size this thread's stack. Raise it with ulimit -s %" PRIu64
                  ", or in the code that creates the thread.",
                  kib);
    }
    if (inquiry->recursion.cycle.count)
        jw_advise(inquiry,
                  "If a larger stack overflows too, the recursion has no end: look for a cycle or extreme "
                  "nesting in the data that %s was given.",
                  jw_frame_label(inquiry->scratch, JW_LAST(&inquiry->recursion.cycle)));
}

/* Which functions recur, and not which of them met the end. A log shows no inlined frames. */
static void sign(jw_inquiry *inquiry) {
    const jw_frame_list *cycle = &inquiry->recursion.cycle;
    jw_sign(&inquiry->signature, "stack-overflow");
    jw_signature *members = JW_NEW_ARRAY(inquiry->scratch, jw_signature, cycle->count);
    if (!cycle->count || !members) {
        jw_sign_fault(inquiry);
        return;
    }
    size_t count = 0;
    JW_EACH (frame, cycle) {
        if ((*frame)->inlined)
            continue;
        if ((*frame)->name)
            jw_sign_function(&members[count++], (*frame)->name);
        else
            jw_sign_library(&members[count++], (*frame)->module);
    }
    jw_sign_set(&inquiry->signature, members, count);
}

bool jw_rule_stack_overflow(jw_inquiry *inquiry) {
    if (!has_overflowed(inquiry))
        return false;
    conclude(inquiry);
    describe_stack(inquiry);
    if (jw_is_compiler_thread(inquiry))
        relieve_compiler(inquiry);
    else
        relieve_thread(inquiry);
    sign(inquiry);
    return true;
}
