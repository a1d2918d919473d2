/* Leaves threads or frames out of a snapshot. Threads may share their arrays, so none is changed in place. */
#include "base/error.h"
#include "snapshot/facts.h"
#include "snapshot/snapshot.h"

static void note_narrowing(jw_snapshot *snapshot, const char *what) {
    JW_PUSH(&snapshot->arena, &snapshot->facts, (jw_fact){JW_FACT_NARROWED, what});
}

void jw_snapshot_keep_threads(jw_snapshot *snapshot, bool (*keep)(const jw_thread *thread, void *context),
                              void *context) {
    size_t kept = 0;
    JW_EACH (thread, &snapshot->threads)
        if (keep(*thread, context))
            snapshot->threads.items[kept++] = *thread;
    if (kept < snapshot->threads.count)
        note_narrowing(snapshot, "threads");
    snapshot->threads.count = kept;
}

static size_t count_frames(const jw_thread *thread, unsigned kinds) {
    size_t count = 0;
    JW_EACH (frame, &thread->frames)
        count += kinds >> (*frame)->kind & 1;
    return count;
}

/* `places` receives each old frame's new index, or JW_NO_FRAME. */
static void keep_frames_of(jw_arena *arena, jw_thread *thread, unsigned kinds, size_t *places) {
    if (count_frames(thread, kinds))
        kinds |= 1u << JW_FRAME_GAP;
    const jw_frame **frames = JW_NEW_ARRAY(arena, const jw_frame *, count_frames(thread, kinds));
    if (!frames)
        return;
    size_t kept = 0, kept_above_carrier = 0;
    for (size_t i = 0; i < thread->frames.count; i++) {
        bool stays = kinds >> thread->frames.items[i]->kind & 1;
        places[i] = stays ? kept : JW_NO_FRAME;
        kept_above_carrier += stays && i < thread->carrier_frame;
        if (stays)
            frames[kept++] = thread->frames.items[i];
    }
    jw_thread before = *thread;
    thread->locks.items = NULL;
    thread->locks.count = thread->locks.capacity = 0;
    JW_EACH (lock, &before.locks)
        if (JW_PUSH(arena, &thread->locks, *lock))
            JW_LAST(&thread->locks).frame = lock->frame < before.frames.count ? places[lock->frame] : JW_NO_FRAME;
    thread->frames.items = frames;
    thread->frames.count = thread->frames.capacity = kept;
    thread->carrier_frame = kept_above_carrier;
}

static jw_error *keep_frames(jw_snapshot *snapshot, unsigned kinds) {
    size_t deepest = 0;
    JW_EACH (thread, &snapshot->threads)
        deepest = JW_MAX(deepest, (*thread)->frames.count);
    size_t *places = calloc(deepest + 1, sizeof *places);
    if (!places)
        return jw_fail_no_memory();
    JW_EACH (thread, &snapshot->threads)
        keep_frames_of(&snapshot->arena, *thread, kinds, places);
    free(places);
    note_narrowing(snapshot, "frames");
    return jw_arena_check(&snapshot->arena);
}

jw_error *jw_snapshot_keep_java_frames(jw_snapshot *snapshot) {
    return keep_frames(snapshot, 1u << JW_FRAME_JAVA);
}

jw_error *jw_snapshot_keep_native_frames(jw_snapshot *snapshot) {
    return keep_frames(snapshot, 1u << JW_FRAME_NATIVE | 1u << JW_FRAME_SIGNAL);
}
