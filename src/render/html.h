/* One page that needs nothing else: the verdict, the stacks, a flame graph, and who waits for whom. */
#pragma once

#include "explain/findings.h"
#include "render/motion.h"
#include "render/profile.h"

/* `profile` and `motion` cover the samples of which `last` is the last. These fail only for want of memory. */
JW_MUST_USE jw_error *jw_write_html(FILE *out, const jw_snapshot *last, const jw_profile *profile,
                                    const jw_motion *motion, bool all);
/* A section for each group, with stacks where its first finding has kept its snapshot. */
JW_MUST_USE jw_error *jw_write_findings_html(FILE *out, const jw_findings *findings);
