#include "render/json.h"

#include "render/json_stream.h"
#include "render/locks.h"
#include "snapshot/names.h"

typedef struct {
    jw_json json;
    const jw_snapshot *snapshot;
    jw_map places; /* From a thread to its slot in the snapshot's list. */
} writer;

/* In the model 0 is unknown; in JSON, null. */
static void put_known_integer(jw_json *json, const char *key, int64_t value) {
    if (value)
        jw_json_integer(json, key, value);
    else
        jw_json_null(json, key);
}

static void put_hex_if(jw_json *json, const char *key, uint64_t value, bool known) {
    if (known)
        jw_json_hex(json, key, value);
    else
        jw_json_null(json, key);
}

static void put_address(jw_json *json, const char *key, jw_addr address) {
    put_hex_if(json, key, address, address != 0);
}

/* Opens an object, or writes null in its place. */
static bool open_if(jw_json *json, const char *key, bool present) {
    if (present)
        jw_json_open(json, key, '{');
    else
        jw_json_null(json, key);
    return present;
}

/* Names need not be unique, so a thread is also referred to by its index. */
static void put_thread_index(writer *w, const char *key, const jw_thread *thread) {
    jw_thread **place = thread ? jw_map_get(&w->places, (uintptr_t)thread) : NULL;
    if (place)
        jw_json_integer(&w->json, key, place - w->snapshot->threads.items);
    else
        jw_json_null(&w->json, key);
}

static void put_lock_fields(jw_json *json, const jw_lock *lock) {
    jw_json_string(json, "class", lock->class_name);
    put_address(json, "address", lock->address);
    jw_json_string(json, "kind", jw_name_of(&jw_lock_names, lock->kind));
    jw_json_string(json, "detail", lock->detail);
}

static void put_held_lock(jw_json *json, const jw_lock *lock) {
    jw_json_open(json, NULL, '{');
    put_lock_fields(json, lock);
    jw_json_bool(json, "eliminated", lock->eliminated);
    jw_json_close(json, '}');
}

static void put_frame_fields(jw_json *json, const jw_frame *frame) {
    jw_json_string(json, "kind", jw_name_of(&jw_frame_kind_names, frame->kind));
    jw_json_string(json, "name", frame->name);
    jw_json_string(json, "file", frame->file);
    put_known_integer(json, "line", frame->line);
    jw_json_string(json, "mode", jw_name_of(&jw_mode_names, frame->mode));
    jw_json_bool(json, "inlined", frame->inlined);
    jw_json_bool(json, "hidden", frame->hidden);
    jw_json_string(json, "module", frame->module);
    put_address(json, "pc", frame->pc);
    jw_json_string(json, "trust", jw_name_of(&jw_trust_names, frame->trust));
    jw_json_bool(json, "approximate", frame->approximate);
    jw_json_string(json, "java_module", frame->java_module);
    jw_json_string(json, "descriptor", frame->descriptor);
    put_address(json, "module_offset", frame->module_offset);
    put_address(json, "symbol_offset", frame->symbol_offset);
}

/* `lock` is the first that the frame at `index` holds, or NULL. */
static void put_frame(jw_json *json, const jw_frame *frame, const jw_lock *lock, jw_held_locks *held, size_t index) {
    jw_json_open(json, NULL, '{');
    put_frame_fields(json, frame);
    jw_json_open(json, "locks", '[');
    for (; lock; lock = jw_next_lock(held, index))
        put_held_lock(json, lock);
    jw_json_close(json, ']');
    jw_json_close(json, '}');
}

static void put_lockless_frame(jw_json *json, const void *frame) {
    put_frame(json, frame, NULL, NULL, 0);
}

static void put_frames(jw_json *json, const jw_thread *thread) {
    jw_held_locks held = jw_locks_of(thread);
    jw_json_open(json, "frames", '[');
    for (size_t i = 0; i < thread->frames.count; i++) {
        const jw_lock *lock = jw_next_lock(&held, i);
        if (lock)
            put_frame(json, thread->frames.items[i], lock, &held, i);
        else
            jw_json_record(json, thread->frames.items[i], put_lockless_frame);
        jw_json_drain(json);
    }
    jw_json_close(json, ']');
}

static void put_frameless_locks(jw_json *json, const jw_thread *thread) {
    jw_json_open(json, "locks", '[');
    JW_EACH (lock, &thread->locks)
        if (lock->frame >= thread->frames.count)
            put_held_lock(json, lock);
    jw_json_close(json, ']');
}

static void put_wait(writer *w, const jw_wait *wait) {
    jw_json *json = &w->json;
    jw_json_string(json, "wait", jw_name_of(&jw_wait_names, wait->kind));
    if (!open_if(json, "waiting_on", wait->lock.address || wait->lock.class_name || wait->owner || wait->owner_name))
        return;
    put_lock_fields(json, &wait->lock);
    jw_json_string(json, "owner", wait->owner_name);
    put_thread_index(w, "owner_index", wait->owner);
    jw_json_close(json, '}');
}

static void put_compilation(jw_json *json, const jw_compilation *task) {
    if (!open_if(json, "compiling", task->method || task->compiler || task->tier || task->level))
        return;
    jw_json_string(json, "method", task->method);
    jw_json_string(json, "descriptor", task->descriptor);
    jw_json_string(json, "compiler", jw_name_of(&jw_mode_names, task->compiler));
    put_known_integer(json, "tier", task->tier);
    jw_json_string(json, "level", task->level);
    jw_json_bool(json, "osr", task->on_stack_replacement);
    jw_json_close(json, '}');
}

static void put_mounting(writer *w, const jw_thread *thread) {
    put_thread_index(w, "carrier_index", thread->carrier);
    if (thread->carrier || thread->carrier_frame)
        jw_json_integer(&w->json, "carrier_frame", (int64_t)thread->carrier_frame);
    else
        jw_json_null(&w->json, "carrier_frame");
    put_thread_index(w, "mounted_index", thread->mounted);
}

static void put_thread(writer *w, const jw_thread *thread) {
    jw_json *json = &w->json;
    jw_json_open(json, NULL, '{');
    put_known_integer(json, "tid", thread->tid);
    jw_json_string(json, "name", thread->name);
    jw_json_string(json, "state", jw_name_of(&jw_state_names, thread->state));
    if (thread->daemon == JW_UNKNOWN)
        jw_json_null(json, "daemon");
    else
        jw_json_bool(json, "daemon", thread->daemon == JW_YES);
    jw_json_bool(json, "virtual", thread->is_virtual);
    jw_json_bool(json, "crashed", thread->crashed);
    jw_json_bool(json, "complete", thread->complete);
    jw_json_string(json, "stop_reason", thread->stop_reason);
    put_wait(w, &thread->wait);
    put_known_integer(json, "java_id", thread->java_id);
    put_address(json, "address", thread->address);
    jw_json_string(json, "role", jw_name_of(&jw_role_names, thread->role));
    jw_json_string(json, "activity", jw_name_of(&jw_activity_names, thread->activity));
    put_known_integer(json, "priority", thread->priority);
    put_known_integer(json, "cpu_ns", (int64_t)JW_MIN(thread->cpu_ns, INT64_MAX));
    put_address(json, "stack_start", thread->stack.start);
    put_address(json, "stack_end", thread->stack.end);
    put_address(json, "sp", thread->sp);
    put_mounting(w, thread);
    put_compilation(json, &thread->compiling);
    put_frameless_locks(json, thread);
    put_frames(json, thread);
    jw_json_close(json, '}');
    jw_json_drain(json);
}

static void put_vm(jw_json *json, const jw_vm_info *vm) {
    jw_json_open(json, "vm", '{');
    jw_json_string(json, "kind", jw_name_of(&jw_vm_names, vm->kind));
    jw_json_string(json, "version", vm->version);
    jw_json_string(json, "name", vm->name);
    jw_json_string(json, "java_home", vm->java_home);
    jw_json_string(json, "arguments", vm->arguments);
    jw_json_string(json, "command", vm->command);
    jw_json_string(json, "collector", vm->collector);
    jw_json_string(json, "operation", vm->operation);
    jw_json_string(json, "safepoint", jw_name_of(&jw_safepoint_names, vm->safepoint));
    jw_json_close(json, '}');
}

static void put_crash(writer *w, const jw_crash *crash) {
    jw_json *json = &w->json;
    if (!open_if(json, "crash", crash->happened))
        return;
    jw_json_string(json, "signal", crash->signal);
    jw_json_string(json, "code", crash->code);
    put_known_integer(json, "sender_pid", crash->sender_pid);
    put_hex_if(json, "address", crash->address, crash->has_address);
    jw_json_string(json, "access", jw_name_of(&jw_access_names, crash->access));
    jw_json_string(json, "mapped_file", crash->mapped_file);
    put_thread_index(w, "thread_index", crash->thread);
    if (open_if(json, "frame", crash->frame != NULL)) {
        put_frame_fields(json, crash->frame);
        jw_json_close(json, '}');
    }
    jw_json_string(json, "error", crash->error);
    jw_json_string(json, "location", crash->location);
    jw_json_string(json, "message", crash->message);
    jw_json_close(json, '}');
}

static void put_deadlocks(jw_json *json, const jw_snapshot *snapshot) {
    jw_json_open(json, "deadlocks", '[');
    JW_EACH (cycle, &snapshot->deadlocks) {
        jw_json_open(json, NULL, '[');
        JW_EACH (thread, cycle)
            jw_json_string(json, NULL, (*thread)->name);
        jw_json_close(json, ']');
    }
    jw_json_close(json, ']');
}

static void put_modules(jw_json *json, const jw_snapshot *snapshot) {
    jw_json_open(json, "modules", '[');
    JW_EACH (module, &snapshot->modules) {
        jw_json_open(json, NULL, '{');
        jw_json_string(json, "name", module->name);
        jw_json_string(json, "path", module->path);
        jw_json_string(json, "build_id", module->build_id);
        put_address(json, "start", module->range.start);
        put_address(json, "end", module->range.end);
        jw_json_close(json, '}');
    }
    jw_json_close(json, ']');
}

static void put_facts(jw_json *json, const jw_snapshot *snapshot) {
    jw_json_open(json, "facts", '[');
    JW_EACH (fact, &snapshot->facts) {
        jw_json_open(json, NULL, '{');
        jw_json_string(json, "key", fact->key);
        jw_json_string(json, "value", fact->value);
        jw_json_close(json, '}');
    }
    jw_json_close(json, ']');
}

static void put_process(jw_json *json, const jw_snapshot *snapshot) {
    jw_json_string(json, "source", jw_name_of(&jw_source_names, snapshot->source));
    put_known_integer(json, "pid", snapshot->pid);
    jw_json_string(json, "arch", snapshot->arch);
    jw_json_string(json, "os", snapshot->os);
    jw_json_string(json, "time", snapshot->time);
    jw_json_string(json, "executable", snapshot->executable);
    put_vm(json, &snapshot->vm);
    if (snapshot->has_pause)
        jw_json_decimal(json, "pause_ms", snapshot->pause_ms);
    else
        jw_json_null(json, "pause_ms");
}

jw_error *jw_write_json(FILE *out, const jw_snapshot *snapshot) {
    writer w = {.json = {.out = out}, .snapshot = snapshot};
    jw_json *json = &w.json;
    JW_EACH (thread, &snapshot->threads)
        jw_map_put(&json->arena, &w.places, (uintptr_t)*thread, thread);
    jw_json_open(json, NULL, '{');
    jw_json_integer(json, "schema", JW_STACK_SCHEMA);
    put_process(json, snapshot);
    put_crash(&w, &snapshot->crash);
    jw_json_open(json, "threads", '[');
    JW_EACH (thread, &snapshot->threads)
        put_thread(&w, *thread);
    jw_json_close(json, ']');
    put_deadlocks(json, snapshot);
    put_modules(json, snapshot);
    put_facts(json, snapshot);
    JW_JSON_STRINGS(json, "missing_files", &snapshot->missing_files);
    JW_JSON_STRINGS(json, "warnings", &snapshot->warnings);
    jw_json_close(json, '}');
    JW_TRY(jw_json_finish(json));
    fputc('\n', out);
    return NULL;
}
