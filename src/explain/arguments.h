/* How JVM arguments are spelled for each VM, and quoted for a shell. */
#pragma once

#include "snapshot/snapshot.h"

/* A method as a VM's options name it. `method` is "demo.Checksum.mix". `descriptor`, such as "(I)V", may be NULL, which
 * stands for all overloads. HotSpot: "demo.Checksum::mix", without the descriptor. OpenJ9: "demo/Checksum.mix(I)V".
 * The part of a hidden class's name that differs from run to run, and a character that the VM's option parser would
 * refuse, become a wildcard. */
const char *jw_method_pattern(jw_arena *arena, jw_vm_kind vm, const char *method, const char *descriptor);

/* The argument that keeps the JIT from compiling the method. OpenJ9 heeds only the last -Xjit that it is given. */
const char *jw_exclude_argument(jw_arena *arena, jw_vm_kind vm, const char *method, const char *descriptor);

/* One word for a POSIX shell, in quotes only if it needs them. */
const char *jw_shell_word(jw_arena *arena, const char *word);
/* The same for each, with spaces between. */
const char *jw_shell_words(jw_arena *arena, const char *const *words, size_t count);
