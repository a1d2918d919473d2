/* What threads wait for, and who has it. */
#pragma once

#include "hotspot/threads.h"

/* A lock on an object, with its class. */
jw_lock jw_hs_lock_on(jw_hotspot *vm, jw_lock_kind kind, jw_addr object);

/* The Thread that owns a java.util.concurrent lock; 0 if `object` is none, or is free. */
jw_addr jw_hs_exclusive_owner(jw_hotspot *vm, jw_addr object);
/* Adds a lock that no frame holds, unless the thread has it already. */
void jw_hs_add_held_lock(jw_hotspot *vm, jw_thread *owner, jw_lock lock);

/* `object` is the Thread that runs on `thread` now. */
void jw_hs_capture_wait(jw_hotspot *vm, hs_thread *thread, jw_addr object);
hs_wait jw_hs_read_park(jw_hotspot *vm, jw_addr object);

/* Gives a walked thread its wait. A frame lists the monitor that it is still trying to enter; that is taken out. */
void jw_hs_set_wait(jw_thread *thread, const hs_wait *wait);
/* Once all threads are there and have their waits. */
void jw_hs_find_owner(jw_hotspot *vm, jw_thread *thread, const hs_wait *wait);
