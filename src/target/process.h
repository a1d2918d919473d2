/* What the parts of the live target share. */
#pragma once

#include "target/backend.h"
#include "target/live.h"
#include "target/refusal.h"

typedef struct {
    int tasks_folder; /* /proc/PID/task. It stays with this process even if the pid is used again. */
    int reader;       /* The thread through which memory is read: the first, unless that has ended. */
    bool in_pid_namespace;
    jw_bytes auxiliary_vector;
    jw_map kept_pages[JW_KEEP_KINDS]; /* In the target's task arena. */
} jw_process;

/* Reads the target's mappings anew. */
JW_MUST_USE jw_error *jw_process_read_mappings(jw_target *target);
/* Fills in pc, sp and the system call of a thread that is asleep in the kernel. False if it is not. */
bool jw_process_probe_task(jw_target *target, jw_task *task);
/* Fills in the registers of a thread that the calling one traces. False unless it is stopped. */
bool jw_process_read_registers(jw_target *target, jw_task *task);
