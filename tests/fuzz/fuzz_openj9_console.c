/* The reader of OpenJ9's crash output. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(jw_read_openj9_console, JW_SOURCE_OPENJ9_CONSOLE, data, size);
}
