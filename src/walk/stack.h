/* Walks one thread's stack. */
#pragma once

#include "walk/walker.h"

/* Call it while the thread is still. One that is stopped may then run on, but a sleeper must lie still until it has
 * been walked. */
void jw_capture_thread(jw_pass *pass, jw_subject *subject);

/* Replaces the thread's frames. For a resting thread it may set `must_stop` instead. */
void jw_walk_thread(jw_pass *pass, jw_subject *subject);
