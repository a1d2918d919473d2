/* Stacks summed into a call tree, over threads and samples, for flame graphs. */
#pragma once

#include "base/error.h"
#include "render/terminal.h"
#include "snapshot/snapshot.h"

typedef struct {
    const char *name;
    jw_frame_kind kind;
    size_t index; /* In `functions`. */
} jw_function;

typedef struct jw_call_node {
    const struct jw_call_node *caller; /* NULL for a thread's root. */
    const jw_function *function;
    size_t number; /* From 1, in `calls`, where a caller comes before what it calls. */
    size_t stacks; /* That end here. */
} jw_call_node;

/* A zeroed one is empty. It holds no pointer into a snapshot. Free it with jw_arena_free(&profile.arena). */
typedef struct {
    jw_arena arena;
    JW_VECTOR(jw_function *) functions;
    JW_VECTOR(jw_call_node *) calls;
    jw_dictionary functions_by_name;
    jw_map calls_by_caller;
} jw_profile;

/* Counts each thread that has frames once. `all` keeps hidden frames and stubs. */
JW_MUST_USE jw_error *jw_profile_add(jw_profile *profile, const jw_snapshot *snapshot, bool all);

/* A line for each distinct stack: its frames from the root on, joined by ";", and its count. */
JW_MUST_USE jw_error *jw_write_folded(const jw_terminal *out, const jw_profile *profile);
