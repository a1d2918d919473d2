/* Turns a C, C++ or Rust symbol into the name that people write. */
#pragma once

#include "base/arena.h"

/* In valid UTF-8: demangled, and without parameters, a version or a clone's suffix. */
const char *jw_demangle(jw_arena *arena, const char *symbol);
