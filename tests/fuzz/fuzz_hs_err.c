/* The reader of hs_err files. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(jw_read_hs_err, JW_SOURCE_HS_ERR, data, size);
}
