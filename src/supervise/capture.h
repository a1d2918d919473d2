/* Holds a JVM still, writes its bundle and hands its snapshot to the supervision's callback. Any other kind of
 * process is passed over. The threads' stops are left for the tracer. */
#pragma once

#include "supervise/supervise.h"
#include "supervise/tracer.h"

/* `event` is JW_TRACE_DYING or JW_TRACE_FAILED. */
void jw_capture_death(const jw_supervision *supervision, const jw_trace_event *event);
void jw_capture_timeout(const jw_supervision *supervision, int pid);
