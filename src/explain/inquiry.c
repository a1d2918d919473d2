#include "explain/inquiry.h"

#include <ctype.h>
#include <inttypes.h>

enum { NEAR_FRAMES = 64 };

/* The text that a function's own `format, ...` make. */
#define FORMATTED(arena, format)                                                                                       \
    __extension__({                                                                                                    \
        va_list arguments_;                                                                                            \
        va_start(arguments_, format);                                                                                  \
        const char *text_ = jw_arena_vformat(arena, format, arguments_);                                               \
        va_end(arguments_);                                                                                            \
        text_;                                                                                                         \
    })

/* A sentence may open with a phrase, such as "thread" or "the C2 compiler". None opens with a name. */
static const char *capitalised(const char *sentence) {
    if (islower((unsigned char)*sentence))
        *(char *)sentence = (char)toupper((unsigned char)*sentence);
    return sentence;
}

bool jw_conclude(jw_inquiry *inquiry, jw_cause cause, const char *format, ...) {
    inquiry->report->cause = cause;
    inquiry->report->summary = capitalised(FORMATTED(inquiry->arena, format));
    return true;
}

void jw_note(jw_inquiry *inquiry, const char *format, ...) {
    JW_PUSH(inquiry->arena, &inquiry->report->evidence, capitalised(FORMATTED(inquiry->arena, format)));
}

void jw_advise(jw_inquiry *inquiry, const char *format, ...) {
    JW_PUSH(inquiry->arena, &inquiry->report->next_steps, FORMATTED(inquiry->arena, format));
}

void jw_work_around(jw_inquiry *inquiry, const char *format, ...) {
    JW_PUSH(inquiry->arena, &inquiry->report->workaround, FORMATTED(inquiry->arena, format));
}

void jw_suspect(jw_inquiry *inquiry, const char *name) {
    inquiry->report->suspect = jw_arena_copy(inquiry->arena, name);
}

const char *jw_phrase(jw_inquiry *inquiry, const char *format, ...) {
    return FORMATTED(inquiry->scratch, format);
}

const char *jw_size_phrase(jw_inquiry *inquiry, uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    uint64_t scale = 1;
    for (; unit + 1 < JW_COUNT(units) && bytes / scale >= JW_KIB; unit++)
        scale *= JW_KIB;
    uint64_t tenths = bytes / scale * 10 + (bytes % scale * 10 + scale / 2) / scale;
    if (tenths % 10 == 0 || tenths >= 1000)
        return jw_phrase(inquiry, "%" PRIu64 " %s", (tenths + 5) / 10, units[unit]);
    return jw_phrase(inquiry, "%" PRIu64 ".%" PRIu64 " %s", tenths / 10, tenths % 10, units[unit]);
}

const char *jw_thread_phrase(jw_inquiry *inquiry, const jw_thread *thread) {
    if (thread->name && *thread->name)
        return jw_phrase(inquiry, "thread \"%s\"", thread->name);
    if (thread->tid || thread->java_id)
        return jw_phrase(inquiry, "thread %s%" PRId64, thread->tid ? "" : "#",
                         thread->tid ? thread->tid : thread->java_id);
    return "a thread";
}

const char *jw_compiler_phrase(jw_frame_mode compiler) {
    switch (compiler) {
    case JW_MODE_C1:
        return "the C1 compiler";
    case JW_MODE_C2:
        return "the C2 compiler";
    case JW_MODE_JVMCI:
        return "the JVMCI compiler";
    default:
        return "the JIT compiler";
    }
}

const char *jw_death_phrase(jw_inquiry *inquiry, size_t at) {
    const jw_crash *crash = inquiry->crash;
    const jw_frame *frame = jw_frame_at(inquiry, at);
    bool found_error = crash->error && (crash->message || !crash->signal);
    const char *verb = found_error                           ? "stopped with a fatal error"
                       : jw_equals(crash->signal, "SIGABRT") ? "aborted"
                                                             : "crashed";
    if (frame && frame->name)
        return jw_phrase(inquiry, "%s in %s", verb, jw_frame_mention(inquiry->scratch, frame));
    if (found_error)
        return crash->location ? jw_phrase(inquiry, "%s at %s", verb, jw_base_name(crash->location)) : verb;
    return frame && frame->module_offset ? jw_phrase(inquiry, "%s at %s", verb, jw_frame_label(inquiry->scratch, frame))
                                         : verb;
}

size_t jw_physical_frame(const jw_inquiry *inquiry, size_t index) {
    while (index + 1 < inquiry->frames.count && inquiry->frames.items[index]->inlined)
        index++;
    return index;
}

jw_code_owner jw_owner_at(const jw_inquiry *inquiry, size_t index) {
    const jw_frame *frame = jw_frame_at(inquiry, index);
    return frame ? jw_code_owner_of(inquiry->snapshot, frame) : JW_CODE_NOWHERE;
}

const jw_frame *jw_find_frame(const jw_inquiry *inquiry, const char *const *patterns) {
    for (size_t i = 0; i < JW_MIN(inquiry->frames.count, (size_t)NEAR_FRAMES); i++)
        if (jw_matches(inquiry->frames.items[i]->name, patterns))
            return inquiry->frames.items[i];
    return NULL;
}

const jw_frame *jw_find_vm_frame(const jw_inquiry *inquiry, const char *const *patterns) {
    for (size_t i = 0; i < JW_MIN(inquiry->frames.count, (size_t)NEAR_FRAMES); i++)
        if (jw_matches(inquiry->frames.items[i]->name, patterns) && jw_owner_at(inquiry, i) == JW_CODE_VM)
            return inquiry->frames.items[i];
    return NULL;
}

static bool is_java_proper(const jw_frame *frame) {
    return frame->kind == JW_FRAME_JAVA && frame->name && !jw_only_passes_call_on(frame);
}

const jw_frame *jw_java_caller(const jw_inquiry *inquiry) {
    JW_EACH (frame, &inquiry->frames)
        if (is_java_proper(*frame))
            return *frame;
    return NULL;
}

const jw_frame *jw_application_frame(const jw_frame *const *frames, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_java_proper(frames[i]) && !jw_is_jdk_method(frames[i]))
            return frames[i];
    return NULL;
}

bool jw_signal_was_sent(const jw_snapshot *snapshot) {
    const jw_crash *crash = &snapshot->crash;
    bool from_outside = crash->sender_pid && crash->sender_pid != snapshot->pid;
    if (jw_equals(crash->code, "SI_TKILL"))
        return from_outside;
    /* Any thread may take a signal that the process sends itself; only one that is still in the call is its sender. */
    bool took_its_own = crash->sender_pid && !from_outside && crash->frame &&
                        jw_matches(crash->frame->name, JW_PATTERNS("*kill*", "*sigqueue*"));
    return jw_matches(crash->code, JW_PATTERNS("SI_USER", "SI_QUEUE")) && !took_its_own;
}

bool jw_is_starting(const jw_inquiry *inquiry) {
    return jw_equals(jw_snapshot_fact(inquiry->snapshot, JW_FACT_VM_PHASE), "not fully initialized") ||
           jw_equals(inquiry->thread->name, "Unknown thread") ||
           jw_find_frame(inquiry, JW_PATTERNS("JNI_CreateJavaVM*", "Threads::create_vm"));
}

/* What follows the prefix in the last option that has it, or NULL. */
static const char *option_value(const jw_inquiry *inquiry, const char *prefix) {
    const char *options = inquiry->snapshot->vm.arguments, *value = NULL;
    for (const char *at = options; at && (at = strstr(at, prefix)); at++)
        if (at == options || at[-1] == ' ')
            value = at + strlen(prefix);
    return value;
}

bool jw_has_option(const jw_inquiry *inquiry, const char *prefix) {
    return option_value(inquiry, prefix) != NULL;
}

uint64_t jw_option_size(const jw_inquiry *inquiry, const char *prefix) {
    static const char units[] = "kmgt";
    const char *value = option_value(inquiry, prefix);
    if (!value || !isdigit((unsigned char)*value))
        return 0;
    char *end;
    uint64_t number = strtoull(value, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    return number <= (UINT64_MAX >> 8) >> shift ? number << shift : 0;
}

uint64_t jw_fact_number(const jw_inquiry *inquiry, const char *key) {
    const char *value = jw_snapshot_fact(inquiry->snapshot, key);
    return value ? strtoull(value, NULL, 0) : 0;
}

int jw_java_version(const jw_snapshot *snapshot) {
    const char *version = snapshot->vm.version ? snapshot->vm.version : "";
    long number = strtol(jw_starts_with(version, "1.") ? version + 2 : version, NULL, 10);
    return number > 0 && number < 1000 ? (int)number : 0;
}
