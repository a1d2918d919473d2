/* The input is a core: its headers and notes are read, and then its memory. */
#include "memory_file.h"
#include "probe_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    jw_options options = JW_OPTIONS_INIT;
    options.sysroot = "/nonexistent"; /* The paths that the fuzzer makes up are to lead nowhere. */
    jw_input *input = jw_is_elf((jw_bytes){data, size}) ? open_as_input(data, size) : NULL;
    jw_target *target = NULL;
    if (input)
        jw_error_free(jw_target_open_core(input, &options, &target));
    if (target)
        probe_target(target);
    jw_input_close(input);
    return 0;
}
