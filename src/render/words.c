#include "render/words.h"

#include "base/text.h"

#include <inttypes.h>

enum { MAX_LISTED_IN_FAMILY = 3, MAX_LISTED_FAMILIES = 12 };

#define DIGITS "0123456789"

/* Appends a part, with `separator` unless it is the first. */
static const char *append(jw_arena *arena, const char *text, const char *separator, const char *part) {
    if (!part || !*part)
        return text;
    return *text ? jw_arena_format(arena, "%s%s%s", text, separator, part) : part;
}

const char *jw_words_list(jw_arena *arena, const char *separator, const char *const *parts, size_t count) {
    const char *text = "";
    for (size_t i = 0; i < count; i++)
        text = append(arena, text, separator, parts[i]);
    return text;
}

const char *jw_words_thread(jw_arena *arena, const jw_thread *thread) {
    if (thread->name && *thread->name)
        return jw_arena_format(arena, "\"%s\"", thread->name);
    if (thread->java_id)
        return jw_arena_format(arena, "#%" PRId64, thread->java_id);
    return thread->tid ? jw_arena_format(arena, "tid %" PRId64, thread->tid) : "(unnamed)";
}

int jw_compare_threads(const jw_thread *thread, const jw_thread *other) {
    int order = thread->name == other->name ? 0 : strverscmp(jw_or(thread->name, ""), jw_or(other->name, ""));
    if (!order)
        order = JW_COMPARE(thread->java_id, other->java_id);
    return order ? order : JW_COMPARE(thread->tid, other->tid);
}

static int compare_listed(const void *first, const void *second) {
    return jw_compare_threads(*(const jw_thread *const *)first, *(const jw_thread *const *)second);
}

void jw_sort_threads(jw_thread_list *threads) {
    JW_SORT(threads, compare_listed);
}

static bool differ_only_in_numbers(const char *name, const char *other) {
    for (;; name++, other++) {
        name += strspn(name, DIGITS);
        other += strspn(other, DIGITS);
        if (*name != *other || !*name)
            return *name == *other;
    }
}

size_t jw_family_size(const jw_thread *const *threads, size_t count) {
    size_t size = 1;
    while (size < count && differ_only_in_numbers(jw_or(threads[0]->name, ""), jw_or(threads[size]->name, "")))
        size++;
    return size;
}

const char *jw_words_family(jw_arena *arena, const jw_thread *const *family, size_t size, bool with_count) {
    const char *text = "";
    if (size > MAX_LISTED_IN_FAMILY) {
        const char *first = jw_words_thread(arena, family[0]), *last = jw_words_thread(arena, family[size - 1]);
        text = jw_equals(first, last) ? first : jw_arena_format(arena, "%s … %s", first, last);
        return with_count ? jw_arena_format(arena, "%s (%zu)", text, size) : text;
    }
    for (size_t i = 0; i < size; i++)
        text = append(arena, text, ", ", jw_words_thread(arena, family[i]));
    return text;
}

const char *jw_words_threads(jw_arena *arena, const jw_thread_list *threads) {
    const char *text = "";
    size_t done = 0;
    for (size_t families = 0; done < threads->count && families < MAX_LISTED_FAMILIES; families++) {
        size_t size = jw_family_size(threads->items + done, threads->count - done);
        text = append(arena, text, ", ", jw_words_family(arena, threads->items + done, size, size < threads->count));
        done += size;
    }
    return done < threads->count ? jw_arena_format(arena, "%s and %zu more", text, threads->count - done) : text;
}

const char *jw_words_frame(jw_arena *arena, const jw_frame *frame) {
    if (frame->name)
        return frame->name;
    if (frame->kind == JW_FRAME_SIGNAL || frame->kind == JW_FRAME_GAP)
        return frame->kind == JW_FRAME_SIGNAL ? "<signal handler called>" : "frames are missing here";
    if (frame->module && frame->module_offset)
        return jw_arena_format(arena, "%s+0x%" PRIx64, frame->module, frame->module_offset);
    return frame->pc ? jw_arena_format(arena, "0x%" PRIx64, frame->pc) : "??";
}

const char *jw_words_place(jw_arena *arena, const jw_frame *frame) {
    if (frame->mode == JW_MODE_NATIVE_METHOD)
        return "native method";
    const char *file = jw_base_name(frame->file);
    if (frame->line > 0)
        return jw_arena_format(arena, "%s%s%" PRId32, jw_or(file, "line "), file ? ":" : "", frame->line);
    return jw_or(file, "");
}

const char *jw_words_java_place(jw_arena *arena, const jw_frame *frame) {
    if (frame->mode == JW_MODE_NATIVE_METHOD)
        return "Native Method";
    return frame->file ? jw_words_place(arena, frame) : "Unknown Source";
}

const char *jw_words_mode(jw_frame_mode mode) {
    static const char *const words[] = {[JW_MODE_INTERPRETED] = "interpreted",
                                        [JW_MODE_C1] = "C1",
                                        [JW_MODE_C2] = "C2",
                                        [JW_MODE_JVMCI] = "JVMCI",
                                        [JW_MODE_COMPILED] = "compiled"};
    return mode < JW_COUNT(words) ? jw_or(words[mode], "") : "";
}

static jw_lock_words lock_words(jw_arena *arena, const char *verb, const jw_lock *lock, const char *tail) {
    const char *detail = lock->detail ? jw_arena_format(arena, " (%s)", lock->detail) : "";
    return (jw_lock_words){jw_arena_format(arena, "%s %s", verb, jw_or(lock->class_name, "a lock")),
                           jw_arena_format(arena, "%s%s", detail, tail)};
}

jw_lock_words jw_words_held(jw_arena *arena, const jw_thread *thread, const jw_lock *lock, const char *waiters) {
    if (lock->eliminated)
        return lock_words(arena, "would hold", lock, ", but the compiler removed the locking");
    if (lock->address && lock->address == thread->wait.lock.address && lock->kind == thread->wait.lock.kind &&
        (thread->wait.kind == JW_WAIT_NOTIFY || thread->wait.kind == JW_WAIT_REENTER))
        return lock_words(arena, "has let go of", lock, " to wait");
    return lock_words(arena, lock->kind == JW_LOCK_CLASS_INIT ? "initialises" : "holds", lock,
                      waiters ? jw_arena_format(arena, ", wanted by %s", waiters) : "");
}

jw_lock_words jw_words_wait(jw_arena *arena, const jw_wait *wait) {
    static const char *const verbs[] = {
        [JW_WAIT_NONE] = "waits for",
        [JW_WAIT_ENTER] = "waits to lock",
        [JW_WAIT_NOTIFY] = "waits for notify on",
        [JW_WAIT_REENTER] = "waits to lock again",
        [JW_WAIT_PARK] = "is parked on",
        [JW_WAIT_SLEEP] = "sleeps on",
    };
    const char *owner = wait->owner        ? jw_words_thread(arena, wait->owner)
                        : wait->owner_name ? jw_arena_format(arena, "\"%s\"", wait->owner_name)
                                           : NULL;
    if (!owner && !wait->lock.address && !wait->lock.class_name)
        return (jw_lock_words){0};
    bool is_class = wait->lock.kind == JW_LOCK_CLASS_INIT;
    const char *tail =
        owner ? jw_arena_format(arena, ", %s by %s", is_class ? "being initialised" : "held", owner) : "";
    return lock_words(arena, is_class ? "waits for class" : verbs[wait->kind], &wait->lock, tail);
}

const char *jw_words_join(jw_arena *arena, jw_lock_words words, jw_addr address) {
    if (!address)
        return jw_arena_format(arena, "%s%s", words.lead, words.tail);
    return jw_arena_format(arena, "%s@0x%" PRIx64 "%s", words.lead, address, words.tail);
}

const char *jw_words_waiting(jw_arena *arena, const jw_wait *wait) {
    jw_lock_words words = jw_words_wait(arena, wait);
    return words.lead ? jw_words_join(arena, words, jw_shown_address(&wait->lock)) : "waits";
}

const char *jw_words_compilation(jw_arena *arena, const jw_compilation *task) {
    const char *parts[] = {
        jw_arena_format(arena, "compiles %s", task->method),
        task->compiler == JW_MODE_COMPILED ? NULL : jw_words_mode(task->compiler),
        task->tier ? jw_arena_format(arena, "tier %d", task->tier) : task->level,
        task->on_stack_replacement ? "for on-stack replacement" : NULL,
    };
    return jw_words_list(arena, ", ", parts, JW_COUNT(parts));
}

const char *jw_words_crash(jw_arena *arena, const jw_crash *crash) {
    static const char *const accesses[] = {[JW_ACCESS_UNKNOWN] = "at",
                                           [JW_ACCESS_READ] = "reading",
                                           [JW_ACCESS_WRITE] = "writing",
                                           [JW_ACCESS_EXECUTE] = "executing"};
    const char *text = jw_or(crash->signal, "");
    if (crash->has_address)
        text =
            append(arena, text, " ", jw_arena_format(arena, "%s 0x%" PRIx64, accesses[crash->access], crash->address));
    if (crash->has_address && crash->mapped_file)
        text = append(arena, text, " in ", crash->mapped_file);
    if (crash->sender_pid)
        text = append(arena, text, " ", jw_arena_format(arena, "sent by pid %d", crash->sender_pid));
    text = append(arena, text, ", ", crash->error);
    text = append(arena, text, " at ", crash->location);
    text = append(arena, text, ": ", crash->message);
    return *text ? text : "the source does not say how";
}

static const char *vm_words(jw_arena *arena, const jw_vm_info *vm) {
    if (vm->kind == JW_VM_NONE)
        return "no known JVM";
    const char *name = vm->kind == JW_VM_OPENJ9              ? "OpenJ9"
                       : jw_starts_with(vm->name, "OpenJDK") ? "OpenJDK"
                                                             : "HotSpot";
    return append(arena, name, " ", vm->version);
}

static const char *thread_count_words(jw_arena *arena, const jw_snapshot *snapshot) {
    size_t count = snapshot->threads.count, virtual = 0;
    JW_EACH (thread, &snapshot->threads)
        virtual += (*thread)->is_virtual;
    const char *text = jw_arena_format(arena, "%zu thread%s", count, jw_plural(count));
    return virtual ? jw_arena_format(arena, "%s (%zu virtual)", text, virtual) : text;
}

const char *jw_words_headline(jw_arena *arena, const jw_snapshot *snapshot) {
    static const char *const sources[] = {
        [JW_SOURCE_CORE] = "core",
        [JW_SOURCE_BUNDLE] = "bundle",
        [JW_SOURCE_HS_ERR] = "hs_err file",
        [JW_SOURCE_JAVACORE] = "javacore",
        [JW_SOURCE_THREAD_DUMP] = "thread dump",
        [JW_SOURCE_OPENJ9_CONSOLE] = "console",
    };
    const char *parts[] = {
        snapshot->pid ? jw_arena_format(arena, "pid %d", snapshot->pid) : NULL,
        sources[snapshot->source],
        vm_words(arena, &snapshot->vm),
        snapshot->arch,
        thread_count_words(arena, snapshot),
        snapshot->has_pause ? jw_arena_format(arena, "paused %.1f ms", snapshot->pause_ms) : NULL,
        snapshot->time,
    };
    return jw_words_list(arena, " · ", parts, JW_COUNT(parts));
}
