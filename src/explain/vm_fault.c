/* A fault in the VM's own code: in a compiler, in the collector, on a caller's bad argument, or elsewhere. */
#include "explain/arguments.h"
#include "explain/inquiry.h"

/* The upper half of OpenJ9's vmState. */
enum { OPENJ9_STATE_GC = 2, OPENJ9_STATE_JIT = 5 };

/* These tell the part of the VM where the source does not say what kind of thread it was, as on a console. */

static const char *const c2_functions[] = {
    "Phase*",           "Compile::*",       "*Node::*",          "Matcher::*",         "GraphKit::*",
    "Parse::*",         "IdealLoopTree::*", "SuperWord::*",      "ConnectionGraph::*", "Type::*",
    "Type[A-Z]*Ptr::*", "C2Compiler::*",    "LibraryCallKit::*", "IndexSet*",          NULL,
};
static const char *const c1_functions[] = {
    "GraphBuilder::*", "LinearScan*",      "LIR*", "Compilation::*", "ValueStack::*",
    "BlockBegin::*",   "Canonicalizer::*", NULL,
};
static const char *const compiler_functions[] = {
    "CompileBroker::invoke_compiler_on_method",
    "CompileBroker::compiler_thread_loop",
    "ci[A-Z]*::*",
    "*ompilationThreadProc",
    "TR::CompilationInfoPerThread*",
    "OMR::Optimizer::*",
    "OMR::Compilation::*",
    NULL,
};
static const char *const compiler_files[] = {
    "*opto*",     "c1_*",      "*/c1_*",    "ci[A-Z]*", "*/ci[A-Z]*",  "*node.?pp*", "loop*",    "compile.?pp*",
    "graphKit.*", "matcher.*", "chaitin.*", "phaseX.*", "superword.*", "escape.*",   "output.*", NULL,
};
static const char *const collector_functions[] = {
    "G1*",
    "PS[A-Z]*",
    "ParScan*",
    "ParNew*",
    "ParCompaction*",
    "CMS*",
    "Shenandoah*",
    "Z[A-Z][a-z]*",
    "X[A-Z][a-z]*::*",
    "DefNew*",
    "*MarkSweep*",
    "SerialFullGC*",
    "OopOopIterate*",
    "*::oop_oop_iterate*",
    "*::oop_push_contents",
    "*::oop_follow_contents",
    "MM_*",
    "GC_*",
    NULL,
};
static const char *const collector_operations[] = {
    "*GC*", "*Collect*", "G1*", "CGC*", "CMS*", "Shenandoah*", "Z[A-Z]*", NULL,
};

static uint64_t openj9_state(const jw_inquiry *inquiry) {
    return jw_fact_number(inquiry, JW_FACT_VM_STATE) >> 16;
}

static jw_frame_mode compiler_of(const jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    if (thread->compiling.compiler || inquiry->snapshot->vm.kind == JW_VM_OPENJ9)
        return thread->compiling.compiler;
    if (jw_starts_with(thread->name, "C1 ") || jw_find_vm_frame(inquiry, c1_functions))
        return JW_MODE_C1;
    return jw_starts_with(thread->name, "C2 ") || jw_find_vm_frame(inquiry, c2_functions) ? JW_MODE_C2
                                                                                          : JW_MODE_UNKNOWN;
}

bool jw_is_compiler_thread(const jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    if (thread->role == JW_ROLE_COMPILER || thread->compiling.method || openj9_state(inquiry) == OPENJ9_STATE_JIT)
        return true;
    if (thread->role != JW_ROLE_NATIVE || jw_java_caller(inquiry))
        return false;
    if (inquiry->snapshot->vm.kind == JW_VM_OPENJ9)
        return jw_starts_with(thread->name, "JIT Compilat") || jw_find_vm_frame(inquiry, compiler_functions);
    return compiler_of(inquiry) || jw_find_vm_frame(inquiry, compiler_functions) ||
           jw_matches(inquiry->crash->location, compiler_files);
}

bool jw_is_collector_thread(const jw_inquiry *inquiry) {
    const jw_thread *thread = inquiry->thread;
    if (thread->role == JW_ROLE_GC || openj9_state(inquiry) == OPENJ9_STATE_GC)
        return true;
    if (thread->role == JW_ROLE_VM && inquiry->snapshot->vm.operation)
        return jw_matches(inquiry->snapshot->vm.operation, collector_operations);
    return thread->role != JW_ROLE_JAVA && !jw_java_caller(inquiry) &&
           !jw_find_vm_frame(inquiry, JW_PATTERNS("jni_*")) && jw_owner_at(inquiry, 0) == JW_CODE_VM &&
           jw_find_vm_frame(inquiry, collector_functions);
}

/* Not its barriers, which a Java thread runs on whatever pointer it is given. */
static bool is_collector_code(const jw_frame *frame) {
    return frame && !jw_contains(frame->name, "Barrier") &&
           (jw_matches(frame->name, collector_functions) || jw_matches(frame->module, JW_PATTERNS("*j9gc*")));
}

static void advise_update(jw_inquiry *inquiry) {
    jw_advise(inquiry, "Update the JDK to its latest patch release. If the crash stays, send this report and the file "
                       "to the JDK's vendor.");
}

static void turn_off_c2(jw_inquiry *inquiry) {
    if (jw_has_option(inquiry, "-XX:-TieredCompilation"))
        jw_work_around(inquiry, "-XX:+TieredCompilation");
    jw_work_around(inquiry, "-XX:TieredStopAtLevel=1");
    jw_advise(inquiry, "The method is not named here, so the workaround turns C2 off, which costs speed. A whole "
                       "hs_err file or a core names the method, and so allows a narrower one.");
}

static void judge_compiler(jw_inquiry *inquiry, size_t at) {
    const jw_compilation *task = &inquiry->thread->compiling;
    jw_frame_mode compiler = compiler_of(inquiry);
    jw_conclude(inquiry, JW_CAUSE_JIT_COMPILER, "%s, a part of the JVM, %s%s%s.", jw_compiler_phrase(compiler),
                jw_death_phrase(inquiry, at), task->method ? " while compiling " : "",
                task->method ? task->method : "");
    jw_suspect(inquiry, task->method);
    if (task->method) {
        jw_work_around(
            inquiry, "%s",
            jw_exclude_argument(inquiry->scratch, inquiry->snapshot->vm.kind, task->method, task->descriptor));
        jw_advise(inquiry, "Restart with the workaround, which leaves that one method uncompiled. The method itself is "
                           "not at fault.");
    } else if (compiler == JW_MODE_C2) {
        turn_off_c2(inquiry);
    } else if (compiler == JW_MODE_C1) {
        jw_work_around(inquiry, "-XX:-TieredCompilation");
        jw_advise(inquiry, "The method is not named here, so the workaround turns C1 off, which slows the start.");
    }
    advise_update(inquiry);
}

static void advise_on_damage(jw_inquiry *inquiry) {
    jw_advise(inquiry, "Rule out what can damage the JVM's memory: JNI code (run with -Xcheck:jni), agents and "
                       "profilers, libraries that use Unsafe; and faulty RAM, if only one machine crashes.");
}

static void judge_collector(jw_inquiry *inquiry, size_t at) {
    const jw_vm_info *vm = &inquiry->snapshot->vm;
    jw_conclude(inquiry, JW_CAUSE_GC, "The %s%sgarbage collector %s.", vm->collector ? vm->collector : "",
                vm->collector ? " " : "", jw_death_phrase(inquiry, at));
    jw_note(inquiry,
            "The collector visits every object, so it is often only the first to meet damage that other code did.");
    advise_update(inquiry);
    advise_on_damage(inquiry);
    if (vm->kind == JW_VM_OPENJ9)
        jw_advise(inquiry, "Try another collector, such as -Xgcpolicy:optthruput. If that crashes too, the damage "
                           "comes from elsewhere.");
    else
        jw_advise(inquiry,
                  "Try another collector, such as -XX:+Use%sGC in place of the present one. If that crashes too, the "
                  "damage comes from elsewhere.",
                  jw_equals(vm->collector, "Parallel") ? "G1" : "Parallel");
}

static void judge_jni_fatal_error(jw_inquiry *inquiry, const char *who) {
    jw_conclude(inquiry, JW_CAUSE_NATIVE_LIBRARY, "The JVM was ended on purpose by %s, through JNI's FatalError.", who);
    jw_advise(inquiry, "Read its reason on standard output, after \"FATAL ERROR in native method:\".");
}

static void judge_jni_misuse(jw_inquiry *inquiry, size_t at, const jw_frame *caller) {
    const jw_frame *java = jw_java_caller(inquiry);
    const char *who = caller
                          ? jw_phrase(inquiry, "%s%s%s", caller->name ? jw_frame_mention(inquiry->scratch, caller) : "",
                                      caller->name ? " in " : "", caller->module)
                      : java ? jw_phrase(inquiry, "the native code behind %s", java->name)
                             : "native code";
    jw_suspect(inquiry, caller ? caller->module : java ? java->name : NULL);
    if (jw_equals(inquiry->crash->signal, "SIGABRT") && jw_find_vm_frame(inquiry, JW_PATTERNS("*jni_FatalError"))) {
        judge_jni_fatal_error(inquiry, who);
        return;
    }
    jw_conclude(inquiry, JW_CAUSE_NATIVE_LIBRARY,
                "The JVM %s inside a call from %s, which most likely passed it a bad argument.",
                jw_death_phrase(inquiry, inquiry->frames.count), who);
    const jw_frame *entry = jw_find_vm_frame(inquiry, JW_PATTERNS("jni_*", "jvmti_*"));
    const jw_frame *top = jw_frame_at(inquiry, at);
    jw_note(inquiry, "The fault is in %s. The JVM does not check what native code passes to it.",
            jw_frame_label(inquiry->scratch, entry && entry->module == top->module && !caller ? entry : top));
    jw_advise(inquiry,
              "Run with -Xcheck:jni, which names the bad call. The usual faults are a null or stale reference, a "
              "wrong method or field ID, and a JNIEnv used on another thread.");
    jw_advise(inquiry, "If the library is not yours, update it, or send this report to whoever maintains it.");
}

/* Whether native code called the run of the VM's frames from `at` to `end`, for a service that should just work. */
static bool is_jni_call(const jw_inquiry *inquiry, size_t at, size_t end) {
    if (jw_owner_at(inquiry, at) != JW_CODE_VM || jw_is_starting(inquiry) ||
        jw_find_vm_frame(inquiry, JW_PATTERNS("*DestroyJavaVM*")))
        return false;
    /* A console shows one frame, and this one is where a bad reference from native code is first followed. */
    if (inquiry->frames.count == 1 && jw_starts_with(jw_frame_at(inquiry, at)->name, "JNIHandles::resolve"))
        return true;
    jw_code_owner caller = jw_owner_at(inquiry, end);
    if (caller == JW_CODE_THIRD_PARTY || caller == JW_CODE_JDK)
        return caller == JW_CODE_THIRD_PARTY;
    const jw_frame *java = caller == JW_CODE_JAVA ? jw_frame_at(inquiry, end) : NULL;
    if (java && jw_is_jdk_method(java))
        return false;
    for (size_t i = at; i < end; i++)
        if (jw_matches(jw_frame_at(inquiry, i)->name, JW_PATTERNS("jni_*", "checked_jni_*")))
            return true;
    return false;
}

static bool is_unsafe_call(const jw_inquiry *inquiry, size_t at, size_t end) {
    for (size_t i = at; i <= end && i < inquiry->frames.count; i++)
        if (jw_is_raw_access(jw_frame_at(inquiry, i)))
            return !inquiry->crash->error;
    return false;
}

/* C2 plants a call of debug64, with a message, where it has proved that the code cannot get to. */
static bool judge_halt(jw_inquiry *inquiry, size_t caller) {
    const char *message = inquiry->crash->message;
    const jw_frame *method = jw_frame_at(inquiry, jw_physical_frame(inquiry, caller));
    bool is_known = method && method->name && jw_is_compiled(method);
    if (!jw_contains(message, "DEBUG MESSAGE") || !(is_known || jw_contains(message, "predicate")))
        return false;
    if (is_known) {
        jw_suspect(inquiry, method->name);
        jw_work_around(inquiry, "%s", jw_exclude_argument(inquiry->scratch, JW_VM_HOTSPOT, method->name, NULL));
        jw_advise(inquiry, "Restart with the workaround, which leaves that one method uncompiled.");
    } else {
        turn_off_c2(inquiry);
    }
    advise_update(inquiry);
    return jw_conclude(
        inquiry, JW_CAUSE_COMPILED_CODE,
        "Compiled Java code%s%s got to a place that the compiler had ruled out, which is a bug in the compiler.",
        is_known ? " of " : "", is_known ? method->name : "");
}

void jw_judge_vm_fault(jw_inquiry *inquiry, size_t at) {
    size_t end = at;
    while (jw_owner_at(inquiry, end) == JW_CODE_VM || jw_owner_at(inquiry, end) == JW_CODE_SYSTEM ||
           (end < inquiry->frames.count && jw_frame_at(inquiry, end)->kind == JW_FRAME_GAP))
        end++;
    if (judge_halt(inquiry, end))
        return;
    bool is_collecting = jw_is_collector_thread(inquiry);
    if (jw_is_compiler_thread(inquiry)) {
        judge_compiler(inquiry, at);
    } else if (!is_collecting && is_unsafe_call(inquiry, at, end)) {
        inquiry->blames_caller = true;
        jw_judge_raw_access(inquiry, JW_CAUSE_VM_INTERNAL);
    } else if (!is_collecting && is_jni_call(inquiry, at, end)) {
        inquiry->blames_caller = true;
        judge_jni_misuse(inquiry, at,
                         jw_owner_at(inquiry, end) == JW_CODE_THIRD_PARTY ? jw_frame_at(inquiry, end) : NULL);
    } else if (is_collecting || is_collector_code(jw_frame_at(inquiry, at))) {
        judge_collector(inquiry, at);
    } else {
        const jw_frame *java = jw_java_caller(inquiry);
        jw_conclude(inquiry, JW_CAUSE_VM_INTERNAL, "The JVM itself %s%s.", jw_death_phrase(inquiry, at),
                    jw_is_starting(inquiry) ? " while it was starting" : "");
        if (jw_equals(inquiry->crash->signal, "SIGABRT") && !inquiry->crash->message)
            jw_advise(inquiry, "The JVM gave up by itself, and its reason is not in this source: explain the hs_err "
                               "file or javacore too, or read the console.");
        if (java)
            jw_note(inquiry, "It was working for the Java method %s.", jw_frame_mention(inquiry->scratch, java));
        advise_update(inquiry);
        advise_on_damage(inquiry);
    }
}
