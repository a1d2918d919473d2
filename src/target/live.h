/* Gets a steady view of a live process while holding as few threads as possible, as briefly as possible. */
#pragma once

#include "target/target.h"

/* Lists the mappings and threads anew, stopping none, and drops all cached and kept memory. A thread asleep in the
 * kernel comes out `resting`, with its pc, sp and system call; any other has no registers yet. */
JW_MUST_USE jw_error *jw_live_survey(jw_target *target);

/* Leaves `resting` only those threads that the kernel shows not to have run since the survey. */
void jw_live_recheck(jw_target *target);

/* Stops these threads together, fills in their registers, drops cached memory, calls `while_stopped`, and leaves
 * each thread as it was found. A thread that has ended, or cannot be stopped in time, gets a `problem` and keeps
 * what it had. `pause_ns` receives the longest that any was held. `while_stopped` runs on a helper thread, while
 * the calling one waits. */
JW_MUST_USE jw_error *jw_live_pause(jw_target *target, jw_task *const *tasks, size_t count,
                                    void (*while_stopped)(void *context), void *context, uint64_t *pause_ns);

typedef enum {
    JW_KEEP_STACK, /* Until the next survey. */
    JW_KEEP_HEAP,  /* Until jw_live_release_heap: such a page also holds what other threads go on changing. */
    JW_KEEP_KINDS,
} jw_keep_kind;

/* Copies the pages of a range now, in bulk and up to 1 GiB, replacing earlier copies. Reads then see the copy. */
void jw_live_keep(jw_target *target, jw_range range, jw_keep_kind kind);
void jw_live_release_heap(jw_target *target);

/* Drops cached memory, but not kept memory, so that reads see the present. Costs next to nothing. */
void jw_live_refresh(jw_target *target);

/* Stops every thread while it writes a sparse core of the process to the empty file `fd`. */
JW_MUST_USE jw_error *jw_live_write_core(jw_target *target, int fd);
