/* How the process died, from the kernel's record and the crashed thread's walk. */
#pragma once

#include "walk/walker.h"

/* Sets `crashed` on the subject that has, before it is walked. */
void jw_mark_crashed(jw_pass *pass);

/* Once the VM has had its say. */
void jw_record_crash(jw_pass *pass);
