/* Writes the result of a search. */
#pragma once

#include "bisect/bisect.h"
#include "render/terminal.h"

/* Ready to be pasted into a bug report. Fails only if memory runs out. */
JW_MUST_USE jw_error *jw_write_bisect_text(const jw_terminal *out, const jw_bisect_result *result,
                                           char *const *command);
/* As docs/bisect.schema.json describes. Fails only if memory runs out. */
JW_MUST_USE jw_error *jw_write_bisect_json(FILE *out, const jw_bisect_result *result);
