/* Opens a process or a file with the reader for its kind. */
#include "import/import.h"
#include "pack/pack.h"
#include "snapshot/join.h"
#include "walk/walk.h"

#include <string.h>

struct jw_source {
    jw_options options;
    jw_input *input; /* NULL for a process. */
    jw_target *target;
    jw_walker *walker;
    jw_importer *importer;
    jw_snapshot *stored; /* A bundle's, until it is taken. */
    bool taken;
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
    return jw_walker_open(source->target, &source->options, &source->walker);
}

static jw_error *open_file(jw_source *source, const char *path) {
    JW_TRY(jw_input_open(path, &source->input));
    if (jw_is_bundle(jw_input_head(source->input)))
        return jw_bundle_snapshot(source->input, &source->stored);
    if (!jw_is_elf(jw_input_head(source->input)))
        return jw_importer_open(source->input, &source->importer);
    JW_TRY(jw_target_open_core(source->input, &source->options, &source->target));
    return jw_walker_open(source->target, &source->options, &source->walker);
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
    jw_snapshot_free(source->stored);
    jw_walker_close(source->walker);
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
    *snapshot = source->stored;
    source->stored = NULL;
    if (source->importer)
        return jw_importer_next(source->importer, snapshot);
    if (!source->walker || (source->taken && !jw_source_is_live(source)))
        return NULL;
    source->taken = true;
    return jw_walker_snapshot(source->walker, snapshot);
}

jw_error *jw_snapshot_join(jw_snapshot *native, const jw_snapshot *javacore) {
    if (!jw_snapshot_lacks_java(native))
        return jw_fail(JW_ERROR_ARGUMENT, "only an OpenJ9 core or process can be joined with a javacore.");
    return jw_snapshot_join_java(native, javacore);
}
