/* What the VM says of itself: its flags, version, command line and safepoint. */
#pragma once

#include "hotspot/vm.h"

void jw_hs_read_flags(jw_hotspot *vm);

/* Once the threads have been walked. */
void jw_hs_describe_vm(jw_hotspot *vm);
