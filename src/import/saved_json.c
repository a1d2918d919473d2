/* Reads back the JSON that render/json.c writes. A field or a name that it does not know is passed over. */
#include "import/readers.h"

#include "base/error.h"
#include "import/fill.h"
#include "import/json_text.h"
#include "snapshot/names.h"

enum { NEWEST_SCHEMA = 1 };

/* Threads refer to each other by index, which can be followed only when all have been read. -1 is none. */
typedef struct {
    json_int_t owner, carrier, mounted;
} links;

typedef struct {
    jw_snapshot *snapshot;
    jw_arena scratch;
    bool has_threads;
    jw_thread *thread;
    JW_VECTOR(links) links;
    jw_dictionary frames_by_text; /* Most frames recur letter for letter, and need decoding only once. */
} reader;

static json_int_t integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static json_int_t index_in(const json_t *object, const char *key) {
    return json_is_integer(json_object_get(object, key)) ? integer(object, key) : -1;
}

static bool flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static jw_addr address(const json_t *object, const char *key) {
    jw_addr value = 0;
    jw_match(jw_json_span(json_object_get(object, key)), "%x", &value);
    return value;
}

static unsigned named(const json_t *object, const char *key, const jw_names *names) {
    return jw_value_of(names, json_string_value(json_object_get(object, key)), 0);
}

static const jw_frame *read_frame(jw_snapshot *snapshot, const json_t *object) {
    jw_frame frame = {
        .kind = named(object, "kind", &jw_frame_kind_names),
        .mode = named(object, "mode", &jw_mode_names),
        .trust = jw_value_of(&jw_trust_names, json_string_value(json_object_get(object, "trust")), JW_TRUST_TEXT),
        .line = (int32_t)integer(object, "line"),
        .inlined = flag(object, "inlined"),
        .hidden = flag(object, "hidden"),
        .approximate = flag(object, "approximate"),
        .name = jw_json_keep(snapshot, object, "name"),
        .file = jw_json_keep(snapshot, object, "file"),
        .module = jw_json_keep(snapshot, object, "module"),
        .java_module = jw_json_keep(snapshot, object, "java_module"),
        .descriptor = jw_json_keep(snapshot, object, "descriptor"),
        .pc = address(object, "pc"),
        .module_offset = address(object, "module_offset"),
        .symbol_offset = address(object, "symbol_offset"),
    };
    return jw_snapshot_frame(snapshot, &frame);
}

static jw_lock read_lock(jw_snapshot *snapshot, const json_t *object, size_t frame) {
    return (jw_lock){
        .kind = named(object, "kind", &jw_lock_names),
        .eliminated = flag(object, "eliminated"),
        .class_name = jw_json_keep(snapshot, object, "class"),
        .detail = jw_json_keep(snapshot, object, "detail"),
        .address = address(object, "address"),
        .frame = frame,
    };
}

/* Returns how many there were. */
static size_t read_locks(reader *self, const json_t *holder, size_t frame) {
    const json_t *locks = json_object_get(holder, "locks");
    for (size_t i = 0; i < json_array_size(locks); i++)
        JW_PUSH(&self->snapshot->arena, &self->thread->locks,
                read_lock(self->snapshot, json_array_get(locks, i), frame));
    return json_array_size(locks);
}

static void take_frame(void *context, jw_json_text *text) {
    reader *self = context;
    jw_span raw = jw_json_take_raw(text);
    const jw_frame *frame = jw_dictionary_get(&self->frames_by_text, raw.at, jw_span_size(raw));
    if (!frame) {
        json_t *object = jw_json_decode(text, raw);
        if (!object)
            return;
        frame = read_frame(self->snapshot, object);
        if (!read_locks(self, object, self->thread->frames.count))
            jw_dictionary_put(&self->scratch, &self->frames_by_text, raw.at, jw_span_size(raw), frame);
        json_decref(object);
    }
    JW_PUSH(&self->snapshot->arena, &self->thread->frames, frame);
}

static void take_frames(void *context, jw_json_text *text) {
    jw_json_take_list(text, take_frame, context);
}

static jw_compilation read_compilation(jw_snapshot *snapshot, const json_t *object) {
    return (jw_compilation){
        .method = jw_json_keep(snapshot, object, "method"),
        .descriptor = jw_json_keep(snapshot, object, "descriptor"),
        .compiler = named(object, "compiler", &jw_mode_names),
        .tier = (int)integer(object, "tier"),
        .level = jw_json_keep(snapshot, object, "level"),
        .on_stack_replacement = flag(object, "osr"),
    };
}

static void read_thread(jw_snapshot *snapshot, const json_t *object, jw_thread *thread) {
    const json_t *daemon = json_object_get(object, "daemon"), *awaited = json_object_get(object, "waiting_on");
    thread->tid = integer(object, "tid");
    thread->java_id = integer(object, "java_id");
    thread->address = address(object, "address");
    thread->name = jw_json_keep(snapshot, object, "name");
    thread->role = named(object, "role", &jw_role_names);
    thread->state = named(object, "state", &jw_state_names);
    thread->activity = named(object, "activity", &jw_activity_names);
    thread->daemon = json_is_true(daemon) ? JW_YES : json_is_false(daemon) ? JW_NO : JW_UNKNOWN;
    thread->priority = (int)integer(object, "priority");
    thread->is_virtual = flag(object, "virtual");
    thread->crashed = flag(object, "crashed");
    thread->complete = flag(object, "complete");
    thread->stop_reason = jw_json_keep(snapshot, object, "stop_reason");
    thread->carrier_frame = JW_MIN((size_t)integer(object, "carrier_frame"), thread->frames.count);
    thread->wait.kind = named(object, "wait", &jw_wait_names);
    thread->wait.lock = read_lock(snapshot, awaited, 0);
    thread->wait.owner_name = jw_json_keep(snapshot, awaited, "owner");
    thread->compiling = read_compilation(snapshot, json_object_get(object, "compiling"));
    thread->stack = (jw_range){address(object, "stack_start"), address(object, "stack_end")};
    thread->sp = address(object, "sp");
    thread->cpu_ns = (uint64_t)integer(object, "cpu_ns");
}

static void take_thread(void *context, jw_json_text *text) {
    reader *self = context;
    self->thread = jw_snapshot_add_thread(self->snapshot);
    if (!self->thread) {
        text->failed = true;
        return;
    }
    json_t *object = jw_json_take_object(text, "frames", take_frames, self);
    read_thread(self->snapshot, object, self->thread);
    read_locks(self, object, JW_NO_FRAME);
    if (text->failed) {
        self->thread->complete = false;
        self->thread->stop_reason = "the JSON is damaged or cut short here";
    }
    links indexes = {index_in(json_object_get(object, "waiting_on"), "owner_index"), index_in(object, "carrier_index"),
                     index_in(object, "mounted_index")};
    JW_PUSH(&self->scratch, &self->links, indexes);
    json_decref(object);
}

static void take_threads(void *context, jw_json_text *text) {
    ((reader *)context)->has_threads = true;
    jw_json_take_list(text, take_thread, context);
}

static jw_thread *thread_at(const jw_snapshot *snapshot, json_int_t index) {
    return (size_t)index < snapshot->threads.count ? snapshot->threads.items[index] : NULL;
}

static void link_threads(const reader *self) {
    for (size_t i = 0; i < self->links.count; i++) {
        jw_thread *thread = self->snapshot->threads.items[i];
        thread->wait.owner = thread_at(self->snapshot, self->links.items[i].owner);
        thread->carrier = thread_at(self->snapshot, self->links.items[i].carrier);
        thread->mounted = thread_at(self->snapshot, self->links.items[i].mounted);
    }
}

static jw_vm_info read_vm(jw_snapshot *snapshot, const json_t *object) {
    return (jw_vm_info){
        .kind = named(object, "kind", &jw_vm_names),
        .version = jw_json_keep(snapshot, object, "version"),
        .name = jw_json_keep(snapshot, object, "name"),
        .java_home = jw_json_keep(snapshot, object, "java_home"),
        .arguments = jw_json_keep(snapshot, object, "arguments"),
        .command = jw_json_keep(snapshot, object, "command"),
        .collector = jw_json_keep(snapshot, object, "collector"),
        .operation = jw_json_keep(snapshot, object, "operation"),
        .safepoint = named(object, "safepoint", &jw_safepoint_names),
    };
}

static jw_crash read_crash(jw_snapshot *snapshot, const json_t *object) {
    const json_t *frame = json_object_get(object, "frame");
    return (jw_crash){
        .happened = json_is_object(object),
        .signal = jw_json_keep(snapshot, object, "signal"),
        .code = jw_json_keep(snapshot, object, "code"),
        .sender_pid = (int)integer(object, "sender_pid"),
        .has_address = json_is_string(json_object_get(object, "address")),
        .address = address(object, "address"),
        .access = named(object, "access", &jw_access_names),
        .mapped_file = jw_json_keep(snapshot, object, "mapped_file"),
        .thread = thread_at(snapshot, index_in(object, "thread_index")),
        .frame = json_is_object(frame) ? read_frame(snapshot, frame) : NULL,
        .error = jw_json_keep(snapshot, object, "error"),
        .location = jw_json_keep(snapshot, object, "location"),
        .message = jw_json_keep(snapshot, object, "message"),
    };
}

static void read_modules(jw_snapshot *snapshot, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        jw_module_info module = {
            .name = jw_json_keep(snapshot, object, "name"),
            .path = jw_json_keep(snapshot, object, "path"),
            .build_id = jw_json_keep(snapshot, object, "build_id"),
            .range = {address(object, "start"), address(object, "end")},
        };
        JW_PUSH(&snapshot->arena, &snapshot->modules, module);
    }
}

static void read_facts(jw_snapshot *snapshot, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        jw_fact fact = {jw_json_keep(snapshot, object, "key"), jw_json_keep(snapshot, object, "value")};
        if (fact.key && fact.value)
            JW_PUSH(&snapshot->arena, &snapshot->facts, fact);
    }
}

static void read_strings(jw_snapshot *snapshot, const json_t *list, jw_strings *strings) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *text = jw_keep(snapshot, jw_json_span(json_array_get(list, i)));
        if (text)
            JW_PUSH(&snapshot->arena, strings, text);
    }
}

static void read_process(jw_snapshot *snapshot, const json_t *object) {
    const json_t *pause = json_object_get(object, "pause_ms");
    snapshot->source = named(object, "source", &jw_source_names);
    snapshot->pid = (int)integer(object, "pid");
    snapshot->arch = jw_json_keep(snapshot, object, "arch");
    snapshot->os = jw_json_keep(snapshot, object, "os");
    snapshot->time = jw_json_keep(snapshot, object, "time");
    snapshot->executable = jw_json_keep(snapshot, object, "executable");
    snapshot->has_pause = json_is_number(pause);
    snapshot->pause_ms = json_number_value(pause);
    snapshot->vm = read_vm(snapshot, json_object_get(object, "vm"));
    snapshot->crash = read_crash(snapshot, json_object_get(object, "crash"));
    read_modules(snapshot, json_object_get(object, "modules"));
    read_facts(snapshot, json_object_get(object, "facts"));
    read_strings(snapshot, json_object_get(object, "missing_files"), &snapshot->missing_files);
    read_strings(snapshot, json_object_get(object, "warnings"), &snapshot->warnings);
}

static jw_error *check(const reader *self, const jw_json_text *text, json_int_t schema, const char *path) {
    if (text->exhausted || self->scratch.exhausted || self->snapshot->arena.exhausted)
        return jw_fail_no_memory();
    if (schema > NEWEST_SCHEMA)
        return jw_fail(JW_ERROR_FORMAT,
                       "%s has schema %" JSON_INTEGER_FORMAT
                       ", and this jaywalk reads up to schema %d. Use a newer jaywalk.",
                       path, schema, NEWEST_SCHEMA);
    if (text->failed && !self->has_threads)
        return jw_fail(JW_ERROR_FORMAT, "%s is damaged JSON. Check that it was written and copied whole.", path);
    if (schema < 1 || !self->has_threads)
        return jw_fail(JW_ERROR_FORMAT, "%s is JSON, but no snapshot. `jaywalk stack --format json` saves one.", path);
    return NULL;
}

jw_error *jw_read_saved_json(jw_span *rest, const char *path, jw_snapshot *snapshot) {
    reader self = {.snapshot = snapshot};
    jw_json_text text = {.rest = *rest};
    json_t *object = jw_json_take_object(&text, "threads", take_threads, &self);
    jw_error *error = check(&self, &text, integer(object, "schema"), path);
    link_threads(&self);
    read_process(snapshot, object);
    if (text.failed)
        jw_snapshot_warn(snapshot, "the JSON is damaged or cut short; what came before that was read");
    rest->at = text.rest.at;
    json_decref(object);
    jw_arena_free(&self.scratch);
    return error;
}
