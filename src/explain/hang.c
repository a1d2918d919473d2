/* A JVM that is alive, or was: deadlocks, a thread that holds up a safepoint, and the longest queue at a lock. */
#include "explain/inquiry.h"
#include "snapshot/wait_graph.h"

#include <inttypes.h>

enum { MAX_DESCRIBED = 8, NOTABLE_QUEUE = 2 };

static const char *lock_phrase(jw_inquiry *inquiry, const jw_lock *lock) {
    const char *name = lock->class_name ? lock->class_name : "a lock";
    switch (lock->kind) {
    case JW_LOCK_CLASS_INIT:
        return jw_phrase(inquiry, "the initialisation of class %s", name);
    case JW_LOCK_MUTEX:
        return lock->detail ? jw_phrase(inquiry, "the native mutex %s", lock->detail)
                            : jw_phrase(inquiry, "the native mutex at 0x%" PRIx64, lock->address);
    default:
        if (lock->detail)
            return jw_phrase(inquiry, "the monitor of class %s", lock->detail);
        return lock->address ? jw_phrase(inquiry, "%s@0x%" PRIx64, name, lock->address) : name;
    }
}

static const jw_frame *innermost_java_frame(const jw_thread *thread) {
    JW_EACH (frame, &thread->frames)
        if ((*frame)->kind == JW_FRAME_JAVA && (*frame)->name)
            return *frame;
    return NULL;
}

/* The frame that says most about what a thread is doing: the application's, else Java's, else any. */
static const jw_frame *telling_frame(const jw_thread *thread) {
    const jw_frame *found = jw_application_frame(thread->frames.items, thread->frames.count);
    if (!found)
        found = innermost_java_frame(thread);
    return found || !thread->frames.count ? found : thread->frames.items[0];
}

static const char *place_phrase(jw_inquiry *inquiry, const jw_thread *thread) {
    if (!thread->frames.count)
        return "";
    return jw_phrase(inquiry, " in %s", jw_frame_mention(inquiry->scratch, telling_frame(thread)));
}

static void sign_deadlocks(jw_inquiry *inquiry) {
    JW_VECTOR(jw_signature) members = {0};
    JW_EACH (cycle, &inquiry->snapshot->deadlocks) {
        JW_EACH (thread, cycle) {
            const jw_frame *frame = telling_frame(*thread);
            jw_signature member = {0};
            jw_sign_function(&member, frame ? frame->name : NULL);
            JW_PUSH(inquiry->scratch, &members, member);
        }
    }
    jw_sign(&inquiry->signature, "deadlock");
    jw_sign_set(&inquiry->signature, members.items, members.count);
}

/* Returns a bit for each kind of lock that is part of a deadlock. */
static unsigned describe_deadlocks(jw_inquiry *inquiry, size_t *members) {
    unsigned kinds = 0;
    JW_EACH (cycle, &inquiry->snapshot->deadlocks) {
        for (size_t i = 0; i < cycle->count; i++) {
            const jw_thread *thread = cycle->items[i], *next = cycle->items[(i + 1) % cycle->count];
            kinds |= 1U << thread->wait.lock.kind;
            if (++*members <= MAX_DESCRIBED)
                jw_note(inquiry, "%s waits%s for %s, which %s holds.", jw_thread_phrase(inquiry, thread),
                        place_phrase(inquiry, thread), lock_phrase(inquiry, &thread->wait.lock),
                        jw_thread_phrase(inquiry, next));
        }
    }
    if (*members > MAX_DESCRIBED)
        jw_note(inquiry, "Another %zu threads are deadlocked likewise.", *members - MAX_DESCRIBED);
    return kinds;
}

static const char *members_phrase(jw_inquiry *inquiry, const jw_cycle *cycle) {
    const char *first = jw_thread_phrase(inquiry, cycle->items[0]);
    if (cycle->count == 1)
        return jw_phrase(inquiry, "%s waits for a lock that it holds itself", first);
    const char *others = cycle->count == 2 ? jw_thread_phrase(inquiry, cycle->items[1])
                                           : jw_phrase(inquiry, "%zu others", cycle->count - 1);
    return jw_phrase(inquiry, "%s and %s wait for each other's locks", first, others);
}

typedef struct {
    const jw_thread *first;
    size_t length;
} queue;

/* Idle workers that await a condition or a notification stand in no queue for a lock. */
static bool is_queueing(const jw_thread *thread) {
    const jw_wait *wait = &thread->wait;
    return wait->lock.address && (wait->kind == JW_WAIT_ENTER || wait->kind == JW_WAIT_REENTER ||
                                  (wait->kind == JW_WAIT_PARK &&
                                   (wait->owner_name || wait->owner ||
                                    jw_matches(wait->lock.class_name, JW_PATTERNS("*Lock$*Sync", "*.StampedLock")))));
}

static queue longest_queue(jw_inquiry *inquiry) {
    jw_map lengths = {0};
    queue longest = {0};
    JW_EACH (thread, &inquiry->snapshot->threads) {
        if (!is_queueing(*thread))
            continue;
        jw_addr lock = (*thread)->wait.lock.address;
        uintptr_t length = (uintptr_t)jw_map_get(&lengths, lock) + 1;
        jw_map_put(inquiry->scratch, &lengths, lock, (void *)length);
        if (length > longest.length)
            longest = (queue){*thread, length};
    }
    return longest;
}

bool jw_rule_deadlock(jw_inquiry *inquiry) {
    const jw_snapshot *snapshot = inquiry->snapshot;
    if (!snapshot->deadlocks.count)
        return false;
    size_t members = 0, more = snapshot->deadlocks.count - 1;
    unsigned kinds = describe_deadlocks(inquiry, &members);
    queue longest = longest_queue(inquiry);
    if (longest.length > NOTABLE_QUEUE)
        jw_note(inquiry, "The longest queue is of %zu threads, for %s.", longest.length,
                lock_phrase(inquiry, &longest.first->wait.lock));
    jw_advise(inquiry, "Restart the JVM: these threads will not go on by themselves.");
    if (kinds & 1U << JW_LOCK_CLASS_INIT)
        jw_advise(inquiry, "Break the cycle between the static initialisers, or initialise these classes on one thread "
                           "before the others start.");
    if (kinds & 1U << JW_LOCK_MUTEX)
        jw_advise(inquiry, "Have the native code release its mutex before it calls back into Java.");
    if (kinds != 1U << JW_LOCK_CLASS_INIT)
        jw_advise(inquiry, "Change the code so that every thread takes these locks in the same order, or holds only "
                           "one at a time.");
    sign_deadlocks(inquiry);
    const jw_thread *first = snapshot->deadlocks.items[0].items[0];
    jw_show_stack(inquiry, first->frames.items, first->frames.count, NULL);
    return jw_conclude(inquiry, JW_CAUSE_DEADLOCK, "Deadlock: %s%s.",
                       members_phrase(inquiry, &snapshot->deadlocks.items[0]),
                       more ? jw_phrase(inquiry, ", and there %s %zu more", more == 1 ? "is" : "are", more) : "");
}

void jw_judge_late_thread(jw_inquiry *inquiry, const jw_thread *late) {
    const jw_frame *top = late->frames.count ? late->frames.items[0] : NULL, *place = telling_frame(late);
    jw_conclude(inquiry, JW_CAUSE_SAFEPOINT_STALL,
                "The VM has asked all Java threads to stop, and is kept waiting by %s, which runs on%s.",
                jw_thread_phrase(inquiry, late), place_phrase(inquiry, late));
    if (inquiry->snapshot->vm.operation)
        jw_note(inquiry, "The stop (a safepoint) is for the operation %s.", inquiry->snapshot->vm.operation);
    if (top && top->kind == JW_FRAME_JAVA && (top->mode == JW_MODE_C2 || top->mode == JW_MODE_COMPILED)) {
        jw_note(inquiry,
                "It is in compiled code, where a loop with an int counter may run without checking for a stop.");
        jw_work_around(inquiry, "-XX:+UseCountedLoopSafepoints");
        jw_advise(inquiry, "Restart with the workaround, which keeps the check in such loops; or split the loop in %s.",
                  jw_frame_label(inquiry->scratch, top));
    } else {
        jw_advise(inquiry, "Look for one long step there that cannot be interrupted: copying or clearing a huge array, "
                           "or touching memory that is swapped out or mapped from a slow disk.");
    }
    jw_suspect(inquiry, place ? place->name : NULL);
    jw_sign_function(&inquiry->signature, place ? place->name : NULL);
    jw_show_stack(inquiry, late->frames.items, late->frames.count, NULL);
}

/* A thread in native code or blocked counts as stopped already. */
static const jw_thread *find_late_thread(const jw_snapshot *snapshot, size_t *count) {
    const jw_thread *late = NULL;
    JW_EACH (each, &snapshot->threads) {
        const jw_thread *thread = *each;
        if (thread->is_virtual || (thread->activity != JW_RUNS_JAVA && thread->activity != JW_RUNS_VM))
            continue;
        ++*count;
        if (!late || (late->activity == JW_RUNS_VM && thread->activity == JW_RUNS_JAVA))
            late = thread->mounted ? thread->mounted : thread;
    }
    return late;
}

bool jw_rule_safepoint_stall(jw_inquiry *inquiry) {
    size_t count = 0;
    const jw_thread *late = find_late_thread(inquiry->snapshot, &count);
    if (inquiry->snapshot->vm.safepoint != JW_SAFEPOINT_PENDING || !late)
        return false;
    jw_sign(&inquiry->signature, "safepoint-stall");
    jw_judge_late_thread(inquiry, late);
    if (count > 1)
        jw_note(inquiry, "In all, %zu threads have not stopped yet.", count);
    if (inquiry->snapshot->source != JW_SOURCE_LIVE)
        jw_note(inquiry,
                "One snapshot cannot show how long this had lasted; a healthy stop takes under a millisecond.");
    return true;
}

static const char *doing_phrase(jw_inquiry *inquiry, const jw_thread *thread) {
    const char *place = place_phrase(inquiry, thread);
    if (thread->wait.kind == JW_WAIT_SLEEP)
        return jw_phrase(inquiry, "is asleep%s", place);
    if (thread->wait.lock.class_name)
        return jw_phrase(inquiry, "itself waits for %s%s", lock_phrase(inquiry, &thread->wait.lock), place);
    const jw_frame *inner = innermost_java_frame(thread);
    if (inner && inner != telling_frame(thread))
        return jw_phrase(inquiry, "is in %s, called%s", inner->name, place);
    return *place ? jw_phrase(inquiry, "is%s", place) : "shows no frames";
}

/* The thread at the head of a chain of waits. There is no cycle, or the verdict would be a deadlock. */
static const jw_thread *last_blocker(const jw_snapshot *snapshot, const jw_thread *thread) {
    for (size_t steps = 0; jw_thread_blocker(thread) && steps < snapshot->threads.count; steps++)
        thread = jw_thread_blocker(thread);
    return thread;
}

static void describe_queue(jw_inquiry *inquiry, queue longest) {
    const jw_wait *wait = &longest.first->wait;
    const char *holder = "whose holder is not known";
    if (wait->owner) {
        const jw_thread *root = last_blocker(inquiry->snapshot, wait->owner);
        holder = jw_phrase(inquiry, "held by %s, which %s", jw_thread_phrase(inquiry, wait->owner),
                           doing_phrase(inquiry, wait->owner));
        if (root != wait->owner)
            jw_note(inquiry, "At the head of the chain is %s, which %s.", jw_thread_phrase(inquiry, root),
                    doing_phrase(inquiry, root));
        jw_advise(inquiry,
                  "Look again in a few seconds. If %s is still at the same place, it is what holds the others up.",
                  jw_thread_phrase(inquiry, root));
        jw_show_stack(inquiry, root->frames.items, root->frames.count, NULL);
    } else if (wait->owner_name) {
        holder = jw_phrase(inquiry, "held by thread \"%s\", which has ended or is not listed", wait->owner_name);
        jw_advise(inquiry, "A lock whose holder has ended stays locked: release it in a finally block.");
    } else if (jw_contains(wait->lock.class_name, "ReadWriteLock")) {
        jw_advise(inquiry,
                  "The JVM does not record who holds a read lock, so a deadlock through one does not show. Look "
                  "for a reader that asks for the write lock, or that never unlocks.");
    } else {
        jw_advise(inquiry, "Look again in a few seconds. A thread dump names the holder of a java.util.concurrent lock "
                           "only if it is taken with jstack -l.");
    }
    const char *who = longest.length == 1 ? jw_phrase(inquiry, "%s waits", jw_thread_phrase(inquiry, longest.first))
                                          : jw_phrase(inquiry, "%zu threads wait", longest.length);
    const char *sentence = jw_phrase(inquiry, "%s for %s, %s", who, lock_phrase(inquiry, &wait->lock), holder);
    if (longest.length >= NOTABLE_QUEUE || (wait->owner_name && !wait->owner)) {
        jw_conclude(inquiry, JW_CAUSE_NONE, "There is no crash and no deadlock, but %s.", sentence);
        const jw_frame *place = telling_frame(wait->owner ? wait->owner : longest.first);
        jw_sign_function(&inquiry->signature, place ? place->name : NULL);
    } else {
        jw_note(inquiry, "%s.", sentence);
    }
    jw_note(inquiry, "%s waits for it%s.", jw_thread_phrase(inquiry, longest.first),
            place_phrase(inquiry, longest.first));
}

static void count_states(jw_inquiry *inquiry) {
    size_t counts[JW_STATE_TERMINATED + 1] = {0};
    JW_EACH (thread, &inquiry->snapshot->threads)
        counts[(*thread)->state]++;
    size_t waiting = counts[JW_STATE_WAITING] + counts[JW_STATE_TIMED_WAITING];
    if (counts[JW_STATE_UNKNOWN] < inquiry->snapshot->threads.count)
        jw_note(inquiry, "Java threads: %zu runnable, %zu blocked at a monitor, %zu waiting.",
                counts[JW_STATE_RUNNABLE], counts[JW_STATE_BLOCKED], waiting);
}

bool jw_rule_no_stacks(jw_inquiry *inquiry) {
    JW_EACH (thread, &inquiry->snapshot->threads)
        if ((*thread)->frames.count || (*thread)->wait.kind)
            return false;
    jw_advise(inquiry,
              "Check that the dump is whole, and that no logger has wrapped its lines in JSON; or take another.");
    jw_sign(&inquiry->signature, "no-stacks");
    return jw_conclude(inquiry, JW_CAUSE_UNKNOWN, "No thread's stack could be read, so a hang cannot be ruled out.");
}

bool jw_rule_nothing_wrong(jw_inquiry *inquiry) {
    const jw_vm_info *vm = &inquiry->snapshot->vm;
    jw_conclude(inquiry, JW_CAUSE_NONE, "There is no sign of a crash or a deadlock.");
    count_states(inquiry);
    if (vm->safepoint == JW_SAFEPOINT_REACHED && vm->operation && inquiry->snapshot->source != JW_SOURCE_THREAD_DUMP)
        jw_note(inquiry, "At this moment all Java threads were stopped, for the operation %s.", vm->operation);
    queue longest = longest_queue(inquiry);
    if (longest.length)
        describe_queue(inquiry, longest);
    else
        jw_advise(inquiry, "If the JVM seems stuck, compare its stacks a few seconds apart (jaywalk stack --repeat): a "
                           "thread that stays in one place waits for something outside, such as a socket.");
    jw_sign(&inquiry->signature, "none");
    return true;
}
