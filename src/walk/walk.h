/* Makes snapshots of a target. */
#pragma once

#include "native/native.h"
#include "snapshot/snapshot.h"

typedef struct jw_walker jw_walker;

/* Lists the modules. `target` must outlive the walker. */
JW_MUST_USE jw_error *jw_walker_open(jw_target *target, const jw_options *options, jw_walker **walker);
void jw_walker_close(jw_walker *walker);

JW_MUST_USE jw_error *jw_walker_snapshot(jw_walker *walker, jw_snapshot **snapshot);

jw_native *jw_walker_native(jw_walker *walker);
