/* The members of a bundle, read and checked. */
#pragma once

#include "base/arena.h"
#include "base/input.h"
#include "pack/format.h"
#include "target/target.h"

#include <jansson.h>

/* Start from zero. Freeing the arena frees it. */
typedef struct {
    jw_arena arena;
    jw_bytes members[JW_MEMBER_COUNT];
} jw_stored;

/* `*value` is NULL if the member is no JSON. Fails only for want of memory. */
JW_MUST_USE jw_error *jw_stored_json(const jw_stored *stored, jw_member member, json_t **value);

/* Takes over `stored`, also on failure. `path` stands for it in errors. */
JW_MUST_USE jw_error *jw_target_open_stored(jw_stored *stored, const char *path, const jw_options *options,
                                            jw_target **target);

JW_RETURNS_ERROR JW_PRINTF(2, 3) jw_error *jw_fail_damaged_bundle(const char *path, const char *format, ...);
