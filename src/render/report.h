/* Writes what `explain` found. */
#pragma once

#include "explain/findings.h"

/* One report for a person, without a heading. */
void jw_write_report_text(FILE *out, const jw_report *report, bool colour);
/* Each group once, with its paths; then the skipped files. */
void jw_write_findings_text(FILE *file, const jw_findings *findings, bool colour);
/* As docs/explain.schema.json describes. Fails only if memory runs out. */
JW_MUST_USE jw_error *jw_write_findings_json(FILE *out, const jw_findings *findings);
