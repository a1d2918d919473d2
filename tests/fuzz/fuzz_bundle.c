/* The input is a bundle's archive; or, to get past the checksums, its target.json, a NUL and its bytes.bin. */
#include "memory_file.h"
#include "pack/pack.h"
#include "pack/stored.h"
#include "probe_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *gap = memchr(data, '\0', size);
    jw_target *target = NULL;
    if (jw_is_bundle((jw_bytes){data, size})) {
        jw_input *input = open_as_input(data, size);
        if (input)
            jw_error_free(jw_target_open_bundle(input, NULL, &target));
        jw_input_close(input);
    } else if (gap) {
        size_t length = (size_t)(gap - data);
        jw_stored stored = {
            .members = {[JW_STORED_TARGET] = {data, length}, [JW_STORED_BYTES] = {gap + 1, size - length - 1}}};
        jw_error_free(jw_target_open_stored(&stored, "input", NULL, &target));
    }
    if (target)
        probe_target(target);
    return 0;
}
