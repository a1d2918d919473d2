/* The parts of the hs_err reader. */
#pragma once

#include "import/readers.h"

typedef struct {
    JW_VECTOR(const jw_frame *) frames;
    bool listed;
    const char *cut; /* Why the list ends early, if the log says. */
} jw_hs_err_stack;

/* ---- hs_err_stack.c ---- */

/* Reads a line such as "V  [libjvm.so+0x5b4ab3]  Foo::bar(int)+0x2e3". NULL if it is no frame. */
const jw_frame *jw_hs_err_frame(jw_snapshot *snapshot, jw_span line);

/* Makes one stack of the log's "Native frames" and "Java frames", and says whether it is complete. */
void jw_hs_err_merge_stacks(jw_snapshot *snapshot, const jw_hs_err_stack *native, const jw_hs_err_stack *java,
                            jw_thread *thread);

/* ---- hs_err_process.c ---- */

/* The progress through "Dynamic libraries". */
typedef struct {
    uint64_t count;
    jw_span path; /* Of the file whose mappings are being read. */
    jw_range range;
    bool is_module;
} jw_hs_err_mappings;

/* False if the line is no mapping. */
bool jw_hs_err_mapping(jw_snapshot *snapshot, jw_hs_err_mappings *mappings, jw_span line);

/* Reads a line that stands alone and tells of the VM, the process or the machine. False if it is none. */
bool jw_hs_err_process_line(jw_snapshot *snapshot, jw_span line);
