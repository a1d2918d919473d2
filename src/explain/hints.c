/* Advice that holds for crashes in particular code, or under particular options, whatever the verdict. */
#include "explain/inquiry.h"

typedef struct {
    const char *const *functions, *const *libraries; /* Either, among the native frames nearest the fault. */
    const char *advice;
} hint;

enum { NEAR_FRAMES = 12 };

static const hint hints[] = {
    {JW_PATTERNS("ZIP_*", "newEntry", "readCEN", "Java_java_util_zip_ZipFile_*"), NULL,
     "The usual cause is a jar or zip file that was overwritten while it was open: deploy under a new name, or stop "
     "the JVM first."},
    {JW_PATTERNS("Java_java_util_zip_[DI]*flater_*"), NULL,
     "The usual cause is one Deflater, Inflater or compressed stream that two threads use at once."},
    {JW_PATTERNS("Jfr*", "OSThreadSampler*"), NULL,
     "Flight Recorder was at work: run without its recording to see whether the crash goes."},
    {JW_PATTERNS("AsyncGetCallTrace", "forte_*"),
     JW_PATTERNS("libasyncProfiler*", "libjavaProfiler*", "*yjpagent*", "*jprofilerti*"),
     "A profiler was at work: run without it to see whether the crash goes."},
    {NULL, JW_PATTERNS("libjdwp.*", "jdwp.dll"),
     "The debugger's agent was at work: run without -agentlib:jdwp to see whether the crash goes."},
    {NULL,
     JW_PATTERNS("atio*.dll", "nvogl*", "nvd3d*", "ig*icd*", "igd*.dll", "libnvidia-*", "*_dri.so", "libgallium*"),
     "This is a graphics driver: update it, or turn off hardware rendering."},
    {NULL, JW_PATTERNS("*freetype*", "*fontmanager*", "*t2k.*"),
     "Fonts were being read: look for a font file that is damaged, or was deleted or changed while in use."},
    {NULL, JW_PATTERNS("jna*.tmp", "jna*.dll", "*jnidispatch*"),
     "The call went through JNA: check the Java declarations against the C ones (types, structure sizes), and that "
     "buffers and callbacks stay reachable while C uses them."},
};

static bool applies(const jw_inquiry *inquiry, const hint *candidate) {
    for (size_t i = 0; i < JW_MIN(inquiry->frames.count, (size_t)NEAR_FRAMES); i++) {
        const jw_frame *frame = inquiry->frames.items[i];
        if (frame->kind == JW_FRAME_JAVA)
            break;
        if ((candidate->functions && jw_matches(frame->name, candidate->functions)) ||
            (candidate->libraries && jw_matches(frame->module, candidate->libraries)))
            return true;
    }
    return false;
}

static void advise_first(jw_inquiry *inquiry, const char *advice) {
    jw_strings *steps = &inquiry->report->next_steps;
    if (!JW_PUSH(inquiry->arena, steps, advice))
        return;
    memmove(steps->items + 1, steps->items, (steps->count - 1) * sizeof *steps->items);
    steps->items[0] = advice;
}

static void hint_at_code(jw_inquiry *inquiry) {
    for (size_t i = 0; i < JW_COUNT(hints); i++)
        if (applies(inquiry, &hints[i]))
            advise_first(inquiry, hints[i].advice);
    if (jw_matches(inquiry->crash->signal, JW_PATTERNS("SIGILL", "EXCEPTION_ILLEGAL_INSTRUCTION")))
        jw_advise(inquiry, "Check that this CPU has the features that the code was built for, above all under an "
                           "emulator or after a virtual machine has moved.");
    if (jw_starts_with(inquiry->crash->code, "BUS_MCE"))
        advise_first(inquiry, "The hardware reported a memory error: have this machine's RAM checked.");
    if (jw_has_option(inquiry, "-Xverify:none") || jw_has_option(inquiry, "-noverify"))
        jw_advise(inquiry, "Remove -Xverify:none or -noverify: with it, a faulty class file can crash the JVM.");
}

void jw_add_hints(jw_inquiry *inquiry) {
    const jw_report *report = inquiry->report;
    jw_cause cause = report->cause;
    bool is_fault = cause == JW_CAUSE_NATIVE_LIBRARY || cause == JW_CAUSE_VM_INTERNAL || cause == JW_CAUSE_GC ||
                    cause == JW_CAUSE_COMPILED_CODE || cause == JW_CAUSE_UNKNOWN;
    if (is_fault && !jw_signal_was_sent(inquiry->snapshot))
        hint_at_code(inquiry);
    if (report->workaround.count && jw_starts_with(report->workaround.items[0], "-Xjit:") &&
        jw_has_option(inquiry, "-Xjit:"))
        jw_advise(inquiry, "OpenJ9 heeds only the last -Xjit: join this one to yours with a comma.");
    const char *whole = jw_snapshot_fact(inquiry->snapshot, JW_FACT_REPORT_FILE);
    if (whole && (inquiry->frames.count <= 1 || inquiry->snapshot->source == JW_SOURCE_OPENJ9_CONSOLE))
        jw_advise(inquiry, "This is only what the console showed. Explain %s too, which holds more.", whole);
}
