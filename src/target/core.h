/* What the parts of the core reader share. */
#pragma once

#include "target/backend.h"

/* What a core's notes say, beyond the tasks, pid and signal that go straight into the target. */
typedef struct {
    JW_VECTOR(jw_mapping) files; /* Without permissions. */
    jw_addr entry_point, vdso;
    bool by_debugger;
} jw_core_notes;

/* Reads one segment of notes. False if it ends inside a note; those before it count. */
bool jw_core_read_notes(jw_target *target, jw_bytes segment, jw_core_notes *notes);
