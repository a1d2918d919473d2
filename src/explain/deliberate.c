/* Deaths that someone asked for: with a signal, or with an option that makes the VM abort. */
#include "explain/inquiry.h"

static const char *sender_phrase(jw_inquiry *inquiry) {
    int sender = inquiry->crash->sender_pid;
    if (!sender)
        return "another process or its own native code";
    return sender == inquiry->snapshot->pid ? "its own code" : jw_phrase(inquiry, "process %d", sender);
}

/* People kill a JVM that hangs, to get a core of it; so the hang is the answer, if one shows. */
bool jw_rule_sent_signal(jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    if (!jw_signal_was_sent(inquiry->snapshot))
        return false;
    if (crash->sender_pid)
        jw_note(inquiry, "The signal was sent by %s, so the thread that took it is not at fault.",
                sender_phrase(inquiry));
    if (jw_rule_deadlock(inquiry) || jw_rule_safepoint_stall(inquiry))
        return true;
    if (crash->sender_pid && crash->sender_pid == inquiry->snapshot->pid)
        jw_advise(inquiry, "Look for native code that calls kill() on its own process, such as a library's crash "
                           "handler or watchdog.");
    else
        jw_advise(inquiry, "Find out who sent it and why: a person who wanted a core, a watchdog such as systemd's, "
                           "or a time limit.");
    jw_advise(inquiry, "jaywalk stack on its core shows what every thread was doing.");
    jw_sign(&inquiry->signature, "sent");
    jw_sign(&inquiry->signature, crash->signal);
    return jw_conclude(inquiry, JW_CAUSE_UNKNOWN, "The JVM did not crash by itself: %s sent it %s.",
                       sender_phrase(inquiry), crash->signal ? crash->signal : "a signal");
}

/* HotSpot sends SIGILL to the thread that is late, so that the log shows its stack. */
static bool timed_out_at_safepoint(const jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    return jw_contains(crash->message, "Safepoint sync time longer") ||
           (jw_equals(crash->signal, "SIGILL") && jw_equals(crash->code, "SI_TKILL") &&
            jw_has_option(inquiry, "-XX:+AbortVMOnSafepointTimeout"));
}

bool jw_rule_asked_to_abort(jw_inquiry *inquiry) {
    if (timed_out_at_safepoint(inquiry)) {
        jw_sign(&inquiry->signature, "safepoint-timeout");
        if (inquiry->thread->role == JW_ROLE_JAVA)
            jw_judge_late_thread(inquiry, inquiry->thread);
        else
            jw_conclude(inquiry, JW_CAUSE_SAFEPOINT_STALL, "A thread took too long to stop when the VM asked all to.");
        jw_advise(inquiry,
                  "The VM aborted because of -XX:+AbortVMOnSafepointTimeout; without it, it would have waited.");
        return true;
    }
    /* "fatal error: Saw java.lang.IllegalStateException, aborting" */
    const char *message = inquiry->crash->message;
    if (!jw_matches(message, JW_PATTERNS("*Saw *, aborting*")))
        return false;
    const char *exception = strstr(message, "Saw ") + strlen("Saw ");
    const jw_frame *thrower = jw_java_caller(inquiry);
    jw_advise(inquiry,
              "Fix what throws the exception, or remove -XX:AbortVMOnException so that it is handled as usual.");
    jw_sign_fault(inquiry);
    return jw_conclude(inquiry, JW_CAUSE_VM_INTERNAL,
                       "The VM aborted on purpose, as -XX:AbortVMOnException asks, when %.*s was thrown%s%s.",
                       (int)strcspn(exception, ","), exception, thrower ? " in " : "", thrower ? thrower->name : "");
}
