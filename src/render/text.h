/* A snapshot for a person at a terminal. */
#pragma once

#include "base/error.h"
#include "render/terminal.h"
#include "snapshot/snapshot.h"

/* `all` groups, folds and hides nothing. Fails only for want of memory. */
JW_MUST_USE jw_error *jw_write_text(const jw_terminal *out, const jw_snapshot *snapshot, bool all);
