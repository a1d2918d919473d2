/* Keeps traced threads going as if they were not traced, and picks out the few stops that matter. */
#pragma once

#include "supervise/roster.h"
#include "target/target.h"

typedef enum {
    JW_TRACE_NOTHING, /* Routine. */
    JW_TRACE_IDLE,    /* No thread is waiting for us. */
    JW_TRACE_ALONE,   /* No process is left. */
    /* These two come once for a process, while its memory is whole. */
    JW_TRACE_DYING,  /* Of `signal`. `tid` received it, or is 0 if that thread was not traced. */
    JW_TRACE_FAILED, /* It is exiting with status 1, which is how a JVM ends a crash when told to dump no core. */
    JW_TRACE_EXECUTED,
    JW_TRACE_STOPPED, /* By job control. */
    JW_TRACE_CONTINUED,
    JW_TRACE_ENDED, /* With `status`. */
} jw_trace_kind;

typedef struct {
    jw_trace_kind kind;
    int pid, tid;
    jw_signal signal;
    int status;
} jw_trace_event;

enum { JW_REMEMBERED_SIGNALS = 1024 };

/* A zeroed tracer is ready. */
typedef struct {
    jw_roster roster;
    struct {
        int tid;
        jw_signal signal;
    } last_signals[JW_REMEMBERED_SIGNALS]; /* By the thread's id, wrapped round. */
    struct {
        int tid, pid;
    } last_starter; /* Of a thread. Asking for its process costs as much as the stop. */
    struct {
        int tid, request, signal;
    } resume; /* What to do with the thread that is stopped for the last event. */
} jw_tracer;

/* Never blocks. The event's thread stays stopped until jw_tracer_resume. */
jw_trace_event jw_tracer_next(jw_tracer *tracer);
void jw_tracer_resume(jw_tracer *tracer);

/* Traces and stops every thread of a process, as far as that can be done in a few seconds. Their stops are left for
 * jw_tracer_next, which passes over them. */
void jw_hold_process(int pid);
