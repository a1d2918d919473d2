/* Opens a process or a file with the reader for its kind. */
#include "import/import.h"
#include "snapshot/join.h"
#include "target/target.h"

#include <string.h>

struct jw_source {
    jw_options options;
    jw_input *input; /* NULL for a process. */
    jw_target *target;
    jw_importer *importer;
    jw_snapshot *only; /* Of a file that holds one, until it is taken. */
};

const char *jw_version(void) {
    return JW_VERSION;
}

/* A caller built against an earlier header has fewer options, and the rest stay zero. */
static jw_source *new_source(const jw_options *options) {
    jw_source *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    if (options)
        memcpy(&source->options, options, JW_MIN(options->size, sizeof *options));
    source->options.size = sizeof *options;
    return source;
}

static jw_error *hand_over(jw_source *opened, jw_error *error, jw_source **source) {
    if (error)
        jw_close(opened);
    *source = error ? NULL : opened;
    return error;
}

static jw_error *open_process(jw_source *source, int pid) {
    JW_TRY(jw_target_open_pid(pid, &source->options, &source->target));
    return jw_fail(JW_ERROR_FORMAT, "the walker is not built yet.");
}

static jw_error *open_file(jw_source *source, const char *path) {
    JW_TRY(jw_input_open(path, &source->input));
    if (!jw_is_elf(jw_input_head(source->input)))
        return jw_importer_open(source->input, &source->importer);
    JW_TRY(jw_target_open_core(source->input, &source->options, &source->target));
    return jw_fail(JW_ERROR_FORMAT, "the walker is not built yet.");
}

jw_error *jw_open_pid(int pid, const jw_options *options, jw_source **source) {
    jw_source *opened = new_source(options);
    return hand_over(opened, opened ? open_process(opened, pid) : jw_fail_no_memory(), source);
}

jw_error *jw_open_path(const char *path, const jw_options *options, jw_source **source) {
    jw_source *opened = new_source(options);
    return hand_over(opened, opened ? open_file(opened, path) : jw_fail_no_memory(), source);
}

void jw_close(jw_source *source) {
    if (!source)
        return;
    jw_snapshot_free(source->only);
    if (source->importer)
        jw_importer_close(source->importer);
    if (source->target)
        jw_target_close(source->target);
    jw_input_close(source->input);
    free(source);
}

bool jw_source_is_live(const jw_source *source) {
    return !source->input;
}

jw_error *jw_snapshot_take(jw_source *source, jw_snapshot **snapshot) {
    *snapshot = NULL;
    if (source->importer)
        return jw_importer_next(source->importer, snapshot);
    return NULL;
}

jw_error *jw_snapshot_join(jw_snapshot *native, const jw_snapshot *javacore) {
    if (!jw_snapshot_lacks_java(native))
        return jw_fail(JW_ERROR_ARGUMENT, "only an OpenJ9 core or process can be joined with a javacore.");
    return jw_snapshot_join_java(native, javacore);
}
