/* Reads a thread dump as text: from jstack, kill -3, jcmd, jhsdb, or a tool that prints ThreadInfo. */
#include "import/thread_dump.h"

#include "base/text.h"
#include "import/hotspot_text.h"
#include "import/java_text.h"
#include "import/native_name.h"

/* HotSpot prints no more than -XX:MaxJavaStackTraceDepth frames, and does not say when it stops. */
enum { DEFAULT_DEPTH_LIMIT = 1024, MAX_NAME_LINES = 8 };

typedef enum { IN_THREADS, IN_DEADLOCK, IN_REPEATED_STACKS } section;

/* Where in a thread's lines the reader is. */
typedef enum {
    IN_STACK,
    AFTER_BLANK, /* The stack has ended, unless every line has a blank one after it. */
    AFTER_STACK,
    IN_SYNCHRONIZERS,
} place;

typedef struct {
    jw_thread *thread;
    uint64_t id;
} reference;

typedef struct {
    jw_snapshot *snapshot;
    jw_arena scratch;
    section section;
    place place;
    jw_thread *thread;  /* May be NULL. */
    jw_thread *carrier; /* Of `thread`, if that is listed under it. */
    bool bare_frames;   /* JDK 21's dump_to_file has no "at". */
    bool has_state;
    bool is_jhsdb, is_mixed;
    jw_strings name_lines; /* The start of a name that holds line breaks. */
    jw_dictionary frames_by_text, repeated_stacks;
    JW_VECTOR(reference) carriers, parked;
    jw_deadlock_report deadlocks;
} reader;

/* ---- Threads ---- */

static bool belongs_to_the_vm(const jw_thread *thread) {
    return (thread->role == JW_ROLE_GC || thread->role == JW_ROLE_VM) && !thread->frames.count;
}

static bool ends_at_java_root(const jw_thread *thread) {
    const char *last = thread->frames.count ? JW_LAST(&thread->frames)->name : NULL;
    return jw_ends_with(last, "Thread.run") || jw_ends_with(last, ".main");
}

static const char *why_incomplete(const reader *self, const jw_thread *thread) {
    if (belongs_to_the_vm(thread))
        return "a thread dump holds no native frames";
    if (self->is_mixed)
        return jw_ends_at_root(thread) ? NULL : "jhsdb's walk ends before the thread's root";
    if (thread->frames.count == DEFAULT_DEPTH_LIMIT && !self->is_jhsdb && !ends_at_java_root(thread))
        return "the dump holds only the innermost frames (-XX:MaxJavaStackTraceDepth)";
    return NULL;
}

static void end_stack(reader *self, place next) {
    jw_thread *thread = self->thread;
    if (thread && self->place == IN_STACK && !thread->stop_reason) {
        thread->stop_reason = why_incomplete(self, thread);
        thread->complete = !thread->stop_reason;
    }
    self->place = next;
}

static void select_thread(reader *self, jw_thread *thread) {
    end_stack(self, IN_STACK);
    self->thread = thread;
    self->carrier = NULL;
    self->has_state = false;
    self->name_lines.count = 0;
}

static jw_thread *start_thread(reader *self, const char *name) {
    select_thread(self, jw_snapshot_add_thread(self->snapshot));
    self->section = IN_THREADS;
    if (self->thread)
        *self->thread = (jw_thread){.name = name, .role = JW_ROLE_JAVA};
    return self->thread;
}

static const char *keep_name(reader *self, const char *start, const char *end) {
    return jw_snapshot_text(self->snapshot, start, (size_t)(end - start));
}

/* "NAME" ATTRIBUTES. Other output may have run into the line's start. */
static bool read_quoted_header(reader *self, jw_span line) {
    const char *end = jw_thread_name_end(line), *start = end ? jw_span_find(line, "\"") : NULL;
    jw_span attributes = {end ? end + 1 : line.end, line.end};
    bool ends_a_name = end && self->name_lines.count && (*line.at != '"' || end == line.at);
    if (!ends_a_name && (start == end || (start != line.at && !jw_span_find(attributes, " nid="))))
        return false;
    const char *name = keep_name(self, ends_a_name ? line.at : start + 1, end);
    if (ends_a_name && JW_PUSH(&self->scratch, &self->name_lines, name))
        name = jw_snapshot_string(self->snapshot, jw_keep_joined(self->snapshot, &self->name_lines, "\n"));
    bool is_started = self->is_mixed && self->thread && !self->thread->name && !self->thread->frames.count;
    jw_thread *thread = is_started ? self->thread : start_thread(self, name);
    if (thread) {
        thread->name = name;
        jw_read_thread_attributes(self->snapshot, attributes, thread);
    }
    return true;
}

/* #21 "NAME" virtual WAITING 2026-01-31T14:05:09Z. JDK 21 has no state and no time. */
static bool read_numbered_header(reader *self, jw_span line) {
    uint64_t id;
    const char *start = jw_span_find(line, "\""), *end = jw_span_find_last(line, "\"");
    if (!jw_match(line, "#%u \"", &id) || start == end)
        return false;
    jw_thread *thread = start_thread(self, keep_name(self, start + 1, end));
    jw_span rest = jw_span_trim((jw_span){end + 1, line.end});
    if (thread) {
        thread->java_id = (int64_t)id;
        thread->is_virtual = jw_take(&rest, "virtual");
        thread->state = jw_java_state(jw_span_trim(rest));
        self->bare_frames = !thread->state;
    }
    return true;
}

/* "Thread 22733: (state = BLOCKED)" until JDK 8, and "----- 22733 -----" with --mixed. */
static bool read_jhsdb_header(reader *self, jw_span line) {
    uint64_t tid;
    jw_span state = {0};
    if (jw_match(line, "----------------- %u -", &tid))
        self->is_mixed = true;
    else if (!jw_match(line, "Thread %u: (state = %w)", &tid, &state))
        return false;
    self->is_jhsdb = true;
    jw_thread *thread = start_thread(self, NULL);
    if (thread) {
        thread->tid = (int64_t)tid;
        thread->activity = jw_jhsdb_activity(state);
        thread->role = jw_span_empty(state) ? JW_ROLE_NATIVE : JW_ROLE_JAVA;
    }
    return true;
}

/* ---- The lines of a thread ---- */

static bool takes_frames(const reader *self) {
    return self->thread && self->place <= AFTER_BLANK;
}

/* The blank line was not its end after all. */
static void reopen_stack(reader *self) {
    self->place = IN_STACK;
    self->thread->complete = false;
    self->thread->stop_reason = NULL;
}

static bool read_frame(reader *self, jw_span line) {
    if (!takes_frames(self))
        return false;
    const jw_frame *frame = jw_dictionary_get(&self->frames_by_text, line.at, jw_span_size(line));
    if (!frame) {
        jw_span text = line;
        if (jw_take(&text, "at ") || (self->bare_frames && line.end[-1] == ')' && jw_match(line, "%w", NULL)))
            frame = jw_java_frame(self->snapshot, jw_span_trim(text));
        else if (self->is_jhsdb)
            frame = jw_jhsdb_frame(self->snapshot, line);
        if (!frame)
            return false;
        jw_dictionary_put(&self->scratch, &self->frames_by_text, line.at, jw_span_size(line), frame);
    }
    reopen_stack(self);
    JW_PUSH(&self->snapshot->arena, &self->thread->frames, frame);
    return true;
}

static bool read_wait(reader *self, jw_span text) {
    static const struct {
        const char *start;
        jw_wait_kind wait;
        jw_lock_kind lock;
    } waits[] = {
        {"waiting on the Class initialization monitor for", JW_WAIT_ENTER, JW_LOCK_CLASS_INIT},
        {"waiting to lock", JW_WAIT_ENTER},
        {"blocked on", JW_WAIT_ENTER},
        {"waiting on", JW_WAIT_NOTIFY},
        {"waiting to re-lock in wait()", JW_WAIT_REENTER},
        {"parking to wait for", JW_WAIT_PARK, JW_LOCK_OWNABLE},
    };
    __auto_type row = JW_TAKE_ROW(&text, waits);
    if (!row)
        return false;
    jw_wait *wait = &self->thread->wait;
    wait->kind = row->wait;
    wait->lock = jw_java_lock(self->snapshot, text, row->lock);
    if (row->lock == JW_LOCK_CLASS_INIT)
        wait->lock.class_name = jw_keep(self->snapshot, text);
    jw_read_lock_owner(self->snapshot, text, self->thread);
    reference owner = {self->thread, 0};
    if (jw_search(text, ", owner #%u", &owner.id))
        JW_PUSH(&self->scratch, &self->parked, owner);
    return true;
}

/* What follows a dash. */
static void read_lock(reader *self, jw_span text) {
    jw_snapshot *snapshot = self->snapshot;
    if (self->place == IN_SYNCHRONIZERS) {
        jw_match(text, "locked %s", &text);
        jw_lock lock = jw_java_lock(snapshot, text, JW_LOCK_OWNABLE);
        if (lock.class_name)
            jw_add_thread_lock(snapshot, self->carrier ? self->carrier : self->thread, lock);
    } else if (takes_frames(self) && !read_wait(self, text)) {
        bool eliminated = jw_take(&text, "eliminated ") || jw_take(&text, "lock is eliminated");
        if (!eliminated && !jw_take(&text, "locked "))
            return;
        jw_lock lock = jw_java_lock(snapshot, text, JW_LOCK_MONITOR);
        lock.eliminated = eliminated;
        jw_add_frame_lock(snapshot, self->thread, lock);
    }
}

/* A second state is another thread's, whose first line was lost. */
static bool read_state(reader *self, jw_span line) {
    if (!jw_match(line, "java.lang.Thread.State:%s", &line))
        return false;
    if (!self->thread || self->has_state || self->thread->frames.count)
        start_thread(self, NULL);
    self->has_state = true;
    if (self->thread)
        jw_read_thread_state(self->snapshot, line, self->thread);
    return true;
}

static void read_activity(reader *self, jw_span text) {
    self->is_jhsdb = true;
    self->thread->activity = jw_activity_of(text);
}

static void read_owner(reader *self, jw_span text) {
    jw_span owner;
    if (jw_match(text, "%S Id=", &owner) || jw_match(text, "%S id=", &owner))
        self->thread->wait.owner_name = jw_keep(self->snapshot, owner);
}

static void read_compile_task(reader *self, jw_span text) {
    jw_thread *thread = self->thread;
    if (jw_read_compile_task(self->snapshot, text, &thread->compiling)) {
        thread->compiling.compiler = jw_compiler_named(jw_span_of(thread->name ? thread->name : ""));
        thread->role = JW_ROLE_COMPILER;
    }
}

static void read_carrying(reader *self, jw_span text) {
    reference mounted = {self->thread, 0};
    if (jw_match(text, "#%u", &mounted.id))
        JW_PUSH(&self->scratch, &self->carriers, mounted);
}

/* From JDK 23 on, a carrier's frames are followed by those of its virtual thread. */
static void read_mounted(reader *self, jw_span text) {
    jw_thread *carrier = self->thread;
    jw_span name = {0};
    uint64_t id;
    if (!jw_match(text, "#%u", &id) && !jw_match(text, "\"%S\" #%u", &name, &id))
        return;
    jw_thread *thread = start_thread(self, jw_keep(self->snapshot, name));
    if (thread) {
        thread->java_id = (int64_t)id;
        thread->is_virtual = true;
        self->carrier = carrier;
    }
}

static void start_synchronizers(reader *self, jw_span text) {
    (void)text;
    end_stack(self, IN_SYNCHRONIZERS);
}

static void cut_stack(reader *self, const char *reason) {
    if (self->thread && self->place == IN_STACK)
        self->thread->stop_reason = reason;
    end_stack(self, AFTER_STACK);
}

static void read_ellipsis(reader *self, jw_span text) {
    if (takes_frames(self) && (jw_span_empty(text) || jw_span_find(text, "more"))) {
        reopen_stack(self);
        cut_stack(self, "the dump leaves out the outer frames");
    }
}

static void read_walk_error(reader *self, jw_span text) {
    (void)text;
    cut_stack(self, "the tool that made the dump could not walk this stack");
}

static bool read_thread_line(reader *self, jw_span line) {
    static const struct {
        const char *start;
        void (*read)(reader *self, jw_span rest);
    } rules[] = {
        {"- ", read_lock},

        {"JavaThread state:", read_activity},
        {"owned by ", read_owner},
        {"Compiling:", read_compile_task},
        {"Carrying virtual thread", read_carrying},
        {"Mounted virtual thread", read_mounted},
        {"Locked ownable synchronizers:", start_synchronizers},
        {"Locked synchronizers:", start_synchronizers},
        {"Number of locked synchronizers", start_synchronizers},
        {"...", read_ellipsis},
        {"Error occurred during stack walking", read_walk_error},
    };
    __auto_type rule = self->thread ? JW_TAKE_ROW(&line, rules) : NULL;
    if (rule)
        rule->read(self, line);
    return rule;
}

/* ---- The whole ---- */

static bool read_dump_line(reader *self, jw_span line) {
    if (jw_span_starts(line, "JNI global ref") || jw_span_is(line, "<EndOfDump>")) {
        select_thread(self, NULL);
    } else if (jw_span_starts(line, "Found one Java-level deadlock")) {
        select_thread(self, NULL);
        self->section = IN_DEADLOCK;
        self->deadlocks.count++;
    } else if (jw_span_starts(line, "Java stack information for the threads listed above")) {
        self->section = IN_REPEATED_STACKS;
    } else {
        return jw_read_dump_title(self->snapshot, line);
    }
    return true;
}

static bool read_deadlock_line(reader *self, jw_span line) {
    if (self->section == IN_DEADLOCK)
        return jw_read_deadlock_line(self->snapshot, &self->deadlocks, line);
    if (self->section != IN_REPEATED_STACKS || !jw_take(&line, "\"") || !jw_take_end(&line, "\":"))
        return false;
    select_thread(self, JW_NEW(&self->snapshot->arena, jw_thread));
    if (self->thread) {
        const char *name = keep_name(self, line.at, line.end);
        *self->thread = (jw_thread){.name = name, .role = JW_ROLE_JAVA};
        jw_dictionary_put(&self->scratch, &self->repeated_stacks, name, strlen(name), self->thread);
    }
    return true;
}

static bool starts_exception(jw_span line) {
    if (jw_span_starts(line, "Exception in thread ") || jw_span_starts(line, "Caused by: "))
        return true;
    jw_span word = jw_take_word(&line);
    jw_take_end(&word, ":");
    return jw_span_find(word, ".") && (jw_take_end(&word, "Exception") || jw_take_end(&word, "Error"));
}

/* The program's own output. An exception's frames look like a thread's, and nothing tells where they end. */
static void read_foreign_line(reader *self, jw_span line) {
    if (starts_exception(line))
        cut_stack(self, "an exception was printed in the middle of this stack");
    else if (self->place == AFTER_BLANK && (!self->thread || !self->thread->address || ends_at_java_root(self->thread)))
        self->place = AFTER_STACK;
    bool starts_a_name = jw_take(&line, "\"");
    if (starts_a_name || self->name_lines.count == MAX_NAME_LINES)
        self->name_lines.count = 0;
    if (starts_a_name || self->name_lines.count)
        JW_PUSH(&self->scratch, &self->name_lines, keep_name(self, line.at, line.end));
}

static void read_line(reader *self, jw_span line) {
    if (jw_span_empty(line)) {
        if (self->place == IN_STACK)
            end_stack(self, AFTER_BLANK);
    } else if (!read_frame(self, line) && !read_state(self, line) && !read_thread_line(self, line) &&
               !read_deadlock_line(self, line) && !read_numbered_header(self, line) &&
               !read_quoted_header(self, line) && !read_jhsdb_header(self, line) && !read_dump_line(self, line)) {
        read_foreign_line(self, line);
    }
}

static void end_last_stack(reader *self) {
    const jw_thread *thread = self->thread;
    if (!thread || self->place != IN_STACK)
        return;
    if (self->is_mixed || belongs_to_the_vm(thread) || ends_at_java_root(thread)) {
        end_stack(self, AFTER_STACK);
    } else {
        cut_stack(self, "the text ends here");
        jw_snapshot_warn(self->snapshot, "the thread dump ends in the middle of a thread, and may be cut short");
    }
}

static void link_threads(reader *self) {
    jw_map by_id = {0};
    bool repeats = false;
    JW_EACH (thread, &self->snapshot->threads) {
        const jw_thread *earlier = jw_map_get(&by_id, (uint64_t)(*thread)->java_id);
        repeats |= earlier && earlier->name == (*thread)->name;
        if ((*thread)->java_id)
            jw_map_put(&self->scratch, &by_id, (uint64_t)(*thread)->java_id, *thread);
    }
    if (repeats)
        jw_snapshot_warn(self->snapshot,
                         "threads are listed twice: this may be several dumps with no title between them");
    JW_EACH (carrier, &self->carriers)
        jw_mount(jw_map_get(&by_id, carrier->id), carrier->thread);
    JW_EACH (parked, &self->parked)
        parked->thread->wait.owner = jw_map_get(&by_id, parked->id);
    jw_find_owners_by_name(self->snapshot);
}

void jw_read_thread_dump(jw_report_text text, jw_snapshot *snapshot) {
    reader self = {.snapshot = snapshot};
    snapshot->vm.kind = JW_VM_HOTSPOT;
    jw_read_dump_preamble(snapshot, text.before);
    for (jw_span line; jw_next_line(&text.lines, &line);)
        read_line(&self, line);
    end_last_stack(&self);
    jw_infer_from_frames(snapshot);
    jw_apply_deadlock_report(snapshot, &self.deadlocks, &self.repeated_stacks);
    link_threads(&self);

    if (!snapshot->threads.count)
        jw_snapshot_warn(snapshot,
                         "the thread dump lists no threads: it is cut short, or the tool that made it failed");
    snapshot->arena.exhausted |= self.scratch.exhausted;
    jw_arena_free(&self.scratch);
}
