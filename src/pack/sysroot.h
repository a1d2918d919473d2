/* The part of a full bundle that is for gdb: the core, and the mapped files laid out as on the target's machine. */
#pragma once

#include "pack/tar_writer.h"

void jw_add_core_and_sysroot(jw_tar *tar, jw_target *target);
