/* Threads that wait for a pthread mutex, and its owner. */
#pragma once

#include "walk/walker.h"

/* Call it while the thread is still. */
void jw_capture_mutex_owner(jw_pass *pass, jw_subject *subject);

void jw_find_mutex_waits(jw_pass *pass);
