#include "pack/capture.h"

#include "pack/format.h"
#include "walk/walk.h"

#define MAX_STACK_SIZE (64 * JW_MIB)
enum { STACK_BLOCK = 4096 };

/* Whatever reads them, the arguments and the environment stay out. */
static void record_memory(jw_capture *capture, jw_addr address, const uint8_t *bytes, size_t size, bool replace) {
    jw_range secret = jw_target_about(capture->target)->startup_strings;
    size_t before = secret.start > address ? JW_MIN(size, secret.start - address) : 0;
    size_t after = secret.end > address ? JW_MIN(size, secret.end - address) : 0;
    jw_recording_add(&capture->arena, &capture->memory, address, bytes, before, replace);
    jw_recording_add(&capture->arena, &capture->memory, address + after, bytes + after, size - after, replace);
}

/* In a live process the last read counts: a walk that finds that a thread has moved reads it again. */
static void saw_read(void *context, jw_addr address, const void *bytes, size_t size) {
    record_memory(context, address, bytes, size, true);
}

static void saw_excerpt(void *context, const jw_file *file, jw_range offsets) {
    jw_capture *capture = context;
    jw_excerpt *excerpt = jw_map_get(&capture->excerpts_by_file, (uintptr_t)file);
    if (!excerpt && (excerpt = JW_NEW(&capture->arena, jw_excerpt))) {
        excerpt->file = file;
        jw_map_put(&capture->arena, &capture->excerpts_by_file, (uintptr_t)file, excerpt);
        JW_PUSH(&capture->arena, &capture->excerpts, excerpt);
    }
    jw_cursor part = jw_cursor_within(file->bytes, offsets.start, offsets.end - offsets.start);
    if (excerpt && file->name)
        jw_recording_add(&capture->arena, &excerpt->bytes, offsets.start, part.at, jw_cursor_left(&part), false);
}

static void record_range(jw_capture *capture, jw_range range) {
    uint8_t block[STACK_BLOCK];
    for (jw_addr at = range.start, end; at < range.end; at = end) {
        end = at + JW_MIN(range.end - at, STACK_BLOCK - at % STACK_BLOCK);
        if (jw_target_read(capture->target, at, block, end - at))
            record_memory(capture, at, block, end - at, false);
    }
}

/* The used part of a stack lets a later release find frames that this one missed. A stack's bounds may be those of
 * a mapping that holds other things too, so the top counts only if the VM stated it, or as far as the walk went. */
static void record_stack(jw_capture *capture, const jw_thread *thread) {
    if (!jw_range_has(thread->stack, thread->sp))
        return;
    unsigned red_zone = jw_target_about(capture->target)->arch->red_zone;
    jw_range used = {thread->sp - JW_MIN(red_zone, thread->sp - thread->stack.start),
                     thread->sp + JW_MIN(thread->stack.end - thread->sp, MAX_STACK_SIZE)};
    if (!thread->address)
        used.end = jw_recording_reach(&capture->memory, used);
    record_range(capture, used);
}

static jw_error *walk(jw_capture *capture, const jw_options *options) {
    jw_walker *walker;
    JW_TRY(jw_walker_open(capture->target, options, &walker));
    jw_error *error = jw_walker_snapshot(walker, &capture->snapshot);
    if (!error)
        jw_native_each_excerpt(jw_walker_native(walker), saw_excerpt, capture);
    jw_walker_close(walker);
    return error;
}

jw_error *jw_capture_walk(jw_capture *capture, const jw_options *options) {
    jw_target_observe(capture->target, (jw_read_observer){saw_read, capture});
    jw_error *error = walk(capture, options);
    jw_target_observe(capture->target, (jw_read_observer){0});
    JW_TRY(error);
    JW_EACH (thread, &capture->snapshot->threads)
        if (!(*thread)->is_virtual)
            record_stack(capture, *thread);
    return jw_arena_check(&capture->arena);
}

jw_error *jw_capture_write_bytes(jw_capture *capture, FILE *out) {
    jw_recording_write(&capture->memory, JW_MEMORY_SPACE, out);
    for (size_t i = 0; i < capture->excerpts.count; i++)
        jw_recording_write(&capture->excerpts.items[i]->bytes, (uint32_t)i + 1, out);
    return NULL;
}
