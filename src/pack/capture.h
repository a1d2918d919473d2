/* Walks a target, and keeps what a second walk would need: the memory and the parts of files that this one used. */
#pragma once

#include "pack/recording.h"
#include "snapshot/snapshot.h"
#include "target/target.h"

typedef struct {
    const jw_file *file;
    jw_recording bytes;
} jw_excerpt;

/* Start from {.target = target}. Freeing the arena and the snapshot frees it. */
typedef struct {
    jw_target *target;
    jw_arena arena;
    jw_snapshot *snapshot;
    jw_recording memory;
    JW_VECTOR(jw_excerpt *) excerpts;
    jw_map excerpts_by_file;
} jw_capture;

JW_MUST_USE jw_error *jw_capture_walk(jw_capture *capture, const jw_options *options);

/* These write a member of the bundle, the same each time. A failed write is left for ferror. */
JW_MUST_USE jw_error *jw_capture_write_target(jw_capture *capture, FILE *out);
JW_MUST_USE jw_error *jw_capture_write_bytes(jw_capture *capture, FILE *out);
