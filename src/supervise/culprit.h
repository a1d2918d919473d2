/* Finds the thread that crashed, when the tracer did not see it receive a fatal signal. Either it had been let go, and
 * is gone with its registers, though its stack is still there; or the VM ended the crash with exit(1). */
#pragma once

#include "target/target.h"

typedef struct {
    jw_task task; /* `tid` is 0 if the thread is not known. It has registers only if the kernel's are lost. */
    jw_signal signal;
} jw_culprit;

/* The process is held as it exits. `culprit->signal` is what it dies of, or none. */
void jw_find_culprit(int pid, jw_culprit *culprit);

/* Writes the crash into a target that has just been opened. */
void jw_blame(jw_target *target, const jw_culprit *culprit);
