/* What the parts of the core reader, and the core writer, share. */
#pragma once

#include "target/backend.h"

/* Offsets in elf_prstatus and elf_prpsinfo, which are the same on every 64-bit Linux. */
enum { STATUS_SIGNAL = 12, STATUS_TID = 32, STATUS_TIMES = 48, STATUS_REGISTERS = 112 };
enum { PROCESS_PID = 24, PROCESS_NAME = 40, PROCESS_NAME_SIZE = 16, PROCESS_SIZE = 136 };

/* What a core's notes say, beyond the tasks, pid and signal that go straight into the target. */
typedef struct {
    JW_VECTOR(jw_mapping) files; /* Without permissions. */
    jw_addr entry_point, vdso, random_bytes;
    const char *process_name; /* That of the first thread. A core names no other. */
    bool by_debugger;
} jw_core_notes;

/* Reads one segment of notes. False if it ends inside a note; those before it count. */
bool jw_core_read_notes(jw_target *target, jw_bytes segment, jw_core_notes *notes);
