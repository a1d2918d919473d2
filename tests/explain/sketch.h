/* Builds snapshots by hand, and explains them. A test starts with `sketch s = crash_of(...)` and ends with `discard`.
 */
#pragma once

#include "base/text.h"
#include "explain/explain.h"
#include "support/unit.h"

#define STACK_START UINT64_C(0x7f0000100000)
#define STACK_END (STACK_START + JW_MIB)

typedef struct {
    jw_snapshot *snapshot;
    jw_crash *crash;
    jw_thread *thread; /* The one that frames are added to. */
    jw_arena arena;
} sketch;

static inline sketch jvm(void) {
    sketch made = {.snapshot = jw_snapshot_new(JW_SOURCE_CORE)};
    assert_non_null(made.snapshot);
    made.crash = &made.snapshot->crash;
    made.snapshot->pid = 100;
    made.snapshot->os = "linux";
    made.snapshot->vm = (jw_vm_info){.kind = JW_VM_HOTSPOT, .version = "21.0.4+7"};
    return made;
}

static inline jw_thread *add_thread(sketch *s, const char *name, jw_thread_role role) {
    s->thread = jw_snapshot_add_thread(s->snapshot);
    assert_non_null(s->thread);
    *s->thread = (jw_thread){.name = name, .role = role, .tid = 100 + (int64_t)s->snapshot->threads.count};
    s->thread->stack = (jw_range){STACK_START, STACK_END};
    s->thread->sp = STACK_END - 8 * JW_KIB;
    return s->thread;
}

static inline sketch crash_of(const char *signal, jw_thread_role role) {
    sketch made = jvm();
    *made.crash = (jw_crash){.happened = true, .signal = signal, .has_address = true, .address = 8};
    made.crash->thread = add_thread(&made, "worker", role);
    return made;
}

/* Frames are added innermost first. */
static inline void add_frame(sketch *s, jw_frame frame) {
    JW_PUSH(&s->snapshot->arena, &s->thread->frames, jw_snapshot_frame(s->snapshot, &frame));
    if (s->crash->thread == s->thread)
        s->crash->frame = s->thread->frames.items[0];
}

static inline void native(sketch *s, const char *module, const char *name) {
    add_frame(s,
              (jw_frame){.kind = JW_FRAME_NATIVE, .module = module, .name = name, .pc = 0x5000, .module_offset = 0x40});
}

static inline void java(sketch *s, const char *name, jw_frame_mode mode) {
    add_frame(s, (jw_frame){.kind = JW_FRAME_JAVA, .name = name, .mode = mode});
}

/* Frees the snapshot, since a report must not depend on it. */
static inline jw_report explain(sketch *s) {
    jw_report report;
    assert_null(jw_snapshot_finish(s->snapshot));
    assert_null(jw_explain_snapshot(&s->arena, s->snapshot, &report));
    jw_snapshot_free(s->snapshot);
    s->snapshot = NULL;
    assert_true(jw_ends_with(report.summary, "."));
    assert_true(report.next_steps.count > 0);
    return report;
}

static inline void discard(sketch *s) {
    jw_snapshot_free(s->snapshot);
    jw_arena_free(&s->arena);
}

static inline bool mentions(const jw_strings *lines, const char *part) {
    JW_EACH (line, lines)
        if (jw_contains(*line, part))
            return true;
    return false;
}

/* Explains and discards. `suspect` may be NULL, for none. */
static inline void assert_verdict(sketch *s, const char *cause, const char *suspect) {
    jw_report report = explain(s);
    assert_string_equal(jw_cause_name(report.cause), cause);
    assert_string_equal(report.suspect ? report.suspect : "(none)", suspect ? suspect : "(none)");
    discard(s);
}

/* Explains and discards. */
static inline uint64_t signature_of(sketch *s) {
    jw_report report = explain(s);
    discard(s);
    return strtoull(report.signature, NULL, 16);
}
