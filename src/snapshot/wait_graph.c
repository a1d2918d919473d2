#include "snapshot/wait_graph.h"

const jw_thread *jw_thread_blocker(const jw_thread *thread) {
    return thread->wait.kind == JW_WAIT_NOTIFY ? NULL : thread->wait.owner;
}

/* One object can be a monitor and an ownable lock at once, with different owners. */
static uint64_t lock_key(const jw_lock *lock) {
    return lock->address << 2 | lock->kind;
}

/* A frame still lists the monitor that its thread has let go in Object.wait(). */
static bool is_held(const jw_thread *thread, const jw_lock *lock) {
    return lock->address && !lock->eliminated && lock_key(lock) != lock_key(&thread->wait.lock);
}

void jw_find_lock_owners(jw_snapshot *snapshot) {
    jw_map holders = {0};
    JW_EACH (thread, &snapshot->threads)
        JW_EACH (lock, &(*thread)->locks)
            if (is_held(*thread, lock))
                jw_map_put(&snapshot->arena, &holders, lock_key(lock), *thread);
    JW_EACH (thread, &snapshot->threads) {
        jw_wait *wait = &(*thread)->wait;
        if (!wait->owner && wait->lock.address && wait->kind != JW_WAIT_NOTIFY)
            wait->owner = jw_map_get(&holders, lock_key(&wait->lock));
        if (wait->owner)
            wait->owner_name = wait->owner->name;
    }
}

static void add_cycle(jw_snapshot *snapshot, const jw_thread *first) {
    jw_cycle cycle = {0};
    const jw_thread *member = first;
    do {
        JW_PUSH(&snapshot->arena, &cycle, member);
        member = jw_thread_blocker(member);
    } while (member != first);
    JW_PUSH(&snapshot->arena, &snapshot->deadlocks, cycle);
}

/* Each thread waits for at most one other, so a path that meets itself is a cycle, and each thread is passed once. */
void jw_find_deadlocks(jw_snapshot *snapshot) {
    jw_map reached_from = {0};
    snapshot->deadlocks.count = 0;
    JW_EACH (start, &snapshot->threads) {
        for (const jw_thread *at = *start; at && jw_thread_blocker(at); at = jw_thread_blocker(at)) {
            const void *earlier = jw_map_get(&reached_from, (uintptr_t)at);
            if (earlier == start)
                add_cycle(snapshot, at);
            if (earlier || snapshot->arena.exhausted)
                break;
            jw_map_put(&snapshot->arena, &reached_from, (uintptr_t)at, start);
        }
    }
}
