/* A snapshot as JSON: all of it, so that it can be read back. docs/stack.schema.json describes the fields. */
#pragma once

#include "base/error.h"
#include "snapshot/snapshot.h"

enum { JW_STACK_SCHEMA = 1 };

/* Writes one line. Fails only for want of memory; a failed write is left for ferror. */
JW_MUST_USE jw_error *jw_write_json(FILE *out, const jw_snapshot *snapshot);
