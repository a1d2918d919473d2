/* A snapshot in the layout of `jstack -l`, for the tools that read that. */
#pragma once

#include "base/error.h"
#include "render/terminal.h"
#include "snapshot/snapshot.h"

/* `all` adds the frames that are not Java's, which jstack never shows. Fails only for want of memory. */
JW_MUST_USE jw_error *jw_write_jstack(const jw_terminal *out, const jw_snapshot *snapshot, bool all);
