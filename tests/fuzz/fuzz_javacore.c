/* The reader of javacores. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(jw_read_javacore, JW_SOURCE_JAVACORE, data, size);
}
