/* Walks a bundle again, from its stored memory and excerpts alone, and prints the snapshot as JSON. */
#include "pack/pack.h"
#include "render/json.h"
#include "walk/walk.h"

static void check(jw_error *error) {
    if (error) {
        fprintf(stderr, "%s\n", jw_error_message(error));
        _Exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    jw_options options = JW_OPTIONS_INIT;
    jw_input *input;
    jw_target *target;
    jw_walker *walker;
    jw_snapshot *snapshot;
    check(jw_input_open(argv[1], &input));
    check(jw_target_open_bundle(input, &options, &target));
    check(jw_walker_open(target, &options, &walker));
    check(jw_walker_snapshot(walker, &snapshot));
    check(jw_write_json(stdout, snapshot));
    jw_snapshot_free(snapshot);
    jw_walker_close(walker);
    jw_target_close(target);
    jw_input_close(input);
    return 0;
}
