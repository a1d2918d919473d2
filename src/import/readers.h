/* One reader for each kind of text. A reader takes the lines it knows and passes over all others, so a report may be
 * cut anywhere and other output may be mixed into it. */
#pragma once

#include "import/lines.h"
#include "snapshot/snapshot.h"

/* The part of a file that holds one report. */
typedef struct {
    jw_lines lines;
    jw_span line_before; /* jstack puts the time there. */
} jw_report_text;

typedef void jw_text_reader(jw_report_text text, jw_snapshot *snapshot);

jw_text_reader jw_read_hs_err;
