/* Which traits of a fault go into its signature.
 *
 * HotSpot's log walks native frames by frame pointers, so all that it is sure to share with a core is the faulting
 * function and the Java frames. It shows no inlined frames, and lacks the names that only debug files hold. */
#include "explain/inquiry.h"

/* An OpenJ9 core shows no Java frames, so its javacore may not count them. */
static const char *java_method(const jw_inquiry *inquiry) {
    JW_EACH (frame, &inquiry->frames)
        if ((*frame)->kind == JW_FRAME_JAVA && !(*frame)->inlined && !jw_only_passes_call_on(*frame) &&
            !jw_is_raw_access(*frame))
            return inquiry->snapshot->vm.kind == JW_VM_OPENJ9 ? NULL : (*frame)->name;
    return NULL;
}

/* The line moves with every patch. The file matters only where the words are the same all over the VM. */
static void sign_vm_error(jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    const char *message = crash->message;
    for (const char *const *opening = JW_PATTERNS("fatal error: ", "Error: "); *opening; opening++)
        if (jw_starts_with(message, *opening))
            message += strlen(*opening);
    const char *detail = message ? strstr(message, ") failed") : NULL;
    jw_sign_message(&inquiry->signature,
                    detail ? jw_phrase(inquiry, "%.*s", (int)(detail - message), message) : message);
    if (crash->location && (!message || jw_matches(message, JW_PATTERNS("Should*", "Unimplemented*", "*(false)*")))) {
        const char *file = jw_base_name(crash->location);
        jw_sign(&inquiry->signature, jw_phrase(inquiry, "%.*s", (int)strcspn(file, ":"), file));
    }
}

/* Without a name, the offset tells faults apart, but only within one build of the library. The Java method serves
 * better in the JDK's libraries, whose inner names a log often lacks, and where the VM is not what is at fault. */
static void sign_place_in_library(jw_inquiry *inquiry, const jw_frame *frame, jw_code_owner owner, const char *method) {
    jw_signature *signature = &inquiry->signature;
    bool prefers_method = owner == JW_CODE_JDK || (owner == JW_CODE_VM && (inquiry->blames_caller || !frame->name));
    jw_sign_library(signature, frame->module);
    if (method && prefers_method)
        jw_sign_function(signature, method);
    else if (frame->name)
        jw_sign_function(signature, frame->name);
    else
        jw_sign_number(signature, frame->module_offset);
}

/* The C library picks another memcpy on each CPU, and stubs go by different names in a log and a core. */
static void sign_shared_code(jw_inquiry *inquiry, jw_code_owner owner, const char *method) {
    jw_signature *signature = &inquiry->signature;
    jw_sign(signature, owner == JW_CODE_STUB ? "stub" : owner == JW_CODE_SYSTEM ? "system" : "nowhere");
    if (method)
        jw_sign_function(signature, method);
    else
        jw_sign(signature, jw_cause_name(inquiry->report->cause));
}

void jw_sign_fault(jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    if (crash->error && (crash->message || crash->location)) {
        sign_vm_error(inquiry);
        return;
    }
    size_t at = jw_physical_frame(inquiry, inquiry->top);
    jw_code_owner owner = jw_owner_at(inquiry, at);
    jw_sign(&inquiry->signature, crash->signal);
    if (owner == JW_CODE_JAVA)
        jw_sign_function(&inquiry->signature, jw_frame_at(inquiry, at)->name);
    else if (owner == JW_CODE_VM || owner == JW_CODE_JDK || owner == JW_CODE_THIRD_PARTY)
        sign_place_in_library(inquiry, jw_frame_at(inquiry, at), owner, java_method(inquiry));
    else
        sign_shared_code(inquiry, owner, java_method(inquiry));
}
