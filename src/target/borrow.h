/* A thread has one tracer at a time, so the watcher of `jaywalk run` lends threads to other jaywalk processes.
 *
 * The request is a queued signal whose value is the thread's id. The kernel checks who may send it, and it crosses
 * into containers. The watcher lets the thread go, and takes it back when the loan has run out and it is free. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define JW_WATCHER_NAME "jw-watcher"
#define JW_BORROW_SIGNAL SIGRTMAX

/* True once the thread has no tracer. False at once if its tracer is no watcher. */
bool jw_borrow_thread(int tid);
