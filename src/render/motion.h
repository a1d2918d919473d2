/* Follows threads from sample to sample: which of them moved, and how much CPU each used. */
#pragma once

#include "base/error.h"
#include "render/terminal.h"
#include "snapshot/snapshot.h"

typedef struct jw_track jw_track;

/* A zeroed one has seen nothing. It holds no pointer into a snapshot. Free it with jw_arena_free(&motion.arena). */
typedef struct {
    jw_arena arena;
    size_t samples;
    uint64_t first_ns, last_ns; /* When those two samples were taken; 0 for one from a file. */
    JW_VECTOR(jw_track *) tracks;
    jw_map tracks_by_identity;
} jw_motion;

JW_MUST_USE jw_error *jw_motion_add(jw_motion *motion, const jw_snapshot *snapshot);
/* For a person, after the last sample's stacks. */
JW_MUST_USE jw_error *jw_write_motion(const jw_terminal *out, const jw_motion *motion);
