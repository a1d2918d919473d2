/* Who waits for whom. */
#pragma once

#include "snapshot/snapshot.h"

/* The thread that must act before this one can go on, or NULL. A thread in Object.wait() waits for no one thread. */
const jw_thread *jw_thread_blocker(const jw_thread *thread);

/* The two passes of jw_snapshot_finish. */
void jw_find_lock_owners(jw_snapshot *snapshot);
void jw_find_deadlocks(jw_snapshot *snapshot);
