/* Opens a process or a file with the reader for its kind. */
#include "base/error.h"

const char *jw_version(void) {
    return JW_VERSION;
}

jw_error *jw_open_pid(int pid, const jw_options *options, jw_source **source) {
    (void)options, (void)source;
    return jw_fail(JW_ERROR_FORMAT, "cannot read %d: the readers are not built yet.", pid);
}

jw_error *jw_open_path(const char *path, const jw_options *options, jw_source **source) {
    (void)options, (void)source;
    return jw_fail(JW_ERROR_FORMAT, "cannot read %s: the readers are not built yet.", path);
}

void jw_close(jw_source *source) {
    (void)source;
}

jw_error *jw_snapshot_take(jw_source *source, jw_snapshot **snapshot) {
    (void)source;
    *snapshot = NULL;
    return NULL;
}
