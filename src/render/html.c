#include "render/html.h"

jw_error *jw_write_html(FILE *out, const jw_snapshot *last, const jw_profile *profile, const jw_motion *motion,
                        bool all) {
    (void)out, (void)last, (void)profile, (void)motion, (void)all;
    return jw_fail(JW_ERROR_ARGUMENT, "HTML is not built yet.");
}

jw_error *jw_write_findings_html(FILE *out, const jw_findings *findings) {
    (void)out, (void)findings;
    return jw_fail(JW_ERROR_ARGUMENT, "HTML is not built yet.");
}
