/* Native function names in text, brought to the form that a core gives. */
#pragma once

#include "import/fill.h"

/* From a mangled symbol, or from one that the VM demangled in full: "void Foo::bar<int>(int) const [clone .cold]"
 * gives "Foo::bar<int>". NULL if `symbol` is empty. */
const char *jw_keep_native_name(jw_snapshot *snapshot, jw_span symbol);

/* Whether every thread's native stack ends in a function of this name, or just beneath it in the C library. */
bool jw_is_thread_root(const char *name);
